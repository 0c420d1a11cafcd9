"""Examples for classification, entailment and similarity: from tables, from GLUE, or from Python objects."""

import logging
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from reread.core.errors import Remedy, RereadError, check_version, memory_advice, unknown
from reread.core.example import Example
from reread.core.question import RECORD_VERSION
from reread.core.settings import LABEL_TASKS
from reread.core.validation import RecordSchema, validated
from reread.formats import json_text, size, splits
from reread.formats.collection import TABLES, Data, data_files, python_values, selected
from reread.formats.content import Records, Workbook, content
from reread.formats.examples import columns, glue, rows
from reread.formats.json_text import Record
from reread.formats.options import ReadOptions
from reread.formats.problems import NotQuestions, Problems
from reread.formats.sources import File, is_collection, single_file
from reread.formats.tables import delimited, objects

logger = logging.getLogger(__name__)

_OFFICIAL = re.compile(r"(train|dev|test)(_(mis)?matched)?\.tsv")


class _Own(RecordSchema):
    """`Example` checks the rest."""

    text: str
    id: object = None
    second: object = None
    label: object = None
    group: object = None
    meta: dict | None = None
    format_version: object = RECORD_VERSION


def read_examples(data: Data, task: str, **options: Any) -> list[Example]:
    """The examples in a file, folder or archive, or in a list of dicts, a data frame or a `datasets.Dataset`.

    `task` is "classification", "entailment" or "similarity". `options` are split, limit, sample, sheet,
    columns, keep_html and skip_bad_rows. See docs/tasks.md.
    """
    if task not in LABEL_TASKS:
        raise unknown("task", task, LABEL_TASKS)
    for name in options.keys() - ReadOptions.names():
        raise unknown("option", name, ReadOptions.names())
    return read(data, task, ReadOptions(**options))


def read(data: Data, task: str, options: ReadOptions, default_split: str | None = None) -> list[Example]:
    problems = Problems()
    if isinstance(data, str | os.PathLike):
        with memory_advice(Remedy("Split the input into smaller files.")):
            examples = _read_path(Path(data).expanduser(), task, options, default_split, problems)
    else:
        examples = python_values(data, options.split, default_split)
        if not all(isinstance(value, Example) for value in examples):
            examples = _read_records(
                json_text.numbered(examples, "the data"), "the data", task, options, problems
            )
    problems.report(skip=options.skip_bad_rows)
    if not examples:
        raise NotQuestions(f"Found no examples in {data if isinstance(data, str | Path) else 'the data'}.")
    return selected(examples, options, problems)


def _read_path(
    path: Path, task: str, options: ReadOptions, default_split: str | None, problems: Problems
) -> list[Example]:
    if not is_collection(path):
        splits.pick([path.name], options.split, None, str(path))
        return _read_file(single_file(path), task, options, problems)
    files = data_files(path, TABLES)
    names = _one_copy(splits.pick(list(files), options.split, default_split, str(path)))
    size.check_together((files[name] for name in names), str(path))
    examples = []
    for name in names:
        found = _read_file(files[name], task, options, problems)
        group = PurePosixPath(name).stem.split("-0000")[0] if len(names) > 1 else None
        examples += [replace(example, group=example.group or group) for example in found]
    return examples


def _one_copy(names: Sequence[str]) -> Sequence[str]:
    """A GLUE folder has its sources beside its own files, and SNLI and SciTail come in several forms."""
    official = [name for name in names if _OFFICIAL.fullmatch(PurePosixPath(name).name)]
    kept = official or [n for n in names if "tsv_format/" in n] or [n for n in names if n.endswith(".jsonl")]
    is_published = official or any(re.search("snli|scitail", name.lower()) for name in names)
    if not (is_published and 0 < len(kept) < len(names)):
        return names
    logger.warning(f"Read {', '.join(kept)}, and passed over {len(names) - len(kept)} other files.")
    return kept


def _read_file(file: File, task: str, options: ReadOptions, problems: Problems) -> list[Example]:
    found = content(file, options, problems)
    if isinstance(found, Workbook):
        sheets = {sheet.name: sheet for sheet in found.sheets if sheet.rows}
        if options.sheet is None and len(sheets) != 1:
            raise RereadError(f"{file.place} has the sheets {list(sheets)}. Choose one with --sheet.")
        if options.sheet is not None and options.sheet not in sheets:
            raise unknown("sheet", options.sheet, list(map(str, sheets)))
        return rows.read(sheets[options.sheet or next(iter(sheets))], task, options, problems)
    if isinstance(found, Records):
        return _read_records(found.rows, file.place, task, options, problems)
    if not isinstance(found, str):
        raise NotQuestions(f"{file.place} is a document. Put the examples in a table, one to a row.")
    sheet = glue.sheet(found, file.place) or delimited.sheet(
        found, file.place, options, problems, columns.likeness
    )
    return rows.read(sheet, task, options, problems)


def _read_records(
    records: Sequence[Record], place: str, task: str, options: ReadOptions, problems: Problems
) -> list[Example]:
    if not (records and isinstance(records[0].value, dict) and "format_version" in records[0].value):
        return rows.read(objects.sheet(records, place, problems), task, options, problems)
    examples = []
    for record in records:  # reread's own
        with problems.at(record.place):
            own = validated(_Own, record.value)
            check_version("The record", own.format_version, RECORD_VERSION)
            given = {name: value for name, value in own if value is not None and name != "format_version"}
            examples.append(Example(**given))
    return examples
