"""Batches by token count, with little padding."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor


def by_length(lengths: Sequence[int], device: torch.device) -> Iterator[list[int]]:
    """Indices in batches of similar length. On a CPU padding costs in full and large batches gain nothing."""
    most_tokens, most_padding = (1024, 0.04) if device.type == "cpu" else (16384, 0.3)
    batch: list[int] = []
    real = 0
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        padded = (len(batch) + 1) * lengths[index]
        if batch and (padded > most_tokens or padded > (1 + most_padding) * (real + lengths[index])):
            yield batch
            batch, real = [], 0
        batch.append(index)
        real += lengths[index]
    if batch:
        yield batch


def padded(rows: Sequence[Sequence[int]], device: torch.device) -> Tensor:
    """(rows, longest), with zeros on the right."""
    width = max(map(len, rows))
    return torch.tensor([[*row, *[0] * (width - len(row))] for row in rows], device=device)


def unpadded(rows: Sequence[Sequence[int]], device: torch.device) -> Tensor:
    """The attention mask that goes with `padded`."""
    return padded([[1] * len(row) for row in rows], device)
