"""One run of a reader over many questions: with progress, across processes, and into the file of `-o`."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import typer

from reread import progress
from reread.cli.output import Saving
from reread.files import fingerprint
from reread.model.processes import Processes
from reread.opening import load
from reread.outputs import spreadsheet
from reread.outputs.journal import Journal
from reread.settings import Machine


class Work(NamedTuple):
    """What is done with each item, and how the results are kept."""

    title: str
    results: Callable[[Sequence[Any]], Iterator[Any]]
    from_record: Callable[[Mapping[str, Any]], Any]
    write: Callable[[Iterator[Any]], None] | None  # None where the journal is itself the output


class AnswerRun:
    def __init__(self, loading: dict[str, Any]) -> None:
        self.loading = loading
        self.processes = Processes(Machine().updated(loading))
        own: dict[str, Any] = {**loading, "device": self.processes.machine.device}
        self.reader = load(**own)

    def results(
        self, items: Sequence[Any], work: Work, saving: Saving, *, printed: bool = False
    ) -> Iterator[Any]:
        """Every item's result. `printed` ones show the progress by themselves on a terminal."""
        if saving.output is None:
            yield from self._from(0, items, work, with_bar=not (printed and sys.stdout.isatty()))
            return
        spreadsheet.check_fits(saving.output, items)
        journal = Journal(saving.output, self._request(items, work), is_output=work.write is None)
        done = self.processes.on_main(lambda: journal.open(resume=saving.resume, overwrite=saving.overwrite))
        journal.extend(result.to_record() for result in self._from(done, items, work))
        if work.write:
            work.write(map(work.from_record, journal.records()))
        yield from map(work.from_record, journal.records())
        journal.close()
        progress.say(f"Wrote {len(items):,} results to {saving.output}.")

    def _from(self, done: int, items: Sequence[Any], work: Work, with_bar: bool = True) -> Iterator[Any]:
        """Only the main process gets results. The others end when their share is done."""
        with progress.bar(work.title, len(items), done, visible=with_bar) as advance:
            for result in self.processes.spread(work.results, items[done:]):
                advance()
                if self.processes.is_main:
                    yield result
        if not self.processes.is_main:
            raise typer.Exit

    def _request(self, items: Sequence[Any], work: Work) -> str:
        asked = [self.reader._task.digest(items), fingerprint([item.id for item in items])]
        how = {name: value for name, value in self.loading.items() if name not in Machine.names()}
        return fingerprint(work.title, asked, how, self.reader.history)
