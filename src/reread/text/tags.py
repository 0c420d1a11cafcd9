"""Every token of a sentence, punctuation included, with its Penn Treebank tag."""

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
    """The tagged tokens of a sentence. Every symbol and punctuation mark has the tag "."."""
    matches = list(_TOKEN.finditer(sentence.replace("’", "'")))
    texts = [match[0] for match in matches]
    tagged = []
    for match, text, tag in zip(matches, texts, tags(texts), strict=True):
        is_word = text[0].isalnum() or tag == "POS"  # the latter is the 's of a possessive
        tagged.append(Token(text, tag if is_word else ".", match.start(), match.end()))
    return tagged
