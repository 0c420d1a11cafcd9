"""Numbers with their nouns."""

import re


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def agreeing(number: int, words: str) -> str:
    """With each {one|several} in the form that fits, as in "{row has|rows have} no key"."""
    return f"{number:,} " + re.sub(r"\{([^{|}]*)\|([^{|}]*)\}", lambda found: found[1 + (number != 1)], words)
