"""Classification, entailment and similarity: one head, which gives an example a class or a number."""

import logging
import math
import statistics
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar, cast

from reread.core.choosing import best, softmax
from reread.core.errors import Remedy, RereadError, excerpt, unknown
from reread.core.example import Example, Prediction
from reread.core.files import fingerprint
from reread.core.settings import PAIR_TASKS, TaskConfig
from reread.metrics.choices import Scores, with_groups
from reread.metrics.labels import class_scores, number_scores
from reread.tasks.base import Logits, Task
from reread.text import labels

logger = logging.getLogger(__name__)

Label = TypeVar("Label")


class Labelling(Task[Example], Generic[Label]):
    """A task whose items are examples, each with one label."""

    item = Example

    def check(self, item: Example) -> None:
        super().check(item)
        takes_pairs = self.name in PAIR_TASKS
        if takes_pairs and item.second is None:
            raise RereadError(f"{item.name} has one text, and {self.name} takes two.")
        if not takes_pairs and item.second is not None:
            raise RereadError(f"{item.name} has two texts, and {self.name} takes one.")

    def sequences(self, item: Example) -> int:
        return 2 if self.name == "similarity" else 1

    def digest(self, items: Sequence[Example]) -> str:
        return fingerprint([fingerprint(item.text, item.second, item.label) for item in items])

    def judge(self, items: Sequence[Example], logits: Logits) -> Scores:
        return self.score_answers(items, map(self.predict, items, logits))

    def keyed(self, items: Sequence[Example]) -> list[Example]:
        kept = labelled(items)
        for example in kept:
            self.key(example)  # it raises an error for a label that cannot be used
        return kept

    def score_answers(self, items: Sequence[Example], answers: Iterable[Prediction]) -> Scores:
        def scores(examples: Sequence[Example], guesses: Sequence[object]) -> Scores:
            return self._scores([self.key(example) for example in examples], cast(Sequence[Label], guesses))

        return with_groups(items, [prediction.label for prediction in answers], scores)

    @abstractmethod
    def key(self, example: Example) -> Label:
        """The example's label, as `predict` would give it."""

    @abstractmethod
    def predict(self, example: Example, logits: Sequence[float]) -> Prediction: ...

    @abstractmethod
    def _scores(self, keys: Sequence[Label], guesses: Sequence[Label]) -> Scores: ...


@dataclass(frozen=True)
class Classes(Labelling[str]):
    """Labelling with one of some classes."""

    labels: tuple[str, ...]

    metrics = ("accuracy", "f1", "matthews")

    @property
    def outputs(self) -> int:
        return len(self.labels)

    def key(self, example: Example) -> str:
        found = None if example.label is None else self._spellings.get(labels.normal(example.label))
        if found is None:
            raise RereadError(
                f"{example.name} has the label {excerpt(example.label)}, and the classes are "
                f"{excerpt(list(self.labels), 200)}."
            )
        return found

    def chance_loss(self, item: Example) -> float:
        return math.log(len(self.labels))

    def predict(self, example: Example, logits: Sequence[float]) -> Prediction:
        label = self.labels[best(logits, (example.id, example.text))]
        probabilities = dict(zip(self.labels, softmax(logits), strict=True))
        return Prediction(id=example.id, label=label, probabilities=probabilities)

    def correctness(self, items: Sequence[Example], logits: Logits) -> list[bool]:
        return [
            self.predict(item, row).label == self.key(item) for item, row in zip(items, logits, strict=True)
        ]

    def _scores(self, keys: Sequence[str], guesses: Sequence[str]) -> Scores:
        return class_scores(keys, guesses, self.labels)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {labels.normal(label): label for label in self.labels}


@dataclass(frozen=True)
class Numbers(Labelling[float]):
    """Labelling with a number. The head gives a standard score, so one learning rate suits every scale."""

    mean: float
    spread: float

    metrics = ("pearson",)

    @property
    def outputs(self) -> int:
        return 1

    def key(self, example: Example) -> float:
        return _number(example)

    def chance_loss(self, item: Example) -> float:
        return ((self.key(item) - self.mean) / self.spread) ** 2

    def predict(self, example: Example, logits: Sequence[float]) -> Prediction:
        return Prediction(id=example.id, label=self.mean + self.spread * logits[0])

    def _scores(self, keys: Sequence[float], guesses: Sequence[float]) -> Scores:
        return number_scores(keys, guesses)


def task_for(config: TaskConfig, examples: Sequence[Example]) -> Labelling:
    """The task that some labelled examples set: their classes, or the scale of their numbers."""
    written = Counter(labels.shown(example.label) for example in examples if example.label is not None)
    classes: dict[str, str] = {}
    for label, _ in written.most_common():
        classes.setdefault(labels.normal(label), label)
    if len(classes) < 2:
        commonest, _ = written.most_common(1)[0]
        raise RereadError(f"Every example has the label {excerpt(commonest)}. It takes two or more.")
    numeric = sum(count for label, count in written.items() if labels.as_number(label) is not None)
    looks_numeric = config.task == "similarity" and len(classes) > 2 and numeric > len(examples) / 2
    task: Labelling
    if config.predict == "number" or (config.predict is None and looks_numeric):
        values = list(map(_number, examples))
        spread = statistics.pstdev(values) or 1.0
        task = Numbers(config.task, statistics.fmean(values), spread, metric=config.metric)
        logger.info(f"The labels are taken as numbers, from {min(values):g} to {max(values):g}.")
    else:
        task = Classes(config.task, tuple(sorted(classes.values())), metric=config.metric)
        are_too_many = len(classes) > max(10, len(examples) / 4)
        level = logging.WARNING if are_too_many else logging.INFO
        logger.log(level, f"The labels are taken as {len(classes)} classes: {excerpt(task.labels, 200)}.")
    if config.metric not in (None, *task.metrics):
        raise unknown("metric", str(config.metric), task.metrics)
    return task


def labelled(examples: Sequence[Example]) -> list[Example]:
    """The examples that have a label. SNLI has none where its annotators disagreed."""
    kept = [example for example in examples if example.label is not None]
    if not kept:
        raise RereadError("No example has a label. Scoring and training need them; `reread answer` does not.")
    if len(kept) < len(examples):
        logger.warning(
            f"{len(examples) - len(kept)} of {len(examples)} examples have no label, and are left out."
        )
    return kept


def _number(example: Example) -> float:
    number = labels.as_number(example.label)
    if number is None:
        raise RereadError(
            f"{example.name} has the label {excerpt(example.label)}, which is not a number.",
            Remedy("Correct it, or train with {predict}.", predict="class"),
        )
    return number
