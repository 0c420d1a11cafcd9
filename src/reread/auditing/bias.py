"""Patterns in a bank's keys that let a student score without reading."""

import math
import string
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from reread.core.question import Question

_SIGNIFICANCE = 0.01  # for all the traits together

# Questions, each with those of its options that have some trait.
_Sample = list[tuple[Question, set[int]]]


@dataclass(frozen=True)
class Bias:
    """The share of keys that have some trait, beside the share that options drawn at random would have."""

    trait: str
    share: float
    expected: float
    n: int
    beyond_chance: bool

    @property
    def sentence(self) -> str:
        return f"Bias: {self.share:.0%} of the keys are {self.trait}; chance gives {self.expected:.0%}."


def biases(questions: Sequence[Question]) -> list[Bias]:
    """A test of each letter, and of the longest and shortest option, on the questions with one key."""
    single = [question for question in questions if not question.multiple]
    if not single:
        return []
    samples: dict[str, _Sample] = {}
    # A key that had a column of its own in the file has no position among the options.
    lettered = [question for question in single if not question.meta.get("key_apart")]
    if lettered:
        most_options = max(len(question.options) for question in single)
        for index, letter in enumerate(string.ascii_uppercase[:most_options]):
            samples[f"option {letter}"] = [(question, {index}) for question in lettered]
    samples["the longest option"] = [(question, _of_extreme_length(question, max)) for question in single]
    samples["the shortest option"] = [(question, _of_extreme_length(question, min)) for question in single]
    level = _SIGNIFICANCE / len(samples)  # Bonferroni's correction
    return [_bias(trait, sample, level) for trait, sample in samples.items()]


def _of_extreme_length(question: Question, extreme: Callable[[list[int]], int]) -> set[int]:
    lengths = [len(option.strip()) for option in question.options]
    return {index for index, length in enumerate(lengths) if length == extreme(lengths)}


def _bias(trait: str, sample: _Sample, level: float) -> Bias:
    observed = 0
    chances = []
    for question, with_trait in sample:
        if with_trait.intersection(question.correct or ()):
            observed += 1
        options = range(len(question.options))
        chances.append(len(with_trait.intersection(options)) / len(options))
    expected = sum(chances)
    deviation = math.sqrt(sum(chance * (1 - chance) for chance in chances))
    # The normal approximation, with a continuity correction.
    excess = max(0, abs(observed - expected) - 0.5)
    p = math.erfc(excess / deviation / math.sqrt(2)) if deviation else 1.0
    n = len(sample)
    return Bias(trait, share=observed / n, expected=expected / n, n=n, beyond_chance=p < level)
