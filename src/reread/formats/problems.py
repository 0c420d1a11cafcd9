"""Everything that is wrong with some files, reported at once; and notices of how they were read."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager

from reread.core.errors import RereadError

logger = logging.getLogger(__name__)

_LISTED = 20


class NotQuestions(RereadError):
    """A file of some other kind. In a folder or an archive, it is passed over with a notice."""


class Problems:
    def __init__(self) -> None:
        self.found: list[tuple[str, str]] = []
        self.notices: list[str] = []

    def note(self, notice: str, level: int = logging.WARNING) -> None:
        """How a file was understood. It is kept too, for a sender who cannot see the log."""
        self.notices.append(notice)
        logger.log(level, notice)

    def add(self, place: str, problem: str) -> None:
        self.found.append((place, problem))

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        """Note what goes wrong in one row or record, and go on to the next."""
        try:
            yield
        except RereadError as error:
            self.add(place, str(error))

    def report(
        self, *, skip: bool, advice: str = "Fix them, or leave them out with --skip-bad-rows."
    ) -> None:
        if not (count := len(self.found)):
            return
        rows = f"{count} bad row{'s' * (count > 1)}"
        first = sorted(self.found, key=lambda found: re.sub(r"\d+", lambda n: n[0].zfill(9), found[0]))
        listed = "".join(f"\n  {place}: {problem}" for place, problem in first[:_LISTED])
        listed += f"\n  ... and {count - _LISTED} more." if count > _LISTED else ""
        if not skip:
            raise RereadError(f"Found {rows}:{listed}\n{advice}")
        self.note(f"Skipped {rows}:{listed}")
