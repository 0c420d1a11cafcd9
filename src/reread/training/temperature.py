"""The temperature with which a reader is right as often as it says."""

import math
from collections.abc import Sequence

import torch

from reread.model.task_loss import task_loss
from reread.tasks.base import Item, Logits, Task

_TEMPERATURES = [math.exp(step / 20) for step in range(-50, 51)]


def fit_temperature(task: Task[Item], dev: Sequence[Item], logits: Logits) -> float:
    """What to divide the logits by, for the least loss on dev data. It changes no choice."""
    if not dev or task.correctness(dev, logits) is None:
        return 1.0
    rows = [torch.tensor(row) for row in logits]

    def cost(temperature: float) -> float:
        loss = sum(
            task_loss(task, item, row / temperature).item() for item, row in zip(dev, rows, strict=True)
        )
        # Without this pull towards 1, a few dev questions that are all right would mean certainty.
        return loss + math.log(temperature) ** 2

    # Try every tenth, and then those around the best of them.
    coarse = _TEMPERATURES.index(min(_TEMPERATURES[::10], key=cost))
    return min(_TEMPERATURES[max(0, coarse - 9) : coarse + 10], key=cost)
