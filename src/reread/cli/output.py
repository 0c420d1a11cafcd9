"""Where a command's records go: standard output, or the file of `-o`."""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path

import typer

from reread.cli.flags import Output, Overwrite, Resume
from reread.core import progress
from reread.core.errors import RereadError, inert
from reread.core.example import Example, Prediction
from reread.core.files import Fields
from reread.core.processes import is_main_process
from reread.core.question import Answer, Question
from reread.core.writing import check_apart, claim_file, files_beside, input_paths, real_path
from reread.reader.journal import Journal, OutputConfig
from reread.text.counting import counted

FOR_ANY = (".jsonl", ".csv", ".tsv", ".xlsx")
FOR_ANSWERS = (*FOR_ANY, ".html")
FOR_QUESTIONS = (*FOR_ANY, ".gift", ".xml", ".zip", ".docx")

_RESULT_FIELDS = {field.name for kind in (Answer, Prediction) for field in fields(kind)}


def output_flags(output: Output = None, resume: Resume = False, overwrite: Overwrite = False) -> OutputConfig:
    if resume and not output:
        raise RereadError("--resume continues the file of -o, so give that too.")
    return OutputConfig(output, resume, overwrite)


def reader_inputs(loading: Fields) -> list[object]:
    """The values of the reader's flags that may name a file or a folder."""
    return [*loading.get("model", ()), loading.get("corpus"), loading.get("threshold")]


@contextmanager
def claim_output(saving: OutputConfig, inputs: Sequence[object], suffixes: Sequence[str]) -> Iterator[None]:
    """Make sure that the file of `-o` may be written, and keep it from other commands until this one ends."""
    output = saving.path
    if output is None:
        yield
        return
    if output.suffix.lower() not in suffixes:
        raise RereadError(f"The name of {output} has to end in one of {', '.join(suffixes)}.")
    journal = Journal(output)
    key_files = [path.with_suffix(".ans") for path in input_paths(inputs) if path.is_file()]  # MCTest's
    check_apart([output, *files_beside(output), journal.path, journal.marker], [*inputs, *key_files])
    _check_outside_folders(real_path(output), inputs)
    if not is_main_process():
        yield
        return
    with claim_file(output):
        if not (saving.resume or saving.overwrite):
            if journal.is_unfinished:
                raise RereadError(
                    f"{output} is unfinished. Pass --resume to the command that began it, "
                    "or --overwrite to start again."
                )
            _ask_before_replacing(output)
        yield
        journal.discard()


def _check_outside_folders(output: Path, inputs: Sequence[object]) -> None:
    if not output.is_file():
        return
    for folder in filter(Path.is_dir, input_paths(inputs)):
        is_inside = any(path.exists() and output.samefile(path) for path in folder.rglob("*"))
        if is_inside and not _holds_only_results(output):
            raise RereadError(
                f"{output} is one of the files in {folder}. Write somewhere else, so that nothing is lost."
            )


def _holds_only_results(output: Path) -> bool:
    """Whether it is an earlier run's report or records of results, which hold nothing of the user's."""
    with output.open("rb") as file:
        if output.suffix.lower() == ".html":
            return b"default-src &#39;none&#39;" in file.read(2000)
        try:
            names = json.loads(file.readline(2**20)).keys()
        except (ValueError, AttributeError):
            return False
    is_finding = {"key_probability", "suggested_key"} <= names
    is_prediction = "label" in names and "text" not in names
    return is_finding or (names <= _RESULT_FIELDS and ("chosen" in names or is_prediction))


def _ask_before_replacing(output: Path) -> None:
    """Only where a person can see the question and answer it."""
    is_attended = sys.stdin and sys.stdin.isatty() and sys.stderr.isatty() and "RANK" not in os.environ
    if not (is_attended and real_path(output).exists()):
        return
    if not typer.confirm(inert(f"{output} exists. Replace it?"), err=True):
        raise RereadError(f"{output} was left as it is. Give another name with -o.")


def print_records(records: Iterable[Fields]) -> None:
    for record in records:
        print(inert(json.dumps(record, ensure_ascii=False, default=str)), flush=True)


def emit_questions(questions: Sequence[Question | Example], output: Path | None, seed: int = 0) -> None:
    if output is None:
        print_records(question.to_record() for question in questions)
        return
    from reread.outputs.saving import save_questions

    save_questions(output, questions, output.stem, seed)
    progress.say(f"Wrote {counted(len(questions), type(questions[0]).__name__.lower())} to {output}.")
