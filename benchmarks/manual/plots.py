"""The manual's plots, from the records."""

from benchmarks.accuracy.gpt import ARCHITECTURES, SNAPSHOTS
from benchmarks.common import inputs
from benchmarks.manual import cells
from benchmarks.manual.gpt_tables import GUESSING, PAPER
from benchmarks.strategies import transfer
from reread.metrics.plots import Panel, plot

STARTS = {"alone": "neither", "practice": "practice", "race": "RACE", "both": "both"}


def result(name: str) -> dict:
    return cells.result(f"gpt/{name}")


def labels() -> str:
    def points(start: str, part: str) -> list[tuple[int, float]]:
        counts = transfer.LABELS[start]
        return [(n, 100 * cells.result(f"transfer/{start}-{n}/{part}")["accuracy"]) for n in counts]

    panels = []
    for part in inputs.MC500_PARTS:
        lines = {title: points(start, part) for start, title in STARTS.items()}
        panels.append(Panel(f"MCTest {part}: % right", "labelled questions", lines))
    return plot(panels)


def layers() -> str:
    def accuracy(name: str) -> float:
        return result(f"ablation/{name}")["after"]["accuracy"]

    line = {"layers transferred": [(k, accuracy(f"layers-{k}")) for k in (0, 2, 4, 6)]}
    others = {"all, no auxiliary loss": "no-auxiliary-loss", "no pre-training": "no-pre-training"}
    guides = {label: [(0, accuracy(name)), (6, accuracy(name))] for label, name in others.items()}
    return plot([Panel("SST-2 dev accuracy", "layers of distilgpt2 that are transferred", line, guides)])


def pretraining() -> str:
    names = dict(zip(ARCHITECTURES, ("Transformer", "LSTM"), strict=True))
    curves = {shown: result(f"pretrain/{name}")["stages"][0]["curve"]["dev"] for name, shown in names.items()}
    panels = [Panel("Held-out perplexity", "updates", curves)]
    for data, chance in GUESSING.items():
        metric, _ = PAPER[data]
        lines = {
            shown: [(step, result(f"zero-shot/{name}-{step}-{data}")[metric]) for step in SNAPSHOTS]
            for name, shown in names.items()
        }
        guide = {"chance": [(SNAPSHOTS[0], chance), (SNAPSHOTS[-1], chance)]}
        panels.append(
            Panel(f"Zero-shot {data}: {metric}", "updates", lines, guide, (chance - 0.1, chance + 0.1))
        )
    return plot(panels)


PLOTS = (labels, layers, pretraining)
