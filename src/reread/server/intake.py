"""Turns an uploaded file into a job's items, and says how the file was understood."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace

from reread.auditing import flags
from reread.auditing.findings import auditable
from reread.core import limits
from reread.core.errors import RereadError
from reread.core.files import Fields
from reread.core.question import Question
from reread.formats import read_bytes, registry, size
from reread.formats.collection import selected
from reread.formats.options import ReadOptions
from reread.formats.problems import BadRow, Problems, Unclear
from reread.formats.prose import prose_of
from reread.formats.sources import in_memory
from reread.reader.reader import Reader
from reread.server.job import Item, Job, Version, fields_of
from reread.server.refusals import client_message

Reading = dict[str, object]  # how a file was understood, as `Job.reading` keeps it

_PLACE = "The file"  # what messages call the upload


def read_strictly(job: Job, data: bytes, reader: Reader) -> tuple[list[Item], Reading]:
    """Read a program's file as the command would, so that one bad row is an error."""
    _check_unpacked_size(data)
    questions, notices = read_bytes(data, _PLACE)
    _check_size(questions)
    questions = auditable(reader, questions) if job.kind == "audit" else reader.checked(questions)
    items = [
        Item(place, Version(fields_of(question)))
        for place, question in zip(flags.places(questions), questions, strict=True)
    ]
    return items, {"notices": notices}


def read_for_review(job: Job, data: bytes, reader: Reader, settings: Fields) -> tuple[list[Item], Reading]:
    """Read a file for the page. A bad row becomes an item too, and an error is kept with its choices."""
    options = ReadOptions(**settings)
    problems = Problems()
    failure = None
    try:
        questions = _parse(job, data, options, problems)
        bad_rows = problems.found
    except RereadError as error:
        questions = []
        bad_rows = []
        choices = error.choices if isinstance(error, Unclear) else ()
        failure = {
            "cause": _without_place(client_message(error)),
            "choices": [choice._asdict() for choice in choices],
        }
    questions = selected(questions, options, problems)
    if options.multiple:
        questions = [replace(question, multiple=True) for question in questions]
    items = [
        Item(place, version_of(fields_of(question), reader))
        for place, question in zip(flags.places(questions), questions, strict=True)
    ]
    items = _with_sheet_names(items + [_item_of(row) for row in bad_rows])
    if bad_rows:
        items = _in_file_order(items)
    reading: Reading = {"error": failure, "notices": _warnings(problems), "tables": problems.tables}
    return _with_earlier_edits(items, job.items), reading


def read_prose(job: Job, data: bytes) -> str:
    """Read the text that a quiz is to be written on."""
    return prose_of(in_memory(data, _PLACE, job.name))


def version_of(fields: Fields, reader: Reader) -> Version:
    """A version with these fields, and with its problem if they make no question that the reader can take."""
    try:
        reader.checked([Question(**fields)])
    except RereadError as error:
        return Version(fields, client_message(error))
    return Version(fields)


def _parse(job: Job, data: bytes, options: ReadOptions, problems: Problems) -> list[Question]:
    _check_unpacked_size(data)
    questions = registry.read_file(in_memory(data, _PLACE, job.name), None, options, problems)
    _check_size(questions, bad_rows=len(problems.found))
    if not (questions or problems.found):
        raise Unclear("The file has no questions.")
    return questions


def _upload_tally() -> size.Tally:
    return size.Tally(_PLACE, limits.UPLOAD_ROWS, limits.UPLOAD_TEXT_BYTES)


def _check_unpacked_size(data: bytes) -> None:
    """Refuse a small file that holds far more than a job may, before that takes any memory."""
    size.count(data, _PLACE, _upload_tally())


def _check_size(questions: Sequence[Question], bad_rows: int = 0) -> None:
    _upload_tally().add(text_bytes=size.text_size(questions))
    if len(questions) + bad_rows > limits.UPLOAD_QUESTIONS:
        raise RereadError(f"The file has over {limits.UPLOAD_QUESTIONS:,} questions. Split it.")


def _warnings(problems: Problems) -> list[Fields]:
    """The notices for the page. Those about columns are left out, since its form shows every column."""
    warnings: list[Fields] = []
    for notice in problems.notices:
        is_about_columns = notice.choice is not None and notice.choice.setting == "columns"
        if notice.level > logging.INFO and not is_about_columns:
            choice = notice.choice._asdict() if notice.choice else None
            warnings.append({"text": _without_place(notice.text), "choice": choice})
    return warnings


def _without_place(message: str) -> str:
    """A message without its opening "The file", since the page has the file's name above it."""
    message = message.replace(f"{_PLACE}, sheet ", "Sheet ")
    message = message.removeprefix(f"{_PLACE}: ").removeprefix(f"{_PLACE}, ")
    return message[:1].upper() + message[1:]


def _item_of(row: BadRow) -> Item:
    blank: dict[str, object] = {
        "id": "",
        "passage": "",
        "question": "",
        "options": [],
        "correct": None,
        "multiple": False,
        "meta": {},
    }
    place = row.place.rpartition(", ")[2]
    return Item(place, Version({**blank, **row.salvage()}, row.problem))


def _sheets(items: Sequence[Item]) -> list[str | None]:
    """The names of the sheets that the items come from, in order. An item from no sheet adds None."""
    return list(dict.fromkeys(item.now.fields["meta"].get("sheet") for item in items))


def _with_sheet_names(items: list[Item]) -> list[Item]:
    """The items with their sheets in their places, if they come from several."""
    sheets = _sheets(items)
    if len(sheets) < 2 or None in sheets:
        return items
    return [replace(item, place="row {row} of {sheet}".format_map(item.now.fields["meta"])) for item in items]


def _in_file_order(items: list[Item]) -> list[Item]:
    """The items by the user's rows or numbers, if each has one and no two have the same."""
    sheets = _sheets(items)
    by_position: dict[tuple[int, int], Item] = {}
    for item in items:
        number = re.search(r"\d+", item.place)
        if number:
            sheet = sheets.index(item.now.fields["meta"].get("sheet"))
            by_position[sheet, int(number[0])] = item
    if len(by_position) < len(items):
        return items
    return [by_position[position] for position in sorted(by_position)]


def _with_earlier_edits(items: Sequence[Item], earlier: Sequence[Item]) -> list[Item]:
    """The new items, with the edits that were made at their places before the file was read again."""
    edited = {item.place: item for item in earlier if item.before}
    return [
        replace(edited[item.place], before=(item.now,)) if item.place in edited else item for item in items
    ]
