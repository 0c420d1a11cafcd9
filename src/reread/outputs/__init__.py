"""Answers and questions on their way out: to a terminal, JSON Lines, a spreadsheet, a page or GIFT."""
