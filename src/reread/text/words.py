"""Words with their Penn Treebank tags."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import regex

from reread.text.lexicon import tags
from reread.text.spans import LETTER, spans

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
_TOKEN = regex.compile(
    rf"\d+(?:[.,:]\d+)+|(?:{LETTER})+?(?=n't\b)|n't\b|(?<=\w)'(?:s|re|ve|ll|d|m)\b|(?:{LETTER})+|\S",
    regex.IGNORECASE,
)
_ROOT = regex.compile(rf"\d[\d,.]*\d|(?:{LETTER}|_)+")


class Word(NamedTuple):
    text: str  # lower case
    start: int
    end: int
    content: bool


def words(sentence: str) -> list[Word]:
    """The words of a sentence, without its punctuation."""
    found = []
    sentence = sentence.replace("’", "'")
    for place, (start, end) in enumerate(spans(_TOKEN, sentence)):
        token = sentence[start:end]
        if any(map(str.isalnum, token)):  # the tagger calls a symbol that it does not know a noun
            text, content = _looked_up(token, place == 0)
            found.append(Word(text, start, end, content))
    return found


@lru_cache(maxsize=256)
def vocabulary(text: str) -> frozenset[str]:
    return frozenset(word.text for word in words(text))


@lru_cache(maxsize=256)
def keywords(text: str) -> frozenset[str]:
    """The content words that are not stop words."""
    return frozenset(word.text for word in words(text) if word.content) - STOP_WORDS


def comparable(text: str) -> str:
    """Without case, spacing or punctuation that changes no meaning: "1.5" is not "15", nor "-1" "1"."""
    return " ".join(re.sub(r"""[.,;:!?](?!\d)|["'‘’“”]""", " ", text.casefold()).split()) or text.strip()


def includes(text: str, phrase: str) -> bool:
    """Whether a text has all the words of a phrase, give or take their endings."""
    return roots(phrase) <= roots(text) if roots(phrase) else comparable(phrase) == comparable(text)


@lru_cache(maxsize=1024)
def roots(text: str) -> frozenset[str]:
    lower = text.lower()
    found = {lower[start:end] for start, end in spans(_ROOT, lower)} - STOP_WORDS - {"mr", "mrs", "s"}
    return frozenset(
        w if w[0].isdigit() else re.sub(r"(?<=...)(ies|ing|ed|es|s|e|y)$", "", w)[:6] for w in found
    )


def looks_english(text: str) -> bool:
    """False for a text of some length in which English function words are rare or Latin letters are."""
    sample = text[:2000].lower()
    letters = [letter for letter in sample if letter.isalpha()]
    if len(letters) >= 20 and sum(map(str.isascii, letters)) < len(letters) / 2:
        return False
    found = re.findall(r"[^\W\d_]{2,}", sample)
    return len(found) < 25 or sum(word in STOP_WORDS for word in found) >= 0.08 * len(found)


@lru_cache(maxsize=2**15)
def _looked_up(token: str, opens_sentence: bool) -> tuple[str, bool]:
    """The token in lower case, and whether it has a content tag. The tagger uses no other context."""
    token = unicodedata.normalize("NFC", token)  # an accent may be typed with its letter, or after it
    return token.lower(), tags([token] if opens_sentence else [",", token])[-1] in CONTENT_TAGS
