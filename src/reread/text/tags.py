"""Every token of a sentence with its Penn tag."""

import re
from typing import NamedTuple

from reread.text.lexicon import tags

_TOKEN = re.compile(
    r"\d+(?:[.,:]\d+)+|(?:Mrs?|Ms|Dr|St)\.|\w+?(?=n't\b)|n't\b|(?<=\w)'(?:s|re|ve|ll|d|m)\b|\w+(?:-\w+)*|\S"
)


class Token(NamedTuple):
    text: str
    tag: str
    start: int
    end: int


def tokens(sentence: str) -> list[Token]:
    found = list(_TOKEN.finditer(sentence.replace("’", "'")))
    return [
        Token(match[0], tag if match[0][0].isalnum() or tag == "POS" else ".", *match.span())
        for match, tag in zip(found, tags([match[0] for match in found]), strict=True)
    ]
