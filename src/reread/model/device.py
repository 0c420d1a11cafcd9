"""The device, and a number format that is safe on it."""

import torch

from reread.core.errors import Remedy, RereadError
from reread.core.settings import HardwareConfig

_BFLOAT16_WIDTH = 192  # a narrower network loses more time to conversions than it gains


def prepare(hardware: HardwareConfig) -> torch.device:
    """Set the number of threads, and return the device to use."""
    if hardware.threads:
        torch.set_num_threads(hardware.threads)
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    usable = [name for name, present in available.items() if present]
    if hardware.device == "auto":
        return torch.device(usable[0])
    kind, _, number = hardware.device.partition(":")
    lacks_number = number and number not in map(str, range(torch.cuda.device_count()))
    if kind not in usable or lacks_number:
        raise RereadError(
            f"There is no device {hardware.device!r} here. Choose from: auto, {', '.join(usable)}."
        )
    return torch.device(hardware.device)


def has_bfloat16(device: torch.device) -> bool:
    """Whether it has bf16 instructions. Emulated bf16 is over a hundred times slower than fp32.

    fp16 is never used, because T5 overflows in it.
    """
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    if device.type == "cpu":
        return torch.backends.mkldnn.is_available() and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return False


def answers_in_bfloat16(device: torch.device) -> bool:
    """Whether a T5 answers in bf16. On a CPU, int8 is faster."""
    return device.type != "cpu" and has_bfloat16(device)


def trains_in_bfloat16(hardware: HardwareConfig, device: torch.device, width: int) -> bool:
    """Whether training multiplies in bf16. The weights stay in fp32."""
    if hardware.bfloat16 and not has_bfloat16(device):
        raise RereadError(
            f"This {device.type} device has no bfloat16 instructions.", Remedy("Leave out {bfloat16}.")
        )
    if hardware.bfloat16 is None:
        return has_bfloat16(device) and not hardware.plain and width >= _BFLOAT16_WIDTH
    return hardware.bfloat16
