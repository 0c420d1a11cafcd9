"""One run of a reader over many items: with progress, across processes, and able to be resumed."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Generic, NamedTuple, Protocol, TypeVar

from reread.core import progress
from reread.core.example import Example
from reread.core.files import Record, fingerprint
from reread.core.processes import Processes
from reread.core.question import Question
from reread.core.settings import Machine
from reread.reader.journal import Journal
from reread.reader.loading import load


class Recorded(Protocol):
    def to_record(self) -> Record: ...


Item = TypeVar("Item", Question, Example)
Result = TypeVar("Result", bound=Recorded)


class Saving(NamedTuple):
    output: Path | None = None
    resume: bool = False
    overwrite: bool = False


class Work(NamedTuple, Generic[Item, Result]):
    """What is done with each item, and how the results are kept."""

    title: str
    results: Callable[[Sequence[Item]], Iterator[Result]]
    from_record: Callable[[Record], Result]
    write: Callable[[Iterator[Result]], None] | None  # None where the journal is itself the output


class ResumableRun:
    """`loading` holds the arguments of `load`. An unfinished run goes on with the models that began it."""

    def __init__(self, loading: Record, saving: Saving) -> None:
        self.loading, self.saving = loading, saving
        self.processes = Processes(Machine().updated(loading))
        own = {**loading, "device": self.processes.machine.device}
        if saving.output and saving.resume and not saving.overwrite:
            own |= Journal(saving.output).loading(loading)
        self.reader = load(**own)

    def results(
        self, items: Sequence[Item], work: Work[Item, Result], *, bar: bool = True
    ) -> Iterator[Result]:
        """Every item's result, in the main process. Any other process exits when its share is done."""
        output, resume, overwrite = self.saving
        if output is None:
            yield from self._from(0, items, work, bar)
            return
        journal = Journal(output, is_output=work.write is None)
        request, origin = self._request(items, work.title), self.reader.origin
        done = self.processes.on_main(
            lambda: journal.open(request, origin, resume=resume, overwrite=overwrite)
        )
        journal.extend(result.to_record() for result in self._from(done, items, work, True))
        if work.write:
            work.write(map(work.from_record, journal.records()))
        yield from map(work.from_record, journal.records())
        journal.close()
        progress.say(f"Wrote {len(items):,} results to {output}.")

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
        how = {name: value for name, value in self.loading.items() if name not in Machine.names()}
        return fingerprint(title, asked, how, self.reader.history)
