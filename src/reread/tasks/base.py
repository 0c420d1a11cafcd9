"""What the training loop and the reader need to know of any task."""

import math
import random
from abc import ABC, abstractmethod
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from reread.core.errors import RereadError, excerpt
from reread.core.files import Fields

Item = TypeVar("Item")
Logits = Sequence[Sequence[float]]

_METRIC_NAMES = {"f1": "F1", "f1a": "F1a", "matthews": "Matthews", "pearson": "Pearson"}


class Headline(NamedTuple):
    """The figure by which readers are compared."""

    metric: str
    value: float

    @property
    def name(self) -> str:
        return _METRIC_NAMES.get(self.metric, self.metric)

    @property
    def merit(self) -> float:
        """More is better."""
        return -self.value if self.metric == "perplexity" else self.value


@dataclass(frozen=True)
class Task(ABC, Generic[Item]):
    """Its items are questions, examples or spans of text, and a model gives some logits for each."""

    name: str
    metric: str | None = field(default=None, compare=False, kw_only=True)  # None: the first of `metrics`

    item: ClassVar[type]
    metrics: ClassVar[tuple[str, ...]]
    by_likelihood: ClassVar[bool] = False  # the logits are a language model's, and no head is used

    @property
    def noun(self) -> str:
        return self.item.__name__.lower()

    @property
    def outputs(self) -> int:
        """The rows of the task's own head, if it has one."""
        return 0

    def check(self, item: Item) -> None:
        if not isinstance(item, self.item):
            raise RereadError(
                f"Expected a reread.{self.item.__name__}, for {self.name}, not {excerpt(item)}."
            )

    def chance_loss(self, item: Item) -> float:
        """The loss of guessing."""
        return math.inf

    def sequences(self, item: Item) -> int:
        """How many sequences an item adds to the mean that is the LM loss."""
        return 1

    @abstractmethod
    def judge(self, items: Sequence[Item], logits: Logits) -> dict[str, Any]:
        """The record of scores."""

    def keyed(self, items: Sequence[Item]) -> list[Item]:
        """The items that can be scored or learnt from. A key that cannot be used is an error."""
        return list(items)

    def score_answers(self, items: Sequence[Item], answers: Iterable[Any]) -> dict[str, Any]:
        """As `judge`, for what a reader made of the logits."""
        raise NotImplementedError(f"A reader gives no answers in {self.name}.")

    def marks(self, items: Sequence[Item], logits: Logits) -> list[bool] | None:
        """Which items are right, where an answer is right or wrong."""
        return None

    def headline(self, record: Fields) -> Headline:
        metric = self.metric or next(name for name in self.metrics if name in record)
        return Headline(metric, record[metric])

    @abstractmethod
    def digest(self, items: Sequence[Item]) -> str:
        """It changes with anything in the items that training would notice."""

    def epoch(self, items: Sequence[Item], rng: random.Random, together: bool) -> Iterator[Item]:
        """Every item once, shuffled. `together` asks that items on one passage stay next to each other."""
        order = array("q", range(len(items)))
        rng.shuffle(order)
        return map(items.__getitem__, order)

    def to_record(self) -> dict[str, Any]:
        return {own.name: getattr(self, own.name) for own in fields(self) if own.compare}
