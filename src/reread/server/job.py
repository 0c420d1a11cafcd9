"""A job: a file that is answered or checked, or a quiz that is written, with its owner's edits."""

import secrets
import time
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from reread.auditing.inspection import Inspection
from reread.core.files import Fields
from reread.core.question import Question

State = Literal["review", "running", "stopped", "finished", "failed"]

_UNDONE = 20  # steps that are kept for each question


@dataclass(frozen=True)
class Version:
    """One state of a question. Its fields are kept loose, since a bad row is no `Question` yet."""

    fields: Fields
    problem: str = ""  # why they make no question
    result: Inspection | None = None
    mark: Literal["", "edited", "dismissed", "dropped"] = ""


@dataclass(frozen=True)
class Item:
    place: str
    now: Version
    before: tuple[Version, ...] = ()
    rank: tuple[
        float, ...
    ] = ()  # what it had when first changed, so that it stays where its owner is looking

    @cached_property
    def question(self) -> Question | None:
        return None if self.now.problem or self.now.mark == "dropped" else Question(**self.now.fields)

    def changed(self, rank: tuple[float, ...], **changes: Any) -> "Item":
        before = (*self.before, self.now)
        return Item(
            self.place, replace(self.now, **changes), before[:1] + before[1:][-_UNDONE:], self.rank or rank
        )

    def undone(self) -> "Item":
        return replace(self, now=self.before[-1], before=self.before[:-1]) if self.before else self


@dataclass(eq=False)
class Job:
    kind: Literal["answer", "audit", "quiz"]
    name: str
    owner: str  # a digest of its browser's key. It is empty for a program's job, which has no review
    id: str = field(default_factory=lambda: secrets.token_urlsafe(12))
    created: float = field(default_factory=time.time)
    state: State = "running"
    settings: dict[str, Any] = field(default_factory=dict)  # how the file is read, or what quiz is wanted
    reading: dict[str, Any] = field(default_factory=dict)  # how it was understood
    messages: list[str] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)
    reader: str = ""  # the digest of the one that gave its results; empty in format 1
    is_fetched: bool = False  # whether a program has downloaded its result
    in_first_turn: bool = False  # still set when a server starts, if the last one died of this job
    # These last only as long as the process.
    revision: int = field(default_factory=time.time_ns)
    seconds_each: float | None = None

    @property
    def live(self) -> list[Item]:
        return [item for item in self.items if item.question]

    @property
    def progress(self) -> dict[str, Any]:
        live = self.live
        done, total = sum(item.now.result is not None for item in live), len(live)
        if self.kind == "quiz":
            done, total = total, total + max(0, self.settings["wanted"] - len(self.items))
        left = self.seconds_each and self.seconds_each * (total - done)
        return {"done": done, "total": total, "seconds_left": left}

    def due(self) -> list[int]:
        """The items to be read next. An edited one comes first, even if the job is not running."""
        unread = [
            number for number, item in enumerate(self.items) if item.now.result is None and item.question
        ]
        edited = [number for number in unread if self.items[number].before and self.state != "review"]
        return edited or (unread if self.state == "running" and self.kind != "quiz" else [])


def fields_of(question: Question) -> dict[str, Any]:
    return {name: list(own) if isinstance(own, tuple) else own for name, own in vars(question).items()}
