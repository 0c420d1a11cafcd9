"""Focus: the best sentences that fit a budget of tokens, in their own order."""

from collections.abc import Callable, Sequence
from itertools import accumulate, zip_longest

from reread.selection.ranking import Ranking
from reread.text.sentences import Sentence


def focus(rankings: Sequence[Ranking], length: Callable[[Sentence], int], budget: int) -> list[Sentence]:
    """What is read for one option, or for several at once, which then take turns to choose.

    The very best sentence is always taken, even if it alone is over the budget: see `densest`.
    """
    places: dict[Sentence, tuple[int, int]] = {}
    left = budget
    for turn in zip_longest(*(ranking.best_first for ranking in rankings)):
        for option, index in enumerate(turn):
            if index is None or (sentence := rankings[option].sentences[index]) in places:
                continue
            if length(sentence) <= left or not places:
                places[sentence] = (index, option)
                left -= length(sentence)
        if left <= 0:
            break
    return sorted(places, key=places.__getitem__)


def densest(hits: Sequence[bool], budget: int) -> slice:
    """The run of `budget` tokens with the most hits, for a sentence that is too long to read whole."""
    total = [0, *accumulate(hits)]
    counts = [total[start + budget] - total[start] for start in range(len(hits) - budget + 1)]
    most = max(counts)
    best = [start for start, count in enumerate(counts) if count == most]
    start = best[len(best) // 2]  # the middle one keeps some context on both sides of the hits
    return slice(start, start + budget)
