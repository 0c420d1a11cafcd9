"""The generated parts of the manual: tables and plots from the records, and the commands' help."""
