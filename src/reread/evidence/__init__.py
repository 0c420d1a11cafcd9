"""Why an option was chosen. base.py has the protocol."""
