"""Choosing the English word whose meaning is asked. Left to itself, a small model picks an easy one."""

import re

from reread.core.question import BLANK
from reread.text.lexicon import is_word, uses_in_a_million
from reread.text.tags import Token, tokens
from reread.text.words import STOP_WORDS

_RARE = 12  # uses in a million words, of all its forms
_MIN_LETTERS = 5
_MIN_QUOTED_WORDS = 4
_WHOLE_CLAUSE_WORDS = 14
_QUOTED_WORDS = 5  # on each side of the word, in a longer clause
_PARTICLE = re.compile(r" (?:up|off|out|down|away|back)\b")  # which changes its verb's meaning
_ENDING = re.compile(r"(?:less(?:ly)?|ful(?:ly)?|ing|ed|en|est|ly|es|s|e|y)$")
_STEM = re.compile(r'What does "(.+)" mean in "(.+)"\?')
_BREAKS = re.compile(r"""[;:()—]|[,–](?!\d)|--|[.!?]$""")


def hard_word(sentence: str) -> Token | None:
    """The rarest verb, adjective or adverb. A rare noun is more often a term or a thing than a hard word."""
    words = [
        token
        for token in tokens(sentence)
        if token.tag.startswith(("VB", "JJ", "RB"))
        and re.fullmatch(f"[a-z]{{{_MIN_LETTERS},}}", token.text)
        and is_word(token.text)
        and _uses(token.text) <= _RARE
        and not _PARTICLE.match(sentence, token.start + len(token.text))
        and len(_quotation(sentence, token.start).split()) >= _MIN_QUOTED_WORDS
    ]
    return min(words, key=lambda token: _uses(token.text), default=None)


def stem(sentence: str, start: int) -> str:
    """The question on the word at `start`. It quotes enough of the sentence to find the word by."""
    word = re.split(r"\W", sentence[start:])[0]
    return f'What does "{word}" mean in "{_quotation(sentence, start)}"?'


def is_stem(question: str) -> bool:
    return bool(_STEM.fullmatch(question))


def first_meaning(key: str) -> str:
    """Of "Calm or quiet". Beside wrong options of one word, a pair would stand out."""
    return re.split(r",| or | and ", key)[0]


def with_blank(stem: str) -> str:
    """The question as it stands for someone who does not know the word. Any other stem is left as it is."""
    asked = _STEM.fullmatch(stem)
    if not asked:
        return stem
    word, quoted = asked.groups()
    return f'What fits in "{quoted.replace(word, BLANK)}"?'


def _quotation(sentence: str, start: int) -> str:
    """The word's clause, or as much of a long one as is near the word."""
    left, right = (re.sub('["“”]', "", side) for side in (sentence[:start], sentence[start:]))
    before = _BREAKS.split(left)[-1].split()
    word, *after = _BREAKS.split(right)[0].split()
    if len(before) + len(after) >= _WHOLE_CLAUSE_WORDS:
        before = before[-_QUOTED_WORDS:]
        after = after[:_QUOTED_WORDS]
        while after and after[-1] in STOP_WORDS:
            after.pop()
    return " ".join([*before, word, *after])


def _uses(word: str) -> int:
    """With those of the word that it is made from, since whoever knows "salt" knows "salty"."""
    base = _ENDING.sub("", word)
    bases = {base, re.sub(r"(.)\1$", r"\1", base)}
    forms = {word, *(base + ending for base in bases for ending in ("", "e", "s", "es", "ed", "ing"))}
    return sum(map(uses_in_a_million, forms))
