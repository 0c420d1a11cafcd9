"""Tests as teachers keep them, and as learning platforms exchange them."""
