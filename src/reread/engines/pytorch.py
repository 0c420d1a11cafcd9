"""An encoder-decoder in torch: in full precision, or on a GPU."""

from collections.abc import Sequence

import torch

from reread.model.encoder_decoder import EncoderDecoder
from reread.prompts.base import Prompt


class TorchEngine:
    at_once = 32

    def __init__(self, network: EncoderDecoder) -> None:
        self.network, self.vocabulary = network, network.tokenizer
        self.name, self.window, self.wording = network.source.pinned, network.window, network.wording
        self.precision = "bf16" if network.backbone.dtype == torch.bfloat16 else "fp32"

    def log_probabilities(self, prompts: Sequence[Prompt]) -> list[list[float]]:
        sequences = list(map(self.vocabulary.prompt, prompts))
        labels = [self.vocabulary.label_ids(prompt.labels) for prompt in prompts]
        with torch.no_grad():
            return [row.tolist() for row in self.network.next_logits(sequences, labels)]
