"""Figures as the manual writes them."""

from collections.abc import Iterable, Sequence

from reread.metrics.statistics import p_value

Cells = Sequence[str]  # one line of a table


def percent(fraction: float) -> str:
    return f"{100 * fraction:.1f}"


def share(hits: Sequence[bool]) -> str:
    return f"{100 * sum(hits) / len(hits):.1f}% ({sum(hits)}/{len(hits)})"


def accuracy(scores: dict) -> str:
    """The accuracy in a record of `reread eval`, with its interval."""
    low, high = scores["interval"]
    return f"{percent(scores['accuracy'])} ({percent(low)} to {percent(high)})"


def gain(paired: dict) -> str:
    """The difference that a paired test found, in points, with its interval and its p-value."""
    low, high = paired["interval"]
    interval = f"{100 * low:+.1f} to {100 * high:+.1f}"
    return f"{100 * paired['difference']:+.1f} ({interval}), {p_value(paired['p'])}"


def markdown(table: Iterable[Cells]) -> str:
    header, *lines = table
    return "".join(f"| {' | '.join(cells)} |\n" for cells in (header, ["---"] * len(header), *lines))
