"""Writes answers, audits and questions: to a terminal, JSON Lines, a spreadsheet or an HTML report."""
