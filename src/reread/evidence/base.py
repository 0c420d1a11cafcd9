"""The seam for anything that says why."""

from collections.abc import Iterable
from typing import Protocol

from reread.core.question import Evidence, Question
from reread.scorers.base import Scored


class Explainer(Protocol):
    def __call__(self, question: Question, scored: Scored, /) -> Iterable[Evidence]:
        """The sentences that bear on each option, the weightiest of an option's first."""
