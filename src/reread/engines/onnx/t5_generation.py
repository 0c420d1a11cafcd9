"""Greedy decoding with the int8 graph of one decoder step.

Several replies are written together, because most of a step's cost is reading the weights.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from reread.engines.base import GenerationRequest
from reread.engines.onnx.t5_cache import DiskTable
from reread.engines.onnx.t5_files import T5Config
from reread.engines.repetition import banned_tokens, stop_tokens
from reread.engines.t5_positions import decoder_bias
from reread.prompts.tokenizer import Tokenizer

if TYPE_CHECKING:
    from onnxruntime import InferenceSession


@dataclass(frozen=True)
class Decoder:
    config: T5Config
    step: "InferenceSession"
    tokenizer: Tokenizer
    embeddings: DiskTable
    position_table: np.ndarray  # (buckets, heads)

    def write(self, requests: Sequence[GenerationRequest], memories: Sequence[np.ndarray]) -> list[str]:
        """The reply to each request, given the encoder's (tokens, width) output for its text."""
        config = self.config
        memory, mask = _padded(memories)
        empty = np.zeros((len(requests), config.num_heads, 0, config.d_kv), np.float32)
        past = [empty] * (2 * config.decoder_layers)  # keys and values: (rows, heads, written, head width)
        written = [[config.decoder_start_token_id] for _ in requests]
        unfinished = list(range(len(requests)))
        while unfinished:
            length = len(written[unfinished[0]])
            inputs = {
                "states": self.embeddings[[written[row][-1] for row in unfinished]],  # (rows, width)
                "memory": memory,
                "mask": mask,
                "bias": decoder_bias(self.position_table, length, config.relative_attention_max_distance),
                **{f"past{number}": cached for number, cached in enumerate(past)},
            }
            logits, *past = self.step.run(None, inputs)  # logits: (rows, vocabulary)
            goes_on = []
            for row, row_logits in zip(unfinished, logits, strict=True):
                request = requests[row]
                token = self._next_token(request, written[row][1:], row_logits)
                written[row].append(token)
                is_stopped = token in stop_tokens(self.tokenizer, request)
                goes_on.append(not is_stopped and length < request.max_tokens)
            if not all(goes_on):
                unfinished = [row for row, is_kept in zip(unfinished, goes_on, strict=True) if is_kept]
                memory = memory[goes_on]
                mask = mask[goes_on]
                past = [cached[goes_on] for cached in past]
        return [self.tokenizer.decode(tokens[1:]) for tokens in written]

    def _next_token(self, request: GenerationRequest, written: Sequence[int], logits: np.ndarray) -> int:
        start = self.tokenizer.encode(request.start)
        if len(written) < len(start):
            return start[len(written)]
        logits[banned_tokens(self.tokenizer, request, written[len(start) :])] = -np.inf
        return int(logits.argmax())


def _padded(memories: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The memories as one batch, and the mask that hides its padding when it is added to attention scores."""
    longest = max(map(len, memories))
    batch = np.zeros((len(memories), longest, memories[0].shape[1]), np.float32)  # (rows, tokens, width)
    mask = np.full((len(memories), 1, longest), -1e9, np.float32)  # (rows, 1, tokens)
    for row, memory in enumerate(memories):
        batch[row, : len(memory)] = memory
        mask[row, :, : len(memory)] = 0
    return batch, mask
