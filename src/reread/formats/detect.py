"""From one file to its questions. The content decides the format, not the name."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from reread.core.errors import RereadError, excerpt
from reread.core.question import Question
from reread.formats import (
    arc,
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
from reread.formats.content import Records, Workbook, content
from reread.formats.json_text import Record
from reread.formats.options import ReadOptions
from reread.formats.problems import Problems
from reread.formats.sources import File, decode
from reread.formats.tables import bank, delimited, exported, objects
from reread.formats.tables.sheet import Sheet

_PUBLISHED = (race, arc, multirc, storycloze)


def read_file(file: File, key_file: File | None, options: ReadOptions, problems: Problems) -> list[Question]:
    found = content(file, options, problems)
    if isinstance(found, Workbook):
        return _read_sheets(found.sheets, file.place, options, problems)
    if isinstance(found, Records):
        return _read_records(found.rows, file.place, options, problems)
    if found.lstrip().startswith(("<?xml", "<data", "<!DOCTYPE data")):
        return mcscript.read(found, file.place, problems)
    if mctest.matches(found):
        return mctest.read(found, decode(key_file.read()) if key_file else None, file.place, problems)
    if dprd.matches(found):
        return dprd.read(found, file.place, problems)
    return _read_sheets(
        [delimited.sheet(found, file.place, options, problems)], file.place, options, problems
    )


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
            if not isinstance(row.value, dict) and parse is not dream.questions:
                raise RereadError(f"A question is an object, not {excerpt(row.value)}.")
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
