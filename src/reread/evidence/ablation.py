"""Evidence by ablation: the sentences without which the model is least sure. It works with any model."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from statistics import fmean

from reread.core.choosing import choose
from reread.core.question import Question
from reread.evidence.base import Weights
from reread.evidence.overlap import Overlap
from reread.scorers.base import Scored, Scorer
from reread.text.sentences import Sentence

_MAX_CANDIDATES = 8  # sentences, each of which costs one more reading


class Ablation:
    name = "ablation"

    def __init__(self, scorer: Scorer[Question]) -> None:
        self.scorer = scorer

    def weigh(self, question: Question, scored: Scored) -> Weights:
        """Weigh a sentence by the fall in an option's margin without it. If none falls, use overlap."""
        weights = dict(Overlap().weigh(question, scored))
        read = list(dict.fromkeys(sentence for excerpt in scored.excerpts for sentence in excerpt.sentences))
        if len(read) < 2:  # without its only sentence, a question would be sent to the corpus
            return {option: dict.fromkeys(read, 1.0) for option in weights}
        candidates = _candidates(question, scored)
        variants = []
        for removed in (None, *candidates):
            passage = "\n\n".join(sentence.text for sentence in read if sentence != removed)
            variants.append(replace(question, passage=passage))
        whole, *ablated = [_margins(question, result.logits) for result in self.scorer.score(variants)]
        for option, margin in enumerate(whole):
            falls = {
                sentence: margin - margins[option]
                for sentence, margins in zip(candidates, ablated, strict=True)
                if margins[option] < margin
            }
            if falls:
                weights[option] = falls
        return weights


def _candidates(question: Question, scored: Scored) -> list[Sentence]:
    """The sentences that rank best for the chosen option. Several chosen options take turns."""
    chosen = choose(question, scored.logits) or range(len(question.options))
    by_option = []
    for excerpt in scored.excerpts:
        read = set(excerpt.sentences)
        for option, ranking in excerpt.rankings.items():
            if option in chosen:
                ranked = (ranking.sentences[index] for index in ranking.best_first)
                by_option.append([sentence for sentence in ranked if sentence in read])
    in_turns = [sentence for turn in zip_longest(*by_option) for sentence in turn if sentence is not None]
    return list(dict.fromkeys(in_turns))[:_MAX_CANDIDATES]


def _margins(question: Question, logits: Sequence[float]) -> list[float]:
    """Each option's lead over the mean logit. Unlike a probability, it still moves when that is near 1."""
    centre = 0 if question.multiple else fmean(logits)
    return [logit - centre for logit in logits]
