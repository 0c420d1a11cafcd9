"""A test as a run of items, in which a text is the passage of the questions under it."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from reread.core.errors import RereadError
from reread.core.question import BLANK, Question, for_export
from reread.formats.documents.markup import PICTURE
from reread.formats.problems import NotQuestions, Problems
from reread.formats.styled import as_plain_text, joined
from reread.text.counting import counted

NO_PASSAGE = "The next questions are not about a text."  # which ends the one before
_MOST_SHARES = 10  # Moodle's gradebook takes only certain percentages, and a smaller share is not one


@dataclass
class ExamBuilder:
    """The texts and questions of a test, gathered in the order in which they are read."""

    place: str
    problems: Problems
    left_out: int = 0
    _texts: list[str] = field(default_factory=list)
    _passage: str = ""
    _questions: list[Question] = field(default_factory=list)

    def text(self, text: str) -> None:
        if text.strip():
            self._texts.append(text)

    def end_passage(self) -> None:
        self._texts = []
        self._passage = ""

    def leave_out(self) -> None:
        self.passage()
        self.left_out += 1

    def ask(
        self,
        stem: str,
        options: Sequence[str],
        key: Sequence[int] | None,
        *,
        name: str = "",
        multiple: bool = False,
        feedback: str = "",
    ) -> None:
        self._questions.append(
            Question(
                id=str(name).strip(),
                passage=self.passage(),
                question=stem,
                options=list(map(str, options)),
                correct=key,
                multiple=multiple,
                meta={"feedback": str(feedback)} if feedback else {},
            )
        )

    def questions(self) -> list[Question]:
        found = self._questions
        others = counted(self.left_out, "item")
        if self.left_out and not found and not self.problems.found:
            raise NotQuestions(f"{self.place} has {others}, and none that is multiple choice.")
        if self.left_out:
            self.problems.note(f"{self.place}: left out what is not multiple choice: {others}.")
        if keyless := sum(question.correct is None for question in found):
            self.problems.note(f"{self.place}: no key was found for {counted(keyless, 'question')}.")
        if any(PICTURE in text for question in found for text in (question.question, *question.options)):
            self.problems.note(f"{self.place}: pictures cannot be read, and stand as [picture].")
        # Canvas calls every item "Question", and a test may count each of its parts from 1.
        if len({question.id for question in found} - {""}) < len(found):
            found = [replace(question, id="") for question in found]
        return as_plain_text(found)

    def passage(self) -> str:
        """The passage of the item that comes next."""
        if self._texts:
            self._passage = joined((text for text in self._texts if text != NO_PASSAGE), "\n\n")
        self._texts = []
        return self._passage


def key_by_weight(weights: Sequence[float]) -> list[int] | None:
    """The options with full marks, or else those with any."""
    full = [index for index, weight in enumerate(weights) if weight >= 100]
    return full or [index for index, weight in enumerate(weights) if weight > 0] or None


def items(questions: Sequence[Question], seed: int, *, keeps_order: bool = True) -> Iterator[str | Question]:
    """The items to write: each passage once, above its questions."""
    for number, (passage, group) in enumerate(groupby(questions, lambda question: question.passage.strip())):
        asked = list(group)
        if passage or number:
            yield _with_gaps(passage, asked) or NO_PASSAGE
        for question in asked:
            # Whether it may be shuffled is settled before its letters are taken out.
            yield for_export(_shuffled(question, seed), keeps_order=keeps_order)


def weights(question: Question, kind: str) -> list[str]:
    """Each option's mark, in percent. Right ones share it, and in select-all a wrong one takes it away."""
    key = require_key(question, kind)
    if len(key) > _MOST_SHARES:
        raise RereadError(
            f"{question.name} has more than the {_MOST_SHARES} right options that {kind} can grade."
        )
    wrong = "-100" if question.multiple else "0"
    return [f"{100 / len(key):.7g}" if index in key else wrong for index in range(len(question.options))]


def require_key(question: Question, kind: str) -> Sequence[int]:
    if not question.correct or len(question.options) < 2 or not all(map(str.strip, question.options)):
        raise RereadError(
            f"{question.name} cannot be written in {kind}, which needs a key and no empty option."
        )
    return question.correct


def feedback(question: Question) -> str:
    text = question.meta.get("feedback")
    return text if isinstance(text, str) else ""


def _with_gaps(passage: str, questions: Sequence[Question]) -> str:
    """The passage with the blanks of a cloze quiz in it too, or it would show their answers."""
    for question in questions:
        # Only a quiz that reread wrote has a kind, and its feedback is the sentence that has the blank.
        sentence = feedback(question).split()
        if not (BLANK in question.question and question.meta.get("kind") and sentence):
            continue
        pieces = re.split(r"\s+".join(map(re.escape, sentence)), passage)
        passage = question.question.join(pieces)
    return passage


def _shuffled(question: Question, seed: int) -> Question:
    """A key that was stored apart from its distractors would always be in the same place."""
    if not (question.meta.get("key_apart") and question.can_reorder):
        return question
    count = len(question.options)
    order = random.Random(f"{seed}/{question.id}/{question.question}").sample(range(count), count)
    return question.reordered(order)
