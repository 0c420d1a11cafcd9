"""The processes that share a run. model/distributed.py has what it takes for more than one."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import islice
from pathlib import Path
from typing import TypeVar

from reread.core.settings import HardwareConfig
from reread.core.writing import claim_folder

T = TypeVar("T")
R = TypeVar("R")

_BLOCK = 32  # items that a process works on between two exchanges


def is_main_process() -> bool:
    """False in all but the first of the processes that a launcher has started."""
    return os.environ.get("RANK", "0") == "0"


def has_other_processes() -> bool:
    return int(os.environ.get("WORLD_SIZE", "1")) > 1


class Processes:
    """The processes of a run, as one of them sees the rest. This class is for a process that is alone."""

    def __init__(self, hardware: HardwareConfig, rank: int = 0, count: int = 1) -> None:
        self.hardware = hardware
        self.rank = rank
        self.count = count

    @property
    def is_main(self) -> bool:
        return self.rank == 0

    def claim_folder(self, folder: Path) -> AbstractContextManager[None]:
        """The main process holds it for all."""
        return claim_folder(folder) if self.is_main else nullcontext()

    def share(self, items: Sequence[T]) -> Sequence[T]:
        """This process's part. Every item is in exactly one, and a part may be empty."""
        return items[len(items) * self.rank // self.count : len(items) * (self.rank + 1) // self.count]

    def gather(self, items: list[T]) -> list[T]:
        """The items of all processes, in order of rank."""
        return items

    def on_main(self, work: Callable[[], T]) -> T:
        """Do something once. The others wait, and get its result."""
        self.gather([])  # so that nobody is still reading a file that the work may replace
        return self.gather([work()] if self.is_main else [])[0]

    def spread(self, work: Callable[[Sequence[T]], Iterator[R]], items: Sequence[T]) -> Iterator[R]:
        """A result for each item, in order and as they come, with each process working on its share."""
        size = self.count * _BLOCK if self.count > 1 else 1
        shares = [self.share(items[start : start + size]) for start in range(0, len(items), size)]
        results = work([item for share in shares for item in share])
        for share in shares:
            yield from self.gather(list(islice(results, len(share))))
        yield from results  # there are no more, but the work may have something to say at its end

    def wrap(self, network: T) -> T:
        """The network, with its gradients averaged across the processes."""
        return network

    def accumulating(self, wrapped: object, more_to_come: bool) -> AbstractContextManager[object]:
        """A backward pass whose gradients need not be exchanged yet, if there is more to come."""
        return nullcontext()
