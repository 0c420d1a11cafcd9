"""Labels as people write them: in any case, and numbers with or without their decimals."""

import math
import re
import unicodedata

_YES = "1 true yes y positive pos acceptable entailment entails duplicate equivalent paraphrase same".split()
_NO = "0 -1 false no n negative neg unacceptable".split()


def as_number(label: object) -> float | None:
    """The finite number that a label spells, with a decimal point or a decimal comma."""
    with_point = re.sub(r"^(-?\d+),(\d\d?)$", r"\1.\2", _plain(str(label)))
    try:
        number = float(with_point)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def shown(label: str | float) -> str:
    """A label as it is printed."""
    return " ".join(label.split()) if isinstance(label, str) else f"{label:.15g}"


def normal(label: str | float) -> str:
    """The normal form, which all spellings of a label share. 1.0 is 1, but codes like 1.10 and 01 stay."""
    return re.sub(r"^(-?\d+)\.0+$", r"\1", _plain(shown(label)).casefold())


def polarity(label: str | float) -> bool | None:
    """True for a label that means yes, False for one that means no, and None for any other."""
    name = normal(label)
    if name in _YES:
        return True
    if name in _NO:
        return False
    return None


def _plain(text: str) -> str:
    """The text without full-width forms, and without a full stop at its end."""
    text = unicodedata.normalize("NFKC", text).strip()
    return text.removesuffix(".") or text
