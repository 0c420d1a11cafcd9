"""Scorers, which turn a question into a logit for each option. base.py has the protocol."""
