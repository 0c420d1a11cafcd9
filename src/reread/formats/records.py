"""reread's own question records, as JSON or as the rows of a table that it wrote."""

import string
from collections.abc import Mapping, Sequence
from typing import Any

from reread.errors import RereadError, check_version, excerpt
from reread.formats.json_text import Record
from reread.formats.tables.headers import has_role
from reread.question import RECORD_VERSION, Question

_FIELDS = {"id", "passage", "question", "options", "correct", "multiple", "group", "meta", "format_version"}


def matches(records: Sequence[Record]) -> bool:
    """Anything looser, such as a letter for a key, is a user's own bank and is read as a table."""
    values = [record.value for record in records if isinstance(record.value, dict)]
    if not values or "format_version" in values[0]:
        return bool(values)
    keys = [value["correct"] for value in values if value.get("correct") is not None]
    indexed = (isinstance(key, list) and all(type(index) in (int, float) for index in key) for key in keys)
    other_names = {name for value in values for name in value} - _FIELDS
    options = values[0].get("options")
    plain = isinstance(options, list) and not any(isinstance(option, dict) for option in options)
    return plain and (not keys or any(indexed)) and not any(map(has_role, other_names))


def questions(record: Mapping[str, Any]) -> list[Question]:
    if not isinstance(record, dict):
        raise RereadError(f"A question record is a JSON object, not {excerpt(record)}.")
    check_version("The record", record.get("format_version", RECORD_VERSION), RECORD_VERSION)
    given = {name: value for name, value in record.items() if value is not None}
    if not isinstance(given.get("multiple", False), bool):
        raise RereadError(f"`multiple` must be true or false, not {excerpt(given['multiple'])}.")
    options = given["options"]
    own = {name: value for name, value in record.items() if name not in _FIELDS}
    question = Question(
        id=given.get("id", ""),
        passage=given.get("passage", ""),
        question=given.get("question", ""),
        options=[str(o) if type(o) in (int, float) else o for o in options]
        if type(options) is list
        else options,
        correct=[_whole(index) for index in key] if type(key := given.get("correct")) is list else key,
        multiple=given.get("multiple", False),
        group=str(given["group"]) if "group" in given else None,
        meta=given.get("meta", {}) | own,
    )
    return [question]


def _whole(index: Any) -> Any:
    return int(index) if isinstance(index, float) and index.is_integer() else index


def to_row(question: Question, width: int) -> dict[str, str]:
    """A question as cells, `width` options wide, from which `from_row` gives it back exactly."""
    options = [*question.options, *[""] * (width - len(question.options))]
    letters = ",".join(string.ascii_uppercase[index] for index in question.correct or ())
    return {
        "id": question.id,
        "passage": question.passage,
        "question": question.question,
        **dict(zip(string.ascii_uppercase, options, strict=False)),
        "answer": "" if question.correct is None else letters or "none",
        "multiple": "yes" if question.multiple else "",
        "group": question.group or "",
        # Only an empty last option needs this: any other empty cell at the end is no option.
        "option count": "" if question.options[-1] else str(len(question.options)),
    }


def from_row(row: Mapping[str, str]) -> list[Question]:
    options = [row[letter] for letter in string.ascii_uppercase if letter in row]
    count = int(row["option count"] or max((n for n, option in enumerate(options, 1) if option), default=0))
    key = row["answer"].replace(",", " ").upper().split()
    letters = list(string.ascii_uppercase[:count])
    if key != ["NONE"] and not set(key) <= set(letters):
        raise RereadError(f"Column 'answer' has {excerpt(row['answer'])}. Write an option's letter.")
    question = Question(
        id=row["id"],
        passage=row["passage"],
        question=row["question"],
        options=options[:count],
        correct=[letters.index(letter) for letter in key if letter != "NONE"] if key else None,
        multiple=bool(row["multiple"]),
        group=row["group"] or None,
    )
    return [question]
