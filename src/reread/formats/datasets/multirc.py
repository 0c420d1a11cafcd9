"""MultiRC (Khashabi et al., 2018): as published, as in SuperGLUE, and an option to a row as on the hub."""

import re
from collections.abc import Iterator, Sequence

from pydantic import AliasChoices, Field

from reread.core.files import Fields
from reread.core.question import Question
from reread.core.validation import RecordSchema, validated
from reread.formats.json_text import Record, read_each
from reread.formats.problems import Problems

_MARKUP = re.compile(r"(?:<br>|<b>Sent \d+: </b>)+")


class _Answer(RecordSchema):
    text: str
    label: int | None = Field(-1, validation_alias=AliasChoices("isAnswer", "label"))


class _Asked(RecordSchema):
    idx: object
    question: str
    answers: list[_Answer]


class _Paragraph(RecordSchema):
    text: str
    questions: list[_Asked]


class _Record(RecordSchema):
    id: object = Field(validation_alias=AliasChoices("id", "idx"))
    paragraph: _Paragraph = Field(validation_alias=AliasChoices("paragraph", "passage"))


class _Place(RecordSchema):
    paragraph: object
    question: object


class _Row(RecordSchema):
    idx: _Place
    paragraph: str
    question: str
    answer: str
    label: object = -1


def accepts(record: object) -> bool:
    if not isinstance(record, dict):
        return False
    paragraph = record.get("paragraph") or record.get("passage")
    return _is_one_option(record) or (isinstance(paragraph, dict) and "questions" in paragraph)


def read(records: Sequence[Record], problems: Problems) -> list[Question]:
    if records and _is_one_option(records[0].value):
        records = _nested(records, problems)
    return read_each(records, _questions, problems)


def _questions(record: Fields) -> Iterator[Question]:
    found = validated(_Record, record)
    passage = _MARKUP.sub(" ", found.paragraph.text).strip()
    for asked in found.paragraph.questions:
        labels = [answer.label for answer in asked.answers]
        yield Question(
            id=question_id(found.id, asked.idx),
            passage=passage,
            question=asked.question,
            options=[answer.text for answer in asked.answers],
            correct=None if -1 in labels else [index for index, label in enumerate(labels) if label],
            multiple=True,
        )


def question_id(paragraph: object, question: object) -> str:
    """Questions are numbered afresh in each paragraph, so it takes both to name one."""
    return f"{paragraph}=={question}"


def _is_one_option(record: object) -> bool:
    return isinstance(record, dict) and isinstance(record.get("idx"), dict) and "paragraph" in record


def _nested(rows: Sequence[Record], problems: Problems) -> list[Record]:
    """The hub's rows, gathered into a record of SuperGLUE's shape for each question."""
    nested: dict[str, Record] = {}
    for row in rows:
        with problems.at(row.place):
            value = validated(_Row, row.value)
            where = value.idx
            asked = {"idx": where.question, "question": value.question, "answers": []}
            fresh = {"idx": where.paragraph, "passage": {"text": value.paragraph, "questions": [asked]}}
            record = nested.setdefault(question_id(where.paragraph, asked["idx"]), row._replace(value=fresh))
            answer = {"text": value.answer, "label": value.label}
            record.value["passage"]["questions"][0]["answers"].append(answer)
    return list(nested.values())
