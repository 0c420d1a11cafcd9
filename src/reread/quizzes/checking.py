"""The reader's checks of a draft: that the text backs its key, and that the finished question is answered."""

from typing import NamedTuple

from reread.core.question import Question
from reread.quizzes.drafts import Draft
from reread.quizzes.kinds import KINDS
from reread.reader.reader import Reader
from reread.scorers.base import fits


class _Needed(NamedTuple):
    """What a key must get from the reader, when it is put to it alone."""

    probability: float  # of being right
    support: float


# Chosen on the texts that the writer was tuned on.
_STATED = _Needed(0.95, 0.45)
_INFERRED = _Needed(0.85, 0.1)
_MEANING = _Needed(0.3, 0)  # a text never says what its words mean
_GIST = _Needed(0.6, 0)  # nor what its paragraphs are about
_OTHER = _Needed(0, 0.45)  # a blank, or a teacher's own question
_SURE = 0.85  # the key's probability among its distractors


class Verdict(NamedTuple):
    fault: str | None  # one of FAULTS, or None if the question passes
    sentence: str = ""  # the one that settles a question that passes


def key_fault(reader: Reader, draft: Draft) -> str | None:
    """It is checked first, since no distractors can mend a wrong key."""
    if not reader.can.judge_alone:
        return None
    alone = Question(passage=draft.excerpt, question=draft.question, options=[draft.key], multiple=True)
    if not fits(reader.scorer, alone):
        return "long"
    needed = _needed_by(draft.kind)
    ((answer, support),) = reader.examine([alone], lambda *_: [0] if needed.support else [], quietly=True)
    is_backed = answer.probabilities[0] >= needed.probability and support.get(0, 0) >= needed.support
    return None if is_backed else "unsupported"


def _needed_by(kind: str) -> _Needed:
    if kind not in KINDS:
        return _OTHER
    if kind == "vocabulary":
        return _MEANING
    if kind == "main-idea":
        return _GIST
    return _INFERRED if KINDS[kind].is_inferred else _STATED


def chance_alone(reader: Reader, text: str, question: str, option: str) -> float:
    """The probability that an option is right, with no others beside it. It is 0 if the reader cannot say."""
    if not reader.can.judge_alone:
        return 0
    alone = Question(passage=text, question=question, options=[option], multiple=True)
    return reader.probabilities([alone])[0][0]


def prove(reader: Reader, question: Question) -> Verdict:
    """Have the reader answer a finished question, with its options in both orders."""
    if not fits(reader.scorer, question):
        return Verdict("long")
    (key,) = question.correct or ()
    mirrored = question.reordered(range(len(question.options))[::-1])
    (answer, _), (again, _) = reader.examine([question, mirrored], lambda *_: (), quietly=True)
    if answer.undecided or min(answer.probabilities[key], again.probabilities[-1 - key]) < _SURE:
        return Verdict("unsure")
    sentences = [evidence.text for evidence in answer.evidence if evidence.option == key]
    return Verdict(None, sentences[0] if sentences else "")
