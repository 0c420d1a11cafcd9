"""What a file holds, before it is known to be questions or examples. Its bytes decide, not its name."""

from typing import NamedTuple

from reread.core.errors import RereadError
from reread.formats import arrow, documents, json_text, size
from reread.formats.documents.lines import Document
from reread.formats.json_text import Record
from reread.formats.kinds import kind_of
from reread.formats.options import ReadOptions
from reread.formats.problems import NotQuestions, Problems
from reread.formats.sources import File, decode, decoded
from reread.formats.tables import exported
from reread.formats.tables.sheet import Sheet
from reread.formats.workbooks import read_workbook


class Workbook(NamedTuple):
    sheets: list[Sheet]


class Records(NamedTuple):
    rows: list[Record]


class Package(NamedTuple):
    zipped: bytes


def content(
    file: File, options: ReadOptions, problems: Problems
) -> Workbook | Records | Document | Package | str:
    data, place = file.read(), file.place
    size.count(data, place, size.tally_for(place))
    kind = kind_of(data, place)
    if kind in ("xlsx", "xls", "ods"):
        return Workbook(read_workbook(data, place, kind))
    if options.sheet and kind != "word":
        raise RereadError(f"{place} is not a workbook, so it has no sheet {options.sheet!r}.")
    if kind == "package":
        return Package(data)
    if arrow.matches(data):
        return Records(json_text.numbered(arrow.rows(data, place), place))
    # A test in Markdown is read as typed: to render it would lose the stars on its keys.
    if document := documents.read(
        data, place, "" if file.suffix in documents.MARKDOWN else file.suffix, problems
    ):
        return document
    if (text := decode(data)) is None:
        raise NotQuestions(
            f"{place} is not a workbook, a document or Parquet, and has bytes that text does not."
        )
    if not text.strip():
        raise NotQuestions(f"{place} is empty.")
    if json_text.matches(text):
        return Records(json_text.parse(text, place, problems))
    raw = decoded(data) if exported.has_returns(text) else None
    return raw[0].removeprefix("\ufeff") if raw else text
