"""What this machine has, found without importing torch."""

import ctypes
import importlib.util
import os
import sys
from pathlib import Path

from reread.core.settings import HardwareConfig


def is_cpu(hardware: HardwareConfig) -> bool:
    """Whether Flan-T5 is to run on the CPU, in int8. By itself it goes to a GPU only if that is CUDA's."""
    if hardware.device != "auto":
        return hardware.device == "cpu"
    return not (_torch_has_cuda() and _cuda_devices())


def cpu_threads(hardware: HardwareConfig) -> int:
    """As torch chooses: what the environment says, or else the physical cores that this process may use."""
    if hardware.threads:
        return hardware.threads
    asked = os.environ.get("OMP_NUM_THREADS", "")
    if asked.isdecimal() and int(asked):
        return int(asked)
    import psutil

    physical = psutil.cpu_count(logical=False) or 1
    return min(physical, len(os.sched_getaffinity(0))) if hasattr(os, "sched_getaffinity") else physical


def _torch_has_cuda() -> bool:
    """Whether torch is installed, in a build for CUDA."""
    torch = importlib.util.find_spec("torch")
    return bool(torch and torch.origin and any(Path(torch.origin).parent.glob("lib/*torch_cuda*")))


def _cuda_devices() -> int:
    """Those that NVIDIA's driver shows to this process, which heeds $CUDA_VISIBLE_DEVICES."""
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return 0
    count = ctypes.c_int()
    has_failed = driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count))
    return 0 if has_failed else count.value
