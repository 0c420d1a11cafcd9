"""Repairing the questions and options that a small model writes, and rejecting those beyond repair."""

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
DANGLING_WORDS = "he she it they them him we you your this these following else name"
_QUESTION_WORD = re.compile(
    r"(?:(?:In|On|At|For|By|With|From) )?(?:Wh(?:o|om|ose|at|ich|en|ere|y)|How)\b", re.IGNORECASE
)
# "How many feet is the lake deep?" becomes "How many feet deep is the lake?"
_MEASURE = re.compile(r"^(How many \w+) ((?:is|was|are|were) .+) (deep|long|high|wide|tall|old)\?$")
_MAX_NEW_WORDS = 1


def question(written: str, context: str, passage: str) -> str | None:
    """The question that a model wrote on `context`, repaired, or None if it cannot be used."""
    text = _in_third_person(_with_capitals(written, passage))
    text = re.sub("(?i)^how (?:many|much) percent(?:age)?", "What percentage", text)
    text = _MEASURE.sub(r"\1 \3 \2?", text)
    if not _is_well_formed(text) or not _keeps_to_the_text(text, context, passage):
        return None
    return text[0].upper() + text[1:]


def option(text: str, passage: str) -> str:
    """An option in the third person, with no full stop, and with no capital unless it opens with a name."""
    return _in_third_person(_uncapitalised(text.strip(" ."), passage))


def content_words(text: str) -> str:
    """The distinct words of a text that are not stop words, with spaces between them."""
    return " ".join(sorted(set(re.findall(r"[^\W\d]{3,}", text.lower())) - STOP_WORDS - {"make"}))


def as_reason(clause: str, passage: str) -> str:
    """A clause as an answer to "Why...?"."""
    clause = re.sub(r"(?i)^since\b", "because", clause)
    clause = re.sub(r"(?i)^due to\b", "because of", clause)
    if re.match(r"(?i)because|so that|to ", clause):
        return clause
    return f"because {_uncapitalised(clause, passage)}"


def _is_well_formed(text: str) -> bool:
    words = text.lower().split()
    is_one_question = text.endswith("?") and text.count("?") == 1 and bool(_QUESTION_WORD.match(text))
    repeats_itself = len(set(pairwise(words))) < len(words) - 1
    after_did = tokens(text.partition(" did ")[2])[:3]
    is_past_twice = any(token.tag in ("VBD", "VBN") for token in after_did)
    has_fault = repeats_itself or is_past_twice or _DANGLING.search(text)
    return is_one_question and 4 <= len(words) <= 22 and not has_fault


def _keeps_to_the_text(text: str, context: str, passage: str) -> bool:
    """Whether a question uses the words of its context, and no noun that the passage lacks."""
    for token in tokens(text.lower())[2:]:
        is_new = token.text.isalpha() and roots(token.text) - roots(passage)
        if is_new and token.tag.startswith("NN"):
            return False
    asked = roots(text) - {"many", "much", "percen"}
    fewest_words = 2 if text.lower().startswith("why") else 3
    is_specific = len(asked) >= fewest_words and len(asked & roots(context)) >= 2
    return is_specific and len(asked - roots(context)) <= _MAX_NEW_WORDS


def _uncapitalised(text: str, passage: str) -> str:
    first_word = re.match(r"\w*", text)
    if first_word and first_word[0].lower() in _names(passage):
        return text
    return text[:1].lower() + text[1:]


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
    """By their lower case, the words that mostly have a capital where they do not start a sentence."""
    lower_case_counts = Counter(re.findall(r"\b[a-z]+\b", passage))
    capitalised = re.findall(r"(?:(?<=[\w,] )|(?<=Mr\. )|(?<=Mrs\. ))[A-Z][^\W\d]*", passage)
    before_a_capital = re.findall(r"\b[A-Z][a-z]+(?= [A-Z])", passage)  # a first name may start a sentence
    capitalised += [word for word in before_a_capital if not uses_in_a_million(word)]
    return {
        word.lower(): word
        for word in capitalised
        if lower_case_counts[word.lower()] < capitalised.count(word)
    }
