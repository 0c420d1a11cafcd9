"""Stages from users' data: reading it, holding out a dev set, and writing practice questions."""

import logging
import sys
from collections.abc import Iterable
from pathlib import Path

from reread.core.errors import RereadError
from reread.core.files import Fields, StrPath
from reread.core.leakage import passage_digests
from reread.core.settings import DevSet, HardwareConfig, PracticeConfig, ReadingConfig, TaskConfig
from reread.formats import Data, read_items
from reread.formats.options import ReadOptions
from reread.formats.prose import text_files
from reread.model.loading import load_network
from reread.reader.saved import describe
from reread.selection.corpus import Corpus
from reread.strategies.self_assessment import practice_questions
from reread.tasks import CHOICE, Task
from reread.tasks.labelling import labelled, task_for
from reread.tasks.language import LANGUAGE
from reread.training.data import hold_out
from reread.training.plan import Stage
from reread.training.spans import spans_of, text_digest

logger = logging.getLogger(__name__)

_SPAN = 512  # tokens, as in the paper


def task_stage(
    name: str, data: Data, dev: Data | None, given: Fields, seed: int, corpus: Corpus | None
) -> Stage:
    """Where the data has several splits and none is named, `train` and `dev` are taken."""
    options, choice, goal = ReadOptions().updated(given), DevSet().updated(given), TaskConfig().updated(given)
    task: Task = CHOICE
    items = read_items(data, goal.task, options, "train")
    if goal.task != CHOICE.name:
        task = task_for(goal, items := labelled(items))
    items = task.keyed(items)
    if dev is None and choice.dev_split is None:
        items, held_out = hold_out(items, seed, choice.hold_out)
        held_out = held_out[: choice.dev_limit]
    else:
        for_dev = options.updated({"split": choice.dev_split, "limit": choice.dev_limit, "sample": None})
        held_out = task.keyed(read_items(data if dev is None else dev, goal.task, for_dev, "dev"))
        if shared := len(passage_digests(items) & passage_digests(held_out)):
            logger.warning(
                f"{shared} dev passages are in the training data too, which flatters the dev score."
            )
    return Stage(name, source_name(data, options.split), items, held_out, corpus=corpus, task=task)


def text_stage(
    name: str,
    texts: StrPath,
    backbone: str,
    given: Fields,
    folder: Path,
    digest: str | None = None,
) -> Stage:
    """Language modelling, on text that is tokenised into `folder`."""
    network = load_network(describe(backbone).members[0][0], HardwareConfig(device="cpu"))
    if not network.predicts_text:
        raise RereadError(
            f"Only a causal model learns from plain text, and {backbone} is an {network.family}."
        )
    length = min(ReadingConfig().updated(given).window or _SPAN, network.longest or sys.maxsize)
    if length < 2:
        raise RereadError("A window of 1 token leaves nothing to predict.")
    files = text_files(Path(texts).expanduser())
    spans = spans_of(files, digest or text_digest(files), network.tokenizer, length, folder)
    return Stage(name, source_name(texts), *spans.split(DevSet().updated(given).hold_out), task=LANGUAGE)


def practice_stage(name: str, source: str, passages: Iterable[str], given: Fields, seed: int) -> Stage:
    """Practice takes one epoch, as in the paper, however many the task takes."""
    practice = PracticeConfig().updated(given)
    passages = [passage for passage in passages if passage.strip()]
    if not passages:
        raise RereadError(
            "Self-assessment needs passages, and these questions have none. Give --practice-text."
        )
    how = ", ".join(f"{key} {value}" for key, value in practice)
    return Stage(
        name, f"{source} ({how})", practice_questions(passages, practice, seed), settings={"epochs": 1}
    )


def source_name(data: Data, split: str | None = None) -> str:
    """For the model card, which has no need of its maker's folders."""
    name = Path(data).resolve().name if isinstance(data, str | Path) else "data given in Python"
    return f"{name}, split {split}" if split else name
