"""Greedy decoding with the int8 graph of one decoder step.

Several replies are written together, because most of a step's cost is reading the weights.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from reread.engines.onnx.t5_files import T5Config
from reread.engines.t5_positions import decoder_bias

if TYPE_CHECKING:
    from onnxruntime import InferenceSession


@dataclass(frozen=True)
class EncodedRequest:
    """A request for text, after the encoder has read it."""

    memory: np.ndarray  # the encoder's output: (tokens, width)
    start: Sequence[int]  # the tokens that the reply must begin with
    max_tokens: int
    stop_tokens: Collection[int]
    banned_tokens: Callable[[Sequence[int]], list[int]]  # for the next step, given those after the start


@dataclass(frozen=True)
class Decoder:
    config: T5Config
    step: "InferenceSession"
    embed: Callable[[list[int]], np.ndarray]
    position_table: np.ndarray  # (buckets, heads)

    def write(self, requests: Sequence[EncodedRequest]) -> list[list[int]]:
        """The tokens of each reply."""
        config = self.config
        memory, mask = _padded([request.memory for request in requests])
        empty = np.zeros((len(requests), config.num_heads, 0, config.d_kv), np.float32)
        past = [empty] * (2 * config.decoder_layers)  # keys and values: (rows, heads, written, head width)
        written = [[config.decoder_start_token_id] for _ in requests]
        unfinished = list(range(len(requests)))
        while unfinished:
            length = len(written[unfinished[0]])
            inputs = {
                "states": self.embed([written[row][-1] for row in unfinished]),  # (rows, width)
                "memory": memory,
                "mask": mask,
                "bias": decoder_bias(self.position_table, length, config.relative_attention_max_distance),
                **{f"past{number}": cached for number, cached in enumerate(past)},
            }
            logits, *past = self.step.run(None, inputs)  # logits: (rows, vocabulary)
            goes_on = []
            for row, row_logits in zip(unfinished, logits, strict=True):
                request = requests[row]
                token = _next_token(request, written[row][1:], row_logits)
                written[row].append(token)
                goes_on.append(token not in request.stop_tokens and length < request.max_tokens)
            if not all(goes_on):
                unfinished = [row for row, is_kept in zip(unfinished, goes_on, strict=True) if is_kept]
                memory = memory[goes_on]
                mask = mask[goes_on]
                past = [cached[goes_on] for cached in past]
        return [tokens[1:] for tokens in written]


def _padded(memories: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The memories as one batch, and the mask that hides its padding when it is added to attention scores."""
    longest = max(map(len, memories))
    batch = np.zeros((len(memories), longest, memories[0].shape[1]), np.float32)  # (rows, tokens, width)
    mask = np.full((len(memories), 1, longest), -1e9, np.float32)  # (rows, 1, tokens)
    for row, memory in enumerate(memories):
        batch[row, : len(memory)] = memory
        mask[row, :, : len(memory)] = 0
    return batch, mask


def _next_token(request: EncodedRequest, written: Sequence[int], logits: np.ndarray) -> int:
    if len(written) < len(request.start):
        return request.start[len(written)]
    logits[request.banned_tokens(written[len(request.start) :])] = -np.inf
    return int(logits.argmax())
