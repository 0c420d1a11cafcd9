"""Words with their Penn Treebank tags."""

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

# Section 4.1 of the paper: nouns, verbs, adjectives, adverbs, numerals and foreign words.
CONTENT_TAGS = frozenset("NN NNP NNPS NNS VB VBD VBG VBN VBP VBZ JJ JJR JJS RB RBR RBS CD FW".split())

# Function words, and the words with which an exam asks for something without saying what.
STOP_WORDS = frozenset(
    """
    a an the this that these those some any each every no all both either neither other such own same
    i me my we us our you your he him his she her it its they them their there here one
    who whom whose what which when where why how
    am is are was were be been being 's 're 'm has have had having 've do does did doing done
    can ca could may might must shall should will wo would 'll 'd not n't
    of in on at by for with about from to into onto over under up down out off as than
    and or but nor so if then because while also too very just only more most
    passage article text story author writer paragraph following according
    """.split()
)

# Contractions split as in the Penn Treebank ("did", "n't"), which is what the tagger was trained on.
_TOKEN = re.compile(
    r"\d+(?:[.,:]\d+)+|[^\W_]+?(?=n't\b)|n't\b|(?<=\w)'(?:s|re|ve|ll|d|m)\b|[^\W_]+|\S", re.IGNORECASE
)


class Word(NamedTuple):
    text: str  # lower case
    start: int
    end: int
    content: bool


def words(sentence: str) -> list[Word]:
    """The words of a sentence, without its punctuation."""
    tokens = list(_TOKEN.finditer(sentence.replace("’", "'")))
    tagged = _tagger()([token[0] for token in tokens])
    return [
        Word(text.lower(), *token.span(), tag in CONTENT_TAGS)
        for token, (text, tag) in zip(tokens, tagged, strict=True)
        if text[-1].isalnum()  # the tagger calls a symbol that it does not know a noun
    ]


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(word.text for word in words(text))


def keywords(text: str) -> frozenset[str]:
    """The content words that are not stop words."""
    return frozenset(word.text for word in words(text) if word.content) - STOP_WORDS


def looks_english(text: str) -> bool:
    """False for a text of some length in which English function words are rare or Latin letters are."""
    sample = text[:2000].lower()
    letters = [letter for letter in sample if letter.isalpha()]
    if len(letters) >= 20 and sum(map(str.isascii, letters)) < len(letters) / 2:
        return False
    found = re.findall(r"[^\W\d_]{2,}", sample)
    return len(found) < 25 or sum(word in STOP_WORDS for word in found) >= 0.08 * len(found)


@cache
def _tagger() -> Callable[[list[str]], list[list[str]]]:
    # This is the bundled lexicon tagger. `TextBlob(...).tags` is another, which needs a download.
    from textblob.en import parser

    return parser.find_tags
