"""The manual's tables on the GPT recipe."""

from collections.abc import Iterator

from benchmarks.accuracy import gpt
from benchmarks.common.figures import Cells
from benchmarks.manual.cells import minutes, result

# Each set's metric, and the paper's test score after fine-tuning.
PAPER = {
    "CoLA": ("matthews", "0.454"),
    "MRPC": ("accuracy", "F1 0.823"),
    "RTE": ("accuracy", "0.560"),
    "SST-2": ("accuracy", "0.913"),
    "STS-B": ("pearson", "0.820"),
    "RACE": ("accuracy", "0.590"),
    "DPRD": ("accuracy", "none"),
}
GUESSING = {"CoLA": 0, "SST-2": 0.509, "RACE": 0.25, "DPRD": 0.5}


def score(scores: dict, data: str) -> str:
    """A set's metric, which is named unless it is accuracy."""
    metric, _ = PAPER[data]
    shown = f"{scores[metric]:.3f}"
    if metric != "accuracy":
        shown = f"{metric.capitalize()} {shown}"
    if metric != "matthews":
        shown += " ({:.3f} to {:.3f})".format(*scores["interval"])
    if data == "MRPC":
        shown += f"; F1 {scores['f1']:.3f}"
    return shown


def glue_table() -> Iterator[Cells]:
    yield "Row", "Changed from the defaults", "n", "Dev", "Majority", "Paper", "Minutes"
    for row, (data, flags) in gpt.GLUE.items():
        name = f"gpt/{row}"
        after = result(name)["after"]
        metric, papers = PAPER[data]
        majority = f"{after['majority']:.3f}" if metric == "accuracy" else ""
        changed = f"`{flags}`" if flags else "nothing"
        yield f"`{row}`", changed, f"{after['n']:,}", score(after, data), majority, papers, minutes(name)


def zero_shot_table() -> Iterator[Cells]:
    yield "Row", "Heuristic", "n", "Here", "Guessing", "Paper, fine-tuned"
    for data, arguments in gpt.ZERO_SHOT.items():
        row = f"zero-shot/gpt2-{data}"
        heuristic = arguments.partition("--zero-shot ")[2].split()[0]
        scores = result(f"gpt/{row}")
        yield (
            f"`{row}`",
            heuristic,
            f"{scores['n']:,}",
            score(scores, data),
            str(GUESSING[data]),
            PAPER[data][1],
        )


TABLES = {
    "glue": glue_table,
    "zero-shot": zero_shot_table,
}
