"""Whether a reader is right as often as it says."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

_BINS = 10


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
