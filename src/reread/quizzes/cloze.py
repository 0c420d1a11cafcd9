"""The writer of fill-in-the-blank questions. It needs no model that can write."""

import random
from collections.abc import Sequence
from functools import cache

from reread.quizzes.blanks import Blank, find_blanks
from reread.quizzes.distractors import BlankDistractors
from reread.quizzes.drafts import DISTRACTOR_COUNT, Draft, Part, Target
from reread.reader.reader import Reader


class ClozeWriter:
    requirement = (
        "A blank needs an English statement of its own, of 7 to 38 words, with a name, a number or a noun."
    )

    def __init__(self, reader: Reader, rng: random.Random) -> None:
        self.reader = reader
        self.rng = rng
        self._blanks: dict[tuple[int, int], Blank] = {}  # by their target's offset and start
        self._distractors = cache(self._analyse)

    def targets(self, part: Part) -> list[Target]:
        indices = {sentence.text: index for index, sentence in enumerate(part.sentences)}
        targets = []
        for blank in self._distractors(part).blanks:
            if blank.worth and blank.sentence in indices:
                target = Target(
                    part, indices[blank.sentence], blank.form, blank.worth, blank.start, blank.end
                )
                self._blanks[target.offset, target.start] = blank
                targets.append(target)
        return targets

    def draft(self, targets: Sequence[Target]) -> list[Draft | str]:
        return [self._draft(target) for target in targets]

    def distractors(self, target: Target) -> list[str]:
        return self._distractors(target.part).for_blank(self._blanks[target.offset, target.start])

    def _analyse(self, part: Part) -> BlankDistractors:
        text = part.with_neighbours
        return BlankDistractors(self.reader, find_blanks(text), text, self.rng)

    def _draft(self, target: Target) -> Draft | str:
        distractors = self.distractors(target)
        if len(distractors) != DISTRACTOR_COUNT:
            return "options"
        blank = self._blanks[target.offset, target.start]
        return Draft(blank.stem, blank.text, distractors, settled_by=blank.sentence)
