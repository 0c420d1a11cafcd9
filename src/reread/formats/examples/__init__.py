"""Examples for classification, entailment and similarity: from tables, from GLUE, or from Python objects."""

import logging
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from reread.core.errors import Remedy, RereadError, check_version, memory_advice, unknown
from reread.core.example import Example
from reread.core.question import RECORD_VERSION
from reread.core.settings import LABEL_TASKS
from reread.core.validation import RecordSchema, validated
from reread.formats import json_text, registry, size, splits
from reread.formats.collection import TABLES, Data, group_name, is_data, python_values, selected
from reread.formats.containers import WORKBOOKS
from reread.formats.examples import columns, glue, rows
from reread.formats.inputs import Input, open_input
from reread.formats.json_text import Record
from reread.formats.options import ReadOptions, from_keywords
from reread.formats.problems import NotQuestions, Problems
from reread.formats.sources import File, is_collection, list_files, single_file
from reread.formats.tables import delimited, objects
from reread.formats.tables.sheet import Sheet

logger = logging.getLogger(__name__)

_OFFICIAL = re.compile(r"(train|dev|test)(_(mis)?matched)?\.tsv")
_FORMATS = ("csv", "tsv", "json", "jsonl", "xlsx", "xls", "ods", "parquet", "arrow")


class _ExampleRecord(RecordSchema):
    """An example as reread writes it. `Example` checks the rest."""

    text: str
    id: object = None
    second: object = None
    label: object = None
    group: object = None
    meta: dict | None = None
    format_version: object = RECORD_VERSION


def read_examples(data: Data, task: str, **options: object) -> list[Example]:
    """The examples in a file, folder or archive, or in a list of dicts, a data frame or a `datasets.Dataset`.

    `task` is "classification", "entailment" or "similarity". `options` are format, split, limit, sample,
    sheet, columns, keep_html and skip_bad_rows. See docs/tasks.md.
    """
    if task not in LABEL_TASKS:
        raise unknown("task", task, LABEL_TASKS)
    return read(data, task, from_keywords(options))


def read(data: Data, task: str, options: ReadOptions, default_split: str | None = None) -> list[Example]:
    if options.format and options.format not in _FORMATS:
        raise unknown("format of examples", options.format, _FORMATS)
    problems = Problems()
    if isinstance(data, str | os.PathLike):
        with memory_advice(Remedy("Split the input into smaller files.")):
            examples = _read_path(Path(data).expanduser(), task, options, default_split, problems)
    else:
        values = python_values(data, options.split, default_split)
        examples = [value for value in values if isinstance(value, Example)]
        if len(examples) < len(values):
            records = json_text.numbered(values, "the data")
            examples = _read_records(records, "the data", task, options, problems)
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
    files = {file.name: file for file in list_files(path) if is_data(file, TABLES)}
    names = _one_copy(splits.pick(list(files), options.split, default_split, str(path)))
    size.check_together([files[name] for name in names], str(path))
    examples = []
    for name in names:
        found = _read_file(files[name], task, options, problems)
        group = group_name(name) if len(names) > 1 else None
        examples += [replace(example, group=example.group or group) for example in found]
    return examples


def _one_copy(names: Sequence[str]) -> Sequence[str]:
    """The files to read. A GLUE folder also has its sources, and SNLI and SciTail come in several forms."""
    official = [name for name in names if _OFFICIAL.fullmatch(PurePosixPath(name).name)]
    kept = official or [n for n in names if "tsv_format/" in n] or [n for n in names if n.endswith(".jsonl")]
    is_published = official or any(re.search("snli|scitail", name.lower()) for name in names)
    if not (is_published and 0 < len(kept) < len(names)):
        return names
    logger.warning(f"Read {', '.join(kept)}, and passed over {len(names) - len(kept)} other files.")
    return kept


def _read_file(file: File, task: str, options: ReadOptions, problems: Problems) -> list[Example]:
    source = open_input(file, options, problems)
    if options.format and source.container not in registry.BY_NAME[options.format].containers:
        raise source.wrong_format()
    if source.container in WORKBOOKS:
        return rows.read(_chosen_sheet(source), task, options, problems)
    if source.container == "package" or (not options.format and source.document):
        raise NotQuestions(f"{file.place} is a document. Put the examples in a table, one to a row.")
    has_records = options.format not in ("csv", "tsv") if options.format else source.has_records
    if has_records:
        return _read_records(source.records, file.place, task, options, problems)
    sheet = glue.sheet(source.text, file.place)
    if sheet is None:
        sheet = delimited.sheet(source.text, file.place, options, problems, columns.likeness)
    return rows.read(sheet, task, options, problems)


def _chosen_sheet(source: Input) -> Sheet:
    sheets = [sheet for sheet in source.sheets if sheet.rows]
    names = [sheet.name or "" for sheet in sheets]
    wanted = source.options.sheet
    if wanted is None and len(sheets) != 1:
        raise RereadError(f"{source.place} has the sheets {names}.", Remedy("Choose one with {sheet}."))
    if wanted is not None and wanted not in names:
        raise unknown("sheet", wanted, names)
    return sheets[names.index(wanted)] if wanted else sheets[0]


def _read_records(
    records: Sequence[Record], place: str, task: str, options: ReadOptions, problems: Problems
) -> list[Example]:
    if not (records and isinstance(records[0].value, dict) and "format_version" in records[0].value):
        return rows.read(objects.sheet(records, place, problems), task, options, problems)
    examples = []
    for record in records:
        with problems.at(record.place):
            fields = validated(_ExampleRecord, record.value)
            check_version("The record", fields.format_version, RECORD_VERSION)
            given = {name: value for name, value in fields if value is not None and name != "format_version"}
            examples.append(Example(**given))
    return examples
