"""One run of a reader over many questions: with progress, across processes, and into the file of `-o`."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import typer

from reread import progress
from reread.cli.output import is_jsonl
from reread.errors import RereadError
from reread.files import fingerprint
from reread.model.processes import Processes
from reread.outputs import spreadsheet
from reread.outputs.journal import Journal
from reread.question import Answer, Question
from reread.reader import load
from reread.settings import Machine


class AnswerRun:
    def __init__(self, questions: Sequence[Question], loading: dict[str, Any]) -> None:
        self.questions, self.loading = questions, loading
        self.processes = Processes(Machine().updated(loading))
        own: dict[str, Any] = {**loading, "device": self.processes.machine.device}
        self.reader = load(**own)

    def answers(
        self, output: Path | None, *, resume: bool, overwrite: bool, printed: bool = False
    ) -> Iterator[Answer]:
        """Every question's answer. `printed` ones show the progress by themselves on a terminal."""
        if output is None:
            if resume:
                raise RereadError("--resume continues the file of -o, so give that too.")
            yield from self._from(0, with_bar=not (printed and sys.stdout.isatty()))
            return
        spreadsheet.check_fits(output, self.questions)
        journal = Journal(output, self._request(), is_jsonl=is_jsonl(output))
        journal.extend(
            self._from(self.processes.on_main(lambda: journal.open(resume=resume, overwrite=overwrite)))
        )
        if not is_jsonl(output):
            spreadsheet.write_answers(output, self.questions, journal.answers())
        yield from journal.answers()
        journal.close()
        progress.say(f"Wrote {len(self.questions):,} answers to {output}.")

    def _from(self, done: int, with_bar: bool = True) -> Iterator[Answer]:
        """Only the main process gets answers. The others end when their share is done."""
        with progress.bar("answering", len(self.questions), done, visible=with_bar) as advance:
            for answer in self.processes.spread(self.reader.answer_all, self.questions[done:]):
                advance()
                if self.processes.is_main:
                    yield answer
        if not self.processes.is_main:
            raise typer.Exit

    def _request(self) -> str:
        asked = [fingerprint(q.id, q.passage, q.question, q.options, q.multiple) for q in self.questions]
        how = {name: value for name, value in self.loading.items() if name not in Machine.names()}
        return fingerprint(asked, how, self.reader.history)
