"""DREAM (Sun et al., 2019): a dialogue with its questions, or a question in each row on the hub."""

from collections.abc import Iterator

from reread.core.question import Question
from reread.core.validation import RecordSchema, validated
from reread.formats.datasets.labels import index_of


class _Asked(RecordSchema):
    question: str
    choice: list[str]
    answer: object = None


class _Dialogue(RecordSchema):
    dialogue: list[str]
    questions: list[_Asked]
    dialogue_id: object
    number: int = 1  # of its first question


def matches(record: object) -> bool:
    if isinstance(record, list):
        return [type(part) for part in record] == [list, list, str]
    return isinstance(record, dict) and record.keys() >= {"dialogue", "choice"}


def questions(record: object) -> Iterator[Question]:
    if isinstance(record, list):
        record = dict(zip(("dialogue", "questions", "dialogue_id"), record, strict=False))
    elif isinstance(record, dict):
        record = {**record, "questions": [record]}
    found = validated(_Dialogue, record)
    for number, asked in enumerate(found.questions, found.number):
        yield Question(
            id=f"{found.dialogue_id}-{number}",
            passage="\n".join(found.dialogue),
            question=asked.question,
            options=asked.choice,
            correct=index_of(asked.answer, asked.choice),
        )
