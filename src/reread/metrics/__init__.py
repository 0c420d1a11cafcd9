"""Scores, how much of them is noise, and their plots."""
