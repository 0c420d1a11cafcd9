"""Answer keys. A file has one convention, and it is decided from all of its rows."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from reread.core.errors import excerpt
from reread.formats.marks import truth
from reread.formats.problems import Choice, Unclear

Key = tuple[int, ...]

DESCRIPTIONS = {
    "letters": "letters",
    "from-1": "numbers counted from 1",
    "from-0": "numbers counted from 0",
    "text": "the right option's own text",
}

_NAME = r"(?:(?:option|choice|answer|opt)[\s_-]*)"
_LETTER = re.compile(rf"{_NAME}?[(\[]?([a-z])[)\]]?[.:]?", re.IGNORECASE)
_LETTER_AND_TEXT = re.compile(r"\(?([a-z])(?:\s*+[-–—=.):]+\s*+|\s++)(.+)", re.IGNORECASE | re.DOTALL)
_NUMBER = re.compile(rf"{_NAME}?[(\[]?([0-9]{{1,2}})(?:\.0*)?[)\]]?", re.IGNORECASE)
_BETWEEN = re.compile(r"(?:[,;/|&+\s]|\band\b)+")


class Keyed(NamedTuple):
    """A row's key as it is written, and the options that it may name."""

    row: int
    key: str
    options: Sequence[str]  # with their gaps, so that an empty cell does not shift the key
    headers: Sequence[str] = ()  # of the option columns
    multiple: bool = False
    key_items: Sequence[str] | None = None  # if the key's cell holds a list


def decide(rows: Sequence[Keyed]) -> str:
    """The convention that fits the most rows. Where two fit as well and disagree, the user has to say."""
    if all(len(row.key) > 1 and _by_header(row.key, row) for row in rows):
        return "letters"
    readings = {convention: [parse(row, convention) for row in rows] for convention in DESCRIPTIONS}
    fits = {convention: sum(key is not None for key in keys) for convention, keys in readings.items()}
    best, *rivals = [convention for convention in fits if fits[convention] == max(fits.values())]
    if {best, *rivals} == {"from-0", "from-1"} and rows[0].headers and rows[0].headers[0].endswith("0"):
        return "from-0"  # as the columns are
    for rival in rivals:
        for row, one, other in zip(rows, readings[best], readings[rival], strict=True):
            if None not in (one, other) and one != other:
                raise Unclear(
                    f"The keys could be {DESCRIPTIONS[best]} or {DESCRIPTIONS[rival]}, and it matters: "
                    f"see {excerpt(row.key)} in row {row.row}.",
                    Choice("keys", best),
                    Choice("keys", rival),
                )
    return best


def parse(row: Keyed, convention: str) -> Key | None:
    """The options that a key names; None if it does not fit the convention, or names an empty cell."""
    if row.key == "[]" or (row.multiple and row.key.casefold() == "none" and not _by_text(row.key, row)):
        return ()
    truths = list(map(truth, filter(None, row.options)))
    if set(truths) == {True, False} and len(row.options) == 2 and truth(row.key) is not None:
        return (truths.index(truth(row.key)),)
    whole = _read(row.key, row, convention) if row.key_items is None else None
    if whole is None:
        parts = _parts(row.key, convention) if row.key_items is None else row.key_items
        found = [_read(part.strip(), row, convention) for part in parts]
        if not found or None in found:
            return None
        whole = tuple(index for key in found for index in key or ())
    fits = len(set(whole)) == len(whole) and all(0 <= i < len(row.options) and row.options[i] for i in whole)
    return tuple(sorted(whole)) if fits else None


def _parts(key: str, convention: str) -> list[str]:
    if convention == "text":
        return re.split(r"[;|\n]" if re.search(r"[;|\n]", key) else ", ", key)
    if convention == "letters" and re.fullmatch("[A-Z]+", key) and list(key) == sorted(key):
        return list(key)
    unnamed = re.sub(_NAME, "", key, flags=re.IGNORECASE)
    return [part.strip("'\"") for part in _BETWEEN.split(unnamed.strip("[]")) if part]


def _read(key: str, row: Keyed, convention: str) -> Key | None:
    if convention == "letters":
        return _by_letter(key, row)
    if convention == "text":
        return _by_text(key, row)
    first = 1 if convention == "from-1" else 0
    match = _NUMBER.fullmatch(key)
    return (int(match[1]) - first,) if match else None


def _by_letter(key: str, row: Keyed) -> Key | None:
    if match := _LETTER.fullmatch(key):
        return (ord(match[1].upper()) - ord("A"),)
    if match := _LETTER_AND_TEXT.fullmatch(key):
        index = ord(match[1].upper()) - ord("A")
        if index < len(row.options):
            option = _plain(row.options[index])
            return (index,) if _plain(match[2]) in (option, f"({option})") else None
    return _by_header(key, row)


def _by_header(key: str, row: Keyed) -> Key | None:
    """A column's own header, such as "Option 2", is as sure as a letter."""
    named = [index for index, header in enumerate(row.headers) if _squeezed(header) == _squeezed(key)]
    return tuple(named) if named and not key.isdigit() else None


def _by_text(key: str, row: Keyed) -> Key | None:
    for form in (str, _plain):
        found = [index for index, option in enumerate(row.options) if form(option) == form(key)]
        if found:
            return (found[0],) if len(found) == 1 else None
    # The options may have lost the letters that the key still has, as in "B. Paris".
    return _by_letter(key, row) if _LETTER_AND_TEXT.fullmatch(key) else None


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).removesuffix(".")


def _squeezed(text: str) -> str:
    return re.sub(r"[\s_]", "", text.casefold())
