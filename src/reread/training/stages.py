"""Stages from users' data: reading it, holding out a dev set, and writing practice questions."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from reread.errors import RereadError
from reread.evaluation.metrics import require_keys
from reread.evidence.corpus import Corpus
from reread.formats import Data, read
from reread.formats.options import ReadOptions
from reread.question import Question
from reread.saved import passage_digests
from reread.settings import DevSet, Practice
from reread.strategies.self_assessment import practice_questions
from reread.training.data import hold_out
from reread.training.plan import Stage

logger = logging.getLogger(__name__)


def task_stage(
    name: str, data: Data, dev: Data | None, given: Mapping[str, Any], seed: int, corpus: Corpus | None
) -> Stage:
    """Where the data has several splits and none is named, `train` and `dev` are taken."""
    options, choice = ReadOptions().updated(given), DevSet().updated(given)
    questions = _keyed(data, options, "train")
    if dev is None and choice.dev_split is None:
        questions, held_out = hold_out(questions, seed, choice.hold_out)
        held_out = held_out[: choice.dev_limit]
    else:
        for_dev = replace(options, split=choice.dev_split, limit=choice.dev_limit)
        held_out = _keyed(data if dev is None else dev, for_dev, "dev")
        if shared := len(passage_digests(questions) & passage_digests(held_out)):
            logger.warning(
                f"{shared} dev passages are in the training data too, which flatters the dev score."
            )
    return Stage(name, source_name(data, options.split), questions, held_out, corpus=corpus)


def practice_stage(
    name: str, source: str, passages: Iterable[str], given: Mapping[str, Any], seed: int
) -> Stage:
    """Practice takes one epoch, as in the paper, however many the task takes."""
    practice = Practice().updated(given)
    passages = [passage for passage in passages if passage.strip()]
    if not passages:
        raise RereadError(
            "Self-assessment needs passages, and these questions have none. Give --practice-text."
        )
    how = ", ".join(f"{key} {value}" for key, value in vars(practice).items())
    return Stage(
        name, f"{source} ({how})", practice_questions(passages, practice, seed), settings={"epochs": 1}
    )


def source_name(data: Data, split: str | None = None) -> str:
    """For the model card, which has no need of its maker's folders."""
    name = Path(data).resolve().name if isinstance(data, str | Path) else "questions given in Python"
    return f"{name}, split {split}" if split else name


def _keyed(data: Data, options: ReadOptions, default_split: str) -> list[Question]:
    questions = read(data, options, default_split)
    require_keys(questions)
    return questions
