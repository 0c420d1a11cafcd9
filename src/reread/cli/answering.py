"""The commands that use a reader: answer and eval."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import reread
from reread import progress
from reread.cli.flags import (
    DATA_HELP,
    AsJson,
    DataPath,
    Output,
    Overwrite,
    Resume,
    file_flags,
    reader_flags,
    with_flags,
)
from reread.cli.output import check_output, is_jsonl, print_records
from reread.errors import RereadError
from reread.files import fingerprint
from reread.outputs.journal import Journal
from reread.question import Answer, Question

if TYPE_CHECKING:
    from reread.reader import Reader


def _one_question(
    passage: Annotated[str | None, Option(help="For one question: its passage.")] = None,
    passage_file: Annotated[
        Path | None, Option(help="For one question: a text file with its passage.")
    ] = None,
    question: Annotated[str | None, Option(help="For one question: what is asked.")] = None,
    option: Annotated[list[str] | None, Option(help="For one question: an option. Repeat it.")] = None,
) -> dict[str, Any]:
    if passage_file:
        from reread.formats.sources import read_text

        if passage is not None:
            raise RereadError("Give --passage or --passage-file, not both.")
        passage = read_text(passage_file)
    fields = {"passage": passage, "question": question, "options": option}
    return {name: value for name, value in fields.items() if value}


@with_flags(one=_one_question, loading=reader_flags, files=file_flags)
def answer(
    data: Annotated[Path | None, Argument(help=DATA_HELP, show_default=False)] = None,
    output: Output = None,
    as_json: AsJson = False,
    resume: Resume = False,
    overwrite: Overwrite = False,
    *,
    one: dict[str, Any],
    loading: dict[str, Any],
    files: dict[str, Any],
) -> None:
    """Answer a file of questions, or one given by flags."""
    from reread.outputs.terminal import show_answer

    if bool(data) == bool(one):
        raise RereadError(
            "Give either a file of questions, or one: --passage, --question and two or more --option."
        )
    check_output(output, data)
    if data:
        questions = reread.read_questions(data, **files)
    else:
        questions = [Question(**{"id": "q1", "options": [], "multiple": files.get("multiple", False), **one})]
    answers = _answers(reread.load(**loading), questions, output, loading, resume=resume, overwrite=overwrite)
    for number, (question, found) in enumerate(zip(questions, answers, strict=True)):
        if as_json:
            print_records([found.to_record()])
        elif not output:
            print(end="\n" if number else "")
            show_answer(question, found, with_id=data is not None)


@with_flags(loading=reader_flags, files=file_flags)
def evaluate(
    data: DataPath,
    predictions: Annotated[
        Path | None, Option(help="Score this file of `id` and `chosen`, with no model.")
    ] = None,
    output: Output = None,
    as_json: AsJson = False,
    resume: Resume = False,
    overwrite: Overwrite = False,
    *,
    loading: dict[str, Any],
    files: dict[str, Any],
) -> None:
    """Score a reader, or a file of predictions, against the keys."""
    from reread.evaluation import metrics
    from reread.evaluation.predictions import read_choices
    from reread.outputs.terminal import score_lines

    if predictions and (loading or output):
        raise RereadError(
            "--predictions scores answers that are already made, so it takes no model and no -o."
        )
    check_output(output, data)
    questions = reread.read_questions(data, **files)
    metrics.require_keys(questions)
    if predictions:
        choices: Sequence[Sequence[int]] = read_choices(predictions, questions)
    else:
        reader = reread.load(**loading)
        metrics.warn_if_seen(reader, questions)
        choices = [
            a.chosen for a in _answers(reader, questions, output, loading, resume=resume, overwrite=overwrite)
        ]
    record = metrics.score(questions, choices)
    if as_json:
        print_records([record])
    else:
        print(score_lines(record))


def _answers(
    reader: "Reader",
    questions: Sequence[Question],
    output: Path | None,
    loading: dict[str, Any],
    *,
    resume: bool,
    overwrite: bool,
) -> Iterator[Answer]:
    """Every question's answer. With `-o` they go by way of its journal."""
    from reread.outputs.spreadsheet import check_fits

    if output is None:
        if resume:
            raise RereadError("--resume continues the file of -o, so give that too.")
        return _with_progress(reader, questions, 0)
    check_fits(output, questions)
    asked = [fingerprint(q.id, q.passage, q.question, q.options, q.multiple) for q in questions]
    how = {name: value for name, value in loading.items() if name not in ("device", "threads")}
    journal = Journal(output, fingerprint(asked, how, reader.history), is_jsonl=is_jsonl(output))
    journal.extend(_with_progress(reader, questions, journal.open(resume=resume, overwrite=overwrite)))
    return _finished(journal, questions, output)


def _finished(journal: Journal, questions: Sequence[Question], output: Path) -> Iterator[Answer]:
    from reread.outputs.spreadsheet import write_answers

    if not is_jsonl(output):
        write_answers(output, questions, journal.answers())
    yield from journal.answers()
    journal.close()
    progress.say(f"Wrote {len(questions):,} answers to {output}.")


def _with_progress(reader: "Reader", questions: Sequence[Question], done: int) -> Iterator[Answer]:
    with progress.bar("answering", len(questions), done) as advance:
        for found in reader.answer_all(questions[done:]):
            advance()
            yield found
