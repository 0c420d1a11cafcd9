"""The language model's loss, without ever holding a logit for every token and word at once."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

_CHUNK = 512


def log_probabilities(states: Tensor, projection: Callable[[Tensor], Tensor], targets: Tensor) -> Tensor:
    """The log-probability of each target, from the state before it. This is the plain way."""
    chunks = zip(states.split(_CHUNK), targets.split(_CHUNK), strict=True)
    return -torch.cat(
        [nn.functional.cross_entropy(projection(s).float(), t, reduction="none") for s, t in chunks]
    )


def weighted_loss(states: Tensor, projection: nn.Linear, targets: Tensor, weights: Tensor) -> Tensor:
    """The same as `-(log_probabilities(...) * weights).sum()`, in a fraction of the memory."""
    with torch.autocast(states.device.type, enabled=False):
        return _ChunkedLoss.apply(states.float(), projection.weight, projection.bias, targets, weights)


class _ChunkedLoss(torch.autograd.Function):
    """Works out the gradients on the way forward, while each chunk of logits is still at hand."""

    @staticmethod
    def forward(
        ctx: Any, states: Tensor, matrix: Tensor, bias: Tensor | None, targets: Tensor, weights: Tensor
    ) -> Tensor:
        for_states = torch.empty_like(states)
        for_matrix = torch.zeros_like(matrix) if ctx.needs_input_grad[1] else None
        for_bias = torch.zeros_like(bias) if bias is not None and ctx.needs_input_grad[2] else None
        buffer = states.new_empty(min(_CHUNK, len(states)), len(matrix))
        loss = states.new_zeros(())
        for start in range(0, len(states), _CHUNK):
            rows = slice(start, start + _CHUNK)
            state, target, weight = states[rows], targets[rows, None], weights[rows, None]
            logits = torch.mm(state, matrix.T, out=buffer[: len(state)])  # (chunk, vocabulary)
            if bias is not None:
                logits += bias
            logits -= logits.amax(1, keepdim=True)
            right = logits.gather(1, target)
            total = logits.exp_().sum(1, keepdim=True)
            loss += (weight * (total.log() - right)).sum()
            gradient = logits.mul_(weight / total).scatter_add_(1, target, -weight)  # softmax - one-hot
            torch.mm(gradient, matrix, out=for_states[rows])
            if for_matrix is not None:
                for_matrix.addmm_(gradient.T, state)
            if for_bias is not None:
                for_bias += gradient.sum(0)
        ctx.gradients = for_states, for_matrix, for_bias
        return loss

    @staticmethod
    def backward(ctx: Any, *upstream: Tensor) -> tuple[Tensor | None, ...]:
        return (
            *(None if gradient is None else gradient * upstream[0] for gradient in ctx.gradients),
            None,
            None,
        )
