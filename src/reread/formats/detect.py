"""From one file to its questions. The content decides the format, not the name."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from reread.errors import RereadError
from reread.formats import (
    arc,
    arrow,
    dprd,
    dream,
    json_text,
    mcscript,
    mctest,
    multirc,
    race,
    records,
    storycloze,
)
from reread.formats.json_text import Record
from reread.formats.options import ReadOptions
from reread.formats.problems import NotQuestions, Problems
from reread.formats.sources import File, decode
from reread.formats.tables import bank, delimited, exported, objects, workbook
from reread.formats.tables.sheet import Sheet
from reread.question import Question

_PUBLISHED = (race, arc, multirc, storycloze)


def read_file(file: File, key_file: File | None, options: ReadOptions, problems: Problems) -> list[Question]:
    data = file.read()
    if data.startswith(b"PK\x03\x04"):
        return _read_sheets(workbook.sheets(data, file.place), file.place, options, problems)
    if options.sheet:
        raise RereadError(f"{file.place} is not a workbook, so it has no sheet {options.sheet!r}.")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise RereadError(
            f"{file.place} is an old or password-protected Office file. Save it as .xlsx or CSV."
        )
    if arrow.matches(data):
        return read_values(arrow.rows(data, file.place), file.place, options, problems)
    text = decode(data)
    if text is None or data.startswith(b"%PDF"):
        raise NotQuestions(f"{file.place} is not a workbook or Parquet, and has bytes that text does not.")
    if not text.strip():
        raise NotQuestions(f"{file.place} is empty.")
    if json_text.matches(text):
        return _read_records(json_text.parse(text, file.place, problems), file.place, options, problems)
    if text.lstrip().startswith(("<?xml", "<data", "<!DOCTYPE data")):
        return mcscript.read(text, file.place, problems)
    if mctest.matches(text):
        return mctest.read(text, decode(key_file.read()) if key_file else None, file.place, problems)
    if dprd.matches(text):
        return dprd.read(text, file.place, problems)
    return _read_sheets([delimited.sheet(text, file.place, options, problems)], file.place, options, problems)


def read_values(
    values: Iterable[Any], place: str, options: ReadOptions, problems: Problems
) -> list[Question]:
    return _read_records(json_text.numbered(values, place), place, options, problems)


def _read_records(
    rows: Sequence[Record], place: str, options: ReadOptions, problems: Problems
) -> list[Question]:
    if not rows:
        return []
    first = rows[0].value
    if not options.columns:
        if isinstance(first, dict) and multirc.is_flat(first):
            return _each(multirc.nest(rows, problems), multirc.questions, problems)
        if dream.matches(first):
            return _each(_numbered(rows, "dialogue_id"), dream.questions, problems)
        for published in _PUBLISHED if isinstance(first, dict) else ():
            if published.matches(first):
                return _each(_numbered(rows, "example_id"), published.questions, problems)
        if not options.keys and records.matches(rows):
            return _each(rows, records.questions, problems)
    return bank.read([objects.sheet(rows, place, problems)], place, options, problems)


def _read_sheets(
    sheets: Sequence[Sheet], place: str, options: ReadOptions, problems: Problems
) -> list[Question]:
    sheets = [exported.unescaped(sheet) for sheet in sheets]
    if len(sheets) == 1 and (rows := sheets[0].records()):
        if exported.is_exact(rows[0].value):
            return _each(rows, records.from_row, problems)
        if storycloze.matches(rows[0].value):
            return _each(rows, storycloze.questions, problems)
    return bank.read(sheets, place, options, problems)


def _each(
    rows: Iterable[Record], parse: Callable[[Any], Iterable[Question]], problems: Problems
) -> list[Question]:
    questions: list[Question] = []
    for row in rows:
        with problems.at(row.place):
            questions += list(parse(row.value))
    return questions


def _numbered(rows: Iterable[Record], name: str) -> Iterable[Record]:
    """The hub's rows name only their passage. Counting them gives the ids that the publisher's files do."""
    seen: Counter[str] = Counter()
    for row in rows:
        if isinstance(row.value, dict) and name in row.value:
            seen[str(row.value[name])] += 1
            row = row._replace(value=row.value | {"number": seen[str(row.value[name])]})
        yield row
