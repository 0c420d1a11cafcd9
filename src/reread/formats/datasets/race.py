"""RACE (Lai et al., 2017): an article and its questions a file, or on the hub a question a row."""

import string
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import AliasChoices, Field

from reread.core.errors import RereadError
from reread.core.question import Question
from reread.core.validation import RecordSchema, validated
from reread.formats.datasets.labels import index_of


class _Article(RecordSchema):
    id: str = Field(validation_alias=AliasChoices("example_id", "id"))
    article: str
    questions: list[str]
    options: list[list[str]]
    answers: list | None = None
    number: int = 1  # of its first question


def matches(record: Mapping[str, Any]) -> bool:
    return record.keys() >= {"article", "options"} and ("questions" in record or "example_id" in record)


def questions(record: Mapping[str, Any]) -> Iterator[Question]:
    if "questions" not in record:
        lists = {"questions": "question", "options": "options", "answers": "answer"}
        record = {**record, **{many: [record.get(one)] for many, one in lists.items()}}
    found = validated(_Article, record)
    name, keys = found.id, found.answers or [None] * len(found.questions)
    if not len(found.questions) == len(found.options) == len(keys):
        raise RereadError("Its lists of questions, options and answers differ in length.")
    group = next((part for part in ("middle", "high") if name.startswith(part)), None)
    asked = zip(found.questions, found.options, keys, strict=True)
    for number, (text, options, key) in enumerate(asked, found.number):
        yield Question(
            id=f"{name.removesuffix('.txt')}-{number}",
            passage=found.article,
            question=text,
            options=options,
            correct=index_of(key, string.ascii_uppercase[: len(options)]),
            group=group,
        )
