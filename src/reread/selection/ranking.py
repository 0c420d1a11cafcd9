"""The sentences that an option may read, ranked for it."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from reread.text.sentences import Sentence, split_sentences

# What a word counts for the sentences next to its own, which often say "she" or "it" in its place.
_NEIGHBOUR = 0.5


@dataclass(frozen=True)
class Ranking:
    """A document as one option sees it."""

    sentences: Sequence[Sentence]  # in reading order
    best_first: Sequence[int]
    overlap: Mapping[int, float]  # of those that share a word with the question or the option, the most first

    def distances(self, read: Collection[Sentence]) -> Iterator[tuple[int, Sentence]]:
        """The sentences that are read, each with its distance from the best one."""
        wanted = set(read)
        for index, sentence in enumerate(self.sentences):
            if sentence in wanted:
                yield abs(index - self.best_first[0]), sentence


class Passage:
    """A passage, split and tagged once for all of its questions."""

    def __init__(self, text: str) -> None:
        self.sentences = split_sentences(text)

    def rank(self, keywords: frozenset[str]) -> Ranking:
        """Rank by shared content words. The fewer sentences hold a word, the more it counts."""
        scores: dict[int, float] = defaultdict(float)
        beside: dict[int, float] = defaultdict(float)
        for word in sorted(keywords):  # a fixed order of addition breaks ties alike in every process
            for index in (holders := self._holders.get(word, set())):
                scores[index] += math.log(1 + 1 / len(holders))
            for index in {index + step for index in holders for step in (-1, 1)} - holders:
                beside[index] += _NEIGHBOUR * math.log(1 + 1 / len(holders))
        relevant = sorted(scores, key=lambda index: (-scores[index] - beside[index], index))
        # The rest follow by their distance from the best, whose neighbours explain its pronouns.
        centre = relevant[0] if relevant else 0
        rest = sorted(set(range(len(self.sentences))) - set(scores), key=lambda i: (abs(i - centre), -i))
        return Ranking(self.sentences, relevant + rest, {i: scores[i] + beside[i] for i in relevant})

    @cached_property
    def _holders(self) -> dict[str, set[int]]:
        holders = defaultdict(set)
        for index, sentence in enumerate(self.sentences):
            for word in sentence.content_words:
                holders[word].add(index)
        return holders


@lru_cache(maxsize=64)
def analyse(text: str) -> Passage:
    return Passage(text)
