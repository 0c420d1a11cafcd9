"""Encoder-decoders (Flan-T5): the logits of the options' letters at the decoder's first step."""

from collections.abc import Sequence
from functools import cached_property

import torch
from torch import Tensor

from reread.model import t5
from reread.model.batching import by_length, unpadded
from reread.model.layout import Layout, Tokens
from reread.model.network import Network
from reread.model.prompt import PromptLayout, option_labels

_WINDOW = 1024  # T5 has no limit of its own: see docs/method.md


class EncoderDecoder(Network):
    family = "encoder-decoder"

    @property
    def default_window(self) -> int:
        return _WINDOW

    def layout_class(self) -> type[Layout]:
        return PromptLayout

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
        rows = zip(self.answer_logits(sequences), sequences, strict=True)
        # A prompt with one option asks yes or no, and their difference is the logit of its sigmoid.
        logits = [
            row[:1] - row[1:2] if (n := len(tokens.options)) == 1 else row[2 : 2 + n] for row, tokens in rows
        ]
        return logits, self.added.bias.new_zeros(())

    def logits(self, states: Tensor) -> Tensor:
        return states

    def answer_logits(self, sequences: Sequence[Tokens]) -> Tensor:
        """(sequences, answer tokens)"""
        if self.backbone.config.model_type == "t5" and not self.plain:
            inputs = [self.embed([sequence.ids], [sequence.marks])[0] for sequence in sequences]
            return t5.first_logits(self.backbone, inputs, self.answer_tokens)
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
