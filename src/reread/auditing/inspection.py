"""The readings of a question that an audit rests on. A doubt from a short one is confirmed by a long one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

from reread.core import limits
from reread.core.choosing import probabilities
from reread.core.files import Fields
from reread.core.question import Answer, Question
from reread.evidence.support import stands_alone
from reread.reader.reader import Reader
from reread.scorers.base import Scored, fits

# Chosen on dev data with benchmarks/audit.py.
BACKED, UNBACKED, ABSENT = 0.45, 0.13, 0.03  # an option's support
_WORTH_CONFIRMING = 0.9  # a guess with no passage

_NONE_OF_THEM, _NO_GUESS = "none of the above choices", "It depends on the story"
_CHUNK = 16

Supports = Mapping[int, float]  # of the key, and then of its rival


@dataclass(frozen=True)
class Inspection:
    answer: Answer
    blind: float | None = None  # the key's probability with no passage
    rival: int | None = None  # the likeliest option beside the key
    both: float | None = None  # if both are backed, the probability that the less likely is right too
    neither: float | None = None  # if neither is, that no option is

    def to_record(self) -> dict[str, Any]:
        return vars(self) | {"answer": self.answer.to_record()}

    @classmethod
    def from_record(cls, record: Fields) -> "Inspection":
        return cls(**{**record, "answer": Answer.from_record(record["answer"])})


def inspect(reader: Reader, questions: Sequence[Question]) -> Iterator[Inspection]:
    examined = reader.examine(questions, partial(_contenders, reader))
    for start in range(0, len(questions), _CHUNK):
        chunk = questions[start : start + _CHUNK]
        answers, supports = zip(*islice(examined, len(chunk)), strict=True)
        # With a corpus, a question that has no passage is not read blind.
        blind = {} if reader.can.retrieve else _blind(reader, chunk, answers)
        both, neither = _both(reader, chunk, answers, supports), _neither(reader, chunk, supports)
        for index, (answer, support) in enumerate(zip(answers, supports, strict=True)):
            rival = list(support)[1] if support else None
            yield Inspection(answer, blind.get(index), rival, both.get(index), neither.get(index))
    next(examined, None)  # so that it gives its notices


def _contenders(reader: Reader, question: Question, scored: Scored) -> Sequence[int]:
    """The key and its likeliest rival. A right option, or a second one, is seldom any other."""
    has_text = any(excerpt.sentences for excerpt in scored.excerpts)
    can_judge = has_text and reader.can.judge_alone and stands_alone(question)
    if question.multiple or not (question.correct and can_judge):
        return ()
    others = (index for index in range(len(question.options)) if index not in question.correct)
    return question.correct[0], max(others, key=scored.logits.__getitem__)


def _both(
    reader: Reader, questions: Sequence[Question], answers: Sequence[Answer], supports: Sequence[Supports]
) -> dict[int, float]:
    asked = {}
    for index, (question, answer, support) in enumerate(zip(questions, answers, supports, strict=True)):
        if support and min(support.values()) >= BACKED:
            weaker = question.options[min(support, key=answer.probabilities.__getitem__)]
            asked[index] = replace(question, options=[weaker], correct=[0], multiple=True)
    return _key_probabilities(reader, asked)


def _neither(reader: Reader, questions: Sequence[Question], supports: Sequence[Supports]) -> dict[int, float]:
    asked, sure = {}, {}
    for index, (question, support) in enumerate(zip(questions, supports, strict=True)):
        best = max(support.values(), default=1)
        if best < ABSENT:  # asking again would only let a plausible guess win
            sure[index] = 1 - best
        elif best < UNBACKED:
            longer = _with_option(question, _NONE_OF_THEM)
            asked[index] = replace(longer, correct=[len(longer.options) - 1])
    return sure | _key_probabilities(reader, asked)


def _blind(reader: Reader, questions: Sequence[Question], answers: Sequence[Answer]) -> dict[int, float]:
    """Only where the reader agrees with the key: elsewhere there is more to worry about."""
    blind = {
        index: replace(question, passage="")
        for index, (question, answer) in enumerate(zip(questions, answers, strict=True))
        if question.passage.strip() and not question.multiple and answer.chosen == question.correct
    }
    # A way out keeps a reader from being sure of what is only plausible.
    way_out = {i: _with_option(q, _NO_GUESS) for i, q in blind.items() if reader.can.judge_alone}
    first = _key_probabilities(reader, blind | way_out)
    # A sure guess may be a liking for one letter, which will not survive reversing the options.
    mirrored = {
        index: question.reordered(range(len(question.options))[::-1])
        for index, question in blind.items()
        if first.get(index, 0) >= _WORTH_CONFIRMING and question.can_reorder
    }
    return first | {i: min(first[i], chance) for i, chance in _key_probabilities(reader, mirrored).items()}


def _with_option(question: Question, text: str) -> Question:
    """If it has no room for one more, the last option gives way."""
    return replace(question, options=[*question.options[: limits.OPTIONS - 1], text])


def _key_probabilities(reader: Reader, questions: Mapping[int, Question]) -> dict[int, float]:
    """A question that an added option has made too long is passed over, as is a reply with no letter."""
    questions = {index: own for index, own in questions.items() if fits(reader.scorer, own)}
    found = {}
    for (index, question), scored in zip(
        questions.items(), reader.scorer.score([*questions.values()]), strict=True
    ):
        if scored.has_label:
            chances = probabilities(question, scored.logits)
            found[index] = sum(chances[key] for key in question.correct or ())
    return found
