"""Tables that reread writes: how their text is kept from running as a formula, and how it is read back."""

import re
from collections.abc import Mapping
from dataclasses import replace

from reread.core.errors import check_version
from reread.formats.tables.sheet import Sheet

# Its cells say "exact 1" where the columns are reread's, and "own 2" where they are the user's.
# In "own 1", a blank passage is the one above.
FORMAT_COLUMN = "reread_format"
FORMAT_VERSION = 2
PASSAGE_COLUMN = "reread_passage"  # for a passage that the user's own columns have no place for

_WITH_RETURNS = "exact cr 1"  # its carriage returns are the text's own, and not a way to end lines
_NEEDS_ESCAPE = re.compile(r"'*+(?:[\t\r]|\s*+[=+\-@])")


def stamp(*, exact: bool, has_returns: bool = False) -> str:
    if not exact:
        return f"own {FORMAT_VERSION}"
    return _WITH_RETURNS if has_returns else "exact 1"


def is_exact(row: Mapping[str, str]) -> bool:
    return row.get(FORMAT_COLUMN, "").startswith("exact")


def is_stamped(text: str) -> bool:
    return f'"{FORMAT_COLUMN}"' in text[: text.find("\n")]


def has_returns(text: str) -> bool:
    return is_stamped(text) and text.rstrip().endswith(f'"{_WITH_RETURNS}"')


def escape(text: str) -> str:
    """The text with an apostrophe before a formula, since CSV has no other way to say that it is text."""
    return f"'{text}" if _NEEDS_ESCAPE.match(text) else text


def unescaped(sheet: Sheet) -> Sheet:
    """Undo `escape`, but only in a table that reread wrote: anywhere else an apostrophe is the user's."""
    written = ""
    if len(sheet.rows) > 1 and FORMAT_COLUMN in sheet.rows[0].texts:
        written = sheet.rows[1].at(sheet.rows[0].texts.index(FORMAT_COLUMN)) or "own 1"
    number = written.rpartition(" ")[2]
    version = int(number) if number.isdecimal() else 1
    check_version(sheet.place, version, FORMAT_VERSION)

    def restored(text: str) -> str:
        if written and sheet.kind == "text" and text.startswith("'") and _NEEDS_ESCAPE.match(text):
            text = text[1:]
        return text.replace("\r\n", "\n") if "\r" in text and written != _WITH_RETURNS else text

    rows = [row._replace(texts=list(map(restored, row.texts))) for row in sheet.rows]
    return replace(sheet, rows=rows, rows_stand_alone=version > 1)
