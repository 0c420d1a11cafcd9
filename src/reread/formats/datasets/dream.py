"""DREAM (Sun et al., 2019): a dialogue with its questions, or a question in each row on the hub."""

from collections.abc import Iterator, Sequence

from reread.core.files import Fields
from reread.core.question import Question
from reread.core.validation import RecordSchema, validated
from reread.formats.datasets.labels import index_of
from reread.formats.json_text import Record, numbered_within, read_each
from reread.formats.problems import Problems


class _Asked(RecordSchema):
    question: str
    choice: list[str]
    answer: object = None


class _Dialogue(RecordSchema):
    dialogue: list[str]
    questions: list[_Asked]
    dialogue_id: object
    number: int = 1  # of its first question


def accepts(record: object) -> bool:
    if isinstance(record, list):
        return [type(part) for part in record] == [list, list, str]
    return isinstance(record, dict) and record.keys() >= {"dialogue", "choice"}


def read(records: Sequence[Record], problems: Problems) -> list[Question]:
    numbered = numbered_within(records, "dialogue_id")
    return read_each((row._replace(value=_as_dialogue(row.value)) for row in numbered), _questions, problems)


def _as_dialogue(record: object) -> object:
    """The publisher's list, or the hub's row, with the fields of a `_Dialogue`."""
    if isinstance(record, list):
        return dict(zip(("dialogue", "questions", "dialogue_id"), record, strict=False))
    return {**record, "questions": [record]} if isinstance(record, dict) else record


def _questions(record: Fields) -> Iterator[Question]:
    found = validated(_Dialogue, record)
    for number, asked in enumerate(found.questions, found.number):
        yield Question(
            id=f"{found.dialogue_id}-{number}",
            passage="\n".join(found.dialogue),
            question=asked.question,
            options=asked.choice,
            correct=index_of(asked.answer, asked.choice),
        )
