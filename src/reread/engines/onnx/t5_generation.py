"""Greedy decoding on the int8 graph of one step. Rows go together: a step's cost is reading the weights."""

from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from reread.engines.onnx.t5_files import T5Config
from reread.engines.t5_positions import backward_bias

if TYPE_CHECKING:
    from onnxruntime import InferenceSession


class Writing(NamedTuple):
    memory: np.ndarray  # (tokens, width)
    start: Sequence[int]
    most: int
    ends: Collection[int]
    barred: Callable[[Sequence[int]], list[int]]  # the next tokens, given those after the start


class Decoder(NamedTuple):
    config: T5Config
    step: "InferenceSession"
    embed: Callable[[list[int]], np.ndarray]
    positions: np.ndarray

    def write(self, rows: Sequence[Writing]) -> list[list[int]]:
        config, longest = self.config, max(len(row.memory) for row in rows)
        memory = np.stack([np.pad(row.memory, [(0, longest - len(row.memory)), (0, 0)]) for row in rows])
        mask = np.where(np.arange(longest) < [[[len(row.memory)]] for row in rows], 0, -1e9).astype(
            np.float32
        )
        past = (
            [np.zeros((len(rows), config.num_heads, 0, config.d_kv), np.float32)] * 2 * config.decoder_layers
        )
        written, live = [[config.decoder_start_token_id] for _ in rows], list(range(len(rows)))
        while live:
            length = len(written[live[0]])
            given = {f"past{number}": own for number, own in enumerate(past)} | {
                "memory": memory,
                "mask": mask,
            }
            given["states"] = self.embed([written[row][-1] for row in live])
            given["bias"] = backward_bias(self.positions, length, config.relative_attention_max_distance)
            logits, *past = self.step.run(None, given)
            for row, own in zip(live, logits, strict=True):
                start = rows[row].start
                own[rows[row].barred(written[row][1 + len(start) :])] = -np.inf
                written[row].append(start[length - 1] if length <= len(start) else int(own.argmax()))
            going = [written[row][-1] not in rows[row].ends and length < rows[row].most for row in live]
            if not all(going):
                live = [row for row, goes in zip(live, going, strict=True) if goes]
                memory, mask, *past = (own[going] for own in (memory, mask, *past))
        return [own[1:] for own in written]
