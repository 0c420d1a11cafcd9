"""From logits to probabilities and a choice."""

import math
import random
from collections.abc import Sequence

from reread.question import Question

_TIE = 1e-6


def probabilities(question: Question, logits: Sequence[float]) -> tuple[float, ...]:
    """A softmax across the options, or a sigmoid for each where several may be right."""
    if question.multiple:
        return tuple((1 + math.tanh(logit / 2)) / 2 for logit in logits)
    weights = [math.exp(logit - max(logits)) for logit in logits]
    return tuple(weight / sum(weights) for weight in weights)


def choose(question: Question, logits: Sequence[float]) -> tuple[int, ...]:
    if question.multiple:
        return tuple(index for index, logit in enumerate(logits) if logit > 0)
    # Taking the first of a tie would give full marks on a file that always has the key first.
    tied = [index for index, logit in enumerate(logits) if logit >= max(logits) - _TIE]
    return (random.Random(repr((question.id, question.question, question.options))).choice(tied),)
