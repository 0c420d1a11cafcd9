"""Batches by token count, with little padding."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor


def by_length(lengths: Sequence[int], device: torch.device) -> Iterator[list[int]]:
    """Indices in batches of similar length. On a CPU padding costs in full and large batches gain nothing."""
    most_tokens = 1024 if device.type == "cpu" else 16384
    most_padding = 0.04 if device.type == "cpu" else 0.3
    batch: list[int] = []
    real_tokens = 0
    for index, length in sorted(enumerate(lengths), key=lambda pair: pair[1]):
        padded_tokens = (len(batch) + 1) * length
        is_wasteful = padded_tokens > (1 + most_padding) * (real_tokens + length)
        if batch and (padded_tokens > most_tokens or is_wasteful):
            yield batch
            batch = []
            real_tokens = 0
        batch.append(index)
        real_tokens += length
    if batch:
        yield batch


def padded(rows: Sequence[Sequence[int]], device: torch.device) -> Tensor:
    """The rows as a (rows, longest) tensor, with zeros on the right."""
    width = max(map(len, rows))
    return torch.tensor([[*row, *[0] * (width - len(row))] for row in rows], device=device)


def attention_mask(rows: Sequence[Sequence[int]], device: torch.device) -> Tensor:
    """The mask that goes with `padded`: 1 for a token, and 0 for padding."""
    return padded([[1] * len(row) for row in rows], device)
