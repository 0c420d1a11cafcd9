"""Tables that reread writes: how their text is kept from running as a formula, and how it is read back."""

import re
from collections.abc import Mapping
from dataclasses import replace

from reread.core.errors import check_version
from reread.formats.tables.sheet import Row, Sheet

# Its cells say "exact 1" where the columns are reread's, and "own 1" where they are the user's.
FORMAT_COLUMN = "reread_format"
FORMAT_VERSION = 1

_NEEDS_ESCAPE = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")


def stamp(*, exact: bool) -> str:
    return f"{'exact' if exact else 'own'} {FORMAT_VERSION}"


def is_exact(row: Mapping[str, str]) -> bool:
    return row.get(FORMAT_COLUMN, "").startswith("exact")


def escape(text: str) -> str:
    """For CSV, which has no other way to say that a cell is text."""
    return f"'{text}" if _NEEDS_ESCAPE.match(text) else text


def unescaped(sheet: Sheet) -> Sheet:
    """Undo `escape`, but only in a table that reread wrote: anywhere else an apostrophe is the user's."""
    if len(sheet.rows) < 2 or FORMAT_COLUMN not in sheet.rows[0].cells:
        return sheet
    written = replace(sheet, rows=sheet.rows[:2]).records()[0].value[FORMAT_COLUMN].rpartition(" ")[2]
    check_version(sheet.place, int(written) if written.isdecimal() else FORMAT_VERSION, FORMAT_VERSION)
    if sheet.kind != "text":
        return sheet
    return replace(sheet, rows=[Row(row.number, list(map(_unescape, row.cells))) for row in sheet.rows])


def _unescape(text: str) -> str:
    return text[1:] if text.startswith("'") and _NEEDS_ESCAPE.match(text) else text
