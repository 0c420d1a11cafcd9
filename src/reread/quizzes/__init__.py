"""Quizzes for a classroom: one blank on a word that matters, checked by a reader."""

import logging
import random
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate

from reread.core import progress
from reread.core.errors import RereadError
from reread.core.question import Question
from reread.quizzes.blanks import Blank, find_blanks, includes
from reread.quizzes.distractors import WANTED, Distractors
from reread.reader.reader import Reader
from reread.tasks import CHOICE
from reread.text.sentences import cut_into_passages

logger = logging.getLogger(__name__)

_ONE_PASSAGE = 700  # words; a longer text is cut up, and each question keeps its own part
_SURE = 0.8  # of the key, with the passage
_OBVIOUS = 0.9  # without it
_TRIES = 8  # for each question that is asked for
_WHY_NOT = {
    "options": "had too few wrong options of their kind in the text",
    "unsure": "were not answered surely by the reader",
    "obvious": "could be answered without the text",
}


def quiz(reader: Reader, text: str, n: int = 10, *, seed: int = 0) -> list[Question]:
    """Up to `n` fill-in-the-blank questions, in the order of the text. See docs/quizzes.md."""
    if type(n) is not int or n < 1:
        raise RereadError(f"A quiz has 1 question or more, not {n!r}.")
    if reader.description.task != CHOICE:
        raise RereadError(f"A quiz needs a multiple-choice reader, and this one does {reader.task}.")
    writer = _Writer(reader, text, random.Random(seed))
    with progress.bar("writing", n) as advance:
        for blank in writer.to_try(n):
            advance(writer.consider(blank))
    if len(writer.kept) < n:
        tried = "; ".join(f"{count} {_WHY_NOT[why]}" for why, count in writer.dropped.items())
        reason = f"Of the other blanks that were tried, {tried}." if tried else writer.shortage
        if not writer.kept:
            raise RereadError(
                f"No question could be made. {reason.replace(' other', '')} Give a longer text."
            )
        logger.warning(f"Made {len(writer.kept)} of {n} questions. {reason}")
    return writer.questions()


class _Writer:
    shortage = (
        "A question needs a statement of its own, of 7 to 38 words, with a name, a number or a noun in it."
    )

    def __init__(self, reader: Reader, text: str, rng: random.Random) -> None:
        self.reader, self.rng = reader, rng
        self.passages = cut_into_passages(text) if len(text.split()) > _ONE_PASSAGE else [text.strip()]
        self.starts = list(accumulate((len(passage) + 2 for passage in self.passages), initial=0))
        whole = "\n\n".join(self.passages)
        blanks = find_blanks(whole)
        self.distractors = Distractors(reader, blanks, whole, rng)
        self.untried = sorted((b for b in blanks if b.worth), key=lambda b: -b.worth * rng.uniform(0.8, 1.2))
        self.kept: dict[Blank, list[str]] = {}
        self.dropped: Counter[str] = Counter()

    def to_try(self, n: int) -> Iterator[Blank]:
        """The best blanks of each of `n` stretches of the text in turn, and then the best of the rest."""
        stretches = max(1, min(n, len(self.untried)))
        stretch = self.starts[-1] / stretches
        for number in range(stretches):
            before = len(self.kept)
            for blank in self._free([b for b in self.untried if b.place // stretch == number], _TRIES // 2):
                yield blank
                if len(self.kept) > before:
                    break
        for blank in self._free(list(self.untried), n * _TRIES // 2):
            if len(self.kept) == n:
                return
            yield blank

    def consider(self, blank: Blank) -> bool:
        wrong = self.distractors.for_blank(blank)
        if fault := "options" if len(wrong) < WANTED else self._fault(blank, wrong):
            self.dropped[fault] += 1
        else:
            self.kept[blank] = wrong
        return not fault

    def questions(self) -> list[Question]:
        """The key takes each place equally often."""
        places = [
            number % (WANTED + 1) for number in range(self.rng.randrange(WANTED + 1), 4 + len(self.kept))
        ]
        places = self.rng.sample(places[: len(self.kept)], len(self.kept))
        blanks = sorted(self.kept, key=lambda blank: blank.place)
        return [
            self._question(blank, self.rng.sample(self.kept[blank], WANTED), place, f"q{number}")
            for number, (blank, place) in enumerate(zip(blanks, places, strict=True), 1)
        ]

    def _free(self, blanks: Sequence[Blank], most: int) -> Iterator[Blank]:
        """No sentence and no key is used twice."""
        for blank in blanks:
            if most and not any(
                blank.place == k.place or includes(k.text, blank.text) or includes(blank.text, k.text)
                for k in self.kept
            ):
                most -= 1
                self.untried.remove(blank)
                yield blank

    def _fault(self, blank: Blank, wrong: Sequence[str]) -> str | None:
        question = self._question(blank, wrong, place := self.rng.randrange(WANTED + 1))
        blind = Question(question=question.question, options=question.options)
        if self.reader.probabilities([blind])[0][place] >= _OBVIOUS:
            return "obvious"
        return "unsure" if self.reader.probabilities([question])[0][place] < _SURE else None

    def _question(self, blank: Blank, wrong: Sequence[str], place: int, name: str = "") -> Question:
        passage = self.passages[bisect_right(self.starts, blank.place) - 1]
        options = [*wrong[:place], blank.text, *wrong[place:]]
        return Question(id=name, passage=passage, question=blank.stem, options=options, correct=[place])
