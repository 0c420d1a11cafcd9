"""Back and forth reading (sections 3.2 and 4.3): readers of opposite orders, their logits averaged.

An order is written as in the paper: `d` is the document, `q` the question, `o` an option and `$` the
delimiter. The tokens inside each part keep their order.
"""

from collections.abc import Mapping, Sequence
from typing import TypeVar

T = TypeVar("T")


def arranged(order: str, parts: Mapping[str, Sequence[T]]) -> tuple[list[T], list[T]]:
    """The parts' items in an order: those that come before the document, and those after it."""
    before, after = ([item for name in side for item in parts[name]] for side in order.split("d"))
    return before, after


def reverse(order: str) -> str:
    return order[::-1]


def is_backward(order: str) -> bool:
    return order.startswith("o")


def average_logits(readings: Sequence[Sequence[float]]) -> list[float]:
    """Each option's mean logit over the members of an ensemble."""
    return [sum(logits) / len(readings) for logits in zip(*readings, strict=True)]
