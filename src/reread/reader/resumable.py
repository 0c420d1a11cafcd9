"""One run of a reader over many items: with progress, across processes, and able to be resumed."""

import logging
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Generic, NamedTuple, Protocol, TypeVar

from reread.core import progress
from reread.core.errors import Remedy, RereadError
from reread.core.example import Example
from reread.core.files import Fields, fingerprint
from reread.core.question import Question
from reread.core.settings import HardwareConfig
from reread.reader.journal import Journal, OutputConfig
from reread.reader.launch import join_processes
from reread.reader.loading import load
from reread.text.counting import counted

logger = logging.getLogger(__name__)

_GO_ON = Remedy("The work so far is kept: go on with {resume}.", resume=True)


class HasRecord(Protocol):
    def to_record(self) -> Fields: ...


Item = TypeVar("Item", Question, Example)
Result = TypeVar("Result", bound=HasRecord)


class Work(NamedTuple, Generic[Item, Result]):
    """What is done with each item, and how the results are kept."""

    title: str
    results: Callable[[Sequence[Item]], Iterator[Result]]
    from_record: Callable[[Fields], Result]
    write: Callable[[Path, Iterator[Result]], None]


class ResumableRun:
    """A reader, and the journal of its results. An unfinished run goes on with the models that began it."""

    def __init__(self, load_arguments: Fields, output: OutputConfig) -> None:
        self._load_arguments = load_arguments
        self._journal = Journal(output.path) if output.path else None
        self._processes = join_processes(HardwareConfig().updated(load_arguments))
        self._resumes = False
        arguments = {**load_arguments, "device": self._processes.hardware.device}
        if self._journal and output.resume and not output.overwrite and self._journal.is_unfinished:
            self._resumes = True
            arguments |= self._journal.load_arguments(load_arguments)
        self.reader = load(**arguments)

    def results(
        self, items: Sequence[Item], work: Work[Item, Result], *, shows_progress: bool = True
    ) -> Iterator[Result]:
        """Every item's result, in the main process. Any other process exits when its share is done."""
        journal = self._journal
        if journal is None:
            yield from self._remaining(items, 0, work, shows_progress=shows_progress)
            return
        request = self._request(items, work.title)
        if self._resumes and work.title == "auditing":
            # An audit that was begun in format 2 may have been given this setting, which did nothing.
            with_abstain = self._request(items, work.title, abstain=True)
            if journal.request() == with_abstain:
                request = with_abstain
        begin = journal.resume if self._resumes else journal.start
        done = self._processes.on_main(lambda: begin(request, self.reader.origin))
        try:
            journal.extend(result.to_record() for result in self._remaining(items, done, work))
            work.write(journal.output, map(work.from_record, journal.records()))
        except RereadError as error:
            if not journal.path.stat().st_size:
                journal.discard()  # or the corrected command would be refused
                raise
            raise RereadError(error.cause, *error.remedies, _GO_ON) from None
        except OSError as error:
            logger.warning("%s", _GO_ON)
            raise OSError(error.errno, f"Could not write {journal.output}: {error.strerror}.") from None
        except KeyboardInterrupt:
            logger.warning("Stopped. %s", _GO_ON)
            raise
        progress.say(f"Wrote {counted(len(items), 'result')} to {journal.output}.")
        yield from map(work.from_record, journal.records())

    def _remaining(
        self, items: Sequence[Item], done: int, work: Work[Item, Result], *, shows_progress: bool = True
    ) -> Iterator[Result]:
        with progress.bar(work.title, len(items), done, visible=shows_progress) as advance:
            for result in self._processes.spread(work.results, items[done:]):
                advance()
                if self._processes.is_main:
                    yield result
        if not self._processes.is_main:
            raise SystemExit

    def _request(self, items: Sequence[Item], title: str, **more: object) -> str:
        """A digest of all that a run which is resumed has to share with the one that began."""
        asked = [self.reader.description.task.digest(items), fingerprint([item.id for item in items])]
        may_change = (*HardwareConfig.names(), "requests")
        settings = {name: value for name, value in self._load_arguments.items() if name not in may_change}
        return fingerprint(title, asked, settings | more, self.reader.history)
