"""The writer of blanks. It needs no model that writes."""

import random
from collections.abc import Sequence
from functools import cache

from reread.quizzes.blanks import Blank, find_blanks
from reread.quizzes.distractors import WANTED, Distractors
from reread.quizzes.drafts import Draft, Part, Target
from reread.reader.reader import Reader


class Cloze:
    needs = (
        "A blank needs an English statement of its own, of 7 to 38 words, with a name, a number or a noun."
    )

    def __init__(self, reader: Reader, rng: random.Random) -> None:
        self.blanks: dict[tuple[int, int], Blank] = {}
        self.distractors = cache(lambda part: Distractors(reader, find_blanks(part.around), part.around, rng))

    def targets(self, part: Part) -> list[Target]:
        numbers, found = {own.text: number for number, own in enumerate(part.sentences)}, []
        for blank in self.distractors(part).blanks:
            if blank.worth and blank.sentence in numbers:
                found.append(
                    Target(part, numbers[blank.sentence], blank.form, blank.worth, blank.start, blank.end)
                )
                self.blanks[found[-1].place, blank.start] = blank
        return found

    def draft(self, targets: Sequence[Target]) -> list[Draft | str]:
        return list(map(self._draft, targets))

    def wrong_options(self, target: Target) -> list[str]:
        return self.distractors(target.part).for_blank(self.blanks[target.place, target.start])

    def _draft(self, target: Target) -> Draft | str:
        blank, wrong = self.blanks[target.place, target.start], self.wrong_options(target)
        return Draft(blank.stem, blank.text, wrong, blank.sentence) if len(wrong) == WANTED else "options"
