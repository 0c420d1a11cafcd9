"""RACE (Lai et al., 2017): an article and its questions a file, or on the hub a question a row."""

import string
from collections.abc import Iterator, Mapping
from typing import Any

from reread.formats.labels import index_of
from reread.question import Question


def matches(record: Mapping[str, Any]) -> bool:
    return record.keys() >= {"article", "options"} and ("questions" in record or "example_id" in record)


def questions(record: Mapping[str, Any]) -> Iterator[Question]:
    name = record.get("example_id") or record["id"]
    group = next((part for part in ("middle", "high") if name.startswith(part)), None)
    if "questions" in record:
        keys = record.get("answers") or [None] * len(record["questions"])
        asked = list(zip(record["questions"], record["options"], keys, strict=True))
    else:
        asked = [(record["question"], record["options"], record.get("answer"))]
    for number, (text, options, key) in enumerate(asked, record.get("number", 1)):
        yield Question(
            id=f"{name.removesuffix('.txt')}-{number}",
            passage=record["article"],
            question=text,
            options=options,
            correct=index_of(key, string.ascii_uppercase[: len(options)]),
            group=group,
        )
