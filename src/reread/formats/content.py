"""What a file holds, before it is known to be questions or examples. Its bytes decide, not its name."""

from typing import NamedTuple

from reread.core.errors import RereadError
from reread.formats import arrow, json_text
from reread.formats.json_text import Record
from reread.formats.options import ReadOptions
from reread.formats.problems import NotQuestions, Problems
from reread.formats.sources import File, decode
from reread.formats.tables import workbook
from reread.formats.tables.sheet import Sheet


class Workbook(NamedTuple):
    sheets: list[Sheet]


class Records(NamedTuple):
    rows: list[Record]


def content(file: File, options: ReadOptions, problems: Problems) -> Workbook | Records | str:
    data, place = file.read(), file.place
    if data.startswith(b"PK\x03\x04"):
        return Workbook(workbook.sheets(data, place))
    if options.sheet:
        raise RereadError(f"{place} is not a workbook, so it has no sheet {options.sheet!r}.")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise RereadError(f"{place} is an old or password-protected Office file. Save it as .xlsx or CSV.")
    if arrow.matches(data):
        return Records(json_text.numbered(arrow.rows(data, place), place))
    text = decode(data)
    if text is None or data.startswith(b"%PDF"):
        raise NotQuestions(f"{place} is not a workbook or Parquet, and has bytes that text does not.")
    if not text.strip():
        raise NotQuestions(f"{place} is empty.")
    return Records(json_text.parse(text, place, problems)) if json_text.matches(text) else text
