"""What the three kinds of workbook share: how a value is shown, and merged cells."""

import datetime
import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from reread.core import limits
from reread.core.errors import RereadError
from reread.formats.styled import styled
from reread.formats.tables.sheet import Cell, Row, Sheet, Value
from reread.formats.workbooks.number_format import formatted

_AS_TEXT = "Format the cell as Text and type it again."
ERROR = f"a spreadsheet's error value. {_AS_TEXT}"
NO_RESULT = f"a formula that has no saved result. {_AS_TEXT}"
_LOST_TO_A_DATE = f"a date that the spreadsheet made of something like 1/2 or 3-4. {_AS_TEXT}"


class Merged(NamedTuple):
    """A cell that is merged down over several rows."""

    column: int
    first: int  # row numbers
    last: int


def sheet_of(place: str, name: str, stored: Iterable[Row], merged: Sequence[Merged]) -> Sheet:
    """The rows that are not empty. A cell that is merged down over them stands in each.

    `merged` has to be whole only once the rows have been read.
    """
    rows = []
    count = 0
    for row in stored:
        count += len(row.texts) + 1
        if count > limits.SHEET_CELLS:
            raise RereadError(f"Sheet {name!r} has more than the limit of {limits.SHEET_CELLS:,} cells.")
        if any(text.strip() for text in row.texts):
            rows.append(row)
    numbers = [row.number for row in rows]
    for column, first, last in merged:
        top = bisect_left(numbers, first)
        if top < len(rows) and numbers[top] == first and rows[top].at(column):
            for index in range(top + 1, bisect_left(numbers, last + 1)):
                rows[index] = _with_cell_of(rows[top], column, rows[index])
    return Sheet(f"{place}, sheet {name!r}", rows, name, "workbook")


def _with_cell_of(top: Row, column: int, row: Row) -> Row:
    texts = row.texts + [""] * (column + 1 - len(row.texts))
    texts[column] = top.at(column)
    typed = {index: cell for index, cell in row.typed.items() if index != column}
    if column in top.typed:
        typed[column] = top.typed[column]
    return Row(row.number, texts, typed)


def shown(value: Value, number_format: str, look: int = 0) -> Cell:
    """The cell for a number, a truth value, a date or a time."""
    problem = ""
    if isinstance(value, datetime.date):
        text = str(value).removesuffix(" 00:00:00")
        fields = re.sub(r'\[[^\]]*\]|"[^"]*"', "", number_format.lower())
        if not ("d" in fields and "y" in fields):
            problem = _LOST_TO_A_DATE
    else:
        text = _formatted(value, number_format)
    return Cell(styled([(text, look)]), value, number_format, problem=problem)


def _formatted(value: float | datetime.time | datetime.timedelta, number_format: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    plain = f"{value:.15g}" if isinstance(value, int | float) else str(value)
    if number_format.lower() in ("general", "@", ""):
        return plain
    try:
        return formatted(value, number_format)
    except (ValueError, ArithmeticError):
        return plain
