"""Everything that is wrong with some files, reported at once; and notices of how they were read.

A cause is worded apart from the settings that bear on it, since a command and a page offer those differently.
"""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from reread.core.errors import Remedy, RereadError
from reread.core.files import Fields
from reread.text.counting import counted

logger = logging.getLogger(__name__)

ANY = "NAME"  # for the user to fill in
_LISTED = 20


class Choice(NamedTuple):
    """A value for one of `ReadOptions`; for `columns`, that of one role."""

    setting: str
    value: str | bool
    role: str = ""

    def remedy(self, sentence: str) -> Remedy:
        """`sentence` has {} where the setting goes."""
        value = {self.role: self.value} if self.role else self.value
        return Remedy(sentence.format(f"{{{self.setting}}}"), **{self.setting: value})


def column(role: str, name: str = ANY) -> Choice:
    return Choice("columns", name, role)


class Unclear(RereadError):
    """A file that cannot be read until the user has made one of the `choices`, if there are any."""

    def __init__(self, cause: str, *choices: Choice) -> None:
        remedies = [
            choice.remedy("Or pass {}." if place else "Pass {}.") for place, choice in enumerate(choices)
        ]
        super().__init__(cause, *remedies)
        self.args = (cause, *choices)
        self.choices = choices


class NotQuestions(Unclear):
    """A file of some other kind. In a folder or an archive, it is passed over with a notice."""


class TooLarge(RereadError):
    """More than can be read as questions or examples. As running text, it may still be streamed."""


class Notice(NamedTuple):
    text: str
    choice: Choice | None = None  # that would have it otherwise
    level: int = logging.WARNING

    def __str__(self) -> str:
        return f"{self.text} {self.choice.remedy('{} changes that.')}" if self.choice else self.text


class BadRow(NamedTuple):
    place: str
    problem: str
    salvage: Callable[[], Fields] = dict  # what can be made out of it, as the fields of a question


class Problems:
    def __init__(self) -> None:
        self.found: list[BadRow] = []
        self.notices: list[Notice] = []
        self.tables: dict[str, dict[str, Any]] = {}  # how each was understood, by its sheet's name

    def note(self, text: str, level: int = logging.WARNING, choice: Choice | None = None) -> None:
        """How a file was understood. It is kept too, for a sender who cannot see the log."""
        self.notices.append(Notice(text, choice, level))
        if choice:
            logger.log(level, "%s %s", text, choice.remedy("{} changes that."))
        else:
            logger.log(level, "%s", text)

    def add(self, place: str, problem: str) -> None:
        self.found.append(BadRow(place, problem))

    @contextmanager
    def at(self, place: str, salvage: Callable[[], Fields] = dict) -> Iterator[None]:
        """Note what goes wrong in one row or record, and go on to the next."""
        try:
            yield
        except RereadError as error:
            self.found.append(BadRow(place, str(error), salvage))

    def report(
        self, *, skip: bool, advice: str = "Fix them, or leave them out with --skip-bad-rows."
    ) -> None:
        if not (count := len(self.found)):
            return
        first = sorted(self.found, key=lambda found: re.sub(r"\d+", lambda n: n[0].zfill(9), found.place))
        listed = "".join(f"\n  {place}: {problem}" for place, problem, _ in first[:_LISTED])
        listed += f"\n  ... and {count - _LISTED} more." if count > _LISTED else ""
        if not skip:
            raise RereadError(f"Found {counted(count, 'bad row')}:{listed}\n{advice}")
        self.note(f"Skipped {counted(count, 'bad row')}:{listed}")
