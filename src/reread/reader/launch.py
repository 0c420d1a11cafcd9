"""Joining the processes that a launcher has started, if one has."""

from reread.core.errors import require_extra
from reread.core.processes import Processes, has_other_processes
from reread.core.settings import HardwareConfig


def join_processes(hardware: HardwareConfig) -> Processes:
    if not has_other_processes():
        return Processes(hardware)
    require_extra("train", "Running in several processes")
    from reread.model.distributed import DistributedProcesses

    return DistributedProcesses(hardware)
