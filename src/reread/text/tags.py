"""Every token of a sentence with its Penn tag, and how common a word is. Both come with TextBlob."""

import re
from typing import NamedTuple

_TOKEN = re.compile(
    r"\d+(?:[.,:]\d+)+|(?:Mrs?|Ms|Dr|St)\.|\w+?(?=n't\b)|n't\b|(?<=\w)'(?:s|re|ve|ll|d|m)\b|\w+(?:-\w+)*|\S"
)


class Token(NamedTuple):
    text: str
    tag: str
    start: int
    end: int


def tokens(sentence: str) -> list[Token]:
    from textblob.en import parser

    found = list(_TOKEN.finditer(sentence.replace("’", "'")))
    tags = parser.find_tags([match[0] for match in found])
    return [
        Token(match[0], tag if match[0][0].isalnum() or tag == "POS" else ".", *match.span())
        for match, (_, tag) in zip(found, tags, strict=True)
    ]


def uses_in_a_million(word: str) -> int:
    from textblob.en import spelling

    return spelling.get(word.lower(), 0)
