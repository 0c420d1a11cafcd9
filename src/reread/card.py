"""The model card that is saved with a reader: what it was trained on, and how."""

from collections.abc import Iterable, Mapping
from typing import Any


def model_card(manifest: Mapping[str, Any]) -> str:
    members = [
        {"member": n, "model": m["model"], **m["reading"]} for n, m in enumerate(manifest["members"], 1)
    ]
    lines = [
        "# A reread reader",
        "",
        "It answers multiple-choice questions about English text: `reread answer QUESTIONS --model FOLDER`.",
        "The licences of its backbone and of its training data apply to it.",
        "",
        *_table(members),
    ]
    for run in manifest["history"]:
        lines += ["", f"## Trained from `{run['backbone']}`", "", run["summary"], ""]
        lines += [f"{run['date']}, on {run['hardware']}, with {run['software']}.", ""]
        lines += _table(run["stages"])
    if not manifest["history"]:
        lines += ["", "It has not been trained by reread."]
    return "\n".join(lines) + "\n"


def _table(records: list[dict[str, Any]]) -> list[str]:
    """A column for each record, since they have more keys than fit across a page."""
    keys = list(dict.fromkeys(key for record in records for key in record))
    rows = [_row([key, *(record.get(key, "") for record in records)]) for key in keys]
    return [rows[0], _row(["---"] * (len(records) + 1)), *rows[1:]]


def _row(cells: Iterable[object]) -> str:
    texts = (" ".join(str(cell).split()).replace("|", r"\|").replace("<", "&lt;") for cell in cells)
    return "| " + " | ".join(texts) + " |"
