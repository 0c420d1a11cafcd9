"""Where practice and transfer help: MiniLM on MC500, from four starts, with 0, 100 and 600 labels."""

from functools import partial

from benchmarks.common import inputs, readers

# A row is named by its start and its number of labels, as `race-100` is.
LABELS = {"alone": (100, 600), "practice": (0, 100, 600), "race": (0, 100, 600), "both": (0, 100, 600)}

# The last weights are kept, so dev data only sets the temperature.
_TARGET = f"{inputs.MC500_TRAINING} --dev-limit 24 --evaluations 1 --no-fall-back"


def measure(start: str, labels: int, threads: int) -> None:
    row = f"transfer/{start}-{labels}"
    readers.train(row, _arguments(start, labels, threads), threads, inputs.MC500_PARTS)
    for part, data in inputs.MC500_PARTS.items():
        for control in _controls(start, labels):
            readers.compare(f"{row}-against-{control}", part, data, row, f"transfer/{control}")


def _arguments(start: str, labels: int, threads: int) -> str:
    """Those of `reread train`."""
    if start == "alone":
        return f"{_TARGET} --sample {labels} --backbone {inputs.MINILM} --strategies hl"
    if labels:
        return f"{_TARGET} --sample {labels} --backbone {_provide(start, threads)}"
    if start == "both":
        return f"laptop/minilm-practice --backbone {_provide('race', threads)}"
    return f"laptop/minilm-{start}"


def _provide(start: str, threads: int) -> str:
    """The folder of a start's reader, which is trained unless it is on this machine."""
    row = f"transfer/{start}-0"
    readers.provide(row, _arguments(start, 0, threads), threads)
    return readers.folder(row)


def _controls(start: str, labels: int) -> list[str]:
    """The rows that this one is tested against."""
    controls = []
    if labels and start != "alone":
        controls.append(f"alone-{labels}")
    if start == "both":
        controls.append(f"race-{labels}")
    if start == "race" and not labels:
        controls.append("practice-0")
    return controls


ROWS = {
    f"transfer/{start}-{labels}": partial(measure, start, labels)
    for start, counts in LABELS.items()
    for labels in counts
}
