"""One run of a reader over many items: with progress, across processes, and able to be resumed."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Generic, NamedTuple, Protocol, TypeVar

from reread.core import progress
from reread.core.errors import RereadError
from reread.core.example import Example
from reread.core.files import Fields, fingerprint
from reread.core.question import Question
from reread.core.settings import HardwareConfig
from reread.reader.journal import Journal, Saving
from reread.reader.launch import join_processes
from reread.reader.loading import load
from reread.text.counting import counted

_KEPT = "The work so far is kept: go on with --resume."


class Recorded(Protocol):
    def to_record(self) -> Fields: ...


Item = TypeVar("Item", Question, Example)
Result = TypeVar("Result", bound=Recorded)


class Work(NamedTuple, Generic[Item, Result]):
    """What is done with each item, and how the results are kept."""

    title: str
    results: Callable[[Sequence[Item]], Iterator[Result]]
    from_record: Callable[[Fields], Result]
    write: Callable[[Path, Iterator[Result]], None]


class ResumableRun:
    """`loading` holds the arguments of `load`. An unfinished run goes on with the models that began it."""

    def __init__(self, loading: Fields, saving: Saving) -> None:
        self.loading = loading
        self.journal = Journal(saving.output) if saving.output else None
        self.processes = join_processes(HardwareConfig().updated(loading))
        arguments = {**loading, "device": self.processes.hardware.device}
        self.resumes = False
        if self.journal and saving.resume and not saving.overwrite and self.journal.is_unfinished:
            self.resumes = True
            arguments |= self.journal.loading(loading)
        self.reader = load(**arguments)

    def results(
        self, items: Sequence[Item], work: Work[Item, Result], *, bar: bool = True
    ) -> Iterator[Result]:
        """Every item's result, in the main process. Any other process exits when its share is done."""
        journal = self.journal
        if journal is None:
            yield from self._from(0, items, work, bar)
            return
        request = self._request(items, work.title)
        begin = journal.resume if self.resumes else journal.start
        done = self.processes.on_main(lambda: begin(request, self.reader.origin))
        try:
            journal.extend(result.to_record() for result in self._from(done, items, work, True))
            work.write(journal.output, map(work.from_record, journal.records()))
        except RereadError as error:
            if not journal.path.stat().st_size:
                journal.discard()  # or the corrected command would be refused
                raise
            raise RereadError(f"{error} {_KEPT}") from None
        except OSError as error:
            raise OSError(
                error.errno, f"Could not write {journal.output}: {error.strerror}. {_KEPT}"
            ) from None
        except KeyboardInterrupt:
            progress.say(f"Stopped. {_KEPT}")
            raise
        progress.say(f"Wrote {counted(len(items), 'result')} to {journal.output}.")
        yield from map(work.from_record, journal.records())

    def _from(
        self, done: int, items: Sequence[Item], work: Work[Item, Result], bar: bool
    ) -> Iterator[Result]:
        with progress.bar(work.title, len(items), done, visible=bar) as advance:
            for result in self.processes.spread(work.results, items[done:]):
                advance()
                if self.processes.is_main:
                    yield result
        if not self.processes.is_main:
            raise SystemExit

    def _request(self, items: Sequence[Item], title: str) -> str:
        asked = [self.reader.description.task.digest(items), fingerprint([item.id for item in items])]
        how = {
            name: value
            for name, value in self.loading.items()
            if name not in (*HardwareConfig.names(), "requests")
        }
        return fingerprint(title, asked, how, self.reader.history)
