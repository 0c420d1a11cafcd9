"""Answers and questions on their way out: to a terminal, to JSON Lines, or to a spreadsheet."""
