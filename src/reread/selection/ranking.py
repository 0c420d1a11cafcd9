"""Ranking a passage's sentences for an option, by the words that they share with it and its question."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from reread.text.sentences import Sentence, split_sentences

# A word also counts for the sentences before and after it, which often say "she" or "it" in its place.
_NEIGHBOUR_WEIGHT = 0.5


@dataclass(frozen=True)
class Ranking:
    """The sentences of a document, ranked for one option."""

    sentences: Sequence[Sentence]  # in reading order
    best_first: Sequence[int]  # indices into `sentences`
    overlap: Mapping[int, float]  # by index, the scores of the sentences that share a word, the best first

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
        direct: dict[int, float] = defaultdict(float)
        from_neighbours: dict[int, float] = defaultdict(float)
        for word in sorted(keywords):  # a fixed order of addition breaks ties alike in every process
            matches = self._indices_by_word.get(word)
            if not matches:
                continue
            rarity = math.log(1 + 1 / len(matches))
            for index in matches:
                direct[index] += rarity
            for index in {match + step for match in matches for step in (-1, 1)} - matches:
                from_neighbours[index] += _NEIGHBOUR_WEIGHT * rarity
        scores = {index: direct[index] + from_neighbours[index] for index in direct}
        relevant = sorted(scores, key=lambda index: (-scores[index], index))
        # The rest follow by their distance from the best, whose neighbours explain its pronouns.
        best = relevant[0] if relevant else 0
        rest = [index for index in range(len(self.sentences)) if index not in scores]
        rest.sort(key=lambda index: (abs(index - best), -index))
        return Ranking(self.sentences, relevant + rest, {index: scores[index] for index in relevant})

    @cached_property
    def _indices_by_word(self) -> dict[str, set[int]]:
        """For each content word, the sentences that have it."""
        indices = defaultdict(set)
        for index, sentence in enumerate(self.sentences):
            for word in sentence.content_words:
                indices[word].add(index)
        return indices


@lru_cache(maxsize=64)
def analyse(text: str) -> Passage:
    """The `Passage` of a text, which is kept for the next questions on it."""
    return Passage(text)
