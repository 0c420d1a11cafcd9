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
    looks: bytes  # a `Look` for each character


def looks(text: str) -> bytes:
    return text.looks if isinstance(text, Styled) else bytes(len(text))


def styled(runs: Iterable[tuple[str, int]]) -> str:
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
    start, plain = start + len(piece) - len(piece.lstrip()), piece.strip()
    return _with(plain, text.looks[start : start + len(plain)]) if isinstance(text, Styled) else plain


def look_of(text: str) -> int:
    """What all of its letters and digits have in common."""
    if not isinstance(text, Styled):
        return 0
    own = {look for character, look in zip(text, text.looks, strict=True) if character.isalnum()}
    return reduce(and_, own or set(text.looks) or {0})


def asks_about_looks(question: str) -> bool:
    return bool(_ASKS.search(question))


def with_signs(text: str) -> str:
    """With the words that stand out written as **bold**, _underlined_ or *italic*."""
    common, start, pieces = look_of(text), 0, []
    signs = (next((s for look, s in _SIGNS.items() if own & look & ~common), "") for own in looks(text))
    for sign, run in groupby(signs):
        piece = text[start : (start := start + sum(1 for _ in run))]
        pieces.append(piece.replace(piece.strip(), sign + piece.strip() + sign) if piece.strip() else piece)
    return "".join(pieces)


def as_plain_text(questions: Sequence[Question]) -> list[Question]:
    """Bold and underlining leave signs in a question that asks about them, and in its passage."""
    shared = {own.passage: str(own.passage) for own in questions}
    shared |= {own.passage: with_signs(own.passage) for own in questions if asks_about_looks(own.question)}

    def plain(question: Question) -> Question:
        asked = (
            with_signs(question.question) if asks_about_looks(question.question) else str(question.question)
        )
        return replace(question, passage=shared[question.passage], question=asked)

    is_styled = any(isinstance(text, Styled) for own in questions for text in (own.passage, own.question))
    return list(map(plain, questions)) if is_styled else list(questions)


def shifted(text: str, position: str | None) -> str:
    """Raised or lowered text in plain characters, or 10 squared would be 102."""
    if position == "subscript":
        return text.translate(_LOWERED)
    if position != "superscript" or text.strip() in ("", "st", "nd", "rd", "th", "®", "™", "°"):
        return text
    # Not as ², which Flan-T5's tokenizer turns back into 2.
    return f"^{text}" if re.fullmatch(r"[-−+]?[\w.]*[-−+]?\s*", text) else f"^({text})"


def _with(text: str, own: bytes) -> str:
    if not own.strip(b"\0"):
        return str(text)
    result = Styled(text)
    result.looks = own
    return result
