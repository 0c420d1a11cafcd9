"""Answers that were made elsewhere, for `eval --predictions`."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from reread.core.errors import RereadError, excerpt
from reread.core.example import Prediction
from reread.core.question import Question
from reread.core.settings import MULTIPLE_CHOICE, TaskConfig
from reread.core.validation import RecordSchema, validated
from reread.formats import json_text
from reread.formats.datasets.multirc import question_id
from reread.formats.problems import Problems
from reread.formats.sources import read_text
from reread.metrics.choices import marks, score
from reread.metrics.statistics import paired_test
from reread.tasks.labelling import Classes, labelled, task_for

logger = logging.getLogger(__name__)


class _Labelled(RecordSchema):
    id: object
    label: object


class _Chosen(RecordSchema):
    id: object
    chosen: object


class _Official(RecordSchema):
    """MultiRC's."""

    pid: object
    qid: object
    scores: list[float]


def score_file(path: Path, task: str, items: Sequence[Any]) -> dict[str, Any]:
    return _judge(path, task, items)[0]


def compare_files(first: Path, second: Path, task: str, items: Sequence[Any]) -> dict[str, Any]:
    """Both files' scores, and whether they differ in accuracy by more than noise."""
    (scores, right), (other_scores, other_right) = (_judge(path, task, items) for path in (first, second))
    if right is None or other_right is None:
        raise RereadError("The paired test needs answers that are right or wrong, and these are numbers.")
    return {"first": scores, "second": other_scores} | paired_test(right, other_right)


def _judge(path: Path, task: str, items: Sequence[Any]) -> tuple[dict[str, Any], list[bool] | None]:
    """The scores, and which answers are right, where an answer is right or wrong."""
    if task == MULTIPLE_CHOICE:
        choices = read_choices(path, items)
        return score(items, choices), marks(items, choices)
    examples = labelled(items)
    guesses = _read(path, [example.id for example in examples], _label)
    guessed = [replace(example, label=guess) for example, guess in zip(examples, guesses, strict=True)]
    goal = task_for(TaskConfig(task=task), [*examples, *guessed])
    answers = [Prediction(id=example.id, label=goal.key(example)) for example in guessed]
    right = [answer.label == goal.key(example) for example, answer in zip(examples, answers, strict=True)]
    return goal.score_answers(examples, answers), right if isinstance(goal, Classes) else None


def read_choices(path: Path, questions: Sequence[Question]) -> list[list[int] | None]:
    """The choice for each question, from records with `id` and `chosen`, or in MultiRC's official form."""
    options = {question.id: len(question.options) for question in questions}

    def checked(record: object) -> tuple[str, list[int] | None]:
        name, chosen = _choice(record)
        if name in options and not all(0 <= index < options[name] for index in chosen):
            raise RereadError(f"`chosen` is {chosen}, and takes indices from 0 to {options[name] - 1}.")
        is_undecided = isinstance(record, dict) and record.get("undecided") is True
        return name, None if is_undecided else chosen

    return _read(path, list(options), checked)


def _read(path: Path, ids: Sequence[str], parse: Callable[[object], tuple[str, Any]]) -> list[Any]:
    problems = Problems()
    found: dict[str, Any] = {}
    for record in json_text.parse(read_text(path), str(path), problems):
        with problems.at(record.place):
            name, value = parse(record.value)
            if name in found:
                raise RereadError(f"The id {excerpt(name)} is there twice.")
            found[name] = value
    problems.report(skip=False, advice="Fix them.")
    if missing := [name for name in ids if name not in found]:
        raise RereadError(
            f"{path} has no prediction for {len(missing)} of {len(ids)} questions, "
            f"such as {missing[0]!r}. `reread convert` shows the ids."
        )
    if extra := len(found) - len(ids):
        logger.warning(f"{extra} predictions are for other questions, and are not scored.")
    return [found[name] for name in ids]


def _label(record: object) -> tuple[str, object]:
    found = validated(_Labelled, record)
    return str(found.id), found.label


def _choice(record: object) -> tuple[str, list[int]]:
    if isinstance(record, dict) and "pid" in record and "scores" in record:
        official = validated(_Official, record)
        return question_id(official.pid, official.qid), [i for i, s in enumerate(official.scores) if s > 0.5]
    found = validated(_Chosen, record)
    chosen: list = found.chosen if isinstance(found.chosen, list) else [found.chosen]
    if not all(type(index) is int for index in chosen):
        raise RereadError(f"`chosen` is {excerpt(found.chosen)}, and takes a list of indices such as [0].")
    return str(found.id), chosen
