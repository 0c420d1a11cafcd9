"""The commands that use a reader: answer and eval."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from typer import Argument, Option

from reread.cli.flags import (
    DATA_HELP,
    AsJson,
    DataPath,
    TaskName,
    file_flags,
    flag,
    reader_flags,
    with_flags,
)
from reread.cli.output import FOR_ANSWERS, FOR_ANY, claim_output, output_flags, print_records, reader_inputs
from reread.core.errors import RereadError
from reread.core.example import Example, Prediction
from reread.core.files import Fields
from reread.core.question import Answer, Question
from reread.core.settings import MULTIPLE_CHOICE, TaskConfig
from reread.reader.journal import OutputConfig

if TYPE_CHECKING:
    from reread.reader.resumable import ResumableRun

_ONE = "One question or example, in place of a file"


class _TypedItem(NamedTuple):
    """A question or an example that is given by flags."""

    fields: Fields  # empty if there is none
    passage_file: Path | None


def _item_flags(
    passage: Annotated[str | None, flag(_ONE, "The passage.")] = None,
    passage_file: Annotated[Path | None, flag(_ONE, "A text or document that has the passage.")] = None,
    question: Annotated[str | None, flag(_ONE, "What is asked.")] = None,
    option: Annotated[list[str] | None, flag(_ONE, "An option. Repeat it.")] = None,
    text: Annotated[list[str] | None, flag(_ONE, "An example's text. Twice for a pair.")] = None,
) -> _TypedItem:
    if passage_file:
        from reread.formats.prose import read_passage

        if passage is not None:
            raise RereadError("Give --passage or --passage-file, not both.")
        passage = read_passage(passage_file)
    parts = {"passage": passage, "question": question, "options": option}
    fields = {name: value for name, value in parts.items() if value}
    if text and (fields or len(text) > 2):
        raise RereadError("An example is one or two --text, and has no passage, question or option.")
    if text:
        return _TypedItem(dict(zip(("text", "second"), text, strict=False)), None)
    return _TypedItem(fields, passage_file)


@with_flags(saving=output_flags, typed=_item_flags, loading=reader_flags, files=file_flags)
def answer(
    data: Annotated[Path | None, Argument(help=DATA_HELP, show_default=False)] = None,
    as_json: AsJson = False,
    why: Annotated[bool, Option("--why", help="Show the passage, and every option's evidence.")] = False,
    task: TaskName = None,
    *,
    saving: OutputConfig,
    typed: _TypedItem,
    loading: Fields,
    files: Fields,
) -> None:
    """Answer a file of questions or examples, or one given by flags."""
    from reread.outputs import terminal

    if bool(data) == bool(typed.fields):
        raise RereadError(
            "Give either a file of questions, or one: --passage, --question and two or more --option."
        )
    task = _task_of_reader(task, loading)
    with claim_output(saving, [data, typed.passage_file, *reader_inputs(loading)], _suffixes(task)):
        items = _read(data, task, files) if data else [_make_item(typed.fields, task, files)]
        results = _results(start_run(loading, saving, items), items, data, scored=False)
        for number, (item, result) in enumerate(zip(items, results, strict=True)):
            if as_json:
                print_records([result.to_record()])
            elif saving.path:
                continue
            elif isinstance(item, Example):
                print(terminal.prediction_line(item, result, with_id=data is not None))
            else:
                if number > 0:
                    print()
                terminal.show_answer(item, result, with_id=data is not None, why=why)


@with_flags(saving=output_flags, loading=reader_flags, files=file_flags)
def evaluate(
    data: DataPath,
    predictions: Annotated[
        list[Path] | None,
        Option(help="Score this file of `id` and `chosen` or `label`, with no model. Two get a paired test."),
    ] = None,
    as_json: AsJson = False,
    task: TaskName = None,
    *,
    saving: OutputConfig,
    loading: Fields,
    files: Fields,
) -> None:
    """Score a reader, or a file of predictions, against the keys."""
    from reread.outputs.terminal import comparison_lines, score_lines

    if predictions and (loading or saving.path):
        raise RereadError(
            "--predictions scores answers that are already made, so it takes no model and no -o."
        )
    if predictions:
        record = _score_predictions(data, predictions, task_name(task), files)
    else:
        record = _score_reader(data, _task_of_reader(task, loading), saving, loading, files)
    if as_json:
        print_records([record])
    elif predictions and len(predictions) == 2:
        print(comparison_lines(record, predictions))
    else:
        print(score_lines(record))


def task_name(named: str | None) -> str:
    """The task of `--task`, checked."""
    return TaskConfig(task=named).task if named else MULTIPLE_CHOICE


def start_run(loading: Fields, saving: OutputConfig, items: Sequence[Question | Example]) -> "ResumableRun":
    """Load the reader, once the results are known to fit their file."""
    from reread.reader.resumable import ResumableRun

    if saving.path:
        from reread.outputs.spreadsheet import check_fits

        check_fits(saving.path, items)
    return ResumableRun(loading, saving)


def _score_predictions(data: Path, predictions: Sequence[Path], task: str, files: Fields) -> Fields:
    from reread.evaluation.predictions import compare_files, score_file

    if len(predictions) > 2:
        raise RereadError(f"The paired test compares two --predictions, and there are {len(predictions)}.")
    items = _read_keyed(data, task, files)
    if len(predictions) == 2:
        return compare_files(predictions[0], predictions[1], task, items)
    return score_file(predictions[0], task, items)


def _score_reader(data: Path, task: str, saving: OutputConfig, loading: Fields, files: Fields) -> Fields:
    from reread.evaluation.scoring import scorable

    with claim_output(saving, [data, *reader_inputs(loading)], _suffixes(task)):
        items = _read_keyed(data, task, files)
        run = start_run(loading, saving, items)
        items = scorable(run.reader, items)
        return run.reader.description.task.score_answers(items, _results(run, items, data, scored=True))


def _suffixes(task: str) -> Sequence[str]:
    return FOR_ANSWERS if task == MULTIPLE_CHOICE else FOR_ANY


def _make_item(fields: Fields, task: str, files: Fields) -> Question | Example:
    is_example = "text" in fields
    if is_example == (task == MULTIPLE_CHOICE):
        raise RereadError(
            f"--text is for a reader of examples, and --option for one of questions. This does {task}."
        )
    if is_example:
        return Example(id="q1", **fields)
    return Question(**{"id": "q1", "options": [], "multiple": files.get("multiple", False), **fields})


def _task_of_reader(named: str | None, loading: Fields) -> str:
    """The task that the data is read for. A reader knows its task, so --task only has to agree."""
    from reread.reader.saved import describe
    from reread.tasks.zero_shot import heuristic

    task = MULTIPLE_CHOICE
    if "zero_shot" in loading:
        if heuristic(loading["zero_shot"]).item is Example:
            task = "classification"
    elif "model" in loading:
        task = describe(loading["model"][0]).task.name
    if named and task_name(named) != task:
        raise RereadError(
            f"This reader does {task}. Make one for {named} with `reread train --task {named}`."
        )
    return task


def _read(data: Path, task: str, files: Fields) -> list[Any]:
    from reread.formats import read_items
    from reread.formats.options import ReadOptions

    return read_items(data, task, ReadOptions(**files))


def _read_keyed(data: Path, task: str, files: Fields) -> list[Any]:
    from reread.metrics.choices import require_keys

    items = _read(data, task, files)
    if task == MULTIPLE_CHOICE:
        require_keys(items)
    return items


def _results(run: "ResumableRun", items: Sequence[Any], data: Path | None, *, scored: bool) -> Iterator[Any]:
    """An answer for each question, or a prediction for each example."""
    from reread.outputs.saving import save_answers
    from reread.reader.resumable import Work

    title = data.resolve().name if data else "one question"

    def write(path: Path, results: Iterator[Answer | Prediction]) -> None:
        save_answers(path, items, results, title, scored=scored)

    kind = Answer if isinstance(items[0], Question) else Prediction
    work: Work = Work("answering", run.reader.answer_all, kind.from_record, write)
    # On a terminal, answers that are printed show the progress by themselves.
    return run.results(items, work, shows_progress=scored or not sys.stdout.isatty())
