"""Skim, then reread: answer from the best few sentences, and read the rest only where that leaves doubt."""

from collections import deque
from collections.abc import Sequence

from reread.core.choosing import confidence, probabilities
from reread.core.question import Question
from reread.core.settings import ReadingConfig
from reread.scorers.base import BATCH, Scored
from reread.scorers.ensemble import Ensemble

# Chosen on dev data.
BUDGET = 112  # tokens of the passage that a skim reads
SURE = 0.9  # the confidence at which a skim's answer is kept

_MAX_SKIM_SHARE = 0.7  # a skim that costs more than this share of the whole is not tried
_HISTORY = 32  # the number of recent skims by which it is judged whether skimming pays
# A skim risks a wrong answer, so skimming pays only if it costs less than this share of reading everything.
_BREAK_EVEN = 0.9
_PROBE_EVERY = 8  # while it does not pay, one question in this many is still skimmed, in case that changes


def for_skimming(reading: ReadingConfig) -> ReadingConfig:
    """The same way of reading, with the budget of a skim."""
    return reading.updated({"focus": min(reading.focus or BUDGET, BUDGET)})


class Skimmer:
    """A scorer that tries `skim` before `whole`, for as long as that saves tokens."""

    batch_size = BATCH

    def __init__(self, skim: Ensemble[Question], whole: Ensemble[Question]) -> None:
        self.skim = skim
        self.whole = whole
        self.can = whole.can
        self.savings: deque[float] = deque(maxlen=_HISTORY)  # in tokens, beyond breaking even

    def check(self, question: Question) -> None:
        self.whole.check(question)

    def score(self, questions: Sequence[Question]) -> list[Scored]:
        skim_costs = [self.skim.members[0].cost(question) for question in questions]
        whole_costs = [self.whole.members[0].cost(question) for question in questions]
        indices = range(len(questions))
        to_skim = [index for index in indices if skim_costs[index] < _MAX_SKIM_SHARE * whole_costs[index]]
        if sum(self.savings) < 0:
            to_skim = to_skim[::_PROBE_EVERY]

        results: dict[int, Scored] = {}
        skims = self.skim.score([questions[index] for index in to_skim])
        for index, scored in zip(to_skim, skims, strict=True):
            question = questions[index]
            saving = _BREAK_EVEN * whole_costs[index] - skim_costs[index]
            if confidence(question, probabilities(question, scored.logits)) >= SURE:
                results[index] = scored._replace(skimmed=True)
            else:
                saving -= whole_costs[index]
            self.savings.append(saving)

        to_reread = [index for index in indices if index not in results]
        rereads = self.whole.score([questions[index] for index in to_reread])
        results.update(zip(to_reread, rereads, strict=True))
        return [results[index] for index in indices]
