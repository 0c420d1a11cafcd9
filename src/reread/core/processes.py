"""Several devices or machines, through Accelerate. With one process, all of this does nothing."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from reread.core.settings import Machine
from reread.core.writing import claim_folder

if TYPE_CHECKING:
    from torch import nn

T = TypeVar("T")
R = TypeVar("R")

_BLOCK = 32  # items that a process works on between two exchanges
_PATIENCE = timedelta(days=1)  # the others wait while the main one tokenises; NCCL allows ten minutes


def is_main_process() -> bool:
    """False in all but the first of the processes that a launcher has started."""
    return os.environ.get("RANK", "0") == "0"


class Processes:
    """The processes that `torchrun` or `accelerate launch` started, as one of them sees the rest."""

    def __init__(self, machine: Machine) -> None:
        self.machine, self.rank, self.count = machine, 0, 1
        self._accelerator: Any = None
        if int(os.environ.get("WORLD_SIZE", "1")) > 1:
            import torch
            from accelerate import Accelerator, DistributedDataParallelKwargs, InitProcessGroupKwargs

            # Each family leaves some parameter unused: BERT's pooler, or the head beside a T5.
            ddp = DistributedDataParallelKwargs(find_unused_parameters=True, broadcast_buffers=False)
            on_cpu = machine.device == "cpu" or not torch.cuda.is_available()
            group = InitProcessGroupKwargs(backend="gloo" if on_cpu else "nccl", timeout=_PATIENCE)
            self._accelerator = Accelerator(cpu=on_cpu, mixed_precision="no", kwargs_handlers=[ddp, group])
            self.rank, self.count = self._accelerator.process_index, self._accelerator.num_processes
            self.machine = machine.updated({"device": "cpu" if on_cpu else str(self._accelerator.device)})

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
        if not self._accelerator:
            return items
        from accelerate.utils import gather_object

        return gather_object(items)

    def on_main(self, work: Callable[[], T]) -> T:
        """Do something once. The others wait, and get its result."""
        self.gather([])  # so that nobody is still reading a file that the work may replace
        return self.gather([work()] if self.is_main else [])[0]

    def spread(self, work: Callable[[Sequence[T]], Iterator[R]], items: Sequence[T]) -> Iterator[R]:
        """A result for each item, in order and as they come, with each process working on its share."""
        size = self.count * _BLOCK if self._accelerator else 1
        shares = [self.share(items[start : start + size]) for start in range(0, len(items), size)]
        results = work([item for share in shares for item in share])
        for share in shares:
            yield from self.gather(list(islice(results, len(share))))
        yield from results  # there are no more, but the work may have something to say at its end

    def wrap(self, network: "nn.Module") -> "nn.Module":
        """The network, with its gradients averaged across the processes."""
        if not self._accelerator:
            return network
        self._accelerator.free_memory()  # or it would keep the network of every earlier stage
        return self._accelerator.prepare(network)

    def accumulating(self, wrapped: "nn.Module", more_to_come: bool) -> AbstractContextManager[Any]:
        return self._accelerator.no_sync(wrapped) if self._accelerator and more_to_come else nullcontext()
