"""An encoder-decoder in torch: in full precision, or on a GPU."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial

import numpy as np
import torch
from torch import Tensor

from reread.engines.base import GenerationRequest, Reply
from reread.engines.heads import Head, attention, known_heads
from reread.engines.repetition import barred, ends
from reread.engines.t5_positions import position_bias
from reread.model.batching import padded
from reread.model.encoder_decoder import EncoderDecoder
from reread.prompts.base import Prompt


class TorchEngine:
    at_once, is_chat = 32, False

    def __init__(self, network: EncoderDecoder) -> None:
        self.network, self.vocabulary = network, network.tokenizer
        self.name, self.window, self.wording = network.source.pinned, network.window, network.wording
        self.precision = "bf16" if network.backbone.dtype == torch.bfloat16 else "fp32"
        self.heads: list[Head] = []
        if network.backbone.config.model_type == "t5":
            self._layers = [block.layer[0].SelfAttention for block in network.backbone.encoder.block]
            self.heads = known_heads(
                _array(self._layers[0].relative_attention_bias.weight), len(self._layers)
            )
        self.attends = bool(self.heads)

    @torch.no_grad()
    def ask(self, prompts: Sequence[Prompt]) -> list[Reply]:
        if self.attends and self.network.plain and len(prompts) > 1:  # its batches are padded and reordered
            return [reply for prompt in prompts for reply in self.ask([prompt])]
        sequences = list(map(self.vocabulary.prompt, prompts))
        labels = [self.vocabulary.label_ids(prompt.labels) for prompt in prompts]
        with self._watching() as seen:
            rows = [row.tolist() for row in self.network.next_logits(sequences, labels)]
        if not (self.attends and prompts):
            return list(map(Reply, rows))
        ends = np.cumsum([len(sequence.ids) for sequence in sequences])
        by_prompt = np.split(np.stack([np.concatenate(own) for own in seen]), ends[:-1], axis=1)
        return list(map(Reply, rows, map(self._attention, prompts, by_prompt)))

    def write(self, requests: Sequence[GenerationRequest]) -> list[str]:
        tokenizer, backbone, written = self.vocabulary, self.network.backbone, []
        for request in requests:
            start = tokenizer.encode(request.start)
            ids = backbone.generate(
                input_ids=padded([[*tokenizer.encode(request.text), tokenizer.end]], self.network.device),
                decoder_input_ids=padded(
                    [[backbone.config.decoder_start_token_id, *start]], self.network.device
                ),
                max_new_tokens=max(1, request.most - len(start)),
                do_sample=False,
                num_beams=1,
                eos_token_id=ends(tokenizer, request),
                logits_processor=[partial(self._without_barred, request, 1 + len(start))],
            )
            written.append(tokenizer.decode(ids[0, 1:].tolist()))
        return written

    def _without_barred(self, request: GenerationRequest, start: int, ids: Tensor, logits: Tensor) -> Tensor:
        logits[0, barred(self.vocabulary, request, ids[0, start:].tolist())] = -torch.inf
        return logits

    def _attention(self, prompt: Prompt, seen: np.ndarray) -> np.ndarray:
        first = self._layers[0]
        table = _array(first.relative_attention_bias.weight)[:, [head.number for head in self.heads]]
        (bias,) = position_bias(table, seen.shape[1], first.relative_attention_max_distance)
        return attention(prompt, self.vocabulary, seen[::2], seen[1::2], bias)

    @contextmanager
    def _watching(self) -> Iterator[list[list[np.ndarray]]]:
        """The queries and then the keys of each head, as runs of tokens."""

        def keep(
            runs: list[np.ndarray], head: Head, _module: object, _inputs: object, output: Tensor
        ) -> None:
            by_head = output.flatten(0, -2).unflatten(1, (self._layers[0].n_heads, -1))
            runs.append(_array(by_head[:, head.number].clone()))

        seen: list[list[np.ndarray]] = []
        with ExitStack() as hooks:
            for head in self.heads:
                for projection in (self._layers[head.layer].q, self._layers[head.layer].k):
                    seen.append([])
                    hooks.enter_context(projection.register_forward_hook(partial(keep, seen[-1], head)))
            yield seen


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().float().cpu().numpy()
