"""Whether a reader is right as often as it says."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

_BINS = 10


class Bin(NamedTuple):
    """The answers whose confidence is in one tenth of its range: their mean confidence and accuracy."""

    confidence: float
    accuracy: float
    n: int


def reliability(confidences: Sequence[float], right: Sequence[bool]) -> list[Bin]:
    """The bins of a reliability diagram, without the empty ones."""
    groups: list[list[tuple[float, bool]]] = [[] for _ in range(_BINS)]
    for confidence, is_right in zip(confidences, right, strict=True):
        groups[min(int(confidence * _BINS), _BINS - 1)].append((confidence, is_right))
    bins = []
    for group in groups:
        if group:
            group_confidences, group_marks = zip(*group, strict=True)
            bins.append(Bin(fmean(group_confidences), fmean(group_marks), len(group)))
    return bins


def calibration_error(bins: Sequence[Bin]) -> float:
    """The expected calibration error: the mean gap between confidence and accuracy."""
    gaps = [abs(bin_.confidence - bin_.accuracy) for bin_ in bins]
    return fmean(gaps, weights=[bin_.n for bin_ in bins])
