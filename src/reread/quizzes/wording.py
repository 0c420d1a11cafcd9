"""Putting right what a small model writes, and turning down what cannot be put right."""

import re
from collections import Counter
from functools import lru_cache
from itertools import pairwise

from reread.text.lexicon import uses_in_a_million
from reread.text.tags import tokens
from reread.text.words import STOP_WORDS, roots

_AS_THE_WRITER = {
    r"\bam I\b": "is the writer",
    r"\bdo I\b": "does the writer",
    r"\bhave I\b": "has the writer",
    r"\bI am\b|\bI'm\b": "the writer is",
    r"\bI have\b": "the writer has",
    r"\bI\b(?!')|\bme\b": "the writer",
    r"\b[Mm]y\b": "the writer's",
}
# A question is read by itself, so these would point at nothing.
_DANGLING = re.compile(
    r"^(?:\w+ ){1,3}(?:he|she|it|they|we|his|her|its|their|our|this|these|those)\b"
    r"|\b(?:we|us|our|I|him|you|your|this|these|there\?)(?!\w)"
    r"|\b(?:following|else|name of the|not|n't)\b",
    re.IGNORECASE,
)
POINTING = "he she it they them him we you your this these following else name"
_OPENS = re.compile(
    r"(?:(?:In|On|At|For|By|With|From) )?(?:Wh(?:o|om|ose|at|ich|en|ere|y)|How)\b", re.IGNORECASE
)
_MEASURE = re.compile(r"^(How many \w+) ((?:is|was|are|were) .+) (deep|long|high|wide|tall|old)\?$")
_MOST_NEW_WORDS = 1


def question(written: str, context: str, passage: str) -> str | None:
    text = _in_third_person(_with_capitals(written, passage))
    text = re.sub("(?i)^how (?:many|much) percent(?:age)?", "What percentage", text)
    text = _MEASURE.sub(r"\1 \3 \2?", text)
    own, words = roots(text) - {"many", "much", "percen"}, text.lower().split()
    is_whole = text.endswith("?") and text.count("?") == 1 and 4 <= len(words) <= 22 and _OPENS.match(text)
    stutters = len(set(pairwise(words))) < len(words) - 1
    is_past_twice = any(own.tag in ("VBD", "VBN") for own in tokens(text.partition(" did ")[2])[:3])
    new = (own for own in tokens(text.lower())[2:] if own.text.isalpha() and roots(own.text) - roots(passage))
    invents_a_name = any(own.tag.startswith("NN") for own in new)
    if (
        not is_whole
        or stutters
        or is_past_twice
        or invents_a_name
        or _DANGLING.search(text)
        or len(own & roots(context)) < 2 + (len(own) < 3 and not text.lower().startswith("why"))
    ):
        return None
    return text[0].upper() + text[1:] if len(own - roots(context)) <= _MOST_NEW_WORDS else None


def own_words(text: str) -> str:
    return " ".join(sorted(set(re.findall(r"[^\W\d]{3,}", text.lower())) - STOP_WORDS - {"make"}))


def as_reason(clause: str, passage: str) -> str:
    clause = re.sub(
        r"^(?:since|due to)\b",
        lambda own: "because" + " of" * (own[0].lower() != "since"),
        clause,
        flags=re.I,
    )
    return (
        clause
        if re.match(r"(?i)because|so that|to ", clause)
        else f"because {_uncapitalised(clause, passage)}"
    )


def option(text: str, passage: str) -> str:
    return _in_third_person(_uncapitalised(text.strip(" ."), passage))


def _uncapitalised(text: str, passage: str) -> str:
    first = re.match(r"\w*", text)
    return text if first and first[0].lower() in _names(passage) else text[:1].lower() + text[1:]


def _in_third_person(text: str) -> str:
    text = re.sub(r"\bi\b", "I", text)
    for first_person, third in _AS_THE_WRITER.items():
        text = re.sub(first_person, third, text)
    return text


def _with_capitals(text: str, passage: str) -> str:
    names = _names(passage)
    return re.sub(r"[^\W\d]+", lambda word: names.get(word[0], word[0]), text)


@lru_cache(maxsize=16)
def _names(passage: str) -> dict[str, str]:
    """The words that have a capital in the middle of a sentence, more often than they have none."""
    plain = Counter(re.findall(r"\b[a-z]+\b", passage))
    found = re.findall(r"(?:(?<=[\w,] )|(?<=Mr\. )|(?<=Mrs\. ))[A-Z][^\W\d]*", passage)
    found += [own for own in re.findall(r"\b[A-Z][a-z]+(?= [A-Z])", passage) if not uses_in_a_million(own)]
    return {word.lower(): word for word in found if plain[word.lower()] < found.count(word)}
