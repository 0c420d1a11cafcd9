"""Questions in, a logit for each option out. base.py has the protocol."""
