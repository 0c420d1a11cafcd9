"""Questions from a file, a folder, an archive or Python objects."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from reread.errors import unknown
from reread.files import StrPath
from reread.formats import detect, splits
from reread.formats.options import ReadOptions
from reread.formats.problems import NotQuestions, Problems
from reread.formats.sources import File, decode, is_collection, list_files, single_file
from reread.question import Question
from reread.strategies.self_assessment import cut_into_passages

logger = logging.getLogger(__name__)

Data = StrPath | Iterable[Any]

_SUFFIXES = {
    ".json",
    ".jsonl",
    ".ndjson",
    ".csv",
    ".tsv",
    ".txt",
    ".xlsx",
    ".xlsm",
    ".xls",
    ".xml",
    ".parquet",
    ".arrow",
}
_BOOKKEEPING = {"state.json", "dataset_info.json", "dataset_dict.json"}  # of `datasets.save_to_disk`
_TEXT_SUFFIXES = {".txt", ".md", ".text", ""}
# A set may ship twice, in two forms. Fewer questions than this may repeat by chance, as RACE's articles do.
_SMALLEST_TWIN = 20


def read_questions(data: Data, **options: Any) -> list[Question]:
    """The questions in a file, folder or archive, or in a list of dicts or a `datasets.Dataset`.

    The format is detected. `options` are the flags of `reread convert`: split, limit, sheet, columns, keys,
    multiple, fill_passages, keep_html and skip_bad_rows. See docs/data.md.
    """
    for name in options.keys() - ReadOptions.names():
        raise unknown("option", name, ReadOptions.names())
    return read(data, ReadOptions(**options))


def read(data: Data, options: ReadOptions, default_split: str | None = None) -> list[Question]:
    problems = Problems()
    if isinstance(data, str | os.PathLike):
        place, questions = str(data), _read_path(Path(data).expanduser(), options, default_split, problems)
    else:
        place, questions = "the data", _read_objects(data, options, default_split, problems)
    problems.report(skip=options.skip_bad_rows)
    if not questions:
        raise NotQuestions(f"Found no questions in {place}.")
    questions = _with_unique_ids(questions)[: options.limit]
    for part in ("passage", "question"):
        if 0 < (blank := sum(not getattr(q, part).strip() for q in questions)) < len(questions):
            logger.warning(f"The {part} is empty in {blank} of {len(questions)} questions.")
    return [replace(question, multiple=True) for question in questions] if options.multiple else questions


def read_passages(data: Data, options: ReadOptions | None = None) -> list[str]:
    """The passages of training questions, or unlabelled text cut into passages."""
    options = options or ReadOptions()
    try:
        return list(dict.fromkeys(question.passage for question in read(data, options, "train")))
    except NotQuestions:
        if not isinstance(data, str | os.PathLike):
            raise
        path = Path(data).expanduser()
        files = list_files(path) if is_collection(path) else [single_file(path)]
        texts = [decode(file.read()) for file in files if file.suffix in _TEXT_SUFFIXES]
        if not any(text is not None for text in texts):
            raise
    return [passage for text in texts for passage in cut_into_passages(text or "")][: options.limit]


def _read_objects(
    data: Any, options: ReadOptions, default_split: str | None, problems: Problems
) -> list[Question]:
    if isinstance(data, Mapping):  # a `DatasetDict`
        parts = [data[name] for name in splits.pick(list(data), options.split, default_split, "The data")]
        values = [value for part in parts for value in part]
    elif hasattr(data, "iterrows"):  # a data frame, which would iterate over its column names
        values = data.to_dict("records")
    else:
        values = list(data)
    if all(isinstance(value, Question) for value in values):
        return values
    return detect.read_values(values, "the data", options, problems)


def _read_path(
    path: Path, options: ReadOptions, default_split: str | None, problems: Problems
) -> list[Question]:
    if not is_collection(path):
        file, keys = single_file(path), path.with_suffix(".ans")
        splits.pick([file.name], options.split, None, str(path))
        return detect.read_file(file, single_file(keys) if keys.is_file() else None, options, problems)
    files = {file.name: file for file in list_files(path)}
    names = [n for n, file in files.items() if file.suffix in _SUFFIXES and Path(n).name not in _BOOKKEEPING]
    picked = [files[name] for name in splits.pick(names, options.split, default_split, str(path))]
    by_file = _read_files(picked, files, options, problems)
    if len(by_file) == 1:
        return by_file[0][1]
    named = ((PurePosixPath(file.name).stem.split("-0000")[0], questions) for file, questions in by_file)
    return [q if q.group else replace(q, group=name) for name, questions in named for q in questions]


def _read_files(
    picked: Sequence[File], files: Mapping[str, File], options: ReadOptions, problems: Problems
) -> list[tuple[File, list[Question]]]:
    by_file, passed_over, count = [], [], 0
    first_with: dict[frozenset[object], str] = {}
    for file in picked:
        known_problems = len(problems.found)
        try:
            if file.suffix in (".csv", ".tsv") and f"{file.stem}.jsonl" in files:
                raise NotQuestions(f"{file.place} has a .jsonl twin, which is read in its place.")
            questions = detect.read_file(file, files.get(f"{file.stem}.ans"), options, problems)
            content = frozenset((q.question, q.options) for q in questions)
            if len(content) >= _SMALLEST_TWIN and first_with.setdefault(content, file.name) != file.name:
                raise NotQuestions(f"{file.place} has the same questions as {first_with[content]}.")
        except NotQuestions as reason:
            del problems.found[known_problems:]
            passed_over.append(str(reason).splitlines()[0])
            continue
        by_file.append((file, questions))
        count += len(questions)
        if options.limit and count >= options.limit:
            break
    if passed_over and by_file:
        listed = "".join(f"\n  {reason}" for reason in passed_over[:5])
        logger.warning(f"Passed over {len(passed_over)} of {len(picked)} files:{listed}")
    elif passed_over:
        raise NotQuestions(f"None of the {len(picked)} files holds questions. {passed_over[0]}")
    return by_file


def _with_unique_ids(questions: Sequence[Question]) -> list[Question]:
    """A question with no id is named by its place, and a repeated id gets a number."""
    taken = {question.id for question in questions}
    uses: Counter[str] = Counter()
    result, changed = [], 0
    for number, question in enumerate(questions, 1):
        wanted = question.id or f"q{number}"
        uses[wanted] += 1
        if not question.id or uses[wanted] > 1:
            name = wanted
            while name in taken:
                name = f"{wanted}-{uses[wanted]}"
                uses[wanted] += name in taken
            taken.add(name)
            question, changed = replace(question, id=name), changed + 1
        result.append(question)
    if changed and any(question.id for question in questions):
        logger.warning(f"{changed} of {len(questions)} ids are missing or repeated, and were given new ones.")
    return result
