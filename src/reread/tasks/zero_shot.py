"""GPT's four heuristics, by which a language model does a task that it was never trained on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from reread.core.errors import RereadError, excerpt, unknown
from reread.core.example import Example, Prediction
from reread.core.question import Question
from reread.core.settings import MULTIPLE_CHOICE
from reread.metrics.labels import matthews
from reread.tasks.base import Task
from reread.tasks.choice import MultipleChoice
from reread.tasks.labelling import Classes
from reread.text.labels import polarity


class Likeliest(MultipleChoice):
    """Multiple choice by the option that the language model finds likeliest."""

    by_likelihood = True

    def check(self, item: Question) -> None:
        super().check(item)
        if item.multiple:
            raise RereadError(f"{item.name} may have several right options, and a heuristic picks one.")


@dataclass(frozen=True)
class YesOrNo(Classes):
    """A task whose two classes are a no and a yes, whatever a file calls them."""

    by_likelihood = True

    @property
    def outputs(self) -> int:
        return 0

    def key(self, example: Example) -> str:
        is_yes = None if example.label is None else polarity(example.label)
        if is_yes is None:
            raise RereadError(
                f"{example.name} has the label {excerpt(example.label)}. "
                f"For {self.name}, write {' and '.join(self.labels)}, or 0 and 1."
            )
        no, yes = self.labels
        return yes if is_yes else no


@dataclass(frozen=True)
class Acceptability(YesOrNo):
    """A sentence is acceptable if the language model finds it likely enough."""

    threshold: float = 0.0  # of the mean token log-probability

    def predict(self, example: Example, logits: Sequence[float]) -> Prediction:
        return super().predict(example, [self.threshold, *logits])

    def fitted(self, examples: Sequence[Example], scores: Sequence[float]) -> "Acceptability":
        """The same task, with the threshold that gives these examples their best Matthews correlation."""
        keys = [self.key(example) for example in examples]
        at_score = Counter(scores)
        yeses_at_score = Counter(
            score for score, key in zip(scores, keys, strict=True) if key == self.labels[1]
        )
        total = len(keys)
        yeses = yeses_at_score.total()
        if len(at_score) < 2 or yeses in (0, total):
            raise RereadError(
                "A threshold is fitted on some acceptable sentences and some unacceptable ones."
            )
        below = yeses_below = 0
        candidates = []
        for score, next_score in pairwise(sorted(at_score)):
            below += at_score[score]
            yeses_below += yeses_at_score[score]
            right = (below - yeses_below) + (yeses - yeses_below)
            correlation = matthews(right, [total - yeses, yeses], [below, total - below])
            candidates.append((correlation, (score + next_score) / 2))
        _, threshold = max(candidates)
        return Acceptability(self.name, self.labels, threshold)


_HEURISTICS: list[Task] = [
    Acceptability("acceptability", ("unacceptable", "acceptable")),
    YesOrNo("sentiment", ("negative", "positive")),
    Likeliest(MULTIPLE_CHOICE),
    Likeliest("winograd"),
]


def heuristic(name: str) -> Task:
    by_name = {task.name: task for task in _HEURISTICS}
    if name not in by_name:
        raise unknown("zero-shot heuristic", name, by_name)
    return by_name[name]
