"""ARC (Clark et al., 2018) and OpenBookQA (Mihaylov et al., 2018), as published and as the hub has them."""

from collections.abc import Sequence

from pydantic import AliasChoices, Field

from reread.core.files import Fields
from reread.core.question import Question
from reread.core.validation import RecordSchema, validated
from reread.formats.datasets.labels import index_of
from reread.formats.json_text import Record, read_each
from reread.formats.problems import Problems


class _Choice(RecordSchema):
    text: str
    label: object


class _Stem(RecordSchema):
    stem: str
    choices: list[_Choice]


class _Published(RecordSchema):
    question: _Stem


class _Columns(RecordSchema):
    text: list
    label: list


class _OnTheHub(RecordSchema):
    question: str = Field(validation_alias=AliasChoices("question_stem", "question"))
    choices: _Columns


def accepts(record: object) -> bool:
    if not isinstance(record, dict):
        return False
    is_published = isinstance(record.get("question"), dict) and "stem" in record["question"]
    is_from_the_hub = isinstance(record.get("choices"), dict) and "text" in record["choices"]
    return is_published or is_from_the_hub


def read(records: Sequence[Record], problems: Problems) -> list[Question]:
    return read_each(records, _questions, problems)


def _questions(record: Fields) -> list[Question]:
    if isinstance(record.get("question"), dict):
        published = validated(_Published, record).question
        asked = published.stem
        texts = [choice.text for choice in published.choices]
        labels = [choice.label for choice in published.choices]
    else:
        row = validated(_OnTheHub, record)
        asked = row.question
        texts = row.choices.text
        labels = row.choices.label
    correct = index_of(record.get("answerKey"), labels)  # some questions are labelled 1 to 4
    meta = {"fact": record["fact1"]} if "fact1" in record else {}
    return [Question(id=record.get("id", ""), question=asked, options=texts, correct=correct, meta=meta)]
