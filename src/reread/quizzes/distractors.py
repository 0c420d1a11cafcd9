"""Wrong options of the key's own form and kind. Names and nouns come from the text itself."""

import random
import re
from collections.abc import Sequence
from itertools import islice

from reread.core.question import Question
from reread.quizzes.blanks import NUMBERS, SERIES, Blank
from reread.reader.reader import Reader
from reread.text.words import includes

WANTED = 3

_ALSO_RIGHT = 0.15  # the probability of "yes" for a rival by itself, past which it is dropped
_RECENT_YEAR = 2020  # a wrong option is no later, unless the key is
_NEAREST = 24  # phrases whose kind is asked, for one question
_KINDS_OF_NAME = ["a person", "a place", "an organization", "a title or event"]
# Each with its family, from which wrong options come where the text has too few of the kind itself.
_KINDS_OF_NOUN = {
    **dict.fromkeys(["person", "animal"], "beings"),
    **dict.fromkeys(["plant", "food", "place", "body part", "object", "substance"], "things"),
    **dict.fromkeys(["event", "abstract concept"], "ideas"),
}


class Distractors:
    def __init__(self, reader: Reader, blanks: Sequence[Blank], text: str, rng: random.Random) -> None:
        self.reader, self.blanks, self.rng = reader, blanks, rng
        self.text = " ".join(text.lower().split())
        self.kinds: dict[str, str] = {}

    def for_blank(self, blank: Blank) -> list[str]:
        """Fewer than are wanted if the text has no more."""
        if blank.form in (*NUMBERS, *SERIES):
            return self._neighbours(blank)
        rivals = self._of_its_kind(blank, self._of_its_form(blank))
        if len(rivals) < WANTED:
            return rivals
        # How well each fits the sentence, to a reader that has not seen the passage.
        (fit,) = self.reader.probabilities([Question(question=blank.stem, options=rivals)])
        chances, kind = dict(zip(rivals, fit, strict=True)), self.kinds[blank.text]

        def distance(rival: str) -> tuple[bool, bool, float]:
            """One long option among single words would stand out."""
            return self.kinds[rival] != kind, (" " in rival) != (" " in blank.text), -chances[rival]

        ranked = sorted(rivals, key=distance)
        return list(
            islice(
                (
                    rival
                    for rival in ranked
                    if not is_also_right(self.reader, blank.sentence, blank.stem, rival)
                ),
                WANTED,
            )
        )

    def _of_its_form(self, blank: Blank) -> list[Blank]:
        found: list[Blank] = []
        forms = (
            (blank.form, "uncounted")
            if re.search(r"\bthe _", blank.stem) and blank.form == "singular"
            else (blank.form,)
        )
        same = (other for other in self.blanks if other.form in forms)
        for other in sorted(same, key=lambda other: abs(other.place - blank.place)):
            taken = [blank.text, *(rival.text for rival in found)]
            is_new = not any(includes(text, other.text) or includes(other.text, text) for text in taken)
            if is_new and not includes(blank.sentence, other.text) and not self._is_said(blank, other.text):
                found.append(other)
            if len(found) == _NEAREST:
                break
        return found

    def _is_said(self, blank: Blank, rival: str) -> bool:
        """Whether the text itself has the rival among the blank's neighbours, which would make it right."""
        before, after = (
            blank.sentence[: blank.start].split(" ")[-4:],
            blank.sentence[blank.end :].split(" ")[:4],
        )
        left, right = " ".join(before) + rival, rival + " ".join(after)
        return any(len(side.split()) > 3 and side.lower() in self.text for side in (left, right))

    def _of_its_kind(self, blank: Blank, others: Sequence[Blank]) -> list[str]:
        if len(others) < WANTED:
            return []
        asked = {other.text: _what_is(other) for other in (blank, *others) if other.text not in self.kinds}
        answers = self.reader.probabilities(list(asked.values()))
        for (text, question), chances in zip(asked.items(), answers, strict=True):
            self.kinds[text] = question.options[chances.index(max(chances))]
        kind = self.kinds[blank.text]
        alike = [other.text for other in others if self.kinds[other.text] == kind]
        if len(alike) > WANTED or kind not in _KINDS_OF_NOUN:
            return alike
        return [
            other.text
            for other in others
            if _KINDS_OF_NOUN.get(self.kinds[other.text]) == _KINDS_OF_NOUN[kind]
        ]

    def _neighbours(self, blank: Blank) -> list[str]:
        """Evenly spaced, with the key anywhere among them, so that the middle one is no better a guess."""
        line = SERIES.get(blank.form) or _number_line(blank, self.rng)
        at = line.index(blank.text)
        firsts = range(max(0, at - WANTED), min(at + 1, len(line) - WANTED))
        runs = ([text for text in line[first : first + WANTED + 1] if text != blank.text] for first in firsts)
        usable = [run for run in runs if not any(includes(blank.stem, text) for text in run)]
        return self.rng.choice(usable) if usable else []


def is_also_right(
    reader: Reader, sentence: str, question: str, rival: str, above: float = _ALSO_RIGHT
) -> bool:
    """By the key's own sentence. It is cheaper to drop one option here than a whole draft later."""
    alone = Question(passage=sentence, question=question, options=[rival], multiple=True)
    return reader.can.judge_alone and reader.probabilities([alone])[0][0] > above


def _number_line(blank: Blank, rng: random.Random) -> list[str]:
    """The key among numbers that are written as it is, and are as round."""
    key = blank.text
    digits, decimals = key.replace(",", "").replace(".", ""), len(key.partition(".")[2])
    value, unit = int(digits), 10 ** (len(digits) - len(digits.rstrip("0")))
    step, most = unit * max(1, value // unit // 6), 10 * value
    if blank.form == "year":
        step, most = rng.randint(2, 7), max(value, _RECENT_YEAR)
    elif _is_share(blank):
        most = max(value, 100 * 10**decimals)
    style = f"{',' * (',' in key)}.{decimals}f"
    numbers = (value + step * n for n in range(-WANTED, WANTED + 1))
    return [key if n == value else format(n / 10**decimals, style) for n in numbers if 1 < n <= most]


def _is_share(blank: Blank) -> bool:
    return blank.sentence[blank.end :].lstrip().startswith(("%", "percent", "per cent"))


def _what_is(blank: Blank) -> Question:
    """A noun's kind is best asked of the word alone. A name needs its sentence."""
    if "name" not in blank.form:
        return Question(
            question=f"{blank.text.capitalize()} is a type of what?", options=list(_KINDS_OF_NOUN)
        )
    context = blank.sentence[max(0, blank.start - 80) : blank.end + 80]
    return Question(passage=context, question=f'What is "{blank.text}"?', options=_KINDS_OF_NAME)
