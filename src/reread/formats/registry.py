"""From one file to its questions. The content decides the format, not the name."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from reread.core import limits
from reread.core.errors import RereadError, excerpt
from reread.core.question import Question
from reread.formats import json_text, records, xml_text
from reread.formats.content import Package, Records, Workbook, content
from reread.formats.datasets import arc, dprd, dream, logiqa, mctest, multirc, race, storycloze, xml_sets
from reread.formats.documents.lines import Document, typed_lines
from reread.formats.json_text import Record
from reread.formats.options import ReadOptions
from reread.formats.platforms import blackboard, gift, moodle, qti
from reread.formats.problems import NotQuestions, Problems, TooLarge
from reread.formats.sources import File, decode
from reread.formats.tables import bank, delimited, exported, objects
from reread.formats.tables.sheet import Sheet
from reread.formats.typed import typed_test

_PUBLISHED = (race, arc, multirc, storycloze)
_BY_XML_ROOT = {"quiz": moodle, "questestinterop": qti}
_WITH_NO_HEADER = (blackboard, logiqa, gift, dprd)  # each has `matches` and `read`


def read_file(file: File, key_file: File | None, options: ReadOptions, problems: Problems) -> list[Question]:
    found, place = content(file, options, problems), file.place
    if isinstance(found, Workbook):
        return _read_sheets(found.sheets, place, options, problems)
    if isinstance(found, Records):
        return _read_records(found.rows, place, options, problems)
    if isinstance(found, Package):
        return qti.read_package(found.zipped, place, problems)
    if isinstance(found, Document):
        return _read_document(found, place, options, problems)
    if xml_text.matches(found):
        return _read_xml(found, place, problems)
    if mctest.matches(found):
        return mctest.read(found, decode(key_file.read()) if key_file else None, place, problems)
    return _read_text(found, place, options, problems)


def _read_text(text: str, place: str, options: ReadOptions, problems: Problems) -> list[Question]:
    """A table's cells may hold anything, so a text is first tried for a header."""
    if not bank.is_bank(delimited.sheet(text[: delimited.HEAD], place, options, Problems()), options):
        if len(text) > limits.DOCUMENT_BYTES:
            raise TooLarge(
                f"{place} has no header of a table, and a typed test has a limit of "
                f"{limits.DOCUMENT_BYTES >> 20} MB of text. Split it."
            )
        for kind in _WITH_NO_HEADER:
            if kind.matches(text):
                return kind.read(text, place, problems)
        if (found := typed_test.read(typed_lines(text), place, problems)) is not None:
            return found
    return _read_sheets([delimited.sheet(text, place, options, problems)], place, options, problems)


def _read_document(
    document: Document, place: str, options: ReadOptions, problems: Problems
) -> list[Question]:
    if any(bank.is_bank(table, options) for table in document.tables):
        return bank.read(document.tables, place, options, problems)
    if (found := typed_test.read(document.lines, place, problems)) is None:
        raise NotQuestions(
            f'{place} is a document with no questions in it. Number each, as in "1.", and letter its '
            'options, as in "A.". If it is a text to read, write a quiz on it.'
        )
    return found


def _read_xml(text: str, place: str, problems: Problems) -> list[Question]:
    root = xml_text.parse(text, place)
    if (found := _BY_XML_ROOT.get(root.tag, xml_sets).read(root, place, problems)) is not None:
        return found
    if re.match("assessment[A-Z]|qti-", root.tag):
        raise NotQuestions(f"{place} {qti.NEWER}")
    if root.tag == "manifest":
        raise NotQuestions(f"{place} is the manifest of a package. Give the whole .zip, or its folder.")
    raise NotQuestions(
        f"{place} is XML that starts with <{root.tag[:40]}>. reread reads Moodle XML, QTI 1.2, MCScript, "
        "QuAIL and COPA; export it as one of the first two, or as a table."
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
    filled = [
        sheet for sheet in sheets if len(sheet.rows) > 1 and (len(sheets) == 1 or sheet.name != "summary")
    ]
    if len(filled) == 1:
        first = replace(filled[0], rows=filled[0].rows[:2]).records()[0].value
        if exported.is_exact(first):
            return _each(filled[0].records(), records.from_row, problems)
        if storycloze.matches(first):
            return _each(filled[0].records(), storycloze.questions, problems)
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
