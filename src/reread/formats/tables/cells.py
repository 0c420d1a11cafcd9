"""What people put in cells: markup, labels before options, and whole lists of options."""

import html
import json
import re
import string
from collections.abc import Sequence

from reread.core.errors import RereadError, excerpt
from reread.formats.tables.sheet import Listed

_BLOCKS = "p|div|li|ul|ol|tr|table|h[1-6]|blockquote"
_TAGS = f"{_BLOCKS}|br|b|i|u|em|strong|span|font|a|td|th|tbody|thead|sub|sup|img|code|pre|mark|small"
# A lone `<b>` may be what a question is about. A closed element, a break or an entity is markup.
_CLOSING = re.compile(rf"</({_TAGS})>", re.IGNORECASE)
_BREAK_OR_ENTITY = re.compile(r"\S ?<br ?/?>\s*\S|&(?:[a-z]{2,8}|#\d{2,5}|#x[0-9a-f]{2,4});", re.IGNORECASE)
_TAG = re.compile(rf"</?({_TAGS})(?:\s[^<>]*)?/?>", re.IGNORECASE)
_QUOTED = re.compile(r"""'((?:[^'\\]|\\.)*+)'|"((?:[^"\\]|\\.)*+)\"""")
_LABEL = re.compile(r"(?<!\S)\(?([A-Za-z])[.):]\s+")
_SEPARATORS = ("\n", "|", ";", ",")


def without_html(text: str) -> str:
    lower = text.lower()
    closed = any(f"<{name}" in lower for name in set(_CLOSING.findall(lower)))
    if not (closed or _BREAK_OR_ENTITY.search(text)) or re.fullmatch(r"&#?\w+;", text):
        return text
    plain = html.unescape(_TAG.sub(_stand_in, text)).replace("\xa0", " ")
    return "\n".join(filter(None, (line.strip() for line in plain.split("\n")))) or text


def without_labels(options: Sequence[str]) -> list[str] | None:
    """The options of "A. red", "B. blue"; None unless each starts with its own letter."""
    labels = [_LABEL.match(option) for option in options]
    for option, label, letter in zip(options, labels, string.ascii_uppercase, strict=False):
        if option and not (label and label[1].upper() == letter):
            return None
    return [option[label.end() :] if label else option for option, label in zip(options, labels, strict=True)]


def list_separator(cells: Sequence[str]) -> str | None:
    """What parts the options in a column of lists. A comma counts only if every row has as many."""
    plain = [cell for cell in cells if cell and _explicit_list(cell) is None]
    for separator in _SEPARATORS:
        counts = [cell.count(separator) for cell in plain]
        if 2 * sum(map(bool, counts)) > len(counts) and (separator != "," or len(set(counts)) == 1):
            return separator
    return None


def split_list(cell: str, separator: str | None) -> list[str]:
    if (items := _explicit_list(cell)) is not None:
        return items
    if separator is None and cell:
        raise RereadError(f"It is not clear where the options in {excerpt(cell)} part. Put | between them.")
    return cell.split(separator)


def _explicit_list(cell: str) -> list[str] | None:
    if isinstance(cell, Listed):
        return cell.items
    if cell.startswith("[") and cell.endswith("]"):
        try:
            items = json.loads(cell, parse_int=str, parse_float=str)
            return [item if isinstance(item, str) else json.dumps(item) for item in items]
        except (ValueError, RecursionError):
            # As Python prints a list, or as NumPy does, without the commas.
            if not _QUOTED.sub("", cell).strip("[], \n"):
                escapes = {"n": "\n", "t": "\t"}
                texts = (single or double for single, double in _QUOTED.findall(cell))
                return [
                    re.sub(r"\\(.)", lambda match: escapes.get(match[1], match[1]), text) for text in texts
                ]
    starts: list[re.Match[str]] = []
    for label in _LABEL.finditer(cell):
        if ord(label[1].upper()) - ord("A") == len(starts):
            starts.append(label)
    if len(starts) < 2 or starts[0].start() > 0:
        return None
    ends = [label.start() for label in starts[1:]] + [len(cell)]
    return [cell[label.end() : end].rstrip(" \n|;,") for label, end in zip(starts, ends, strict=True)]


def _stand_in(tag: re.Match[str]) -> str:
    name, closing = tag[1].lower(), tag[0].startswith("</")
    if name == "br" or re.fullmatch(_BLOCKS, name):
        return "\n"
    return {"td": " ", "th": " ", "sup": "^"}.get(name, "") * (not closing)
