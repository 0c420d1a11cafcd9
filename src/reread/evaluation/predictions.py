"""Choices that were made elsewhere, for `eval --predictions`."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from reread.errors import RereadError, excerpt
from reread.formats import json_text
from reread.formats.multirc import question_id
from reread.formats.problems import Problems
from reread.formats.sources import read_text
from reread.question import Question

logger = logging.getLogger(__name__)


def read_choices(path: Path, questions: Sequence[Question]) -> list[list[int]]:
    """The choice for each question, from records with `id` and `chosen`, or in MultiRC's official form."""
    problems = Problems()
    options = {question.id: len(question.options) for question in questions}
    choices: dict[str, list[int]] = {}
    for record in json_text.parse(read_text(path), str(path), problems):
        with problems.at(record.place):
            name, chosen = _choice(record.value)
            if name in choices:
                raise RereadError(f"The id {excerpt(name)} is there twice.")
            if name in options and not all(0 <= index < options[name] for index in chosen):
                raise RereadError(f"`chosen` is {chosen}, and takes indices from 0 to {options[name] - 1}.")
            choices[name] = chosen
    problems.report(skip=False, advice="Fix them.")
    if missing := [name for name in options if name not in choices]:
        raise RereadError(
            f"{path} has no prediction for {len(missing)} of {len(options)} questions, "
            f"such as {missing[0]!r}. `reread convert` shows the ids."
        )
    if extra := len(choices) - len(options):
        logger.warning(f"{extra} predictions are for other questions, and are not scored.")
    return [choices[question.id] for question in questions]


def _choice(record: Any) -> tuple[str, list[int]]:
    if "pid" in record and "scores" in record:
        chosen = [index for index, score in enumerate(record["scores"]) if score > 0.5]
        return question_id(record["pid"], record["qid"]), chosen
    chosen = record["chosen"] if isinstance(record["chosen"], list) else [record["chosen"]]
    if not all(type(index) is int for index in chosen):
        raise RereadError(
            f"`chosen` is {excerpt(record['chosen'])}, and takes a list of indices such as [0]."
        )
    return str(record["id"]), chosen
