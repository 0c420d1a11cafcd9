"""Labels as people write them: in any case, and numbers with or without their decimals."""

import math
import re
import unicodedata

_YES = "1 true yes y positive pos acceptable entailment entails duplicate equivalent paraphrase same".split()
_NO = "0 -1 false no n negative neg unacceptable".split()


def as_number(label: object) -> float | None:
    try:
        number = float(re.sub(r"^(-?\d+),(\d\d?)$", r"\1.\2", _plain(str(label))))  # a decimal comma
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def shown(label: str | float) -> str:
    return " ".join(label.split()) if isinstance(label, str) else f"{label:.15g}"


def normal(label: str | float) -> str:
    """The same for all the ways of writing one label. 1.0 is 1, but codes like 1.10 and 01 stay apart."""
    return re.sub(r"^(-?\d+)\.0+$", r"\1", _plain(shown(label)).casefold())


def polarity(label: str | float) -> bool | None:
    """Whether a label is a kind of yes or a kind of no, if it is either."""
    return True if normal(label) in _YES else False if normal(label) in _NO else None


def _plain(text: str) -> str:
    """Without full-width forms, or a full stop at the end."""
    text = unicodedata.normalize("NFKC", text).strip()
    return text.removesuffix(".") or text
