"""Time and memory."""

import resource
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


def timed(
    work: Callable[..., T], *arguments: object, clock: Callable[[], float] = time.perf_counter
) -> tuple[float, T]:
    """The seconds that a call takes, and its result."""
    started = clock()
    result = work(*arguments)
    return clock() - started, result


def in_turn(contenders: Iterable[T], round_number: int) -> list[T]:
    """The contenders, backwards in every other round, so that a change in the machine's pace falls on all."""
    ordered = list(contenders)
    return ordered[::-1] if round_number % 2 else ordered


def peak_bytes() -> int:
    """The most memory that this process has held."""
    status = Path("/proc/self/status")
    if status.exists():  # on Linux, `getrusage` counts the parent's peak too
        return 1024 * int(status.read_text().partition("VmHWM:")[2].split()[0])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else 1024 * peak
