"""Patterns in a bank's keys that let a student score without reading."""

import math
import string
from collections.abc import Sequence
from dataclasses import dataclass

from reread.core.question import Question

_SIGNIFICANT = 0.01


@dataclass(frozen=True)
class Bias:
    """How often the key has some trait, beside how often an option drawn at random would."""

    trait: str
    share: float
    expected: float
    n: int
    beyond_chance: bool

    @property
    def sentence(self) -> str:
        return f"Bias: {self.share:.0%} of the keys are {self.trait}; chance gives {self.expected:.0%}."


def biases(questions: Sequence[Question]) -> list[Bias]:
    """Over the questions that have one right answer. A key that has its own column has no position."""
    single = [question for question in questions if not question.multiple]
    if not single:
        return []
    places = string.ascii_uppercase[: max(len(question.options) for question in single)]
    placed = [question for question in single if not question.meta.get("key_apart")]
    traits = {
        f"option {name}": (placed, [{index}] * len(placed)) for index, name in enumerate(places) if placed
    }
    for name, pick in (("longest", max), ("shortest", min)):
        lengths = ([len(option.strip()) for option in question.options] for question in single)
        holders = [{i for i, n in enumerate(own) if n == pick(own)} for own in lengths]
        traits[f"the {name} option"] = (single, holders)
    return [_bias(trait, *own, _SIGNIFICANT / len(traits)) for trait, own in traits.items()]


def _bias(trait: str, questions: Sequence[Question], holders: Sequence[set[int]], level: float) -> Bias:
    pairs = list(zip(questions, holders, strict=True))
    found = sum(not own.isdisjoint(question.correct or ()) for question, own in pairs)
    chances = [sum(index < len(q.options) for index in own) / len(q.options) for q, own in pairs]
    spread = math.sqrt(sum(chance * (1 - chance) for chance in chances))
    # The normal approximation, with the correction for a count being whole.
    p = math.erfc(max(0, abs(found - sum(chances)) - 0.5) / spread / math.sqrt(2)) if spread else 1.0
    return Bias(trait, found / len(pairs), sum(chances) / len(pairs), len(pairs), p < level)
