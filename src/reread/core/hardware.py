"""What this machine has, found without importing torch where that can be done."""

import os
import platform
import shutil
from pathlib import Path

from reread.core.settings import Machine


def is_cpu(machine: Machine) -> bool:
    if machine.device != "auto":
        return machine.device == "cpu"
    has_driver = shutil.which("nvidia-smi") or any(
        Path(f"/dev/{name}").exists() for name in ("nvidiactl", "kfd")
    )
    if not (has_driver or (platform.system(), platform.machine()) == ("Darwin", "arm64")):
        return True
    import torch

    return not (torch.cuda.is_available() or torch.backends.mps.is_available())


def cpu_threads(machine: Machine) -> int:
    """As torch chooses: what the environment says, or else the physical cores that this process may use."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    if threads := machine.threads or (asked.isdecimal() and int(asked)):
        return threads
    import psutil

    physical = psutil.cpu_count(logical=False) or 1
    return min(physical, len(os.sched_getaffinity(0))) if hasattr(os, "sched_getaffinity") else physical
