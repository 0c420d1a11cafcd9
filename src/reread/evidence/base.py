"""The protocol of an explainer, which weighs sentences as evidence, and which of them are shown."""

from collections.abc import Iterator, Mapping
from typing import Protocol

from reread.core.question import Evidence, Question
from reread.scorers.base import Scored
from reread.text.sentences import Sentence

Weights = Mapping[int, Mapping[Sentence, float]]  # by option, how much each sentence bears on it

SECOND = 0.6  # the share of the first sentence's weight that a second needs to be shown. Chosen on MultiRC


class Explainer(Protocol):
    name: str

    def weigh(self, question: Question, scored: Scored, /) -> Weights: ...


def top_evidence(option: int, weights: Mapping[Sentence, float]) -> Iterator[Evidence]:
    """The evidence for an option: the sentence of most weight, and the next if it comes close."""
    total = sum(weights.values()) or 1
    best_two = sorted(weights, key=lambda sentence: -weights[sentence])[:2]
    for sentence in best_two:
        if weights[sentence] >= SECOND * weights[best_two[0]]:
            share = round(weights[sentence] / total, 3)
            yield Evidence(option, sentence.text, sentence.start, sentence.end, sentence.source, share)
