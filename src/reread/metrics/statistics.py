"""How much of a score is noise."""

import math
from collections.abc import Sequence
from typing import Any

_Z = 1.959963984540054  # 95%


def wilson_interval(right: int, n: int) -> tuple[float, float]:
    centre = (right + _Z**2 / 2) / (n + _Z**2)
    half = _Z * math.sqrt(right * (n - right) / n + _Z**2 / 4) / (n + _Z**2)
    return max(0.0, centre - half), min(1.0, centre + half)


def mcnemar(first: Sequence[bool], second: Sequence[bool]) -> float:
    """The exact two-sided p-value that two readers, marked on the same questions, are equally good."""
    wins = [a for a, b in zip(first, second, strict=True) if a != b]
    fewer = min(sum(wins), len(wins) - sum(wins))
    return min(1.0, 2 * sum(math.comb(len(wins), k) for k in range(fewer + 1)) / 2 ** len(wins))


def paired_test(first: Sequence[bool], second: Sequence[bool]) -> dict[str, Any]:
    """The first reader's lead in accuracy, with Agresti and Min's interval and McNemar's p-value."""
    pairs = list(zip(first, second, strict=True))
    won, lost, n = pairs.count((True, False)), pairs.count((False, True)), len(pairs)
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
    return f"{'within' if p >= 0.05 else 'beyond'} noise (paired test, {p_value(p)})"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.2g}"


def correlation_interval(r: float, n: int) -> tuple[float, float]:
    """By Fisher's transformation."""
    if n <= 3:
        return -1.0, 1.0
    if abs(r) >= 1:
        return r, r
    centre, half = math.atanh(r), _Z / math.sqrt(n - 3)
    return math.tanh(centre - half), math.tanh(centre + half)
