"""The manual's tables that are made from several records, but for those of the GPT recipe."""

from collections.abc import Iterator

from benchmarks.accuracy import shared_layers
from benchmarks.common import records
from benchmarks.common.figures import Cells, accuracy, gain, percent
from benchmarks.manual.cells import result
from reread.text.counting import counted


def on_gpt_table() -> Iterator[Cells]:
    record = records.load("ablations/gpt")
    rows = {(",".join(row["strategies"]), row["members"]): row for row in record["rows"]}
    shown = {
        "No strategy": rows["", 1],
        "Two plain models": rows["", 2],
        "Equation 2": rows["hl", 1],
        "With back and forth too": rows["hl,bf", 2],
    }
    plain = shown["No strategy"]
    ours = (percent(row["accuracy"]) for row in shown.values())
    seeds = counted(len(plain["by_seed"]), "seed")
    yield f"The paper's GPT on MC500, n = {plain['n']}", *shown
    yield f"[here](docs/results.md#on-the-papers-gpt): {seeds}, one epoch, no LM loss, and our `focus`", *ours
    yield "the paper's Table 4", "52.0", "54.0", "64.7", "64.8"


def default_table() -> Iterator[Cells]:
    sets = {
        "MC500": ("mctest", "mc500.test", "82.0", "1 story of 150"),
        "MC160": ("mctest", "mc160.test", "81.7", "9 stories of 60"),
        "RACE": ("race", None, "66.7", "its training split"),
        "SemEval-2018": ("semeval", None, "89.5", "its training split, and perhaps more"),
        "Story Cloze": ("story-cloze", None, "88.3", "its training split"),
        "MultiRC dev, F1a": ("multirc", None, "70.5", "its training split, and perhaps dev"),
    }

    def cells(name: str, group: str | None) -> Cells:
        scores = result(name)["groups"][group] if group else result(name)
        return percent(scores["f1a"]) if "f1a" in scores else accuracy(scores), f"{scores['n']:,}"

    yield "Set", "Large, int8", "n", "Base, fp32", "n", "The paper's best", "Seen in instruction tuning"
    for title, (name, group, papers, seen) in sets.items():
        base = "base/untrained/test" if group else f"base/{name}"
        yield title, *cells(f"large/{name}/test", group), *cells(base, group), papers, seen


def shared_layers_table() -> Iterator[Cells]:
    yield "Shared layers", "Accuracy", "Log loss", "Evidence is marked"
    for depth in shared_layers.DEPTHS:
        scores = result(f"shared-layers/{depth}")
        yield str(depth), percent(scores["accuracy"]), f"{scores['loss']:.3f}", percent(scores["evidence"])


def tuning_table() -> Iterator[Cells]:
    paired = result("tuning/paired/test")
    yield f"Possible Stories test, n = {paired['first']['n']}", "Untrained", "Trained", "Gain in points"
    yield "458 labels", *(percent(paired[side]["accuracy"]) for side in ("second", "first")), gain(paired)


def readers_table() -> Iterator[Cells]:
    readers = {
        "Flan-T5-large, the default": ("large/mctest", "default", "reread", "3.1 GB"),
        "`--model google/flan-t5-base`": ("base/int8", "light", "reread", "1 GB"),
        "`--fast`: the same, skimming": ("base/fast", "light", "reread `--fast`", "1 GB"),
    }
    yield "Reader, untrained", "MC500 test (n = 600)", "Questions a second", "Download", "Memory"
    for title, (name, contest, row, download) in readers.items():
        by_contender = {cells[0]: cells for cells in records.load(f"speed/{contest}")["table"]}
        _, speed, _, peak, *_ = by_contender[row]
        right = percent(result(f"{name}/test")["groups"]["mc500.test"]["accuracy"])
        yield title, f"{right}%", f"{float(speed):.1f}", download, f"{peak} GB"


def headlines_table() -> Iterator[Cells]:
    def cell(name: str, row: int, column: int) -> str:
        return records.load(name)["table"][row][column].split()[0]

    _, two_plain, *_, all_three = records.load("ablations/minilm")["rows"]
    unhighlighted, highlighted = (float(cell("speed/training", row, 2)) for row in (2, 3))
    accused, caught = records.load("audit/keys-test")["table"][1][4].split("; ")
    yield "Measured", "Result"
    yield (
        "[evidence](docs/checking.md#evidence), on 150 of MultiRC's questions",
        f"for {cell('evidence/marked', 1, 1)}, its first sentence is one that the set's authors marked",
    )
    yield (
        "[`audit`](docs/checking.md#how-well-it-finds-flaws), in banks of 30 MC500 test questions",
        f"it flags {caught}% of planted wrong keys, and {accused}% of sound ones",
    )
    yield (
        "[the three strategies](docs/results.md#with-100-labels), with our `focus` and `mutual` highlights, "
        "on MiniLM and 100 of MC500's labels",
        f"{percent(all_three['accuracy'])}% right against {percent(two_plain['accuracy'])}%, "
        "with two models each, over five seeds",
    )
    yield (
        "[training distilgpt2](docs/results.md#training-and-scoring) with the LM loss",
        f"{unhighlighted:.0f} times the speed of `GPT2DoubleHeadsModel` with no strategy, "
        f"and {highlighted:.1f} times with highlighting and focus",
    )


TABLES = {
    "headlines": headlines_table,
    "readers": readers_table,
    "on-gpt": on_gpt_table,
    "default": default_table,
    "shared-layers": shared_layers_table,
    "tuning": tuning_table,
}
