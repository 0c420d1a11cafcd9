"""One step of training: equation 1 on a batch, in as many pieces as memory needs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import torch
from torch import nn

from reread.core.errors import Remedy, memory_advice
from reread.core.processes import Processes
from reread.core.settings import Learning
from reread.model.device import trains_in_bfloat16
from reread.model.layout import Encoded
from reread.model.network import Network
from reread.model.task_loss import task_loss
from reread.scorers.network import NetworkScorer
from reread.tasks.base import Item

_CPU_ACTIVATION_BYTES = 2 * 2**30
_FLOATS_KEPT = 32  # for the backward pass, for each token, layer and unit of width


class Gradients:
    """Accumulates the gradient of a batch's loss into a member's parameters."""

    def __init__(self, member: NetworkScorer, learning: Learning, processes: Processes) -> None:
        self.member, self.lm_weight, self.processes = member, learning.lm_weight, processes
        self.network = member.network
        self.wrapped = processes.wrap(member.network)
        self.max_tokens = processes.hardware.max_tokens or _tokens_that_fit(member.network)
        self.bfloat16 = trains_in_bfloat16(processes.hardware, self.network.device, self.network.width)

    def accumulate(self, batch: Sequence[Item]) -> float:
        """Returns the task's mean loss, without the auxiliary one."""
        own = self.processes.share(batch)
        # A process with no question of its own still has to take part in the exchange of gradients.
        weight = self.processes.count if own else 0
        pieces = self._pieces(own or batch[:1])
        sequences = sum(map(self.network.task.sequences, batch))
        total = 0.0
        for piece in pieces:
            questions, encoded = zip(*piece, strict=True)
            with (
                memory_advice(
                    Remedy(
                        "Pass {max_tokens}, a smaller {focus}, or {lora}.",
                        max_tokens=self.max_tokens // 2,
                        lora=16,
                    )
                ),
                self.processes.accumulating(self.wrapped, more_to_come=piece is not pieces[-1]),
                self._checkpointing(self.network.cost(encoded)),
            ):
                with torch.autocast(self.network.device.type, torch.bfloat16, enabled=self.bfloat16):
                    logits, lm_loss = self.wrapped(encoded, lm=self.lm_weight > 0)
                loss = torch.stack(
                    list(map(partial(task_loss, self.network.task), questions, logits))
                ).sum() / len(batch)
                (weight * (loss + self.lm_weight * lm_loss / sequences)).backward()
            total += loss.item() if own else 0.0
        return sum(self.processes.gather([total]))

    def _pieces(self, questions: Sequence[Item]) -> list[list[tuple[Item, Encoded]]]:
        pieces: list[list[tuple[Item, Encoded]]] = []
        for question in questions:
            encoded = self.member.layout.encode(question)
            if not pieces or self.network.cost([*(e for _, e in pieces[-1]), encoded]) > self.max_tokens:
                pieces.append([])
            pieces[-1].append((question, encoded))
        return pieces

    @contextmanager
    def _checkpointing(self, tokens: int) -> Iterator[None]:
        """A question cannot be split, so one that is too long has its activations recomputed."""
        backbone, wanted = self.network.backbone, self.processes.hardware.gradient_checkpointing
        if not (
            backbone.supports_gradient_checkpointing
            and (tokens > self.max_tokens if wanted is None else wanted)
        ):
            yield
            return
        backbone.activation_checkpointing_enable({"use_reentrant": False})
        backbone.disable_input_require_grads()  # the added vectors already give the inputs a gradient
        try:
            yield
        finally:
            backbone.activation_checkpointing_disable()


def clip(parameters: Sequence[nn.Parameter]) -> float:
    """Clip the gradient's norm at 1, as GPT does, and return what it was."""
    return float(nn.utils.clip_grad_norm_(parameters, 1.0))


def _tokens_that_fit(network: Network) -> int:
    config, device = network.config, network.device
    room = torch.cuda.mem_get_info(device)[1] // 3 if device.type == "cuda" else _CPU_ACTIVATION_BYTES
    return min(room // (4 * _FLOATS_KEPT * config.num_hidden_layers * config.hidden_size), 65536)
