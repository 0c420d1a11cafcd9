"""JSON and JSON Lines, as records that know where they stand."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from reread.core import limits
from reread.core.errors import RereadError
from reread.formats.problems import Problems

_OPENING = re.compile(r"""\s*+(?:(?:```|//|#).*\n\s*+)?(\{\s*(["'}]|\w+\s*:)|\[\s*[\[\]{"])""")
_WRAPPERS = ("questions", "data", "items", "rows", "results")
_TOO_DEEP = f"It is nested deeper than the limit of {limits.NESTING} levels."


class Record(NamedTuple):
    place: str
    row: int
    value: Any


def numbered(values: Iterable[Any], place: str) -> list[Record]:
    return [Record(f"{place}, row {number}", number, value) for number, value in enumerate(values, 1)]


def matches(text: str) -> bool:
    """A table's title may start with a bracket too, so look a little further."""
    return bool(_OPENING.match(text))


def parse(text: str, place: str, problems: Problems) -> list[Record]:
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if (
        len(lines) > 1
        and not lines[0][1].lstrip().startswith("[")
        and any(_is_object(line) for _, line in lines[:2])
    ):
        records: list[Record] = []
        for number, line in lines:
            with problems.at(where := f"{place}, line {number}"):
                records += _unwrap(Record(where, number, _loads(line)))
        return records
    try:
        whole = _loads(text)
    except RereadError as error:
        raise RereadError(f"{place}: {error}") from error
    values = whole if isinstance(whole, list) else [value for *_, value in _unwrap(Record(place, 1, whole))]
    numbered = (Record(f"{place}, record {number}", number, value) for number, value in enumerate(values, 1))
    return [record for outer in numbered for record in _unwrap(outer)]


def _is_object(line: str) -> bool:
    return line.startswith("{") and line.rstrip().endswith("}")


def _loads(text: str) -> Any:
    try:
        value = json.loads(text, parse_constant=lambda _: None, strict=False)
    except RecursionError:
        raise RereadError(_TOO_DEEP) from None
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text else ""
        raise RereadError(f"It is not valid JSON at {line}column {error.colno}: {error.msg}.") from error
    except ValueError as error:
        raise RereadError(f"It is not valid JSON: {error}.") from error
    level = [value]
    for _ in range(limits.NESTING + 1):
        lists = (
            item.values() if isinstance(item, dict) else item
            for item in level
            if isinstance(item, dict | list)
        )
        if not (level := [child for children in lists for child in children]):
            return value
    raise RereadError(_TOO_DEEP)


def _unwrap(record: Record) -> Iterator[Record]:
    """`{"passage": ..., "questions": [{...}]}` gives a record for each question, with the passage in each."""
    value = record.value
    for name in _WRAPPERS if isinstance(value, dict) else ():
        if isinstance(inner := value.get(name), list) and inner and isinstance(inner[0], dict):
            shared = {key: item for key, item in value.items() if key not in (name, "id")}
            for child in inner:
                yield from _unwrap(
                    record._replace(value=shared | child if isinstance(child, dict) else child)
                )
            return
    yield record
