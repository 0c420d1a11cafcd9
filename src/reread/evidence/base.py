"""The seam for anything that says why."""

from collections.abc import Iterator, Mapping
from typing import Protocol

from reread.core.question import Evidence, Question
from reread.scorers.base import Scored
from reread.text.sentences import Sentence

Weights = Mapping[int, Mapping[Sentence, float]]  # by option, how much each sentence bears on it

SECOND = 0.6  # of the first sentence's weight, which a second needs. Chosen with benchmarks/heads.py


class Explainer(Protocol):
    name: str

    def weigh(self, question: Question, scored: Scored, /) -> Weights: ...


def weightiest(option: int, weights: Mapping[Sentence, float]) -> Iterator[Evidence]:
    """The first sentence, and a second where it earns its place."""
    total, best = sum(weights.values()), sorted(weights, key=lambda sentence: -weights[sentence])[:2]
    for found in best:
        if weights[found] >= SECOND * weights[best[0]]:
            share = round(weights[found] / (total or 1), 3)
            yield Evidence(option, found.text, found.start, found.end, found.source, share)
