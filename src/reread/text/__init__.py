"""Sentences, words and tags, with character offsets."""
