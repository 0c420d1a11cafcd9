"""DREAM (Sun et al., 2019): a dialogue with its questions, or a question in each row on the hub."""

from collections.abc import Iterator
from typing import Any

from reread.formats.labels import index_of
from reread.question import Question


def matches(record: Any) -> bool:
    if isinstance(record, list):
        return [type(part) for part in record] == [list, list, str]
    return isinstance(record, dict) and record.keys() >= {"dialogue", "choice"}


def questions(record: Any) -> Iterator[Question]:
    is_row = isinstance(record, dict)
    turns, asked, name = (record["dialogue"], [record], record["dialogue_id"]) if is_row else record
    for number, question in enumerate(asked, record.get("number", 1) if is_row else 1):
        yield Question(
            id=f"{name}-{number}",
            passage="\n".join(turns),
            question=question["question"],
            options=question["choice"],
            correct=index_of(question.get("answer"), question["choice"]),
        )
