"""Tests that a person typed, and the Word file in which one is printed."""
