"""Auditing a keyed bank."""
