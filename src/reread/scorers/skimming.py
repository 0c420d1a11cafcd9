"""Skim, then reread: answer from the best few sentences, and read the rest only where that leaves doubt."""

from collections import deque
from collections.abc import Sequence

from reread.core.choosing import confidence, probabilities
from reread.core.question import Question
from reread.core.settings import ReadingConfig
from reread.scorers.base import BATCH, Scored
from reread.scorers.ensemble import Ensemble

# Chosen on dev data with benchmarks/skim.py.
BUDGET = 112  # tokens of the passage
SURE = 0.9

_SHORT_ENOUGH = 0.7  # a skim that is longer than this share of the whole is not tried
_REMEMBERED = 32  # skims, from which it is judged whether skimming pays
# A skim risks a wrong answer, so it has to save more than a little.
_PAYS_BELOW = 0.9  # of the tokens of reading everything whole
_PROBE = 8  # while it does not, one question in this many is still skimmed, in case that changes


def for_skimming(reading: ReadingConfig) -> ReadingConfig:
    return reading.updated({"focus": min(reading.focus or BUDGET, BUDGET)})


class Skimmer:
    """It learns from the last few questions whether skimming pays."""

    def __init__(self, skim: Ensemble[Question], whole: Ensemble[Question]) -> None:
        self.skim, self.whole, self.can, self.at_once = skim, whole, whole.can, BATCH
        self.savings: deque[float] = deque(maxlen=_REMEMBERED)  # in tokens, beyond what it takes to pay

    def check(self, question: Question) -> None:
        self.whole.check(question)

    def score(self, questions: Sequence[Question]) -> list[Scored]:
        costs = [(self.skim.members[0].cost(q), self.whole.members[0].cost(q)) for q in questions]
        worth_it = [index for index, (skim, whole) in enumerate(costs) if skim < _SHORT_ENOUGH * whole]
        tried = worth_it if sum(self.savings) >= 0 else worth_it[::_PROBE]
        found: dict[int, Scored] = {}
        for index, scored in zip(tried, self.skim.score([questions[i] for i in tried]), strict=True):
            skim, whole = costs[index]
            if confidence(questions[index], probabilities(questions[index], scored.logits)) >= SURE:
                found[index] = scored._replace(skimmed=True)
            self.savings.append(_PAYS_BELOW * whole - skim - whole * (index not in found))
        rest = [index for index in range(len(questions)) if index not in found]
        found.update(zip(rest, self.whole.score([questions[i] for i in rest]), strict=True))
        return [found[index] for index in range(len(questions))]
