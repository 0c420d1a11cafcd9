"""Auditing a bank of keyed questions for wrong keys and other flaws. findings.py has the entry point."""
