"""Where a command's records go: standard output, or the file of `-o`."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from reread.cli.flags import Output, Overwrite, Resume
from reread.core import progress
from reread.core.errors import RereadError, inert
from reread.core.example import Example
from reread.core.files import Fields
from reread.core.question import Question
from reread.reader.journal import Saving
from reread.text.counting import counted

FOR_ANY = (".jsonl", ".csv", ".tsv", ".xlsx")
FOR_ANSWERS = (*FOR_ANY, ".html")
FOR_QUESTIONS = (*FOR_ANY, ".gift", ".xml", ".zip", ".docx")


def saving_flags(output: Output = None, resume: Resume = False, overwrite: Overwrite = False) -> Saving:
    if resume and not output:
        raise RereadError("--resume continues the file of -o, so give that too.")
    return Saving(output, resume, overwrite)


def check_output(output: Path | None, *inputs: Path | None, suffixes: Sequence[str] = FOR_ANSWERS) -> None:
    if output is None:
        return
    if output.suffix.lower() not in suffixes:
        raise RereadError(f"The name of {output} has to end in one of {', '.join(suffixes)}.")
    for path in (Path(own).expanduser() for own in inputs if own and output.exists()):
        if path.exists() and output.samefile(path):
            raise RereadError(f"{output} is the input. Write to another file, so that nothing in it is lost.")
        if (
            path.is_dir()
            and any(own.exists() and output.samefile(own) for own in path.rglob("*"))
            and not _is_ours(output)
        ):
            raise RereadError(
                f"{output} is one of the files in {path}. Write outside that folder, so that nothing is lost."
            )


def _is_ours(output: Path) -> bool:
    """Whether it is an earlier run's report or records of answers, which hold nothing of the user's."""
    with output.open("rb") as file:
        start = file.readline(2**20) if is_jsonl(output) else file.read(2000)
    return not start or (
        b'"probabilities": ' in start if is_jsonl(output) else b"default-src &#39;none&#39;" in start
    )


def is_jsonl(output: Path) -> bool:
    return output.suffix.lower() == ".jsonl"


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
