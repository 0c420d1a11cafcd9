"""The scorer that takes a network's outputs directly: a trained head, or the likelihood of each option."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from reread.core.errors import Remedy, RereadError, memory_advice
from reread.core.question import Question
from reread.core.settings import ReadingConfig
from reread.scorers.base import BATCH, Abilities, Scored, check_finite
from reread.selection.corpus import Corpus

if TYPE_CHECKING:  # they import torch, which a plain install does not have
    from reread.model.layout import Encoded
    from reread.model.network import Network


class NetworkScorer:
    """A `Member` made of a network. It scores questions or examples, as the network's task has them."""

    batch_size = BATCH

    def __init__(self, network: "Network", reading: ReadingConfig, corpus: Corpus | None = None) -> None:
        self.network = network
        self.layout = network.layout(reading, corpus)
        self.reading = self.layout.reading
        self.can = Abilities(retrieve=corpus is not None)

    def check(self, item: object) -> None:
        self.check_trained(item)
        self.layout.check(item)

    def check_trained(self, item: object = None) -> None:
        """Raise an error if the network cannot answer this item, or any at all, until it is trained."""
        if reason := self.network.cannot_answer(self.reading, item):
            name = self.network.backbone.name_or_path
            remedy = Remedy("Train it on your data, with {backbone}.", backbone=name)
            raise RereadError(f"{name} must be trained first: {reason}.", remedy)

    def cost(self, item: object) -> int:
        return self.network.cost([self.layout.encode(item)])

    def score(self, items: Sequence[object]) -> list[Scored]:
        scores = []
        for item, (encoded, logits) in zip(items, self.read(items), strict=True):
            scored = Scored(logits, encoded.excerpts, encoded.shortened, self.layout.warnings(item, encoded))
            if isinstance(item, Question):
                scored = scored._replace(lookalikes=self.layout.tokenizer.lookalikes(item.options))
            scores.append(scored)
        return scores

    def read(self, items: Sequence[object]) -> list[tuple["Encoded", list[float]]]:
        """The tokens of each item, and its logits."""
        encoded = [self.layout.encode(item) for item in items]
        with memory_advice():
            logits = self.network.predict(encoded)
        check_finite(logits)
        return list(zip(encoded, logits, strict=True))
