"""Whether a reader is right as often as it says, and the temperature that brings the two together."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

from reread.tasks.base import Logits, Task

_BINS = 10
_TEMPERATURES = [math.exp(step / 20) for step in range(-50, 51)]


class Bin(NamedTuple):
    confidence: float
    accuracy: float
    n: int


def reliability(confidences: Sequence[float], right: Sequence[bool]) -> list[Bin]:
    bins: dict[int, list[tuple[float, bool]]] = {}
    for pair in zip(confidences, right, strict=True):
        bins.setdefault(min(int(pair[0] * _BINS), _BINS - 1), []).append(pair)
    return [
        Bin(fmean(c for c, _ in own), fmean(r for _, r in own), len(own)) for _, own in sorted(bins.items())
    ]


def calibration_error(bins: Sequence[Bin]) -> float:
    return fmean([abs(found.confidence - found.accuracy) for found in bins], [found.n for found in bins])


def fit_temperature(task: Task, dev: Sequence[Any], logits: Logits) -> float:
    """What to divide the logits by, for the least loss on dev data. It changes no choice."""
    import torch

    if not dev or task.marks(dev, logits) is None:
        return 1.0
    rows = [torch.tensor(row) for row in logits]

    def cost(temperature: float) -> float:
        loss = sum(task.loss(item, row / temperature).item() for item, row in zip(dev, rows, strict=True))
        # Without this pull towards 1, a few dev questions that are all right would mean certainty.
        return loss + math.log(temperature) ** 2

    coarse = _TEMPERATURES.index(min(_TEMPERATURES[::10], key=cost))
    return min(_TEMPERATURES[max(0, coarse - 9) : coarse + 10], key=cost)
