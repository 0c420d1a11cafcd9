"""What people put in cells: labels before options, and whole lists of options."""

import json
import re
import string
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

from reread.core.errors import RereadError, excerpt
from reread.formats.styled import cut

_QUOTED = re.compile(r"""'((?:[^'\\]|\\.)*+)'|"((?:[^"\\]|\\.)*+)\"""")
_LABEL = re.compile(r"(?<![^\s|;])\(?([A-Za-z])(?:\)\s*|[.:]\s+|\.(?![A-Za-z]\.))")
_SEPARATORS = ("\n", "|", ";", ",")


def without_labels(options: Sequence[str]) -> list[str] | None:
    """The options of "A. red", "(B)blue"; None unless each starts with its own letter."""
    labels = [_LABEL.match(option) for option in options]
    for option, label, letter in zip(options, labels, string.ascii_uppercase, strict=False):
        if option and not (label and label[1].upper() == letter and label.end() < len(option)):
            return None
    return [cut(option, label.end() if label else 0) for option, label in zip(options, labels, strict=True)]


def list_separator(cells: Sequence[str]) -> str | None:
    """What parts the options in a column of lists. A comma counts only if every row has as many."""
    plain = [cell for cell in cells if cell and _explicit_list(cell) is None]
    for separator in _SEPARATORS:
        counts = [len(_split(cell, separator)) - 1 for cell in plain]
        if 2 * sum(map(bool, counts)) > len(counts) and (separator != "," or len(set(counts)) == 1):
            return separator
    return None


def split_list(cell: str, separator: str | None) -> list[str]:
    items = _explicit_list(cell)
    if items is not None:
        return items
    is_in_a_number = separator == "," and ", " not in cell and re.search(r"\d,0\d\d\b", cell)
    if cell and (separator is None or is_in_a_number):
        raise RereadError(f"It is not clear where the options in {excerpt(cell)} part. Put | between them.")
    return _split(cell, separator or "|")


def _split(cell: str, separator: str) -> list[str]:
    """The items of a list, in which an empty line is none."""
    is_spaced = separator == "," and ", " in cell  # then a comma between digits is a number's
    breaks = re.finditer(r"(?<!\d),|,(?!\d)" if is_spaced else re.escape(separator), cell)
    edges = [-1, *(found.start() for found in breaks), len(cell)]
    items = [cut(cell, start + 1, end) for start, end in pairwise(edges)]
    return list(filter(None, items)) if separator == "\n" else items


def _explicit_list(cell: str) -> list[str] | None:
    """The items of a list that needs no separator, since it has brackets or letters."""
    items = _bracketed_list(cell) if cell.startswith("[") and cell.endswith("]") else None
    return _lettered_list(cell) if items is None else items


def _bracketed_list(cell: str) -> list[str] | None:
    """A list in JSON, or as Python prints one, or as NumPy does, without the commas."""
    with suppress(ValueError, RecursionError):
        items = json.loads(cell, parse_int=str, parse_float=str)
        return [item if isinstance(item, str) else json.dumps(item) for item in items]
    if _QUOTED.sub("", cell).strip("[], \n"):
        return None
    escapes = {"n": "\n", "t": "\t"}
    texts = (single or double for single, double in _QUOTED.findall(cell))
    return [re.sub(r"\\(.)", lambda match: escapes.get(match[1], match[1]), text) for text in texts]


def _lettered_list(cell: str) -> list[str] | None:
    starts: list[re.Match[str]] = []
    for label in _LABEL.finditer(cell):
        if ord(label[1].upper()) - ord("A") == len(starts):
            starts.append(label)
    if len(starts) < 2 or starts[0].start() > 0:
        return None
    ends = [label.start() for label in starts[1:]] + [len(cell)]
    spans = zip(starts, ends, strict=True)
    return [cut(cell, label.end(), len(cell[:end].rstrip(" \n|;,"))) for label, end in spans]
