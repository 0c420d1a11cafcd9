"""The commands that use a reader: answer and eval."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from reread.cli.flags import (
    DATA_HELP,
    AsJson,
    DataPath,
    TaskName,
    file_flags,
    given,
    reader_flags,
    with_flags,
)
from reread.cli.output import (
    FOR_ANSWERS,
    FOR_ANY,
    Saving,
    claim_output,
    print_records,
    reader_inputs,
    saving_flags,
)
from reread.core.errors import RereadError
from reread.core.example import Example, Prediction
from reread.core.files import Fields
from reread.core.question import Answer, Question
from reread.core.settings import MULTIPLE_CHOICE, TaskConfig

if TYPE_CHECKING:
    from reread.reader.resumable import ResumableRun


def _one_item(
    passage: Annotated[str | None, Option(help="For one question: its passage.")] = None,
    passage_file: Annotated[
        Path | None, Option(help="For one question: a text or document with its passage.")
    ] = None,
    question: Annotated[str | None, Option(help="For one question: what is asked.")] = None,
    option: Annotated[list[str] | None, Option(help="For one question: an option. Repeat it.")] = None,
    text: Annotated[list[str] | None, Option(help="For one example: its text. Twice for a pair.")] = None,
) -> tuple[Fields, Path | None]:
    """Its fields, and the file that they came from."""
    if passage_file:
        from reread.formats.prose import read_passage

        if passage is not None:
            raise RereadError("Give --passage or --passage-file, not both.")
        passage = read_passage(passage_file)
    fields = {"passage": passage, "question": question, "options": option}
    filled = {name: value for name, value in fields.items() if value}
    if text and (filled or len(text) > 2):
        raise RereadError("An example is one or two --text, and has no passage, question or option.")
    return (dict(zip(("text", "second"), text, strict=False)) if text else filled), passage_file


@with_flags(saving=saving_flags, single=_one_item, loading=reader_flags, files=file_flags)
def answer(
    data: Annotated[Path | None, Argument(help=DATA_HELP, show_default=False)] = None,
    as_json: AsJson = False,
    why: Annotated[bool, Option("--why", help="Show the passage, and every option's evidence.")] = False,
    task: TaskName = None,
    *,
    saving: Saving,
    single: tuple[Fields, Path | None],
    loading: Fields,
    files: Fields,
) -> None:
    """Answer a file of questions or examples, or one given by flags."""
    from reread.outputs import terminal

    one, passage_file = single
    if bool(data) == bool(one):
        raise RereadError(
            "Give either a file of questions, or one: --passage, --question and two or more --option."
        )
    task = _task(task, loading)
    with claim_output(saving, [data, passage_file, *reader_inputs(loading)], _suffixes(task)):
        items = _read(data, task, files) if data else [_single_item(one, task, files)]
        answers = _answers(start(loading, saving, items), items, data, scored=False)
        for number, (item, found) in enumerate(zip(items, answers, strict=True)):
            if as_json:
                print_records([found.to_record()])
            elif isinstance(item, Example) and not saving.output:
                print(terminal.prediction_line(item, found, with_id=data is not None))
            elif not saving.output:
                print(end="\n" if number else "")
                terminal.show_answer(item, found, with_id=data is not None, why=why)


@with_flags(saving=saving_flags, loading=reader_flags, files=file_flags)
def evaluate(
    data: DataPath,
    predictions: Annotated[
        list[Path] | None,
        Option(help="Score this file of `id` and `chosen` or `label`, with no model. Two get a paired test."),
    ] = None,
    as_json: AsJson = False,
    task: TaskName = None,
    *,
    saving: Saving,
    loading: Fields,
    files: Fields,
) -> None:
    """Score a reader, or a file of predictions, against the keys."""
    from reread.evaluation.predictions import compare_files, score_file
    from reread.evaluation.scoring import scorable
    from reread.metrics.choices import require_keys
    from reread.outputs.terminal import comparison_lines, score_lines

    predictions = predictions or []
    if len(predictions) > 2:
        raise RereadError(f"The paired test compares two --predictions, and there are {len(predictions)}.")
    if predictions and (loading or saving.output):
        raise RereadError(
            "--predictions scores answers that are already made, so it takes no model and no -o."
        )
    task = TaskConfig().updated(given({"task": task})).task if predictions else _task(task, loading)
    with claim_output(saving, [data, *reader_inputs(loading)], _suffixes(task)):
        items = _read(data, task, files)
        if task == MULTIPLE_CHOICE:
            require_keys(items)
        if len(predictions) == 2:
            record = compare_files(predictions[0], predictions[1], task, items)
        elif predictions:
            record = score_file(predictions[0], task, items)
        else:
            run = start(loading, saving, items)
            items = scorable(run.reader, items)
            record = run.reader.description.task.score_answers(items, _answers(run, items, data, scored=True))
    if as_json:
        print_records([record])
    else:
        print(comparison_lines(record, predictions) if len(predictions) == 2 else score_lines(record))


def start(loading: Fields, saving: Saving, items: Sequence[Question | Example]) -> "ResumableRun":
    """Load the reader, once the results are known to fit their file."""
    from reread.reader.resumable import ResumableRun

    if saving.output:
        from reread.outputs.spreadsheet import check_fits

        check_fits(saving.output, items)
    return ResumableRun(loading, saving)


def _suffixes(task: str) -> Sequence[str]:
    return FOR_ANSWERS if task == MULTIPLE_CHOICE else FOR_ANY


def _single_item(fields: Fields, task: str, files: Fields) -> Any:
    if ("text" in fields) == (task == MULTIPLE_CHOICE):
        raise RereadError(
            f"--text is for a reader of examples, and --option for one of questions. This does {task}."
        )
    if "text" in fields:
        return Example(id="q1", **fields)
    return Question(**{"id": "q1", "options": [], "multiple": files.get("multiple", False), **fields})


def _task(named: str | None, loading: Fields) -> str:
    """The task that the data is read for. A reader knows its own, so --task only has to agree."""
    from reread.reader.saved import describe
    from reread.tasks.zero_shot import heuristic

    if "zero_shot" in loading:
        own = "classification" if heuristic(loading["zero_shot"]).item is Example else MULTIPLE_CHOICE
    else:
        own = describe(loading["model"][0]).task.name if "model" in loading else MULTIPLE_CHOICE
    if named and TaskConfig(task=named).task != own:
        raise RereadError(f"This reader does {own}. Make one for {named} with `reread train --task {named}`.")
    return own


def _read(data: Path, task: str, files: Fields) -> list[Any]:
    from reread.formats import read_items
    from reread.formats.options import ReadOptions

    return read_items(data, task, ReadOptions(**files))


def _answers(run: "ResumableRun", items: Sequence[Any], data: Path | None, *, scored: bool) -> Iterator[Any]:
    from reread.outputs.saving import save_answers
    from reread.reader.resumable import Work

    def write(path: Path, answers: Iterator[Answer | Prediction]) -> None:
        save_answers(path, items, answers, data.resolve().name if data else "one question", scored=scored)

    kind = Answer if isinstance(items[0], Question) else Prediction
    work: Work = Work("answering", run.reader.answer_all, kind.from_record, write)
    # On a terminal, answers that are printed show the progress by themselves.
    return run.results(items, work, bar=scored or not sys.stdout.isatty())
