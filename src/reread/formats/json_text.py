"""JSON and JSON Lines, as records that know where they stand."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from reread.core import limits
from reread.core.errors import RereadError, excerpt
from reread.core.files import Fields
from reread.core.question import Question
from reread.formats.problems import Problems

_OPENING = re.compile(r"""\s*+(?:(?:```|//|#).*\n\s*+)?(\{\s*(["'}]|\w+\s*:)|\[\s*[\[\]{"])""")
_WRAPPERS = ("questions", "data", "items", "rows", "results")
_TOO_DEEP = f"It is nested deeper than the limit of {limits.NESTING} levels."


class Record(NamedTuple):
    """A JSON value, and its place in its file."""

    place: str
    row: int
    value: Any


def numbered(values: Iterable[object], place: str) -> list[Record]:
    return [Record(f"{place}, row {number}", number, value) for number, value in enumerate(values, 1)]


def numbered_within(records: Iterable[Record], field: str) -> Iterator[Record]:
    """The records, each with its `number` among those that have the same `field`.

    The hub's rows name only their passage. Counting them gives the ids that the publisher's files do.
    """
    seen: Counter[str] = Counter()
    for record in records:
        if isinstance(record.value, dict) and field in record.value:
            passage = str(record.value[field])
            seen[passage] += 1
            record = record._replace(value=record.value | {"number": seen[passage]})
        yield record


def read_each(
    records: Iterable[Record], parse: Callable[[Fields], Iterable[Question]], problems: Problems
) -> list[Question]:
    """The questions of all the records. One that fails is a bad row."""
    questions: list[Question] = []
    for record in records:
        with problems.at(record.place):
            if not isinstance(record.value, dict):
                raise RereadError(f"A question is an object, not {excerpt(record.value)}.")
            questions += list(parse(record.value))
    return questions


def matches(text: str) -> bool:
    """Whether it starts like JSON. A table's title may start with a bracket too, so that is not enough."""
    return bool(_OPENING.match(text))


def parse(text: str, place: str, problems: Problems) -> list[Record]:
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    has_object_on_a_line = any(line.startswith("{") and line.rstrip().endswith("}") for _, line in lines[:2])
    if len(lines) > 1 and has_object_on_a_line and not lines[0][1].lstrip().startswith("["):
        records: list[Record] = []
        for number, line in lines:
            where = f"{place}, line {number}"
            with problems.at(where):
                records += _unwrap(Record(where, number, _loads(line)))
        return records
    try:
        whole = _loads(text)
    except RereadError as error:
        raise error.prefixed(f"{place}: ") from None
    if not isinstance(whole, list):
        whole = [record.value for record in _unwrap(Record(place, 1, whole))]
    outer = (Record(f"{place}, record {number}", number, value) for number, value in enumerate(whole, 1))
    return [inner for record in outer for inner in _unwrap(record)]


def _loads(text: str) -> object:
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
        level = [child for children in lists for child in children]
        if not level:
            return value
    raise RereadError(_TOO_DEEP)


def _unwrap(record: Record) -> Iterator[Record]:
    """`{"passage": ..., "questions": [{...}]}` gives a record for each question, with the passage in each."""
    value = record.value
    for name in _WRAPPERS if isinstance(value, dict) else ():
        inner = value.get(name)
        if isinstance(inner, list) and inner and isinstance(inner[0], dict):
            shared = {key: item for key, item in value.items() if key not in (name, "id")}
            for child in inner:
                yield from _unwrap(
                    record._replace(value=shared | child if isinstance(child, dict) else child)
                )
            return
    yield record
