"""Where practice and transfer help: MiniLM on MC500, from four starts, with 0, 100 and 600 labels."""

from functools import partial

from benchmarks.common import inputs, readers

# A row is named by its start and its number of labels, as `race-100` is.
LABELS = {"alone": (100, 600), "practice": (0, 100, 600), "race": (0, 100, 600), "both": (0, 100, 600)}

# The last weights are kept, so dev data only sets the temperature.
_TARGET = f"{inputs.MC500_TRAINING} --dev-limit 24 --evaluations 1 --no-fall-back"


def measure(start: str, labels: int, threads: int) -> None:
    row = f"transfer/{start}-{labels}"
    for earlier in _built_on(start, labels):
        readers.provide(f"transfer/{earlier}-0", _arguments(earlier, 0), threads)
    readers.train(row, _arguments(start, labels), threads, inputs.MC500_PARTS)
    for part, data in inputs.MC500_PARTS.items():
        for control in _controls(start, labels):
            readers.compare(f"{row}-against-{control}", part, data, row, f"transfer/{control}")


def _built_on(start: str, labels: int) -> list[str]:
    """The starts whose readers this row needs, in the order in which they are trained."""
    starts = []
    if start == "both":
        starts.append("race")
    if labels and start != "alone":
        starts.append(start)
    return starts


def _arguments(start: str, labels: int) -> str:
    """Those of `reread train`."""
    if start == "alone":
        return f"{_TARGET} --sample {labels} --backbone {inputs.MINILM} --strategies hl"
    if labels:
        return f"{_TARGET} --sample {labels} --backbone {readers.folder(f'transfer/{start}-0')}"
    if start == "both":
        return f"laptop/minilm-practice --backbone {readers.folder('transfer/race-0')}"
    return f"laptop/minilm-{start}"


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
