"""A job: a file that is answered or audited, or a quiz that is written, with its owner's edits.

store.py saves the fields of these classes under their names, so a new name would be a new stored format.
"""

import secrets
import time
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from reread.auditing.inspection import Inspection
from reread.core.files import Fields
from reread.core.question import Question

Kind = Literal["answer", "audit", "quiz"]
State = Literal["review", "running", "stopped", "finished", "failed"]
Mark = Literal["", "edited", "dismissed", "dropped"]
Rank = tuple[float, ...]  # the lower, the sooner an item should be looked at

_UNDO_STEPS = 20  # that are kept for each question, beside its first version


@dataclass(frozen=True)
class Version:
    """One state of a question. Its fields are kept loose, since a bad row is no `Question` yet."""

    fields: Fields
    problem: str = ""  # why the fields make no question
    result: Inspection | None = None  # None until the reader has read it
    mark: Mark = ""


@dataclass(frozen=True)
class Item:
    """One question of a job, or one row that could not be read, with its history."""

    place: str  # such as "row 12"
    now: Version
    before: tuple[Version, ...] = ()  # the oldest first
    rank: Rank = ()  # what it had when first changed, so that it stays where its owner is looking

    @cached_property
    def question(self) -> Question | None:
        """The question as it now stands, or None if it is a bad row or has been dropped."""
        if self.now.problem or self.now.mark == "dropped":
            return None
        return Question(**self.now.fields)

    @property
    def original(self) -> Version:
        """The version that was read from the file, or first written."""
        return self.before[0] if self.before else self.now

    def changed(self, version: Version, rank: Rank = ()) -> "Item":
        first, *later = (*self.before, self.now)
        return Item(self.place, version, (first, *later[-_UNDO_STEPS:]), self.rank or rank)

    def undone(self) -> "Item":
        if not self.before:
            return self
        return replace(self, now=self.before[-1], before=self.before[:-1])

    def without_results(self) -> "Item":
        before = tuple(replace(version, result=None) for version in self.before)
        return replace(self, now=replace(self.now, result=None), before=before)


@dataclass(eq=False)
class Job:
    """A file and the work on it. The model reads it in turns, a few questions at a time."""

    kind: Kind
    name: str
    owner: str  # a digest of its browser's key. It is empty for a program's job
    id: str = field(default_factory=lambda: secrets.token_urlsafe(12))
    created: float = field(default_factory=time.time)
    state: State = "running"
    # JSON. A program's job has `abstain`, and the page's audit has those of `ReadOptions`. A quiz has how
    # many questions are `wanted`, a `seed`, and the offsets `near` which replacements are to be written.
    settings: dict[str, Any] = field(default_factory=dict)
    reading: dict[str, Any] = field(default_factory=dict)  # JSON: how intake.py understood the file
    messages: list[str] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)
    reader: str = ""  # the digest of the one that gave its results; empty in format 1
    is_fetched: bool = False  # whether a program has downloaded its result
    in_first_turn: bool = False  # still set when a server starts, if the last one died of this job
    # These last only as long as the process.
    revision: int = field(default_factory=time.time_ns)
    seconds_each: float | None = None

    @property
    def is_reading(self) -> bool:
        """Whether it is running through the questions of a file."""
        return self.state == "running" and self.kind != "quiz"

    @property
    def is_writing(self) -> bool:
        """Whether it is a quiz that is being written."""
        return self.state == "running" and self.kind == "quiz"

    def due(self) -> list[int]:
        """The numbers of the items to be read next. Edited ones come first, even if the job is stopped."""
        if self.state == "review":
            return []
        unread = [
            number for number, item in enumerate(self.items) if item.now.result is None and item.question
        ]
        edited = [number for number in unread if self.items[number].before]
        if edited:
            return edited
        return unread if self.is_reading else []


def fields_of(question: Question) -> Fields:
    """A question's fields, with lists for its tuples, as they will be when they come back from the store."""
    return {
        name: list(value) if isinstance(value, tuple) else value for name, value in vars(question).items()
    }
