"""Skim, then reread: answer from the best few sentences, and read the rest only where that leaves doubt."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from reread.choosing import confidence, probabilities
from reread.model.member import Member, Verdict, read_together
from reread.question import Question

# Chosen on dev data with benchmarks/skim.py.
BUDGET = 112  # tokens of the passage
SURE = 0.8

_SHORT_ENOUGH = 0.7  # a skim that is longer than this share of the whole is not tried
_REMEMBERED = 32  # skims, from which it is judged whether skimming pays
# A skim risks a wrong answer, so it has to save more than a little.
_PAYS_BELOW = 0.85  # of the tokens of reading everything whole
_PROBE = 8  # while it does not, one question in this many is still skimmed, in case that changes


class Skimmer:
    """Reads questions, and learns from the last few whether skimming pays."""

    def __init__(self, members: Sequence[Member], budget: int = BUDGET) -> None:
        self.members = members
        self.skimming = [
            Member(
                m.network, replace(m.reading, focus=min(m.reading.focus or budget, budget)), m.layout.corpus
            )
            for m in members
        ]
        self.savings: deque[float] = deque(maxlen=_REMEMBERED)  # in tokens, beyond what it takes to pay

    def read(self, questions: Sequence[Question]) -> list[Verdict]:
        costs = {index: self.costs(question) for index, question in enumerate(questions)}
        worth_it = [index for index, (skim, whole) in costs.items() if skim < _SHORT_ENOUGH * whole]
        tried = worth_it if sum(self.savings) >= 0 else worth_it[::_PROBE]
        verdicts: dict[int, Verdict] = {}
        for index, verdict in zip(
            tried, read_together(self.skimming, [questions[i] for i in tried]), strict=True
        ):
            skim, whole = costs[index]
            if confidence(questions[index], probabilities(questions[index], verdict.logits)) >= SURE:
                verdicts[index] = verdict._replace(skimmed=True)
            self.savings.append(_PAYS_BELOW * whole - skim - whole * (index not in verdicts))
        rest = [index for index in costs if index not in verdicts]
        verdicts.update(zip(rest, read_together(self.members, [questions[i] for i in rest]), strict=True))
        return [verdicts[index] for index in costs]

    def costs(self, question: Question) -> tuple[int, int]:
        """The tokens of a skim and of a whole reading."""
        skim, whole = (
            m.network.cost([m.layout.encode(question)]) for m in (self.skimming[0], self.members[0])
        )
        return skim, whole
