"""Evidence by word overlap: of the sentences that were read, those that share most with an option."""

from collections.abc import Iterator
from itertools import islice

from reread.core.question import Evidence, Question
from reread.scorers.base import Scored

_SHOWN = 2  # sentences for each option


def by_overlap(_: Question, scored: Scored) -> Iterator[Evidence]:
    for excerpt in scored.excerpts:
        read = set(excerpt.sentences)
        for option, ranking in excerpt.rankings.items():
            relevant = (ranking.sentences[index] for index in ranking.best_first[: ranking.relevant])
            for found in islice(filter(read.__contains__, relevant), _SHOWN):
                yield Evidence(option, found.text, found.start, found.end, found.source)
