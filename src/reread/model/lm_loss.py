"""The language model's loss, without ever holding a logit for every token and word at once."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

_CHUNK = 512


def log_probabilities(states: Tensor, projection: Callable[[Tensor], Tensor], targets: Tensor) -> Tensor:
    """The log-probability of each target, from the state before it. This is the plain way."""
    losses = []
    for state_chunk, target_chunk in zip(states.split(_CHUNK), targets.split(_CHUNK), strict=True):
        logits = projection(state_chunk).float()  # (chunk, vocabulary)
        losses.append(nn.functional.cross_entropy(logits, target_chunk, reduction="none"))
    return -torch.cat(losses)  # (tokens,)


def weighted_loss(states: Tensor, projection: nn.Linear, targets: Tensor, weights: Tensor) -> Tensor:
    """The same as `-(log_probabilities(...) * weights).sum()`, in a fraction of the memory."""
    with torch.autocast(states.device.type, enabled=False):
        return _ChunkedLoss.apply(states.float(), projection.weight, projection.bias, targets, weights)


class _ChunkedLoss(torch.autograd.Function):
    """A loss that works out its gradients on the way forward, while each chunk of logits is at hand."""

    @staticmethod
    def forward(
        ctx: Any, states: Tensor, matrix: Tensor, bias: Tensor | None, targets: Tensor, weights: Tensor
    ) -> Tensor:
        states_gradient = torch.empty_like(states)
        matrix_gradient = torch.zeros_like(matrix) if ctx.needs_input_grad[1] else None
        bias_gradient = torch.zeros_like(bias) if bias is not None and ctx.needs_input_grad[2] else None
        buffer = states.new_empty(min(_CHUNK, len(states)), len(matrix))
        loss = states.new_zeros(())
        for start in range(0, len(states), _CHUNK):
            rows = slice(start, start + _CHUNK)
            state = states[rows]  # (chunk, hidden)
            target = targets[rows, None]  # (chunk, 1)
            weight = weights[rows, None]  # (chunk, 1)
            logits = torch.mm(state, matrix.T, out=buffer[: len(state)])  # (chunk, vocabulary)
            if bias is not None:
                logits += bias
            logits -= logits.amax(1, keepdim=True)
            target_logit = logits.gather(1, target)
            total = logits.exp_().sum(1, keepdim=True)
            loss += (weight * (total.log() - target_logit)).sum()
            gradient = logits.mul_(weight / total).scatter_add_(1, target, -weight)  # softmax - one-hot
            torch.mm(gradient, matrix, out=states_gradient[rows])
            if matrix_gradient is not None:
                matrix_gradient.addmm_(gradient.T, state)
            if bias_gradient is not None:
                bias_gradient += gradient.sum(0)
        ctx.gradients = states_gradient, matrix_gradient, bias_gradient
        return loss

    @staticmethod
    def backward(ctx: Any, *upstream: Tensor) -> tuple[Tensor | None, ...]:
        gradients = [None if gradient is None else gradient * upstream[0] for gradient in ctx.gradients]
        return *gradients, None, None  # the targets and their weights have none
