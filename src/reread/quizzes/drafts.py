"""What the writers of a quiz have in common."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

from reread.text.sentences import Sentence, split_sentences


class Part:
    """A stretch of the text, which is the passage of the questions on it."""

    def __init__(self, text: str, start: int, around: str) -> None:
        self.text, self.start, self.around = text, start, around  # the last has its neighbours too

    @cached_property
    def sentences(self) -> list[Sentence]:
        return [Sentence(" ".join(own.text.split()), own.start) for own in split_sentences(self.text)]

    def context(self, number: int, before: int = 1) -> str:
        return " ".join(own.text for own in self.sentences[max(0, number - before) : number + 1])


class Target(NamedTuple):
    """Something in the text that is worth a question."""

    part: Part
    sentence: int
    kind: str
    worth: float
    start: int = 0  # of its words, in the sentence
    end: int = 0

    @property
    def place(self) -> int:
        return self.part.start + self.part.sentences[self.sentence].start

    @property
    def source(self) -> str:
        return self.part.sentences[self.sentence].text

    @property
    def words(self) -> str:
        return self.source[self.start : self.end]


class Draft(NamedTuple):
    question: str
    key: str
    wrong: Sequence[str]
    settled_by: str = ""  # if the writer knows
    is_inferred: bool = False


FAULTS = {
    "malformed": "{was|were} malformed",
    "question": "did not ask clearly for the answer that was chosen",
    "options": "had too few wrong options of the key's kind",
}


class Writer(Protocol):
    needs: str  # of a text, as a sentence

    def targets(self, part: Part) -> list[Target]: ...

    def draft(self, targets: Sequence[Target]) -> Sequence[Draft | str]:
        """For each, a draft or one of FAULTS."""
