"""The protocol of a scorer, which gives a logit to each option of a question, and what it returns."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple, Protocol, TypeVar

from reread.core.errors import RereadError
from reread.core.question import Question
from reread.core.settings import ReadingConfig
from reread.selection.excerpts import Excerpt
from reread.text.sentences import Sentence

Item = TypeVar("Item", contravariant=True)  # a question, or an example of another task
T = TypeVar("T")

Attention = Mapping[int, Mapping[Sentence, float]]  # by option, each sentence's share of the attention

BATCH = 32


class Scored(NamedTuple):
    """The logits of one question or example, and what happened while it was read."""

    logits: Sequence[float]  # one for each option or class
    excerpts: Sequence[Excerpt] = ()  # what was read
    shortened: bool = False  # the passage did not fit the window
    warnings: Sequence[str] = ()
    skimmed: bool = False  # only the best few sentences were read
    directions: Mapping[str, Sequence[float]] = MappingProxyType({})  # logits, if it was read both ways
    attention: Attention = MappingProxyType({})
    has_label: bool = True  # False if a prompted model wrote none of the labels, so the logits mean nothing
    lookalikes: frozenset[int] = frozenset()  # options that reach the model just as a different one does


class Abilities(NamedTuple):
    """What a scorer can do, beyond choosing among options."""

    judge_alone: bool = False  # say of one option, with no others beside it, that it is right
    reverse: bool = False  # read in an order that it was not trained in
    retrieve: bool = False  # find a passage in a corpus
    attend: bool = False  # say where it looked


class Scorer(Protocol[Item]):
    can: Abilities
    batch_size: int  # items that are worth scoring together. More would only keep the first answer waiting

    def check(self, item: Item, /) -> None:
        """Raise the error that `score` would, without its cost."""

    def score(self, items: Sequence[Item], /) -> list[Scored]: ...


class Member(Scorer[Item], Protocol):
    """One model, reading in one way."""

    reading: ReadingConfig  # with its window settled

    def cost(self, item: Item, /) -> int:
        """The number of tokens that it would read."""


def fits(scorer: Scorer[T], item: T) -> bool:
    """Whether the scorer can score the item."""
    try:
        scorer.check(item)
    except RereadError:
        return False
    return True


def check_finite(rows: Iterable[Sequence[float]]) -> None:
    if not all(math.isfinite(logit) for row in rows for logit in row):
        raise RereadError("The model gives scores that are not numbers: its weights are damaged.")


def in_chunks(items: Iterable[T], size: int = BATCH) -> Iterator[list[T]]:
    """Batches of `size` items. One grows to twice that to keep a passage's questions, which share work."""
    chunk: list[T] = []
    for item in items:
        is_full = len(chunk) >= size and not _share_a_passage(item, chunk[-1])
        if is_full or len(chunk) >= 2 * size:
            yield chunk
            chunk = []
        chunk.append(item)
    if chunk:
        yield chunk


def _share_a_passage(first: object, second: object) -> bool:
    return isinstance(first, Question) and isinstance(second, Question) and first.passage == second.passage
