"""Scoring choices against keys."""

import logging
from collections.abc import Collection, Iterable, Iterator, Sequence
from statistics import fmean
from typing import TYPE_CHECKING, Any

from reread.errors import RereadError
from reread.evaluation.statistics import wilson_interval
from reread.question import Question
from reread.saved import passage_digests

if TYPE_CHECKING:
    from reread.reader import Reader

logger = logging.getLogger(__name__)

Choices = Sequence[Collection[int]]


def evaluate(reader: "Reader", questions: Iterable[Question]) -> dict[str, Any]:
    """Answer keyed questions and score the answers, as `reread eval --json` does."""
    questions = list(questions)
    require_keys(questions)
    warn_if_seen(reader, questions)
    return score(questions, [answer.chosen for answer in reader.answer_all(questions)])


def score(questions: Sequence[Question], choices: Choices) -> dict[str, Any]:
    """Accuracy counts a question as right when exactly its right options are chosen."""
    record = _scores(questions, choices)
    groups: dict[str, list[int]] = {}
    for index, question in enumerate(questions):
        if question.group:
            groups.setdefault(question.group, []).append(index)
    if groups:
        record["groups"] = {
            name: _scores([questions[i] for i in members], [choices[i] for i in members])
            for name, members in sorted(groups.items())
        }
    return record


def marks(questions: Sequence[Question], choices: Choices) -> list[bool]:
    return [key == chosen for key, chosen in _pairs(questions, choices)]


def headline(record: dict[str, Any]) -> tuple[str, float]:
    """The figure by which readers are compared: as in the paper, F1a where several options may be right."""
    return ("F1a", record["f1a"]) if "f1a" in record else ("accuracy", record["accuracy"])


def require_keys(questions: Sequence[Question]) -> None:
    if not questions:
        raise RereadError("There are no questions.")
    if unkeyed := [question for question in questions if question.correct is None]:
        raise RereadError(
            f"{len(unkeyed)} of {len(questions)} questions have no key. {unkeyed[0].name} is the first. "
            "Scoring and training need keys; `reread answer` does not."
        )


def warn_if_seen(reader: "Reader", questions: Sequence[Question]) -> None:
    digests = passage_digests(questions)
    if seen := len(digests & reader._passages):
        logger.warning(
            f"The reader was trained on {seen} of these {len(digests)} passages, which flatters it."
        )


def _scores(questions: Sequence[Question], choices: Choices) -> dict[str, Any]:
    right, n = sum(marks(questions, choices)), len(questions)
    record = {"n": n, "accuracy": right / n, "interval": list(wilson_interval(right, n))}
    if any(question.multiple for question in questions):
        counts = [(len(key & chosen), len(chosen), len(key)) for key, chosen in _pairs(questions, choices)]
        precisions, recalls = zip(*(_precision_and_recall(*count) for count in counts), strict=True)
        pooled = _precision_and_recall(*map(sum, zip(*counts, strict=True)))
        # MultiRC's F1m is the harmonic mean of two means, not the mean of each question's F1.
        record |= {"f1m": _f1(fmean(precisions), fmean(recalls)), "f1a": _f1(*pooled), "em": right / n}
    return record


def _pairs(questions: Sequence[Question], choices: Choices) -> Iterator[tuple[set[int], set[int]]]:
    for question, chosen in zip(questions, choices, strict=True):
        yield set(question.correct or ()), set(chosen)


def _precision_and_recall(both: int, chosen: int, correct: int) -> tuple[float, float]:
    return both / chosen if chosen else 1.0, both / correct if correct else 1.0


def _f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0
