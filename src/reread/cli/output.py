"""Where a command's records go: standard output, or the file of `-o`."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from reread.cli.flags import Output, Overwrite, Resume
from reread.core import progress
from reread.core.errors import RereadError
from reread.core.example import Example
from reread.core.files import Fields, write_lines
from reread.core.question import Question
from reread.reader.journal import Saving

FOR_ANY = (".jsonl", ".csv", ".tsv", ".xlsx")
FOR_ANSWERS = (*FOR_ANY, ".html")
FOR_QUESTIONS = (*FOR_ANY, ".gift")


def saving_flags(output: Output = None, resume: Resume = False, overwrite: Overwrite = False) -> Saving:
    if resume and not output:
        raise RereadError("--resume continues the file of -o, so give that too.")
    return Saving(output, resume, overwrite)


def check_output(output: Path | None, *inputs: Path | None, suffixes: Sequence[str] = FOR_ANSWERS) -> None:
    if output is None:
        return
    if output.suffix.lower() not in suffixes:
        raise RereadError(f"The name of {output} has to end in one of {', '.join(suffixes)}.")
    if output.exists() and any(path and path.exists() and output.samefile(path) for path in inputs):
        raise RereadError(f"{output} is the input. Write to another file, so that nothing in it is lost.")


def is_jsonl(output: Path) -> bool:
    return output.suffix.lower() == ".jsonl"


def print_records(records: Iterable[Fields]) -> None:
    for record in records:
        print(json.dumps(record, ensure_ascii=False, default=str), flush=True)


def emit_questions(questions: Sequence[Question | Example], output: Path | None) -> None:
    from reread.outputs import gift, saving, spreadsheet

    records = (question.to_record() for question in questions)
    if output is None:
        print_records(records)
        return
    if is_jsonl(output):
        saving.save_records(output, records)
    elif output.suffix.lower() == ".gift":
        write_lines(output, gift.gift([own for own in questions if isinstance(own, Question)]))
    else:
        spreadsheet.write_questions(output, questions)
    progress.say(f"Wrote {len(questions):,} {type(questions[0]).__name__.lower()}s to {output}.")
