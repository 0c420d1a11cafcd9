"""Confidence intervals and significance tests, which say how much of a score is noise."""

import math
from collections.abc import Sequence
from typing import Any

_Z = 1.959963984540054  # the standard deviations on each side of a 95% interval


def wilson_interval(right: int, n: int) -> tuple[float, float]:
    """The 95% interval of an accuracy."""
    centre = (right + _Z**2 / 2) / (n + _Z**2)
    half = _Z * math.sqrt(right * (n - right) / n + _Z**2 / 4) / (n + _Z**2)
    return max(0.0, centre - half), min(1.0, centre + half)


def mcnemar(first: Sequence[bool], second: Sequence[bool]) -> float:
    """The exact two-sided p-value that two readers, marked on the same questions, are equally good."""
    won, lost = _wins_and_losses(first, second)
    as_extreme = sum(math.comb(won + lost, k) for k in range(min(won, lost) + 1))
    return min(1.0, 2 * as_extreme / 2 ** (won + lost))


def paired_test(first: Sequence[bool], second: Sequence[bool]) -> dict[str, Any]:
    """The first reader's lead in accuracy, with Agresti and Min's interval and McNemar's p-value."""
    n = len(first)
    won, lost = _wins_and_losses(first, second)
    centre = (won - lost) / (n + 2)
    half = _Z * math.sqrt(won + lost + 1 - (won - lost) * centre) / (n + 2)
    return {
        "n": n,
        "difference": (won - lost) / n,
        "interval": [max(-1.0, centre - half), min(1.0, centre + half)],
        "only_first": won,
        "only_second": lost,
        "p": mcnemar(first, second),
    }


def verdict(p: float) -> str:
    """What a paired test's p-value says of a difference, in words."""
    side = "within" if p >= 0.05 else "beyond"
    return f"{side} noise (paired test, {p_value(p)})"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.2g}"


def correlation_interval(r: float, n: int) -> tuple[float, float]:
    """The 95% interval of a correlation, by Fisher's transformation."""
    if n <= 3:
        return -1.0, 1.0
    if abs(r) >= 1:
        return r, r
    centre = math.atanh(r)
    half = _Z / math.sqrt(n - 3)
    return math.tanh(centre - half), math.tanh(centre + half)


def _wins_and_losses(first: Sequence[bool], second: Sequence[bool]) -> tuple[int, int]:
    """The numbers of questions that only the first reader got right, and that only the second did."""
    pairs = list(zip(first, second, strict=True))
    return pairs.count((True, False)), pairs.count((False, True))
