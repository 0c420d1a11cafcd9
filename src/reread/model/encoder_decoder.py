"""Encoder-decoders (Flan-T5): the logits of the options' letters at the decoder's first step."""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

from torch import Tensor, nn

from reread.core.files import ADDED_WEIGHTS
from reread.core.question import Question
from reread.core.settings import T5_WINDOW, ReadingConfig, Window
from reread.model import t5
from reread.model.batching import by_length, padded, unpadded
from reread.model.layout import Encoded, Layout, Tokens
from reread.model.network import PROBE, Network, alike
from reread.prompts.base import YES_AND_NO
from reread.prompts.lettered import Prompter
from reread.prompts.tokenizer import Marked, Tokenizer
from reread.prompts.wording import Wording, wording_of
from reread.selection.corpus import Corpus
from reread.strategies.highlighting import Mark

_AT_ONCE = 32  # sequences whose states are held for the decoder


class PromptLayout(Layout[Question]):
    """For training: the prompts that an engine is given when it answers."""

    def __init__(
        self, tokenizer: Tokenizer, wording: Wording, reading: ReadingConfig, corpus: Corpus | None
    ) -> None:
        super().__init__(tokenizer, reading)
        self.prompter = Prompter(tokenizer, wording, reading, corpus)

    def encode(self, question: Question) -> Encoded:
        prompts = self.prompter.prompts(question)
        sequences = [Tokens(*self.tokenizer.prompt(own), tuple(own.excerpt.rankings)) for own in prompts]
        excerpts = [prompt.excerpt for prompt in prompts]
        return Encoded(sequences, excerpts, any(excerpt.shortened for excerpt in excerpts))

    def check(self, question: Question) -> None:
        self.prompter.check(question)


class EncoderDecoder(Network):
    family = "encoder-decoder"
    defaults: ClassVar = {"epochs": 1, "embedding_dropout": 0}
    highlight = "separate"

    @property
    def window(self) -> Window:
        return Window(T5_WINDOW, self.longest)

    @property
    def reading_part(self) -> nn.Module:
        """The decoder takes a single step, and needs no adapters."""
        return self.backbone.get_encoder()

    @cached_property
    def wording(self) -> Wording:
        return wording_of(self.source.folder, is_saved=(self.source.folder / ADDED_WEIGHTS).exists())

    def choice_layout(self, reading: ReadingConfig, corpus: Corpus | None) -> Layout:
        return PromptLayout(self.tokenizer, self.wording, reading, corpus)

    def initialise(self, seed: int) -> None:
        """The new vectors stay at zero, so that training starts from the skill that the model has."""

    def is_faithful(self) -> bool:
        if self.backbone.config.model_type == "t5":
            return True
        own = self.backbone(input_ids=padded([PROBE], self.device), decoder_input_ids=self._start(1)).logits
        (found,) = self.next_logits([Marked(PROBE, [Mark.NONE] * len(PROBE))], [range(own.shape[-1])])
        return alike(found, own[0, 0])

    def read(self, sequences: Sequence[Tokens], *, lm: bool) -> tuple[list[Tensor], Tensor]:
        if self.task.outputs:  # a task with a head of its own has no use for the decoder
            inputs = (self.embed([sequence.ids], [sequence.marks]) for sequence in sequences)
            means = [self.reading_part(inputs_embeds=own)[0].mean(1) for own in inputs]
            return means, self.added.bias.new_zeros(())
        # A prompt with one option asks yes or no, and their difference is the logit of its sigmoid.
        counts = [len(sequence.options) for sequence in sequences]
        labels = [
            self.tokenizer.label_ids(self.tokenizer.labels[:n] if n > 1 else YES_AND_NO) for n in counts
        ]
        rows = zip(self.next_logits(sequences, labels), counts, strict=True)
        return [row if n > 1 else row[:1] - row[1:] for row, n in rows], self.added.bias.new_zeros(())

    def logits(self, states: Tensor) -> Tensor:
        return states

    def next_logits(
        self, sequences: Sequence[Tokens | Marked], labels: Sequence[Sequence[int]]
    ) -> list[Tensor]:
        """The logits of each sequence's own labels."""
        columns = {id_: column for column, id_ in enumerate(sorted({id_ for own in labels for id_ in own}))}
        step = (
            self._t5_step if self.backbone.config.model_type == "t5" and not self.plain else self._stock_step
        )
        parts = (sequences[start : start + _AT_ONCE] for start in range(0, len(sequences), _AT_ONCE))
        rows = (row for part in parts for row in step(part, list(columns)))
        return [row[[columns[id_] for id_ in own]] for row, own in zip(rows, labels, strict=True)]

    def _t5_step(self, sequences: Sequence[Tokens | Marked], tokens: list[int]) -> Sequence[Tensor]:
        inputs = [self.embed([sequence.ids], [sequence.marks])[0] for sequence in sequences]
        return t5.decode(self.backbone, t5.encode(self.backbone.encoder, inputs), tokens).unbind()

    def _stock_step(self, sequences: Sequence[Tokens | Marked], tokens: list[int]) -> Sequence[Tensor]:
        rows: dict[int, Tensor] = {}
        for batch in by_length([len(sequence.ids) for sequence in sequences], self.device):
            ids = [sequences[index].ids for index in batch]
            output = self.backbone(
                inputs_embeds=self.embed(ids, [sequences[index].marks for index in batch]),
                attention_mask=unpadded(ids, self.device),
                decoder_input_ids=self._start(len(batch)),
                use_cache=False,
            )
            rows.update(zip(batch, output.logits[:, 0, tokens], strict=True))
        return [rows[index] for index in range(len(sequences))]

    def _start(self, rows: int) -> Tensor:
        """mBART and T5Gemma name no first token for the decoder, but each has a rule for it."""
        if (start := getattr(self.backbone.config, "decoder_start_token_id", None)) is not None:
            return padded([[start]] * rows, self.device)
        ends = padded([[self.tokenizer.end]] * rows, self.device)
        return self.backbone.prepare_decoder_input_ids_from_labels(ends)
