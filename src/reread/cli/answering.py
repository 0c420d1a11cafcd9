"""The commands that use a reader: answer and eval."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import reread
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
from reread.cli.output import check_output, print_records
from reread.errors import RereadError
from reread.question import Question

if TYPE_CHECKING:
    from reread.cli.answer_run import AnswerRun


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
    answers = _run(questions, loading).answers(output, resume=resume, overwrite=overwrite, printed=True)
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
        run = _run(questions, loading)
        metrics.warn_if_seen(run.reader, questions)
        choices = [found.chosen for found in run.answers(output, resume=resume, overwrite=overwrite)]
    record = metrics.score(questions, choices)
    if as_json:
        print_records([record])
    else:
        print(score_lines(record))


def _run(questions: Sequence[Question], loading: dict[str, Any]) -> "AnswerRun":
    from reread.cli.answer_run import (
        AnswerRun,
    )  # torch takes seconds, so it waits until the input is known good

    return AnswerRun(questions, loading)
