"""A question in words, for a model that picks a label; and words as tokens."""
