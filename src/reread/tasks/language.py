"""Language modelling: the one logit of a span of text is its mean token log-probability."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from reread.metrics.choices import Scores
from reread.tasks.base import Logits, Task


class Span(NamedTuple):
    ids: list[int]


class LanguageModelling(Task[Span]):
    item = Span
    metrics = ("perplexity",)
    by_likelihood = True

    def judge(self, items: Sequence[Span], logits: Logits) -> Scores:
        """Spans are all of one length, so their mean is the mean over tokens."""
        return {"n": len(items), "perplexity": math.exp(-fmean(row[0] for row in logits))}

    def digest(self, items: Sequence[Span]) -> str:
        """Spans lie on disk and are too many to read for a digest, so their sequence brings one."""
        return items.digest  # type: ignore[attr-defined]


LANGUAGE = LanguageModelling("language modelling")
