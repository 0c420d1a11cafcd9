"""Which questions a run trains on, and in what order."""

import random
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TypeVar

from reread.core.errors import RereadError
from reread.core.example import Example
from reread.core.leakage import by_passage
from reread.core.question import Question
from reread.tasks import Task
from reread.tasks.base import Item

Keyed = TypeVar("Keyed", Question, Example)

_DEV_SHARE = 0.15
_LARGEST_DEV = 300


def hold_out(
    questions: Sequence[Keyed], seed: int, share: float | None = None
) -> tuple[list[Keyed], list[Keyed]]:
    """Training and dev questions that have no passage in common."""
    groups = by_passage(questions)
    if len(groups) < 2:
        raise RereadError(
            "A dev set cannot be held out of a single passage or question. Add more, or give --dev."
        )
    random.Random(f"dev/{seed}").shuffle(groups)
    groups.sort(key=lambda group: len(group) > len(questions) / 2)  # such a passage is for training
    wanted = round(share * len(questions)) if share else min(_DEV_SHARE * len(questions), _LARGEST_DEV)
    held: set[int] = set()
    for group in groups[:-1]:
        if len(held) < max(wanted, 1):
            held.update(group)
    return [q for i, q in enumerate(questions) if i not in held], [questions[i] for i in sorted(held)]


def batches(
    task: Task[Item], items: Sequence[Item], size: int, seed: int, together: bool
) -> Iterator[list[Item]]:
    """Epoch after epoch, shuffled. The seed alone decides the order.

    `together` keeps the questions on a passage next to each other, for a model that then reads it once.
    """
    rng = random.Random(f"batches/{seed}")
    while True:
        epoch = task.epoch(items, rng, together)
        while batch := list(islice(epoch, size)):
            yield batch
