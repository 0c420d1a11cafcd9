"""A job as a file: its results, or its questions as they now stand."""

import json
import string
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path, PurePosixPath

from fastapi import Response

from reread.auditing.findings import assemble
from reread.core.errors import RereadError
from reread.core.files import Fields
from reread.core.question import Question
from reread.formats.tables.exported import PASSAGE_COLUMN
from reread.outputs import saving, spreadsheet
from reread.outputs.grid import Content
from reread.quizzes import numbered
from reread.server.job import Item, Job

Headers = Mapping[str, list[str]]  # the names of a table's columns, by their role

_TABLES = ("xlsx", "csv", "tsv")


def attachment(content: bytes, name: str) -> Response:
    """A response that a browser saves under this name, and never shows."""
    disposition = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=disposition, media_type="application/octet-stream")


def results(job: Job, suffix: str) -> bytes:
    """The audit of the questions that have been read, or only their answers if any of them has no key."""
    items = [item for item in job.items if item.question and item.now.result]
    if not items:
        raise RereadError("No question has been checked yet.")
    questions = _questions(items, _metas(job, items))
    inspections = [item.now.result for item in items if item.now.result]
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / f"result.{suffix}"
        spreadsheet.check_fits(path, questions)
        if job.kind != "answer" and all(question.correct is not None for question in questions):
            saving.save_audit(path, assemble(questions, inspections), job.name)
        else:
            saving.save_answers(path, questions, [inspection.answer for inspection in inspections], job.name)
        return path.read_bytes()


def bank(job: Job, suffix: str) -> bytes:
    """The questions with their edits. A table keeps the user's columns, and the rows that were not read."""
    kept = [item for item in job.items if item.now.mark != "dropped"]
    items = [item for item in kept if item.question or item.now.fields["meta"]]
    metas = _metas(job, items)
    questions = _questions(items, metas)
    if not questions:
        raise RereadError("There is no question to download yet.")
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / f"result.{suffix}"
        if suffix in _TABLES and all("columns" in meta for meta in metas):
            spreadsheet.check_fits(path, questions)
            good_rows = (spreadsheet.user_row(question, path) for question in questions)
            rows = [next(good_rows) if item.question else _cells_of_bad_row(item) for item in items]
            spreadsheet.write_user_rows(path, rows)
        else:
            if job.kind == "quiz":
                questions = numbered(questions)
            saving.save_questions(path, questions, PurePosixPath(job.name).stem)
        return path.read_bytes()


def _questions(items: Sequence[Item], metas: Sequence[Fields]) -> list[Question]:
    return [
        replace(item.question, meta=meta) for item, meta in zip(items, metas, strict=True) if item.question
    ]


def _cells_of_bad_row(item: Item) -> dict[str, Content]:
    cells: dict[str, Content] = {**spreadsheet.user_cells(item.now.fields["meta"])}
    if item.now.fields["passage"]:
        cells[PASSAGE_COLUMN] = item.now.fields["passage"]
    return cells


def _metas(job: Job, items: Sequence[Item]) -> list[Fields]:
    """Each item's `meta`, with its edits in the user's cells. If one edit does not fit, none keeps them."""
    metas = []
    for item in items:
        meta = _meta_with_edits(job, item)
        if meta is None:
            return [_without(other.now.fields["meta"], "columns") for other in items]
        metas.append(meta)
    return metas


def _meta_with_edits(job: Job, item: Item) -> Fields | None:
    """An item's `meta`, with its edits in the user's cells, or None if the table has no place for them."""
    question = item.question
    meta = item.now.fields["meta"]
    if not (question and item.before and "columns" in meta):
        return meta
    table = job.reading.get("tables", {}).get(meta.get("sheet", ""), {})
    if "roles" not in table:
        return meta
    headers: dict[str, list[str]] = {}
    for role, name in zip(table["roles"], table["own_names"], strict=True):
        headers.setdefault(role, []).append(name)

    original = item.original.fields
    cells = dict(meta["columns"])
    apart = dict(meta.get("apart", {}))  # a column for each part that is written from the question itself
    if question.passage != original["passage"]:
        apart.setdefault("passage", _header(headers, "passage", PASSAGE_COLUMN))
    if question.question != original["question"]:
        apart.setdefault("question", _header(headers, "question", "question"))
    has_new_options_or_key = any(item.now.fields[part] != original[part] for part in ("options", "correct"))
    if item.original.problem or has_new_options_or_key:
        is_keyed_by_marks = original["correct"] and "answer" not in apart and "answer" not in headers
        if is_keyed_by_marks:  # beside a column of keys, the stars of the other rows would be no marks
            return None
        new_cells = _cells_of_options_and_key(question, headers, table["keys"])
        if new_cells is None:
            return None
        cells |= new_cells
        apart.pop("answer", None)
    if question.multiple != original["multiple"]:
        cells[_header(headers, "multiple", "multiple")] = "yes" if question.multiple else ""
    return {**meta, "columns": cells, "apart": apart}


def _cells_of_options_and_key(
    question: Question, headers: Headers, convention: str | None
) -> dict[str, str] | None:
    """The options and the key in the table's columns, or None if it has too few."""
    key = question.correct or ()
    if "distractors" in headers:
        if len(key) != 1:
            return None
        columns = headers["distractors"]
        texts = [option for index, option in enumerate(question.options) if index not in key]
        convention = "text"
    else:
        columns = headers.get("options", [])
        texts = list(question.options)
    if len(columns) == 1:
        texts = [json.dumps(texts, ensure_ascii=False)]
    if len(texts) > len(columns):
        return None
    cells = dict(zip_longest(columns, texts, fillvalue=""))
    cells[_header(headers, "answer", "answer")] = _written_key(question, convention)
    return cells


def _written_key(question: Question, convention: str | None) -> str:
    key = question.correct or ()
    match convention:
        case "text":
            return "|".join(question.options[index] for index in key)
        case "from-0":
            return ",".join(str(index) for index in key)
        case "from-1":
            return ",".join(str(index + 1) for index in key)
        case _:
            return ",".join(string.ascii_uppercase[index] for index in key)


def _header(headers: Headers, role: str, default: str) -> str:
    return headers[role][0] if role in headers else default


def _without(fields: Fields, unwanted: str) -> Fields:
    return {name: value for name, value in fields.items() if name != unwanted}
