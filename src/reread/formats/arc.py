"""ARC (Clark et al., 2018) and OpenBookQA (Mihaylov et al., 2018), as published and as the hub has them."""

from collections.abc import Mapping
from typing import Any

from reread.formats.labels import index_of
from reread.question import Question


def matches(record: Mapping[str, Any]) -> bool:
    question, choices = record.get("question"), record.get("choices")
    return (isinstance(question, dict) and "stem" in question) or (
        isinstance(choices, dict) and "text" in choices
    )


def questions(record: Mapping[str, Any]) -> list[Question]:
    asked = record.get("question_stem") or record["question"]
    if isinstance(asked, dict):
        texts, labels = ([choice[name] for choice in asked["choices"]] for name in ("text", "label"))
        asked = asked["stem"]
    else:
        texts, labels = record["choices"]["text"], record["choices"]["label"]
    correct = index_of(record.get("answerKey"), labels)  # some questions are labelled 1 to 4
    meta = {"fact": record["fact1"]} if "fact1" in record else {}
    return [Question(id=record.get("id", ""), question=asked, options=texts, correct=correct, meta=meta)]
