"""ARC (Clark et al., 2018) and OpenBookQA (Mihaylov et al., 2018), as published and as the hub has them."""

from collections.abc import Mapping
from typing import Any

from pydantic import AliasChoices, Field

from reread.core.question import Question
from reread.core.validation import RecordSchema, validated
from reread.formats.datasets.labels import index_of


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


def matches(record: Mapping[str, Any]) -> bool:
    question, choices = record.get("question"), record.get("choices")
    return (isinstance(question, dict) and "stem" in question) or (
        isinstance(choices, dict) and "text" in choices
    )


def questions(record: Mapping[str, Any]) -> list[Question]:
    if isinstance(record.get("question"), dict):
        stem = validated(_Published, record).question
        asked, texts, labels = stem.stem, [c.text for c in stem.choices], [c.label for c in stem.choices]
    else:
        row = validated(_OnTheHub, record)
        asked, texts, labels = row.question, row.choices.text, row.choices.label
    correct = index_of(record.get("answerKey"), labels)  # some questions are labelled 1 to 4
    meta = {"fact": record["fact1"]} if "fact1" in record else {}
    return [Question(id=record.get("id", ""), question=asked, options=texts, correct=correct, meta=meta)]
