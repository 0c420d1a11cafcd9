"""A job as a file: its findings, or its questions as they now stand."""

import json
import string
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path, PurePosixPath
from typing import Any

from reread.auditing.findings import assemble
from reread.core.errors import RereadError
from reread.core.files import Fields
from reread.core.question import Question
from reread.formats.tables.exported import PASSAGE_COLUMN
from reread.outputs import saving, spreadsheet
from reread.quizzes import numbered
from reread.server.job import Item, Job

_TABLES = ("xlsx", "csv", "tsv")


def findings(job: Job, suffix: str) -> bytes:
    """Of those that have been read. With a key missing, they are answers and not an audit."""
    read = [(item.question, item.now.result) for item in job.items if item.question and item.now.result]
    if not read:
        raise RereadError("No question has been checked yet.")
    questions, results = [own for own, _ in read], [own for _, own in read]
    if job.owner:
        done = [item for item in job.items if item.question and item.now.result]
        questions = [replace(q, meta=own) for q, own in zip(questions, _metas(job, done), strict=True)]
    with tempfile.TemporaryDirectory() as scratch:
        spreadsheet.check_fits(path := Path(scratch) / f"result.{suffix}", questions)
        if job.kind != "answer" and all(question.correct is not None for question in questions):
            saving.save_audit(path, assemble(questions, results), job.name)
        else:
            saving.save_answers(path, questions, [result.answer for result in results], job.name)
        return path.read_bytes()


def bank(job: Job, suffix: str) -> bytes:
    """A table keeps the user's own columns, and the rows that could not be read."""
    questions = [item.question for item in job.items if item.question]
    if not questions:
        raise RereadError("There is no question to download yet.")
    kept = [
        item
        for item in job.items
        if item.now.mark != "dropped" and (item.question or item.now.fields["meta"])
    ]
    with tempfile.TemporaryDirectory() as scratch:
        path, metas = Path(scratch) / f"result.{suffix}", _metas(job, kept)
        questions = [
            replace(item.question, meta=meta) for item, meta in zip(kept, metas, strict=True) if item.question
        ]
        if suffix in _TABLES and all("columns" in meta for meta in metas):
            spreadsheet.check_fits(path, questions)
            rows = (spreadsheet.own_row(question, path) for question in questions)
            spreadsheet.write_own(path, [next(rows) if item.question else _unread(item) for item in kept])
        else:
            in_order = numbered(questions) if job.kind == "quiz" else questions
            saving.save_questions(path, in_order, PurePosixPath(job.name).stem)
        return path.read_bytes()


def _unread(item: Item) -> dict[str, Any]:
    passage = item.now.fields["passage"]
    return item.now.fields["meta"]["columns"] | ({PASSAGE_COLUMN: passage} if passage else {})


def _metas(job: Job, items: Sequence[Item]) -> list[Fields]:
    """With each edit written into the user's own cells. If one has no place there, none has its cells."""
    metas = [
        _with_edits(job, item) if item.before and item.question else item.now.fields["meta"] for item in items
    ]
    bare = (
        {name: own for name, own in item.now.fields["meta"].items() if name != "columns"} for item in items
    )
    return list(bare) if None in metas else [meta for meta in metas if meta is not None]


def _with_edits(job: Job, item: Item) -> Fields | None:
    question, first, meta = item.question, item.before[0].fields, item.now.fields["meta"]
    assert question
    table = job.reading.get("tables", {}).get(meta.get("sheet", ""), {})
    if "columns" not in meta or "roles" not in table:
        return meta
    named: dict[str, list[str]] = {}
    for role, name in zip(table["roles"], table["own_names"], strict=True):
        named.setdefault(role, []).append(name)
    cells, apart = dict(meta["columns"]), dict(meta.get("apart", {}))
    for part in ("passage", "question"):
        if getattr(question, part) != first[part]:
            apart.setdefault(part, named.get(part, [PASSAGE_COLUMN if part == "passage" else part])[0])
    if item.before[0].problem or any(item.now.fields[part] != first[part] for part in ("options", "correct")):
        is_keyed_by_marks = first["correct"] and "answer" not in apart and "answer" not in named
        if is_keyed_by_marks:  # beside a column of keys, the stars of the other rows would be no marks
            return None
        if (changed := _options_and_key(question, named, table["keys"])) is None:
            return None
        cells, apart = cells | changed, {part: own for part, own in apart.items() if part != "answer"}
    if question.multiple != first["multiple"]:
        cells[named.get("multiple", ["multiple"])[0]] = "yes" * question.multiple
    return {**meta, "columns": cells, "apart": apart}


def _options_and_key(
    question: Question, named: dict[str, list[str]], convention: str | None
) -> dict[str, str] | None:
    """In the table's own columns, with the key written like its others."""
    options, key, columns = list(question.options), question.correct or (), named.get("options", [])
    if "distractors" in named:
        options, columns, convention = (
            [o for i, o in enumerate(options) if i not in key],
            named["distractors"],
            "text",
        )
    written = {"from-0": map(str, key), "from-1": (str(index + 1) for index in key)}
    keys = written.get(convention or "", (string.ascii_uppercase[index] for index in key))
    said = "|".join(question.options[index] for index in key) if convention == "text" else ",".join(keys)
    cells = [json.dumps(options, ensure_ascii=False)] if len(columns) == 1 else options
    if len(cells) > len(columns) or ("distractors" in named and len(key) != 1):
        return None
    return dict(zip_longest(columns, cells, fillvalue="")) | {named.get("answer", ["answer"])[0]: said}
