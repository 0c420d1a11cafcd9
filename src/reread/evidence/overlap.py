"""Evidence by word overlap: of the sentences that were read, those that share most with an option."""

from reread.core.question import Question
from reread.evidence.base import Weights
from reread.scorers.base import Scored


class Overlap:
    name = "overlap"

    def weigh(self, _: Question, scored: Scored) -> Weights:
        weights = {}
        for excerpt in scored.excerpts:
            read = set(excerpt.sentences)
            for option, ranking in excerpt.rankings.items():
                shared = ((ranking.sentences[index], score) for index, score in ranking.overlap.items())
                weights[option] = {sentence: score for sentence, score in shared if sentence in read}
        return weights
