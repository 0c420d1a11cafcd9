"""Engines, which run a prompt through a model. base.py has the protocol."""
