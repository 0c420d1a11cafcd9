"""The data, errors, settings and files that every other floor speaks."""
