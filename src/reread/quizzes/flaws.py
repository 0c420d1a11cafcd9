"""The flaws of a draft that need no reader: an unclear stem, options that repeat, and cues to the key."""

import re
from collections.abc import Sequence

from reread.core.question import BLANK, Question
from reread.core.references import refers
from reread.evidence.support import asks_for_the_odd_one
from reread.quizzes import vocabulary
from reread.quizzes.drafts import Draft
from reread.text.lexicon import is_word, tags
from reread.text.words import comparable, includes, roots

_MAX_KEY_WORDS = 13
_MAX_MEANING_WORDS = 4
_STANDS_OUT = 1.3  # the ratio of lengths at which the longest or the shortest option draws the eye
_SAME_MEANING = 0.6  # the share of their words that two options have in common

# A stem is read by itself, far from the sentence that the writer was shown.
_DANGLES = re.compile(
    r"^(?:\w+ ){1,3}(?:he|she|it|they|his|her|its|their|this|these)\b|\b(?:this|these)\b"
    r"|\bthe (?:given|sentence|statement|speaker|person|woman|man)\b(?! who)"
    r"|\bthe situation\b(?! (?:in|of|at)\b)|^\w+ else\b",
    re.IGNORECASE,
)
_IS_VAGUE = re.compile(
    r"^What \w+ the (?:significance|relationship|main (?:concern|issue|point of)|\w+ about)\b"
)
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|me|[Ww]e|[Oo]ur)\b")
_NO_MEANING = re.compile(r"(?:Not|He|She|It|They)\b")  # its distractors would be its synonyms
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”')
_ARTICLE_BEFORE_ANSWER = re.compile(r"\ban?\W*$|\ban? _")
_NEGATION = re.compile(r"(?i)\b(?:not|no|never)\b|n['’]t\b")
# The key stands out if it differs from all of the wrong options in one of these.
_SURFACE_FEATURES = (
    lambda option: option[0].isupper(),
    lambda option: " " in option and option.istitle(),  # a name
    lambda option: option.endswith("."),
    lambda option: any(map(str.isdigit, option)),
    lambda option: option.lower().startswith(("because ", "to ", "so that ")),
    lambda option: option.lower().startswith(("the ", "a ", "an ")),
    lambda option: bool(_NEGATION.search(option)),
)


def is_unclear(draft: Draft) -> bool:
    """Whether the stem is vague or points at something that it does not name, or the key does not suit it."""
    stem = draft.question
    own_words = "" if BLANK in stem else _QUOTED.sub("", stem)  # a stem with a blank is itself a quotation
    if _DANGLES.search(own_words) or _IS_VAGUE.search(own_words):
        return True
    if "narrator" in own_words and not _FIRST_PERSON.search(_QUOTED.sub("", draft.excerpt)):
        return True
    if asks_for_the_odd_one(own_words):  # the reader cannot judge one option of that alone
        return True
    return _is_poor_key(draft, own_words or stem)


def _is_poor_key(draft: Draft, own_words: str) -> bool:
    stem = draft.question
    key = draft.key
    words = key.split()
    if stem.startswith("Which word"):
        return len(words) > 1 or not tags([key.lower()])[0].startswith(("JJ", "VBN", "VBG", "VBD"))
    if vocabulary.is_stem(stem):
        is_plain = len(words) <= _MAX_MEANING_WORDS and all(is_word(word.lower()) for word in words)
        return not is_plain or bool(roots(key) & roots(draft.excerpt) or _NO_MEANING.match(key))
    return includes(own_words, key) or refers(key) or len(words) > _MAX_KEY_WORDS


def distinct(stem: str, options: Sequence[str], candidates: Sequence[str]) -> list[str]:
    """The candidates that say something other than the options do, and than each other."""
    kept: list[str] = []
    for text in candidates:
        if not refers(text) and not any(_say_the_same(stem, text, other) for other in (*options, *kept)):
            kept.append(text)
    return kept


def has_cue(stem: str, key: str, distractors: Sequence[str]) -> bool:
    """Whether the look of the options points to the key."""
    lengths = [len(option) for option in distractors]
    is_longest = len(key) > _STANDS_OUT * max(lengths) + 5
    is_shortest = _STANDS_OUT * len(key) + 5 < min(lengths)
    asked = roots(stem)
    alone_echoes_stem = bool(roots(key) & asked) and not any(roots(option) & asked for option in distractors)
    looks_different = any(
        all(feature(option) != feature(key) for option in distractors) for feature in _SURFACE_FEATURES
    )
    article_rules_some_out = False
    if _ARTICLE_BEFORE_ANSWER.search(stem):
        article_rules_some_out = len({option[0] in "aeiou" for option in (key, *distractors)}) > 1
    return any([is_longest, is_shortest, alone_echoes_stem, looks_different, article_rules_some_out])


def overlaps(stem: str, key: str, others: Sequence[Question]) -> bool:
    """Whether it has the stem or the key of one of the others, or either gives the other's key away."""
    for other in others:
        for other_key in (other.options[index] for index in other.correct or ()):
            if comparable(stem) == comparable(other.question) or _say_the_same("", key, other_key):
                return True
            if _gives_away(stem, other.question, other_key) or _gives_away(other.question, stem, key):
                return True
    return False


def _gives_away(stem: str, other_stem: str, other_key: str) -> bool:
    """Whether a stem holds another question's key, beside some of that question's words."""
    return includes(stem, other_key) and len(roots(stem) & roots(other_stem)) >= 2


def _say_the_same(stem: str, first: str, second: str) -> bool:
    """Only the words that they add to the stem count."""
    if comparable(first) == comparable(second):
        return True
    words, others = (roots(text) - roots(stem) for text in (first, second))
    if not (words and others):
        return False
    return words <= others or others <= words or len(words & others) >= _SAME_MEANING * len(words | others)
