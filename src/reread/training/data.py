"""Which questions a run trains on, and in what order."""

import random
from collections.abc import Iterator, Sequence

from reread.errors import RereadError
from reread.question import Question

_DEV_SHARE = 0.15
_LARGEST_DEV = 300


def hold_out(
    questions: Sequence[Question], seed: int, share: float | None = None
) -> tuple[list[Question], list[Question]]:
    """Training and dev questions that have no passage in common."""
    groups = _by_passage(questions)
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


def sample(questions: Sequence[Question], size: int) -> list[Question]:
    """The same `size` questions every time, in their own order."""
    picked = random.Random(0).sample(range(len(questions)), min(size, len(questions)))
    return [questions[index] for index in sorted(picked)]


def batches(questions: Sequence[Question], size: int, seed: int, together: bool) -> Iterator[list[Question]]:
    """Epoch after epoch, with questions and options shuffled. The seed alone decides the order.

    `together` keeps the questions on a passage next to each other, for a model that then reads it once.
    """
    groups = _by_passage(questions) if together else [[index] for index in range(len(questions))]
    rng = random.Random(f"batches/{seed}")
    while True:
        order = [i for group in rng.sample(groups, len(groups)) for i in rng.sample(group, len(group))]
        for start in range(0, len(order), size):
            yield [_shuffled(questions[index], rng) for index in order[start : start + size]]


def _shuffled(question: Question, rng: random.Random) -> Question:
    count = len(question.options)
    return question.reordered(rng.sample(range(count), count)) if question.can_reorder else question


def _by_passage(questions: Sequence[Question]) -> list[list[int]]:
    """Indices, grouped by passage, or by question and options where there is none."""
    groups: dict[str, list[int]] = {}
    for index, question in enumerate(questions):
        text = question.passage.strip() or " ".join([question.question, *sorted(question.options)])
        groups.setdefault(" ".join(text.casefold().split()), []).append(index)
    return list(groups.values())
