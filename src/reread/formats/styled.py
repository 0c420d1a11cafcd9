"""Text that remembers how it looked, since a test may mark its key or a word in bold."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from enum import IntFlag
from functools import reduce
from itertools import groupby
from operator import and_

from reread.core.question import Question

_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_ASKS = re.compile(
    r"\b(?:underlined|highlighted|bold(?:ed|face|faced)|italic(?:s|i[sz]ed)|in bold"
    r"|(?:bold|italic|emphasi[sz]ed) (?:word|phrase|sentence|part|text|term|letter|print|type)s?"
    r"|(?:word|phrase|sentence|part|term)s? (?:is|are|was|were) (?:bold|italic|emphasi[sz]ed))\b",
    re.IGNORECASE,
)


class Look(IntFlag):
    BOLD = 1
    HIGHLIGHT = 2
    UNDERLINE = 4
    COLOUR = 8
    ITALIC = 16


_SIGNS = {Look.BOLD: "**", Look.HIGHLIGHT: "**", Look.UNDERLINE: "_", Look.ITALIC: "*"}


class Styled(str):
    """Text in which some characters have a look."""

    looks: bytes  # a `Look` for each character


def looks(text: str) -> bytes:
    return text.looks if isinstance(text, Styled) else bytes(len(text))


def styled(runs: Iterable[tuple[str, int]]) -> str:
    """The text of some runs, each with its look."""
    runs = list(runs)
    return _with(
        "".join(text for text, _ in runs), b"".join(bytes([look]) * len(text) for text, look in runs)
    )


def joined(parts: Iterable[str], between: str = "") -> str:
    parts = list(parts)
    return _with(between.join(parts), bytes(len(between)).join(map(looks, parts)))


def cut(text: str, start: int = 0, end: int | None = None) -> str:
    """A slice without the white space around it."""
    piece = text[start:end]
    plain = piece.strip()
    start += len(piece) - len(piece.lstrip())
    return _with(plain, text.looks[start : start + len(plain)]) if isinstance(text, Styled) else plain


def look_of(text: str) -> int:
    """The look that all of its letters and digits have in common."""
    if not isinstance(text, Styled):
        return 0
    of_letters = {look for character, look in zip(text, text.looks, strict=True) if character.isalnum()}
    return reduce(and_, of_letters or set(text.looks) or {0})


def asks_about_looks(question: str) -> bool:
    return bool(_ASKS.search(question))


def with_signs(text: str) -> str:
    """The text, with the words that stand out written as **bold**, _underlined_ or *italic*."""
    common = look_of(text)
    pieces = []
    start = 0
    for sign, run in groupby(_sign(look & ~common) for look in looks(text)):
        end = start + len(list(run))
        piece = text[start:end]
        words = piece.strip()
        pieces.append(piece.replace(words, sign + words + sign) if words else piece)
        start = end
    return "".join(pieces)


def _sign(look: int) -> str:
    return next((sign for known, sign in _SIGNS.items() if look & known), "")


def as_plain_text(questions: Sequence[Question]) -> list[Question]:
    """The questions without looks. These leave signs in one that asks about them, and in its passage."""
    if not any(isinstance(text, Styled) for item in questions for text in (item.passage, item.question)):
        return list(questions)
    passages = {item.passage: str(item.passage) for item in questions}
    for item in questions:
        if asks_about_looks(item.question):
            passages[item.passage] = with_signs(item.passage)
    plain = []
    for item in questions:
        stem = with_signs(item.question) if asks_about_looks(item.question) else str(item.question)
        plain.append(replace(item, passage=passages[item.passage], question=stem))
    return plain


def shifted(text: str, position: str | None) -> str:
    """Raised or lowered text in plain characters, or 10 squared would be 102."""
    if position == "subscript":
        return text.translate(_LOWERED)
    if position != "superscript" or text.strip() in ("", "st", "nd", "rd", "th", "®", "™", "°"):
        return text
    # Not as ², which Flan-T5's tokenizer turns back into 2.
    return f"^{text}" if re.fullmatch(r"[-−+]?[\w.]*[-−+]?\s*", text) else f"^({text})"


def _with(text: str, character_looks: bytes) -> str:
    if not character_looks.strip(b"\0"):
        return str(text)
    result = Styled(text)
    result.looks = character_looks
    return result
