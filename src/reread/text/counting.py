"""A count followed by words in the singular or the plural, for messages."""

import re

_SINGULAR_OR_PLURAL = re.compile(r"\{([^{|}]*)\|([^{|}]*)\}")


def counted(number: int, noun: str) -> str:
    """The number and its noun, as in "1 row" and "1,200 rows"."""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def agreeing(number: int, words: str) -> str:
    """The number and words that agree with it. Each has both forms, as in "{row has|rows have} no key"."""
    form = r"\1" if number == 1 else r"\2"
    return f"{number:,} {_SINGULAR_OR_PLURAL.sub(form, words)}"
