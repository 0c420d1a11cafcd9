"""A document as lines of text, whatever file it came from."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from reread.formats.styled import cut, joined
from reread.formats.tables.sheet import Sheet
from reread.text.sentences import wraps


class Line(NamedTuple):
    """A line of a document, and how it stands to the line before."""

    text: str  # not empty; it may be `Styled`
    follows: bool = False  # directly under the line before, in the same paragraph
    wrapped: bool = False  # and the break between them is there only for their width
    role: str = ""  # "heading", or what one of reread's styles says: "passage", "question" or "option"


class Document(NamedTuple):
    lines: Sequence[Line]
    tables: Sequence[Sheet] = ()  # their cells are among the lines too


def typed_lines(text: str) -> list[Line]:
    lines = []
    before = ""
    for line in text.split("\n"):
        if line.strip():
            lines.append(Line(line.strip(), bool(before), bool(before) and wraps(before, line)))
        before = line.strip()
    return lines


def broken(paragraph: str, role: str = "") -> Iterator[Line]:
    """The lines of a paragraph that has breaks in it."""
    start = 0
    follows = False
    for piece in paragraph.split("\n"):
        if text := cut(paragraph, start, start + len(piece)):
            yield Line(text, follows, role=role)
        start += len(piece) + 1
        follows = bool(text)


def running_text(lines: Iterable[Line]) -> str:
    parts = []
    for line in lines:
        line_break = "\n" if line.follows else "\n\n"
        parts += [" " if line.wrapped else line_break, line.text]
    return joined(parts[1:])
