"""Several devices or machines, through Accelerate."""

from contextlib import AbstractContextManager, nullcontext
from datetime import timedelta
from typing import TypeVar

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs, InitProcessGroupKwargs
from accelerate.utils import gather_object

from reread.core.processes import Processes
from reread.core.settings import HardwareConfig

T = TypeVar("T")

_TIMEOUT = timedelta(days=1)  # the others wait while the main one tokenises; NCCL allows ten minutes


class DistributedProcesses(Processes):
    """The processes that `torchrun` or `accelerate launch` started."""

    def __init__(self, hardware: HardwareConfig) -> None:
        on_cpu = hardware.device == "cpu" or not torch.cuda.is_available()
        # Each family leaves some parameter unused: BERT's pooler, or the head beside a T5.
        ddp = DistributedDataParallelKwargs(find_unused_parameters=True, broadcast_buffers=False)
        group = InitProcessGroupKwargs(backend="gloo" if on_cpu else "nccl", timeout=_TIMEOUT)
        self._accelerator = Accelerator(cpu=on_cpu, mixed_precision="no", kwargs_handlers=[ddp, group])
        device = "cpu" if on_cpu else str(self._accelerator.device)
        super().__init__(
            hardware.updated({"device": device}),
            self._accelerator.process_index,
            self._accelerator.num_processes,
        )

    def gather(self, items: list[T]) -> list[T]:
        return gather_object(items)

    def wrap(self, network: T) -> T:
        self._accelerator.free_memory()  # or it would keep the network of every earlier stage
        return self._accelerator.prepare(network)

    def accumulating(self, wrapped: object, more_to_come: bool) -> AbstractContextManager[object]:
        return self._accelerator.no_sync(wrapped) if more_to_come else nullcontext()
