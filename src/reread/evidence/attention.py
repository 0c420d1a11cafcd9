"""Evidence by attention: where a few heads looked while the model answered. It takes no second pass."""

from reread.core.question import Question
from reread.evidence.base import Weights
from reread.scorers.base import Scored


class Attention:
    name = "attention"

    def weigh(self, _: Question, scored: Scored) -> Weights:
        return scored.attention
