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
from reread.metrics.choices import Scores

Item = TypeVar("Item")
Logits = Sequence[Sequence[float]]  # a row for each item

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
        """The value, signed so that more is better."""
        return -self.value if self.metric == "perplexity" else self.value


@dataclass(frozen=True)
class Task(ABC, Generic[Item]):
    """Something that a model is asked to do, by giving logits for each question, example or span of text."""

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
        """The outputs of the task's label head; 0 if it has none."""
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
    def judge(self, items: Sequence[Item], logits: Logits) -> Scores:
        """The scores of a model's logits on some keyed items."""

    def keyed(self, items: Sequence[Item]) -> list[Item]:
        """The items that can be scored or learnt from. A key that cannot be used is an error."""
        return list(items)

    def score_answers(self, items: Sequence[Item], answers: Iterable[Any]) -> Scores:
        """The same scores as `judge` gives, from a reader's answers or predictions."""
        raise NotImplementedError(f"A reader gives no answers in {self.name}.")

    def correctness(self, items: Sequence[Item], logits: Logits) -> list[bool] | None:
        """Whether each item is answered rightly. None where an answer is not simply right or wrong."""
        return None

    def headline(self, record: Fields) -> Headline:
        metric = self.metric or next(name for name in self.metrics if name in record)
        return Headline(metric, record[metric])

    @abstractmethod
    def digest(self, items: Sequence[Item]) -> str:
        """A fingerprint that changes with anything in the items that training would notice."""

    def epoch(self, items: Sequence[Item], rng: random.Random, together: bool) -> Iterator[Item]:
        """Every item once, shuffled. `together` asks that items on one passage stay next to each other."""
        order = array("q", range(len(items)))
        rng.shuffle(order)
        return (items[index] for index in order)

    def to_record(self) -> dict[str, object]:
        """The fields that make it this task, which are saved with a reader."""
        return {item.name: getattr(self, item.name) for item in fields(self) if item.compare}
