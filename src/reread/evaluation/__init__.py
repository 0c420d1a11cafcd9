"""Scoring a reader, or a file of answers, against the keys."""
