"""From logits to probabilities and a choice."""

import math
import random
from collections.abc import Sequence

from reread.core.question import Question

_TIE = 1e-6


def probabilities(question: Question, logits: Sequence[float]) -> tuple[float, ...]:
    """A softmax across the options, or a sigmoid for each where several may be right."""
    if question.multiple:
        return tuple((1 + math.tanh(logit / 2)) / 2 for logit in logits)
    return softmax(logits)


def choose(question: Question, logits: Sequence[float]) -> tuple[int, ...]:
    """Nothing, if options that say different things tie for the first place."""
    if question.multiple:
        return tuple(index for index, logit in enumerate(logits) if logit > 0)
    if len({tuple(question.options[index].split()) for index in _leaders(logits)}) > 1:
        return ()
    return (best(logits, (question.id, question.question, question.options)),)


def confidence(question: Question, chances: Sequence[float]) -> float:
    """The probability of the choice, or of the least sure one where each option is a choice of its own."""
    if question.multiple:
        return min(max(chance, 1 - chance) for chance in chances)
    return max(chances)


def softmax(logits: Sequence[float]) -> tuple[float, ...]:
    top = max(logits)
    weights = [math.exp(logit - top) for logit in logits]
    total = sum(weights)
    return tuple(weight / total for weight in weights)


def best(logits: Sequence[float], seed: object) -> int:
    # Taking the first of a tie would give full marks on a file that always has the key first.
    return random.Random(repr(seed)).choice(_leaders(logits))


def _leaders(logits: Sequence[float]) -> list[int]:
    top = max(logits)
    return [index for index, logit in enumerate(logits) if logit >= top - _TIE]
