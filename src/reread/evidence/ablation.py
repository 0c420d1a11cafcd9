"""Evidence by ablation: the sentences without which the model is least sure. It works with any model."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from statistics import fmean

from reread.core.choosing import choose
from reread.core.question import Question
from reread.evidence.base import Weights
from reread.evidence.overlap import Overlap
from reread.scorers.base import Scored, Scorer
from reread.text.sentences import Sentence

CANDIDATES = 8  # sentences, each of which costs one more reading


class Ablation:
    name = "ablation"

    def __init__(self, scorer: Scorer[Question]) -> None:
        self.scorer = scorer

    def weigh(self, question: Question, scored: Scored) -> Weights:
        """An option that no sentence's absence harms keeps what overlap finds."""
        weights = dict(Overlap().weigh(question, scored))
        read = list(dict.fromkeys(sentence for excerpt in scored.excerpts for sentence in excerpt.sentences))
        if len(read) < 2:  # without its only sentence, a question would be sent to the corpus
            return {option: dict.fromkeys(read, 1.0) for option in weights}
        candidates = _candidates(question, scored)
        passages = ("\n\n".join(s.text for s in read if s != gone) for gone in (None, *candidates))
        readings = self.scorer.score([replace(question, passage=passage) for passage in passages])
        whole, *lacking = (_margins(question, reading.logits) for reading in readings)
        for option, margin in enumerate(whole):
            drops = {gone: margin - own[option] for gone, own in zip(candidates, lacking, strict=True)}
            weights[option] = {gone: drop for gone, drop in drops.items() if drop > 0} or weights[option]
        return weights


def _candidates(question: Question, scored: Scored) -> list[Sentence]:
    """Those that were ranked best for the choice. Several chosen options take turns."""
    wanted, ranked = choose(question, scored.logits) or range(len(question.options)), []
    for excerpt in scored.excerpts:
        read = set(excerpt.sentences)
        for ranking in (own for option, own in excerpt.rankings.items() if option in wanted):
            ranked.append(filter(read.__contains__, map(ranking.sentences.__getitem__, ranking.best_first)))
    return list(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*ranked)))))[:CANDIDATES]


def _margins(question: Question, logits: Sequence[float]) -> list[float]:
    """Logits still move where a probability is too near 1 to."""
    centre = 0 if question.multiple else fmean(logits)
    return [logit - centre for logit in logits]
