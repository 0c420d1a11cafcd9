"""Distractors for a blank, of the key's form and kind. Names and nouns come from the text itself."""

import random
import re
from collections.abc import Sequence
from itertools import islice

from reread.core.question import Question
from reread.quizzes.blanks import NUMBERS, SERIES, Blank
from reread.quizzes.checking import chance_alone
from reread.quizzes.drafts import DISTRACTOR_COUNT
from reread.quizzes.numbers import number_line, runs_around
from reread.reader.reader import Reader
from reread.text.words import includes

_ALSO_RIGHT = 0.15  # the probability of "yes" for a distractor by itself, past which it is dropped
_NEAREST = 24  # phrases whose kind is asked, for one question
_KINDS_OF_NAME = ["a person", "a place", "an organization", "a title or event"]
# Each with its family, from which wrong options come where the text has too few of the kind itself.
_KINDS_OF_NOUN = {
    **dict.fromkeys(["person", "animal"], "beings"),
    **dict.fromkeys(["plant", "food", "place", "body part", "object", "substance"], "things"),
    **dict.fromkeys(["event", "abstract concept"], "ideas"),
}


class BlankDistractors:
    """Finds distractors among the `blanks` of one text."""

    def __init__(self, reader: Reader, blanks: Sequence[Blank], text: str, rng: random.Random) -> None:
        self.reader = reader
        self.blanks = blanks
        self.rng = rng
        self._text = " ".join(text.lower().split())
        self._kinds: dict[str, str] = {}  # what the reader takes each phrase to be, such as "a place"

    def for_blank(self, blank: Blank) -> list[str]:
        """The distractors of a blank. There are too few if the text has no more."""
        if blank.form in (*NUMBERS, *SERIES):
            return self._neighbours(blank)
        candidates = self._of_same_kind(blank, self._of_same_form(blank))
        if len(candidates) < DISTRACTOR_COUNT:
            return candidates
        # The probability that each fills the blank, to a reader that has not seen the passage.
        (row,) = self.reader.probabilities([Question(question=blank.stem, options=candidates)])
        chances = dict(zip(candidates, row, strict=True))

        def unlikeness(candidate: str) -> tuple[bool, bool, float]:
            is_other_kind = self._kinds[candidate] != self._kinds[blank.text]
            stands_out = (" " in candidate) != (" " in blank.text)  # as a phrase does among single words
            return is_other_kind, stands_out, -chances[candidate]

        ranked = sorted(candidates, key=unlikeness)
        wrong = (
            text
            for text in ranked
            if chance_alone(self.reader, blank.sentence, blank.stem, text) <= _ALSO_RIGHT
        )
        return list(islice(wrong, DISTRACTOR_COUNT))

    def _of_same_form(self, blank: Blank) -> list[Blank]:
        """The nearest phrases that could stand in the blank, and that differ from it and from each other."""
        forms = [blank.form]
        if blank.form == "singular" and re.search(r"\bthe _", blank.stem):
            forms.append("uncounted")
        same_form = [other for other in self.blanks if other.form in forms]
        candidates: list[Blank] = []
        for other in sorted(same_form, key=lambda other: abs(other.offset - blank.offset)):
            taken = [blank.text, *(candidate.text for candidate in candidates)]
            is_new = not any(includes(text, other.text) or includes(other.text, text) for text in taken)
            if is_new and not includes(blank.sentence, other.text) and not self._is_stated(blank, other.text):
                candidates.append(other)
            if len(candidates) == _NEAREST:
                break
        return candidates

    def _is_stated(self, blank: Blank, candidate: str) -> bool:
        """Whether the text has the candidate beside the words around the blank, which would make it right."""
        before = " ".join(blank.sentence[: blank.start].split(" ")[-4:])
        after = " ".join(blank.sentence[blank.end :].split(" ")[:4])
        phrases = (before + candidate, candidate + after)
        return any(len(phrase.split()) > 3 and phrase.lower() in self._text for phrase in phrases)

    def _of_same_kind(self, blank: Blank, others: Sequence[Blank]) -> list[str]:
        if len(others) < DISTRACTOR_COUNT:
            return []
        self._classify([blank, *others])
        kinds = self._kinds
        kind = kinds[blank.text]
        same_kind = [other.text for other in others if kinds[other.text] == kind]
        if len(same_kind) > DISTRACTOR_COUNT or kind not in _KINDS_OF_NOUN:
            return same_kind
        family = _KINDS_OF_NOUN[kind]
        return [other.text for other in others if _KINDS_OF_NOUN.get(kinds[other.text]) == family]

    def _classify(self, blanks: Sequence[Blank]) -> None:
        """Ask the reader for the kind of each phrase that it has not been asked about."""
        questions = {blank.text: _what_is(blank) for blank in blanks if blank.text not in self._kinds}
        answers = self.reader.probabilities(list(questions.values()))
        for (text, question), chances in zip(questions.items(), answers, strict=True):
            self._kinds[text] = question.options[chances.index(max(chances))]

    def _neighbours(self, blank: Blank) -> list[str]:
        after = blank.sentence[blank.end :]
        is_year = blank.form == "year"
        series = SERIES.get(blank.form) or number_line(blank.text, after, self.rng, is_year=is_year)
        runs = runs_around(blank.text, series)
        usable = [run for run in runs if not any(includes(blank.stem, text) for text in run)]
        return self.rng.choice(usable) if usable else []


def _what_is(blank: Blank) -> Question:
    """The question of what kind a phrase is. A noun is best asked about alone, and a name in its sentence."""
    if "name" not in blank.form:
        return Question(
            question=f"{blank.text.capitalize()} is a type of what?", options=list(_KINDS_OF_NOUN)
        )
    context = blank.sentence[max(0, blank.start - 80) : blank.end + 80]
    return Question(passage=context, question=f'What is "{blank.text}"?', options=_KINDS_OF_NAME)
