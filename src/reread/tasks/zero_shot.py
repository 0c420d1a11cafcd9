"""GPT's four heuristics, by which a language model does a task that it was never trained on."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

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
    by_likelihood = True

    def check(self, item: Question) -> None:
        super().check(item)
        if item.multiple:
            raise RereadError(f"{item.name} may have several right options, and a heuristic picks one.")


@dataclass(frozen=True)
class YesOrNo(Classes):
    """Its two classes are the no and the yes, whatever a file calls them."""

    by_likelihood = True

    @property
    def outputs(self) -> int:
        return 0

    def key(self, example: Example) -> str:
        if example.label is None or (is_yes := polarity(example.label)) is None:
            raise RereadError(
                f"{example.name} has the label {excerpt(example.label)}. "
                f"For {self.name}, write {' and '.join(self.labels)}, or 0 and 1."
            )
        return self.labels[is_yes]


@dataclass(frozen=True)
class Acceptability(YesOrNo):
    threshold: float = 0.0  # of the mean token log-probability

    def predict(self, example: Example, logits: Sequence[float]) -> Prediction:
        return super().predict(example, [self.threshold, *logits])

    def fitted(self, examples: Sequence[Example], scores: Sequence[float]) -> "Acceptability":
        """With the threshold that gives these examples their best Matthews correlation."""
        ranked = sorted(
            zip(scores, (self.key(example) == self.labels[1] for example in examples), strict=True)
        )
        runs = [(score, [yes for _, yes in run]) for score, run in groupby(ranked, lambda pair: pair[0])]
        n, yeses = len(ranked), sum(yes for _, yes in ranked)
        if len(runs) < 2 or yeses in (0, n):
            raise RereadError(
                "A threshold is fitted on some acceptable sentences and some unacceptable ones."
            )
        below = yeses_below = 0
        candidates = []
        for (score, run), (above, _) in pairwise(runs):
            below, yeses_below = below + len(run), yeses_below + sum(run)
            right = (below - yeses_below) + (yeses - yeses_below)
            candidates.append((matthews(right, [n - yeses, yeses], [below, n - below]), (score + above) / 2))
        return Acceptability(self.name, self.labels, max(candidates)[1])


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
