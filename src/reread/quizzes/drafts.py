"""The protocol of a quiz's writer, which finds targets in a text and drafts a question on each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

from reread.text.sentences import Sentence, split_sentences

DISTRACTOR_COUNT = 3

# The ways in which a writer can fail to draft a question, in the words of the summary.
FAULTS = {
    "malformed": "{was|were} malformed",
    "question": "did not ask clearly for the answer that was chosen",
    "options": "had too few wrong options of the key's kind",
}


@dataclass(eq=False)
class Part:
    """A stretch of the text, which is the passage of the questions on it."""

    text: str
    start: int  # in the whole text
    with_neighbours: str  # the same, between the parts before and after it

    @cached_property
    def sentences(self) -> list[Sentence]:
        """Its sentences, each on one line."""
        originals = split_sentences(self.text)
        return [Sentence(" ".join(sentence.text.split()), sentence.start) for sentence in originals]

    def context(self, index: int, before: int = 1) -> str:
        """The text of a sentence, after that of as many as `before` others."""
        return " ".join(sentence.text for sentence in self.sentences[max(0, index - before) : index + 1])


class Target(NamedTuple):
    """Something in the text that is worth a question."""

    part: Part
    sentence_index: int
    kind: str
    worth: float  # the higher it is, the sooner the target is tried
    start: int = 0  # of its words, in the sentence
    end: int = 0

    @property
    def offset(self) -> int:
        """Where its sentence starts in the whole text."""
        return self.part.start + self.part.sentences[self.sentence_index].start

    @property
    def sentence(self) -> str:
        return self.part.sentences[self.sentence_index].text

    @property
    def words(self) -> str:
        return self.sentence[self.start : self.end]


class Draft(NamedTuple):
    """A question that has been written, and not yet checked."""

    question: str
    key: str
    distractors: Sequence[str]
    settled_by: str = ""  # the text that shows the key to be right, if the writer knows it
    is_inferred: bool = False  # no sentence states the key


class Writer(Protocol):
    requirement: str  # a sentence on what a text must have, for when it has no targets

    def targets(self, part: Part) -> list[Target]: ...

    def draft(self, targets: Sequence[Target]) -> Sequence[Draft | str]:
        """For each target, a draft or one of FAULTS."""
