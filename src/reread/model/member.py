"""One member of an ensemble: a network, and the way in which it reads."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import torch

from reread.errors import RereadError
from reread.model.device import memory_advice
from reread.model.layout import Encoded
from reread.model.network import Network
from reread.question import Question
from reread.settings import Reading
from reread.strategies.back_and_forth import average_logits

if TYPE_CHECKING:
    from reread.evidence.corpus import Corpus

_CHUNK = 32


class Member:
    def __init__(self, network: Network, reading: Reading, corpus: "Corpus | None" = None) -> None:
        self.network = network
        self.layout = network.layout(reading, corpus)
        self.reading = self.layout.reading  # with its window settled

    def check_trained(self, item: object = None) -> None:
        if reason := self.network.cannot_answer(self.reading, item):
            name = self.network.backbone.name_or_path
            raise RereadError(
                f"{name} must be trained first: {reason}. Use `reread train DATA --backbone {name}`."
            )

    def read(self, questions: Sequence[Any]) -> list[tuple[Encoded, list[float]]]:
        """What was read for each question, and a logit for each of its options."""
        encoded = [self.layout.encode(question) for question in questions]
        with torch.no_grad(), memory_advice("Read less at a time with --focus or --window."):
            logits = [row.tolist() for row in self.network(encoded).logits]
        if not all(math.isfinite(logit) for row in logits for logit in row):
            raise RereadError("The model gives scores that are not numbers: its weights are damaged.")
        return list(zip(encoded, logits, strict=True))


class Verdict(NamedTuple):
    """What an ensemble makes of a question."""

    encodings: Sequence[Encoded]  # one for each member
    by_member: Sequence[list[float]]  # logits
    skimmed: bool = False

    @property
    def logits(self) -> list[float]:
        return average_logits(self.by_member)


def read_together(members: Sequence[Member], questions: Sequence[Any]) -> list[Verdict]:
    by_member = [member.read(questions) for member in members] if questions else []
    by_question = (zip(*readings, strict=True) for readings in zip(*by_member, strict=True))
    return [Verdict(encodings, logits) for encodings, logits in by_question]


def in_chunks(questions: Iterable[Any]) -> Iterator[list[Any]]:
    """A few questions at a time, keeping those on one passage together, since they may share their work."""
    chunk: list[Any] = []
    for question in questions:
        if len(chunk) >= 2 * _CHUNK or (len(chunk) >= _CHUNK and not _share_a_passage(question, chunk[-1])):
            yield chunk
            chunk = []
        chunk.append(question)
    if chunk:
        yield chunk


def _share_a_passage(first: Any, second: Any) -> bool:
    return isinstance(first, Question) and first.passage == second.passage
