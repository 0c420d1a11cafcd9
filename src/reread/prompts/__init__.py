"""Putting a question into words for a model that answers with a label, and words into tokens."""
