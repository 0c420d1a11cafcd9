"""Scoring by a network's own outputs: a trained head, or the likelihood of each option."""

from collections.abc import Sequence

from reread.core.errors import RereadError, memory_advice
from reread.core.question import Question
from reread.core.settings import ReadingConfig
from reread.model.layout import Encoded
from reread.model.network import Network
from reread.scorers.base import BATCH, Abilities, Scored, finite
from reread.selection.corpus import Corpus


class NetworkScorer:
    """Its items are those of the network's task."""

    at_once = BATCH

    def __init__(self, network: Network, reading: ReadingConfig, corpus: Corpus | None = None) -> None:
        self.network = network
        self.layout = network.layout(reading, corpus)
        self.reading = self.layout.reading
        self.can = Abilities(retrieve=corpus is not None)

    def check(self, item: object) -> None:
        self.check_trained(item)
        self.layout.check(item)

    def check_trained(self, item: object = None) -> None:
        if reason := self.network.cannot_answer(self.reading, item):
            name = self.network.backbone.name_or_path
            raise RereadError(
                f"{name} must be trained first: {reason}. Use `reread train DATA --backbone {name}`."
            )

    def cost(self, item: object) -> int:
        return self.network.cost([self.layout.encode(item)])

    def score(self, items: Sequence[object]) -> list[Scored]:
        return [self._scored(item, *reading) for item, reading in zip(items, self.read(items), strict=True)]

    def _scored(self, item: object, encoded: Encoded, logits: list[float]) -> Scored:
        scored = Scored(logits, encoded.excerpts, encoded.shortened, self.layout.warnings(item, encoded))
        if isinstance(item, Question):
            return scored._replace(lookalikes=self.layout.tokenizer.lookalikes(item.options))
        return scored

    def read(self, items: Sequence[object]) -> list[tuple[Encoded, list[float]]]:
        """The tokens of each item, and its logits."""
        encoded = list(map(self.layout.encode, items))
        with memory_advice():
            logits = finite(self.network.predict(encoded))
        return list(zip(encoded, logits, strict=True))
