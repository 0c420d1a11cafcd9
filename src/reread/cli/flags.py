"""Flags that several commands share. A group is a function, and its parameters are the flags."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from reread.core.errors import RereadError
from reread.core.settings import DEFAULT_READER
from reread.text.labels import as_number

DATA_HELP = "A file, folder or archive of questions. The format is detected."

DataPath = Annotated[Path, Argument(help=DATA_HELP, show_default=False)]
Output = Annotated[Path | None, Option("-o", "--output", help="Write .xlsx, .csv, .tsv, .jsonl or .html.")]
QuestionsOutput = Annotated[
    Path | None,
    Option(
        "-o",
        "--output",
        help="Write .xlsx, .csv, .tsv or .jsonl; .docx to print; .xml or .gift for Moodle; .zip for Canvas.",
    ),
]
AlwaysJson = Annotated[bool, Option("--json", hidden=True)]  # accepted where nothing else is ever printed
AsJson = Annotated[bool, Option("--json", help="Print JSON, one object a line.")]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace the output without asking, and any unfinished run.")
]
Resume = Annotated[bool, Option("--resume", help="Continue an interrupted run of the same command.")]
CorpusPath = Annotated[Path | None, Option(help="An index, or text, for questions that have no passage.")]
Focus = Annotated[
    int | None, Option(help="Read only the best sentences, up to this many tokens. 0: no budget.")
]
Window = Annotated[int | None, Option(help="The most tokens in one sequence.")]
TaskName = Annotated[str | None, Option(help="multiple-choice, classification, entailment or similarity.")]
Device = Annotated[str | None, Option(help="cpu, cuda, cuda:N or mps. [default: the best there is]")]
Threads = Annotated[int | None, Option(help="CPU threads.")]


def with_flags(**groups: Callable[..., Any]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command the flags of each group. It receives the group's result under the group's name."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        flags = {name: inspect.signature(group).parameters for name, group in groups.items()}
        declared = inspect.signature(command).parameters.values()
        own = [p for p in declared if p.name not in groups and p.kind != p.VAR_KEYWORD]
        parameters = [*own, *(flag for group in flags.values() for flag in group.values())]

        @wraps(command)
        def run(**values: Any) -> None:
            results = {
                name: groups[name](**{f: values.pop(f) for f in names}) for name, names in flags.items()
            }
            command(**values, **results)

        vars(run)["__signature__"] = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in parameters])
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def given(flags: dict[str, Any]) -> dict[str, Any]:
    """The flags that were passed. The library has the defaults for the rest."""
    return {name: value for name, value in flags.items() if value is not None}


def file_flags(
    split: Annotated[str | None, Option(help="train, dev or test; narrow it as in test/middle.")] = None,
    limit: Annotated[int | None, Option(help="Take only the first N questions.")] = None,
    sample: Annotated[int | None, Option(help="Take N at random, the same ones every time.")] = None,
    sheet: Annotated[str | None, Option(help="Read only this sheet of a workbook.")] = None,
    column: Annotated[
        list[str] | None,
        Option(metavar="ROLE=NAME", help="Say what a column holds. ROLE= says that none does."),
    ] = None,
    keys: Annotated[str | None, Option(help="How keys are written: letters, from-1, from-0 or text.")] = None,
    multiple: Annotated[bool | None, Option("--multiple", help="Any number of options may be right.")] = None,
    fill_passages: Annotated[
        bool | None, Option(help="A blank passage cell takes the one above. [default: on]")
    ] = None,
    keep_html: Annotated[bool | None, Option("--keep-html", help="Leave HTML in cells as it is.")] = None,
    skip_bad_rows: Annotated[bool | None, Option("--skip-bad-rows", help="Count bad rows and go on.")] = None,
) -> dict[str, Any]:
    flags = given(locals())
    for pair in flags.pop("column", ()):
        role, equals, name = pair.partition("=")
        if not equals:
            raise RereadError(f"--column takes ROLE=NAME, as in --column passage=Text, not {pair!r}.")
        flags.setdefault("columns", {}).setdefault(role.strip().lower(), []).append(name)
    return flags


def reader_flags(
    model: Annotated[
        list[str] | None,
        Option(
            help="A folder, a hub name, name@revision, or a server such as http://localhost:8080/v1. "
            f"Repeat for an ensemble. [default: {DEFAULT_READER}]"
        ),
    ] = None,
    strategies: Annotated[str | None, Option(help="bf also reads backwards, with the same model.")] = None,
    fast: Annotated[
        bool | None, Option("--fast", help="Skim first. With no --model, use Flan-T5-base.")
    ] = None,
    exact: Annotated[bool | None, Option("--exact", help="Full precision, in place of int8.")] = None,
    evidence: Annotated[
        str | None,
        Option(help="attention, ablation or overlap. [default: attention for Flan-T5, else overlap]"),
    ] = None,
    abstain: Annotated[
        bool | None, Option("--abstain", help="Choose nothing where the passage does not say.")
    ] = None,
    served_model: Annotated[str | None, Option(help="Which of the server's models.")] = None,
    requests: Annotated[int | None, Option(help="Requests to a server, side by side. [default: 4]")] = None,
    scoring: Annotated[
        str | None, Option(help="For an untrained causal model: letters or likelihood.")
    ] = None,
    zero_shot: Annotated[
        str | None, Option(help="For a causal model: acceptability, sentiment, multiple-choice or winograd.")
    ] = None,
    threshold: Annotated[
        str | None, Option(help="For acceptability: a log-probability, or labelled data to fit one on.")
    ] = None,
    corpus: CorpusPath = None,
    focus: Focus = None,
    window: Window = None,
    search: Annotated[
        str | None, Option(help="meaning or words: how a passage is searched if it exceeds the window.")
    ] = None,
    device: Device = None,
    threads: Threads = None,
) -> dict[str, Any]:
    flags = given(locals())
    return flags if (number := as_number(threshold)) is None else flags | {"threshold": number}


def practice_flags(
    n_q: Annotated[int | None, Option(help="Practice questions a passage. [default: 10]")] = None,
    n_s: Annotated[int | None, Option(help="Most sentences in a practice question. [default: 3]")] = None,
    n_c: Annotated[int | None, Option(help="Most blanks in a practice question. [default: 4]")] = None,
    n_t: Annotated[int | None, Option(help="Most words in a blank. [default: 4]")] = None,
    distractors: Annotated[str | None, Option(help="fresh, or the paper's edits of the key.")] = None,
) -> dict[str, Any]:
    return given(locals())
