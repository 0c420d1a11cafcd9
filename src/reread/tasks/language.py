"""Language modelling: the one logit of a span of text is its mean token log-probability."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

from reread.tasks.base import Logits, Task


class Span(NamedTuple):
    ids: list[int]


class LanguageModelling(Task[Span]):
    item = Span
    metrics = ("perplexity",)
    by_likelihood = True

    def judge(self, items: Sequence[Span], logits: Logits) -> dict[str, Any]:
        """Spans are all of one length, so their mean is the mean over tokens."""
        return {"n": len(items), "perplexity": math.exp(-fmean(row[0] for row in logits))}

    def digest(self, items: Any) -> str:
        return items.digest  # they lie on disk, and are too many to read for this


LANGUAGE = LanguageModelling("language modelling")
