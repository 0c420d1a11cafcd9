"""What runs a prompt. base.py has the protocol."""
