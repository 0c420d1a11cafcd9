"""The model card that is saved with a reader: what it was trained on, how, and its learning curve."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from reread.files import write_lines
from reread.outputs.plots import learning_curves
from reread.settings import MULTIPLE_CHOICE


def model_card(manifest: Mapping[str, Any]) -> str:
    members = [
        {"member": n, "model": m["model"], **m["reading"]} for n, m in enumerate(manifest["members"], 1)
    ]
    task = manifest["task"]
    does = (
        "answers multiple-choice questions about"
        if task["name"] == MULTIPLE_CHOICE
        else f"does {task['name']} on"
    )
    lines = [
        "# A reread reader",
        "",
        f"It {does} English text: `reread answer DATA --model FOLDER`.",
        "The licences of its backbone and of its training data apply to it.",
        "",
        *_table([task | member for member in members]),
    ]
    for run in manifest["history"]:
        lines += _run(run)
    if not manifest["history"]:
        lines += ["", "It has not been trained by reread."]
    return "\n".join(lines) + "\n"


def pretraining_card(run: Mapping[str, Any]) -> str:
    lines = [
        "# A language model, pre-trained with reread",
        "",
        f"It has {run['parameters']:,} parameters: `reread train DATA --backbone FOLDER`.",
        "The licences of its text, and of any model that it was continued from, apply to it.",
    ]
    return "\n".join(lines + _run(run)) + "\n"


def draw_curves(folder: Path, stages: Sequence[Mapping[str, Any]]) -> None:
    if drawn := [stage for stage in stages if stage.get("curve")]:
        write_lines(folder / "learning-curve.svg", [learning_curves(drawn)])


def _run(run: Mapping[str, Any]) -> list[str]:
    stages = [{key: value for key, value in stage.items() if key != "curve"} for stage in run["stages"]]
    made = f"{run['date']}, on {run['hardware']}, with {run['software']}."
    return ["", f"## Trained from `{run['backbone']}`", "", run["summary"], "", made, "", *_table(stages)]


def _table(records: list[dict[str, Any]]) -> list[str]:
    """A column for each record, since they have more keys than fit across a page."""
    keys = list(dict.fromkeys(key for record in records for key in record))
    rows = [_row([key, *(record.get(key, "") for record in records)]) for key in keys]
    return [rows[0], _row(["---"] * (len(records) + 1)), *rows[1:]]


def _row(cells: Iterable[object]) -> str:
    texts = (" ".join(str(cell).split()).replace("|", r"\|").replace("<", "&lt;") for cell in cells)
    return "| " + " | ".join(texts) + " |"
