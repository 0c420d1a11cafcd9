"""A strict audit of one drafted question, which is dropped if it fails. One that passes raises no flag."""

import re
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from reread.auditing import cues
from reread.auditing.inspection import BACKED
from reread.core.question import Question
from reread.evidence.support import ENOUGH
from reread.reader.reader import Reader
from reread.scorers.base import fits
from reread.text.words import includes, roots

FAULTS = {
    "cue": "gave the key away by its length or wording",
    "overlap": "overlapped another question",
    "obvious": "could be answered without the text",
    "unsure": "{was|were} not answered surely in both orders",
    "unsupported": "had a key that the text does not plainly back",
    "two_right": "had a second option that the text backs",
    "long": "did not fit the reader's window",
}
_SURE = 0.7  # the key needs this probability with the passage,
_GUESSED = 0.7  # and less than this without it, as the mean of both orders
_ALSO_BACKED = 0.35  # a wrong option needs less support than this
_STANDS_OUT = 1.6  # the ratio of lengths at which the longest or the shortest option draws the eye

_ARTICLE_BEFORE_ANSWER = re.compile(r"\ban?\W*$|\ban? _")
# The key stands out if it differs from all of the wrong options in one of these.
_SURFACE_FEATURES = (
    lambda option: option[0].isupper(),
    lambda option: option.endswith("."),
    lambda option: any(map(str.isdigit, option)),
    lambda option: option.lower().startswith(("because ", "to ", "so that ")),
)


class Verdict(NamedTuple):
    fault: str | None  # one of FAULTS, or None if the question passes
    sentence: str = ""  # the one that settles a question that passes


def vet(
    reader: Reader, question: Question, others: Sequence[Question], *, is_inferred: bool = False
) -> Verdict:
    """Check a question that is to join `others`, with the cheapest checks first.

    A key that `is_inferred` needs less support, since no sentence states it.
    """
    if has_cue(question):
        return Verdict("cue")
    if overlaps(question, others):
        return Verdict("overlap")
    if not fits(reader.scorer, question):
        return Verdict("long")

    (key,) = question.correct or ()
    options = range(len(question.options))
    mirrored = question.reordered(options[::-1])
    mirrored_key = len(options) - 1 - key
    forwards, backwards = reader.probabilities([replace(question, passage=""), replace(mirrored, passage="")])
    if fmean([forwards[key], backwards[mirrored_key]]) >= _GUESSED and not reader.can.retrieve:
        return Verdict("obvious")

    ((answer, support),) = reader.examine([question], lambda *_: options, quietly=True)
    if answer.undecided or answer.probabilities[key] < _SURE:
        return Verdict("unsure")
    key_support = support.pop(key)
    if key_support < (ENOUGH if is_inferred else BACKED):
        return Verdict("unsupported")
    if max(support.values()) >= min(_ALSO_BACKED, key_support):
        return Verdict("two_right")
    if reader.probabilities([mirrored])[0][mirrored_key] < _SURE:
        return Verdict("unsure")
    sentences = [evidence.text for evidence in answer.evidence if evidence.option == key]
    return Verdict(None, sentences[0] if sentences else "")


def has_cue(question: Question) -> bool:
    """Whether the look of the options points to the key."""
    wrong = list(question.options)
    key = wrong.pop((question.correct or ())[0])
    lengths = [len(option) for option in wrong]
    is_longest = len(key) > _STANDS_OUT * max(lengths) + 5
    is_shortest = _STANDS_OUT * len(key) + 5 < min(lengths)
    asked = roots(question.question)
    alone_echoes_stem = bool(roots(key) & asked) and not any(roots(option) & asked for option in wrong)
    looks_different = any(
        all(feature(option) != feature(key) for option in wrong) for feature in _SURFACE_FEATURES
    )
    article_rules_some_out = False
    if _ARTICLE_BEFORE_ANSWER.search(question.question):
        article_rules_some_out = len({option[0] in "aeiou" for option in question.options}) > 1
    is_flagged = cues.has_long_key(question) or bool(cues.same_options(question)) or not question.can_reorder
    return any(
        [is_longest, is_shortest, alone_echoes_stem, looks_different, article_rules_some_out, is_flagged]
    )


def overlaps(question: Question, others: Sequence[Question]) -> bool:
    """Whether it repeats one of the others, shares a key with one, or either gives the other's key away."""
    together = [*others, question]
    if any(index is not None for index in (*cues.key_giveaways(together), *cues.repeats(together))):
        return True
    return any(_names_key(question, other) or _names_key(other, question) for other in others)


def _names_key(question: Question, other: Question) -> bool:
    """Whether a question has the other's key in its key, or in its stem without the other's distractors."""
    key = _key_text(other)
    if includes(_key_text(question), key):
        return True
    named = {option for option in other.options if includes(question.question, option)}
    return named == {key}


def _key_text(question: Question) -> str:
    return question.options[(question.correct or ())[0]]
