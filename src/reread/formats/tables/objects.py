"""JSON objects with a user's own field names, as a sheet."""

import json
from collections.abc import Sequence

from reread.core import limits
from reread.core.errors import RereadError, excerpt
from reread.formats.json_text import Record
from reread.formats.problems import NotQuestions, Problems
from reread.formats.tables.headers import normalise
from reread.formats.tables.sheet import Cell, Row, Sheet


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
    rows = [Row.of(number, [_cell(fields.get(name)) for name in names]) for number, fields in objects]
    return Sheet(place, [Row(0, names), *rows], kind="objects")


def _flattened(fields: dict[object, object]) -> dict[str, object]:
    """An object's fields as columns. Its options may come as `{"A": ..., "B": ...}`, or as objects."""
    flat: dict[str, object] = {}
    for name, value in fields.items():
        holds_options = normalise(str(name)) in ("options", "choices", "answers")
        if holds_options and isinstance(value, dict):
            flat |= {f"option {label}": text for label, text in value.items()}
        elif holds_options and (options := _objects_with("text", value)):
            flat["options"] = [option["text"] for option in options]
            right = [chr(ord("A") + index) for index, option in enumerate(options) if _is_correct(option)]
            if right:
                flat["answer"] = ",".join(right)
        elif chat := _objects_with("role", value):
            flat[str(name)] = "\n\n".join(str(turn.get("content")) for turn in chat if turn["role"] == "user")
        else:
            flat[str(name)] = value
    return flat


def _objects_with(field: str, value: object) -> list[dict[str, object]]:
    """The value if it is a list of objects that all have this field, or else an empty list."""
    if isinstance(value, list) and all(isinstance(item, dict) and field in item for item in value):
        return value
    return []


def _is_correct(option: dict[str, object]) -> bool:
    flags = {normalise(name): flag for name, flag in option.items()}
    return True in (flags.get("correct"), flags.get("iscorrect"))


def _cell(value: object) -> Cell | str:
    if hasattr(value, "tolist"):  # NumPy's, from a data frame
        value = value.tolist()
    if value is None or value != value:  # NaN is how a data frame leaves a cell empty
        return ""
    if not isinstance(value, list | tuple | dict | bool):
        return str(value)
    text = json.dumps(value, ensure_ascii=False, default=str)
    return Cell(text, items=[str(_cell(item)) for item in value]) if isinstance(value, list | tuple) else text
