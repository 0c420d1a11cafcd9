"""What reading questions and reading examples share: which data is meant, which part of it, and its ids."""

import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import TypeVar

from reread.core.example import Example
from reread.core.files import StrPath
from reread.core.question import Question
from reread.formats import splits
from reread.formats.options import ReadOptions
from reread.formats.problems import Problems
from reread.formats.sources import PACKAGE_MANIFEST, File

Data = StrPath | Iterable[object]
T = TypeVar("T")
Item = TypeVar("Item", Question, Example)

TABLES = ".json .jsonl .ndjson .csv .tsv .txt .xlsx .xlsm .xls .ods .xml .parquet .arrow".split()
_OF_QUESTIONS = [*TABLES, *".docx .pdf .gift .qti .zip .imscc".split()]
# Of `datasets.save_to_disk`, and of an unpacked QTI package.
_BOOKKEEPING = {
    "state.json",
    "dataset_info.json",
    "dataset_dict.json",
    PACKAGE_MANIFEST,
    "assessment_meta.xml",
}


def is_data(file: File, suffixes: Sequence[str] = _OF_QUESTIONS) -> bool:
    is_copy = "non_cc_assessments/" in file.name
    is_bookkeeping = Path(file.name).name in _BOOKKEEPING or file.name.endswith(".partial.jsonl")
    return file.suffix in suffixes and not is_bookkeeping and not is_copy


def group_name(file_name: str) -> str:
    """The group of a file's items: its stem, without the number that the hub gives to a shard."""
    return PurePosixPath(file_name).stem.split("-0000")[0]


def python_values(data: Iterable[object], split: str | None, default_split: str | None) -> list[object]:
    if isinstance(data, Mapping):  # a `DatasetDict`
        names = splits.pick(list(data), split, default_split, "The data")
        return [value for name in names for value in data[name]]
    if hasattr(data, "to_dict") and hasattr(data, "iterrows"):  # a data frame iterates over its column names
        return data.to_dict("records")
    return list(data)


def selected(items: Sequence[Item], options: ReadOptions, problems: Problems) -> list[Item]:
    """The items that `limit` and `sample` leave, each with an id that no other has."""
    first = _with_unique_ids(items, problems)[: options.limit]
    return sample(first, options.sample) if options.sample else first


def sample(items: Sequence[T], size: int) -> list[T]:
    """The same `size` items every time, in their own order."""
    picked = random.Random(0).sample(range(len(items)), min(size, len(items)))
    return [items[index] for index in sorted(picked)]


def _with_unique_ids(items: Sequence[Item], problems: Problems) -> list[Item]:
    """An item with no id is named by its place, and a repeated id gets a number."""
    taken = {item.id for item in items}
    uses: Counter[str] = Counter()
    result = []
    changed = 0
    for number, item in enumerate(items, 1):
        wanted = item.id or f"q{number}"
        uses[wanted] += 1
        if not item.id or uses[wanted] > 1:
            name = wanted
            while name in taken:
                name = f"{wanted}-{uses[wanted]}"
                if name in taken:
                    uses[wanted] += 1
            taken.add(name)
            item = replace(item, id=name)
            changed += 1
        result.append(item)
    if changed and any(item.id for item in items):
        problems.note(f"New ids replace those that are missing or repeated: {changed} of {len(items)}.")
    return result
