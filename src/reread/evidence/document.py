"""The sentences that an option may read, ranked for it."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from reread.text.sentences import Sentence, split_sentences


@dataclass(frozen=True)
class Ranking:
    """A document as one option sees it."""

    sentences: Sequence[Sentence]  # in reading order
    best_first: Sequence[int]
    relevant: int  # how many of the best have a word in common with the question or the option


class Passage:
    """A passage, split and tagged once for all of its questions."""

    def __init__(self, text: str) -> None:
        self.sentences = split_sentences(text)

    def rank(self, keywords: frozenset[str]) -> Ranking:
        """Rank by shared content words. The fewer sentences hold a word, the more it counts."""
        scores: dict[int, float] = defaultdict(float)
        for word in sorted(keywords):  # a fixed order of addition breaks ties alike in every process
            for index in (holders := self._holders.get(word, ())):
                scores[index] += math.log(1 + 1 / len(holders))
        relevant = sorted(scores, key=lambda index: (-scores[index], index))
        # The rest follow by their distance from the best, whose neighbours explain its pronouns.
        centre = relevant[0] if relevant else 0
        rest = sorted(set(range(len(self.sentences))) - set(scores), key=lambda i: (abs(i - centre), -i))
        return Ranking(self.sentences, relevant + rest, len(relevant))

    @cached_property
    def _holders(self) -> dict[str, list[int]]:
        holders = defaultdict(list)
        for index, sentence in enumerate(self.sentences):
            for word in sentence.content_words:
                holders[word].append(index)
        return holders


@lru_cache(maxsize=64)
def analyse(text: str) -> Passage:
    return Passage(text)
