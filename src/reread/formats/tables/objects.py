"""JSON objects with a user's own field names, as a sheet."""

import json
from collections.abc import Sequence
from typing import Any

from reread.core import limits
from reread.core.errors import RereadError, excerpt
from reread.formats.json_text import Record
from reread.formats.problems import NotQuestions, Problems
from reread.formats.tables.headers import normalise
from reread.formats.tables.sheet import Listed, Row, Sheet


def sheet(records: Sequence[Record], place: str, problems: Problems) -> Sheet:
    if not any(isinstance(record.value, dict) for record in records):
        raise NotQuestions(f"{place} holds no objects, so no questions.")
    objects = []
    for record in records:
        if isinstance(record.value, dict):
            objects.append((record.row, _flattened(record.value)))
        else:
            problems.add(record.place, f"A question is an object, not {excerpt(record.value)}.")
    names = list(dict.fromkeys(name for _, fields in objects for name in fields))
    if len(names) * len(objects) > limits.SHEET_CELLS:
        raise RereadError(f"{place} has so many field names that it is over {limits.SHEET_CELLS:,} cells.")
    rows = [Row(number, [_cell(fields.get(name)) for name in names]) for number, fields in objects]
    return Sheet(place, [Row(0, names), *rows], kind="objects")


def _flattened(fields: dict[Any, Any]) -> dict[str, Any]:
    """Options may come as `{"A": ..., "B": ...}`, or as objects that say whether they are correct."""
    flat: dict[str, Any] = {}
    for name, value in fields.items():
        holds_options = normalise(str(name)) in ("options", "choices", "answers")
        if holds_options and isinstance(value, dict):
            flat |= {f"option {label}": text for label, text in value.items()}
        elif (
            holds_options
            and isinstance(value, list)
            and value
            and all(isinstance(v, dict) and "text" in v for v in value)
        ):
            flat["options"] = [option["text"] for option in value]
            flags = [{normalise(key): flag for key, flag in option.items()} for option in value]
            right = [
                chr(ord("A") + i)
                for i, f in enumerate(flags)
                if True in (f.get("correct"), f.get("iscorrect"))
            ]
            flat |= {"answer": ",".join(right)} if right else {}
        elif isinstance(value, list) and value and all(isinstance(v, dict) and "role" in v for v in value):
            flat[str(name)] = "\n\n".join(
                str(v.get("content")) for v in value if v["role"] == "user"
            )  # a chat
        else:
            flat[str(name)] = value
    return flat


def _cell(value: Any) -> str:
    value = value.tolist() if hasattr(value, "tolist") else value  # NumPy's, from a data frame
    if value is None or value != value:  # NaN is how a data frame leaves a cell empty
        return ""
    if isinstance(value, list | tuple):
        cell = Listed(json.dumps(value, ensure_ascii=False, default=str))
        cell.items = [_cell(item) for item in value]
        return cell
    return (
        json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, dict | bool) else str(value)
    )
