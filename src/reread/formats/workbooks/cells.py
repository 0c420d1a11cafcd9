"""What the three kinds of workbook share: how a value is shown, and merged cells."""

import datetime
import decimal
import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

from reread.core import limits
from reread.core.errors import RereadError
from reread.formats.tables.sheet import Row, Unreadable, Valued

_AS_TEXT = "Format the cell as Text and type it again."
ERROR = f"a spreadsheet's error value. {_AS_TEXT}"
NO_RESULT = f"a formula that has no saved result. {_AS_TEXT}"
_LOST_TO_A_DATE = f"a date that the spreadsheet made of something like 1/2 or 3-4. {_AS_TEXT}"


class Merged(NamedTuple):
    column: int
    first: int  # row numbers
    last: int


class Grid(NamedTuple):
    name: str
    rows: Iterable[Row]
    merged: Sequence[Merged]  # whole, once the rows have been read


def filled_rows(grid: Grid) -> list[Row]:
    """Those that are not empty. A cell that is merged down over them stands in each."""
    rows, count = [], 0
    for row in grid.rows:
        if (count := count + len(row.cells) + 1) > limits.SHEET_CELLS:
            raise RereadError(f"Sheet {grid.name!r} has more than the limit of {limits.SHEET_CELLS:,} cells.")
        rows += [row] if any(cell.strip() for cell in row.cells) else []
    numbers = [row.number for row in rows]
    for column, first, last in grid.merged:
        covered = rows[bisect_left(numbers, first) : bisect_left(numbers, last + 1)]
        if covered and covered[0].number == first and (text := covered[0].at(column)):
            for row in covered[1:]:
                row.cells.extend([""] * (column + 1 - len(row.cells)))
                row.cells[column] = text
    return rows


def shown(value: Any, style: str, look: int = 0) -> str:
    """A number, a truth value, a date or a time."""
    cell: Valued
    if not isinstance(value, datetime.date):
        cell = Valued(_formatted(value, style))
    elif "d" in (fields := re.sub(r'\[[^\]]*\]|"[^"]*"', "", style.lower())) and "y" in fields:
        cell = Valued(str(value).removesuffix(" 00:00:00"))
    else:  # what was typed is lost
        cell = unreadable(str(value).removesuffix(" 00:00:00"), _LOST_TO_A_DATE)
    cell.value, cell.style, cell.looks = value, style, bytes([look]) * len(cell)
    return cell


def unreadable(text: str, problem: str) -> Unreadable:
    cell = Unreadable(text)
    cell.problem, cell.value, cell.style, cell.looks = problem, None, "", bytes(len(text))
    return cell


def _formatted(value: Any, style: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    is_number = isinstance(value, int | float)
    plain = f"{value:.15g}" if is_number else str(value)
    if style.lower() in ("general", "@", ""):
        return plain
    try:
        with decimal.localcontext(rounding=decimal.ROUND_HALF_UP):
            # Excel rounds 1.005 up, though the nearest float is below it.
            nudged = value * (1 + 1e-15) if is_number and value % 1 else value
            return " ".join(_formatter().format(style, nudged).split())
    except (ValueError, ArithmeticError):
        return plain


@cache
def _formatter() -> Any:
    from ssf import SSF

    return SSF(errors="raise", locale_support=False)
