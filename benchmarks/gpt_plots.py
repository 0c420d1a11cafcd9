"""The two plots of docs/gpt-results.md, from the records that benchmarks/gpt.py left."""

import records
from gpt import ARCHITECTURES, SNAPSHOTS

from reread.metrics.plots import Panel, plot

# Each heuristic's metric, and what guessing gives.
HEURISTICS = {
    "CoLA": ("matthews", 0),
    "SST-2": ("accuracy", 0.509),
    "RACE": ("accuracy", 0.25),
    "DPRD": ("accuracy", 0.5),
}


def result(name: str) -> dict:
    return records.load(f"gpt/{name}")["result"]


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
    for data, (metric, chance) in HEURISTICS.items():
        lines = {
            shown: [(step, result(f"zero-shot/{name}-{step}-{data}")[metric]) for step in SNAPSHOTS]
            for name, shown in names.items()
        }
        guide = {"chance": [(SNAPSHOTS[0], chance), (SNAPSHOTS[-1], chance)]}
        panels.append(
            Panel(f"Zero-shot {data}: {metric}", "updates", lines, guide, (chance - 0.1, chance + 0.1))
        )
    return plot(panels)


if __name__ == "__main__":
    for draw in (layers, pretraining):
        (records.ROOT / "docs" / "images" / f"{draw.__name__}.svg").write_text(draw() + "\n")
