"""Multiple choice: a logit for each option."""

import math
import random
from collections.abc import Iterable, Iterator, Sequence

from reread.core.choosing import choose
from reread.core.files import fingerprint
from reread.core.leakage import by_passage
from reread.core.question import Answer, Question
from reread.core.settings import MULTIPLE_CHOICE
from reread.metrics import choices as metrics
from reread.metrics.choices import Scores
from reread.tasks.base import Logits, Task


class MultipleChoice(Task[Question]):
    item = Question
    metrics = ("f1a", "accuracy")  # as in the paper, F1a where several options may be right

    def chance_loss(self, item: Question) -> float:
        return math.log(2 if item.multiple else len(item.options))

    def sequences(self, item: Question) -> int:
        return len(item.options)

    def judge(self, items: Sequence[Question], logits: Logits) -> Scores:
        return metrics.score(items, list(map(choose, items, logits)))

    def keyed(self, items: Sequence[Question]) -> list[Question]:
        metrics.require_keys(items)
        return list(items)

    def score_answers(self, items: Sequence[Question], answers: Iterable[Answer]) -> Scores:
        return metrics.score_answers(items, list(answers))

    def correctness(self, items: Sequence[Question], logits: Logits) -> list[bool]:
        return metrics.marks(items, list(map(choose, items, logits)))

    def digest(self, items: Sequence[Question]) -> str:
        return fingerprint(
            [fingerprint(q.passage, q.question, q.options, q.correct, q.multiple) for q in items]
        )

    def epoch(self, items: Sequence[Question], rng: random.Random, together: bool) -> Iterator[Question]:
        """Every question once, shuffled, and with its options shuffled too."""
        groups = by_passage(items) if together else [[index] for index in range(len(items))]
        order = [i for group in rng.sample(groups, len(groups)) for i in rng.sample(group, len(group))]
        for index in order:
            question = items[index]
            count = len(question.options)
            yield question.reordered(rng.sample(range(count), count)) if question.can_reorder else question


CHOICE = MultipleChoice(MULTIPLE_CHOICE)
