"""A question on its way into a quiz, and the protocol of a writer, which finds targets and drafts them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

DISTRACTOR_COUNT = 3

# Why a draft may be rejected, in the words of the summary.
FAULTS = {
    "malformed": "{was|were} malformed",
    "unclear": "had a stem that was unclear or held its answer",
    "overlap": "overlapped another question",
    "unsupported": "had a key that the text does not plainly back",
    "options": "had too few wrong options that the text rules out",
    "cue": "gave the key away by its length or wording",
    "obvious": "could be answered without the text",
    "unsure": "{was|were} not answered surely in both orders",
    "long": "did not fit the reader's window",
}


class Target(NamedTuple):
    """Something in the text that is worth a question."""

    sentence: int  # its index
    kind: str
    worth: float  # the higher it is, the sooner the target is tried
    is_inferred: bool = False  # no sentence states the answer, so the question goes beyond recall
    word_start: int = 0  # in the sentence, if the question is about a word


@dataclass(eq=False)
class Draft:
    """A stem and its key, with the wrong answers that have been proposed for them so far."""

    question: str
    key: str
    excerpt: str  # the few sentences that settle it
    candidates: list[str] = field(default_factory=list)
    lead_up: str = ""  # the text that comes just before the answer
    settled_by: str = ""  # the sentence that shows the key to be right, if the writer knows it
    kind: str = ""
    needs_repair: bool = False  # its candidates have been found wanting
    is_refuted: dict[str, bool] = field(default_factory=dict)  # for each candidate that the reader has judged


class Writer(Protocol):
    requirement: str  # a sentence on what a text must have, for when it has too few targets
    spare_share: float  # how many more drafts it makes than are needed, since a batch costs it less

    def targets(self, part: range) -> list[Target]: ...

    def draft(self, targets: Sequence[Target]) -> Sequence[Draft | str]:
        """For each target, a draft or one of FAULTS."""
