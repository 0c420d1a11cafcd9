"""Encoder-decoders (Flan-T5): the logits of the options' letters at the decoder's first step."""

from collections.abc import Sequence
from functools import cached_property

import torch
from torch import Tensor

from reread.model import t5
from reread.model.batching import by_length, unpadded
from reread.model.int8 import ACTIVATIONS, Int8Encoder
from reread.model.layout import Layout, Tokens
from reread.model.network import Network
from reread.model.prompt import PromptLayout, option_labels

_WINDOW = 1024  # T5 has no limit of its own: see docs/results.md
_AT_ONCE = 32  # sequences whose states are held for the decoder


class EncoderDecoder(Network):
    family = "encoder-decoder"
    int8: Int8Encoder | None = None

    @property
    def default_window(self) -> int:
        return _WINDOW

    def layout_class(self) -> type[Layout]:
        return PromptLayout

    def use_int8(self) -> str | None:
        if not self._is_t5 or self.backbone.config.dense_act_fn not in ACTIVATIONS:
            return super().use_int8()
        if self.device.type != "cpu":
            return f"int8 is for CPUs, and this is on {self.device.type}"
        self.int8 = Int8Encoder(self.backbone.encoder)
        return None

    @property
    def _is_t5(self) -> bool:
        return self.backbone.config.model_type == "t5" and not self.plain

    def initialise(self, seed: int) -> None:
        """The new vectors stay at zero, so that training starts from the skill that the model has."""

    @cached_property
    def answer_tokens(self) -> list[int]:
        """The ids of "Yes", of "No", and of the options' labels."""
        return [
            self.tokenizer.encode("Yes")[0],
            self.tokenizer.encode("No")[0],
            *option_labels(self.tokenizer),
        ]

    def read(self, sequences: Sequence[Tokens], *, lm: bool) -> tuple[list[Tensor], Tensor]:
        if self.task.outputs:
            return list(map(self._mean_state, sequences)), self.added.bias.new_zeros(())
        rows = zip(self.answer_logits(sequences), sequences, strict=True)
        # A prompt with one option asks yes or no, and their difference is the logit of its sigmoid.
        logits = [
            row[:1] - row[1:2] if (n := len(tokens.options)) == 1 else row[2 : 2 + n] for row, tokens in rows
        ]
        return logits, self.added.bias.new_zeros(())

    def _mean_state(self, sequence: Tokens) -> Tensor:
        """A task with a head of its own has no use for the decoder."""
        return self.backbone.get_encoder()(inputs_embeds=self.embed([sequence.ids], [sequence.marks]))[
            0
        ].mean(1)

    def logits(self, states: Tensor) -> Tensor:
        return states

    def answer_logits(self, sequences: Sequence[Tokens]) -> Tensor:
        """(sequences, answer tokens)"""
        if len(sequences) > _AT_ONCE:
            parts = (sequences[start : start + _AT_ONCE] for start in range(0, len(sequences), _AT_ONCE))
            return torch.cat([self.answer_logits(part) for part in parts])
        if self._is_t5:
            inputs = [self.embed([sequence.ids], [sequence.marks])[0] for sequence in sequences]
            states = self.int8(inputs) if self.int8 else t5.encode(self.backbone.encoder, inputs)
            return t5.decode(self.backbone, states, self.answer_tokens)
        rows: dict[int, Tensor] = {}
        for batch in by_length([len(sequence.ids) for sequence in sequences], self.device):
            ids = [sequences[index].ids for index in batch]
            start = torch.full(
                (len(batch), 1), self.backbone.config.decoder_start_token_id, device=self.device
            )
            output = self.backbone(
                inputs_embeds=self.embed(ids, [sequences[index].marks for index in batch]),
                attention_mask=unpadded(ids, self.device),
                decoder_input_ids=start,
                use_cache=False,
            )
            rows.update(zip(batch, output.logits[:, 0, self.answer_tokens], strict=True))
        return torch.stack([rows[index] for index in range(len(sequences))])
