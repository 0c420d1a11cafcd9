"""RACE (Lai et al., 2017): an article and its questions a file, or on the hub a question a row."""

import string
from collections.abc import Iterator, Sequence

from pydantic import AliasChoices, Field

from reread.core.errors import RereadError
from reread.core.files import Fields
from reread.core.question import Question
from reread.core.validation import RecordSchema, validated
from reread.formats.datasets.labels import index_of
from reread.formats.json_text import Record, numbered_within, read_each
from reread.formats.problems import Problems


class _Article(RecordSchema):
    id: str = Field(validation_alias=AliasChoices("example_id", "id"))
    article: str
    questions: list[str]
    options: list[list[str]]
    answers: list | None = None
    number: int = 1  # of its first question


def accepts(record: object) -> bool:
    if not isinstance(record, dict):
        return False
    return record.keys() >= {"article", "options"} and ("questions" in record or "example_id" in record)


def read(records: Sequence[Record], problems: Problems) -> list[Question]:
    return read_each(numbered_within(records, "example_id"), _questions, problems)


def _questions(record: Fields) -> Iterator[Question]:
    if "questions" not in record:
        lists = {"questions": "question", "options": "options", "answers": "answer"}
        record = {**record, **{many: [record.get(one)] for many, one in lists.items()}}
    found = validated(_Article, record)
    keys = found.answers or [None] * len(found.questions)
    if not len(found.questions) == len(found.options) == len(keys):
        raise RereadError("Its lists of questions, options and answers differ in length.")
    group = next((part for part in ("middle", "high") if found.id.startswith(part)), None)
    asked = zip(found.questions, found.options, keys, strict=True)
    for number, (text, options, key) in enumerate(asked, found.number):
        yield Question(
            id=f"{found.id.removesuffix('.txt')}-{number}",
            passage=found.article,
            question=text,
            options=options,
            correct=index_of(key, string.ascii_uppercase[: len(options)]),
            group=group,
        )
