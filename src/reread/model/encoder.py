"""Encoders (BERT, RoBERTa, MiniLM, ModernBERT): a sequence for each option, a head on its mean state."""

from collections.abc import Sequence

from torch import Tensor

from reread.core.settings import ReadingConfig
from reread.model.batching import attention_mask, by_length, padded
from reread.model.layout import DELIMITER, Tokens, unmarked
from reread.model.network import PROBE, Network


class Encoder(Network):
    family = "encoder"

    @property
    def longest(self) -> int | None:
        # RoBERTa counts its positions from the one after its padding token's.
        table = getattr(getattr(self.backbone, "embeddings", None), "position_embeddings", None)
        skipped = getattr(table, "padding_idx", None)
        positions = super().longest
        return positions if skipped is None or positions is None else positions - skipped - 1

    def cannot_answer(self, reading: ReadingConfig, question: object = None) -> str | None:
        if self.trained:
            return None
        if self.has_choice_head:
            return "its own multiple-choice head does not say how its input was laid out, so it is not used"
        return "an encoder has no way to score options until it is trained"

    @property
    def has_choice_head(self) -> bool:
        return any(name.endswith("ForMultipleChoice") for name in self.backbone.config.architectures or ())

    def is_faithful(self) -> bool:
        """An encoder is always trained first, so it only has to run."""
        return bool(self.read([unmarked(PROBE)], lm=False))

    def read(self, sequences: Sequence[Tokens], *, lm: bool) -> tuple[list[Tensor], Tensor]:
        pooled: dict[int, Tensor] = {}
        for batch in by_length([len(sequence.ids) for sequence in sequences], self.device):
            ids = [sequences[index].ids for index in batch]
            is_token = attention_mask(ids, self.device)  # (rows, tokens)
            inputs = {"inputs_embeds": self.embed(ids, [sequences[index].marks for index in batch])}
            if getattr(self.backbone.config, "type_vocab_size", 0) > 1:
                delimiter = (padded(ids, self.device) == DELIMITER).long()
                inputs["token_type_ids"] = delimiter.cumsum(1) - delimiter  # 1 after the delimiter
            states = self.backbone(attention_mask=is_token, **inputs)[0]  # (rows, tokens, hidden)
            means = (states * is_token[..., None]).sum(1) / is_token.sum(1, keepdim=True)  # (rows, hidden)
            pooled.update(zip(batch, means.split(1), strict=True))
        return [pooled[index] for index in range(len(sequences))], self.added.bias.new_zeros(())
