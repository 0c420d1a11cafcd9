"""The audit made strict, for questions that can simply be thrown away. One that passes raises no flag."""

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
_SURE = 0.7  # of the key, with the passage
_GUESSED = 0.7  # without it, as the mean of both orders
_ALSO_BACKED = 0.35  # the support of a wrong option
_STANDS_OUT = 1.6  # times the length of the next longest option, or of the key where that is the shortest


class Verdict(NamedTuple):
    fault: str | None
    sentence: str = ""  # that settles it


def vet(
    reader: Reader, question: Question, others: Sequence[Question], *, is_inferred: bool = False
) -> Verdict:
    """The cheapest checks come first. What `is_inferred` needs less backing, since no sentence states it."""
    if has_cue(question):
        return Verdict("cue")
    if overlaps(question, others):
        return Verdict("overlap")
    if not fits(reader.scorer, question):
        return Verdict("long")
    (key,), count = question.correct or (), len(question.options)
    mirrored = question.reordered(range(count)[::-1])
    forwards, backwards = reader.probabilities([replace(own, passage="") for own in (question, mirrored)])
    if fmean([forwards[key], backwards[-1 - key]]) >= _GUESSED and not reader.can.retrieve:
        return Verdict("obvious")
    ((answer, support),) = reader.examine([question], lambda *_: range(count), quietly=True)
    if answer.undecided or answer.probabilities[key] < _SURE:
        return Verdict("unsure")
    if (backing := support.pop(key)) < (ENOUGH if is_inferred else BACKED):
        return Verdict("unsupported")
    if max(support.values()) >= min(_ALSO_BACKED, backing):
        return Verdict("two_right")
    if reader.probabilities([mirrored])[0][-1 - key] < _SURE:
        return Verdict("unsure")
    return Verdict(None, next((item.text for item in answer.evidence if item.option == key), ""))


def has_cue(question: Question) -> bool:
    wrong = list(question.options)
    key = wrong.pop((question.correct or ())[0])
    lengths, asked = list(map(len, wrong)), roots(question.question)
    by_length = len(key) > _STANDS_OUT * max(lengths) + 5 or _STANDS_OUT * len(key) + 5 < min(lengths)
    by_echo = bool(roots(key) & asked) and not any(roots(option) & asked for option in wrong)
    by_form = any(form(key) not in (own := set(map(form, wrong))) and len(own) == 1 for form in _FORMS)
    by_article = (
        re.search(r"\ban?\W*$|\ban? _", question.question)
        and len({own[0] in "aeiou" for own in question.options}) > 1
    )
    is_flagged = cues.has_long_key(question) or cues.same_options(question) or not question.can_reorder
    return bool(by_length or by_echo or by_form or by_article or is_flagged)


def overlaps(question: Question, others: Sequence[Question]) -> bool:
    """Whether it and another share a key, or the stem of one names the key of the other."""

    def key(own: Question) -> str:
        return own.options[(own.correct or ())[0]]

    def names(one: Question, other: Question) -> bool:
        is_alone = not any(includes(one.question, option) for option in other.options if option != key(other))
        return includes(key(one), key(other)) or (includes(one.question, key(other)) and is_alone)

    together = [*others, question]
    is_flagged = any(own is not None for own in (*cues.givers(together), *cues.repeats(together)))
    return is_flagged or any(names(question, other) or names(other, question) for other in others)


_FORMS = (
    lambda option: option[0].isupper(),
    lambda option: option.endswith("."),
    lambda option: any(map(str.isdigit, option)),
    lambda option: option.lower().startswith(("because ", "to ", "so that ")),
)
