"""Scoring choices against keys."""

from collections.abc import Callable, Collection, Iterator, Sequence
from statistics import fmean
from typing import Any

from reread.core.errors import RereadError
from reread.core.question import Answer, Question
from reread.metrics.statistics import wilson_interval

Choices = Sequence[Collection[int] | None]  # None where no choice was made, which is never right


def score(questions: Sequence[Question], choices: Choices) -> dict[str, Any]:
    """Accuracy counts a question as right when exactly its right options are chosen."""
    return with_groups(questions, choices, _scores)


def score_answers(questions: Sequence[Question], answers: Sequence[Answer]) -> dict[str, Any]:
    """From a reader that may abstain, also the share that it answered, and its scores on those."""
    record = score(questions, [None if answer.undecided else answer.chosen for answer in answers])
    if undecided := sum(answer.undecided for answer in answers):
        record["undecided"] = undecided
    if all(answer.support is None for answer in answers):
        return record
    kept = [index for index, answer in enumerate(answers) if not (answer.abstained or answer.undecided)]
    rest = _scores([questions[i] for i in kept], [answers[i].chosen for i in kept]) if kept else None
    return record | {"coverage": len(kept) / len(questions), "answered": rest}


def with_groups(
    items: Sequence[Any], guesses: Sequence[Any], scores: Callable[[Any, Any], dict[str, Any]]
) -> dict[str, Any]:
    """The scores of all the items, and under "groups" those of each group."""
    groups: dict[str, list[int]] = {}
    for index, item in enumerate(items):
        if item.group:
            groups.setdefault(item.group, []).append(index)
    by_group = {
        name: scores([items[i] for i in members], [guesses[i] for i in members])
        for name, members in sorted(groups.items())
    }
    return scores(items, guesses) | ({"groups": by_group} if groups else {})


def marks(questions: Sequence[Question], choices: Choices) -> list[bool]:
    return [
        chosen is not None and set(chosen) == set(question.correct or ())
        for question, chosen in zip(questions, choices, strict=True)
    ]


def require_keys(questions: Sequence[Question]) -> None:
    if not questions:
        raise RereadError("There are no questions.")
    if unkeyed := [question for question in questions if question.correct is None]:
        raise RereadError(
            f"Questions that have no key: {len(unkeyed)} of {len(questions)}. "
            f"{unkeyed[0].name} is the first. "
            "Scoring and training need keys; `reread answer` does not."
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
        yield set(question.correct or ()), set(chosen or ())


def _precision_and_recall(both: int, chosen: int, correct: int) -> tuple[float, float]:
    return both / chosen if chosen else 1.0, both / correct if correct else 1.0


def _f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0
