"""The readings of a question that an audit rests on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from reread.core.files import Fields
from reread.core.question import Answer, Question
from reread.reader.reader import Reader

CLOSE = 0.2  # two options that both have this much of the probability are then judged one by one
_WORTH_CONFIRMING = 0.9
_CHUNK = 16


@dataclass(frozen=True)
class Inspection:
    answer: Answer
    blind: float | None = None  # the key's probability with no passage
    rival: int | None = None  # the option that comes close to the key
    both: float | None = None  # the lower probability of those two, each judged by itself

    def to_record(self) -> dict[str, Any]:
        return vars(self) | {"answer": self.answer.to_record()}

    @classmethod
    def from_record(cls, record: Fields) -> "Inspection":
        return cls(**{**record, "answer": Answer.from_record(record["answer"])})


def inspect(reader: Reader, questions: Sequence[Question]) -> Iterator[Inspection]:
    answers = reader.answer_all(questions)
    for start in range(0, len(questions), _CHUNK):
        chunk = questions[start : start + _CHUNK]
        found = [next(answers) for _ in chunk]
        # With a corpus, a question that has no passage is not read blind.
        blind = {} if reader.can.retrieve else _blind(reader, chunk, found)
        for index, (question, answer) in enumerate(zip(chunk, found, strict=True)):
            yield Inspection(answer, blind.get(index), *_rival(reader, question, answer))
    next(answers, None)  # so that it gives its notices


def _blind(reader: Reader, questions: Sequence[Question], answers: Sequence[Answer]) -> dict[int, float]:
    """Only where the reader agrees with the key: elsewhere there is more to worry about."""
    blind = {
        index: replace(question, passage="")
        for index, (question, answer) in enumerate(zip(questions, answers, strict=True))
        if question.passage.strip() and not question.multiple and answer.chosen == question.correct
    }
    first = _key_probabilities(reader, blind)
    # A sure guess may be a liking for one letter, which will not survive reversing the options.
    mirrored = {
        index: question.reordered(range(len(question.options))[::-1])
        for index, question in blind.items()
        if first[index] >= _WORTH_CONFIRMING and question.can_reorder
    }
    return first | {i: min(first[i], chance) for i, chance in _key_probabilities(reader, mirrored).items()}


def _key_probabilities(reader: Reader, questions: Mapping[int, Question]) -> dict[int, float]:
    pairs = zip(questions.items(), reader.probabilities(list(questions.values())), strict=True)
    return {index: sum(chances[key] for key in q.correct or ()) for (index, q), chances in pairs}


def _rival(reader: Reader, question: Question, answer: Answer) -> tuple[int | None, float | None]:
    """A split vote may only mean that the reader is lost, so each of the two is put to it alone."""
    if question.multiple or not question.correct or not question.can_reorder or not reader.can.judge_alone:
        return None, None
    key, chances = question.correct[0], answer.probabilities
    rival = max((index for index in range(len(chances)) if index != key), key=chances.__getitem__)
    if min(chances[key], chances[rival]) < CLOSE:
        return None, None
    pair = replace(
        question, options=[question.options[key], question.options[rival]], correct=None, multiple=True
    )
    return rival, min(reader.probabilities([pair])[0])
