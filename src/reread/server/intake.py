"""From an uploaded file to a job's items. A bad row becomes an item too, so that it can be put right."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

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
from reread.formats.sources import in_memory
from reread.reader.reader import Reader
from reread.server.job import Item, Job, Version, fields_of

_PLACE = "The file"
_NAMES_A_FLAG = re.compile(r"(?:(?<=[.?!] )|^)(?:(?!\. ).)*?(?<!\S)--[a-z](?:(?!\. ).)*(?:\. |$)")


def strictly(job: Job, data: bytes, reader: Reader) -> tuple[list[Item], dict[str, Any]]:
    """As the command reads it, for a program's job."""
    _check_bytes(data)
    questions, notices = read_bytes(data, _PLACE)
    _check_size(questions)
    questions = auditable(reader, questions) if job.kind == "audit" else reader.checked(questions)
    items = map(Item, flags.places(questions), map(Version, map(fields_of, questions)))
    return list(items), {"notices": notices}


def for_review(job: Job, data: bytes, reader: Reader, settings: Fields) -> tuple[list[Item], dict[str, Any]]:
    """The items, and how the file was understood or why it was not."""
    problems, options = Problems(), ReadOptions(**settings)
    questions: list[Question] = []
    error: dict[str, Any] | None = None
    try:
        _check_bytes(data)
        questions = registry.read_file(in_memory(data, _PLACE, job.name), None, options, problems)
        _check_size([*questions, *problems.found])
        if not (questions or problems.found):
            raise Unclear("The file has no questions.")
    except RereadError as found:
        choices = [own._asdict() for own in getattr(found, "choices", ())]
        questions, error = (
            [],
            {"cause": _plain(for_the_page(found)), "choices": choices},
        )
    questions = [
        replace(own, multiple=own.multiple or options.multiple)
        for own in selected(questions, options, problems)
    ]
    items = [
        Item(place, version_of(fields_of(own), reader))
        for place, own in zip(flags.places(questions), questions, strict=True)
    ]
    items = _in_order(items, [] if error else list(map(_bad_row, problems.found)))
    notices = [
        {"text": _plain(own.text), "choice": own.choice and own.choice._asdict()}
        for own in problems.notices
        if own.level > logging.INFO and not (own.choice and own.choice.setting == "columns")
    ]
    return _with_edits(items, job.items), {"error": error, "notices": notices, "tables": problems.tables}


def version_of(fields: Fields, reader: Reader) -> Version:
    try:
        reader.checked([Question(**fields)])
    except RereadError as error:
        return Version(fields, for_the_page(error))
    return Version(fields)


def for_the_page(error: Exception) -> str:
    """A reader's own errors end in advice for the command, which someone at the page cannot follow."""
    return (
        _NAMES_A_FLAG.sub("", getattr(error, "cause", str(error))[:2000]).strip()
        or "The server's reader cannot do this."
    )


def _plain(text: str) -> str:
    own = text.replace(f"{_PLACE}, sheet ", "Sheet ").removeprefix(f"{_PLACE}: ").removeprefix(f"{_PLACE}, ")
    return own[:1].upper() + own[1:]


def _check_bytes(data: bytes) -> None:
    """A small file may hold far more than a job may, and it is refused before that takes any memory."""
    size.count(data, _PLACE, size.Tally(_PLACE, limits.UPLOAD_ROWS, limits.DOCUMENT_BYTES))


def _check_size(questions: Sequence[object]) -> None:
    if len(questions) > limits.UPLOAD_QUESTIONS:
        raise RereadError(f"The file has over {limits.UPLOAD_QUESTIONS:,} questions. Split it.")


def _bad_row(row: BadRow) -> Item:
    fields: dict[str, Any] = {
        "id": "",
        "passage": "",
        "question": "",
        "options": [],
        "correct": None,
        "multiple": False,
        "meta": {},
    }
    return Item(row.place.rpartition(", ")[2], Version(fields | dict(row.salvage()), row.problem))


def _in_order(good: list[Item], bad: list[Item]) -> list[Item]:
    """By the user's rows or numbers, where every item has one."""
    items = good + bad
    metas = [item.now.fields["meta"] for item in items]
    sheets = list(dict.fromkeys(meta.get("sheet") for meta in metas))
    numbers = [re.search(r"\d+", item.place) for item in items]
    if len(sheets) > 1 and None not in sheets:
        items = [
            replace(own, place=f"row {meta['row']} of {meta['sheet']}")
            for own, meta in zip(items, metas, strict=True)
        ]
    places = [
        (sheets.index(meta.get("sheet")), int(own[0]))
        for meta, own in zip(metas, numbers, strict=True)
        if own
    ]
    return (
        [item for _, item in sorted(zip(places, items, strict=True))]
        if bad and len(set(places)) == len(items)
        else items
    )


def _with_edits(items: Sequence[Item], earlier: Sequence[Item]) -> list[Item]:
    """Reading a file in another way keeps what was edited."""
    edited = {item.place: item for item in earlier if item.before}
    return [replace(edited[own.place], before=(own.now,)) if own.place in edited else own for own in items]
