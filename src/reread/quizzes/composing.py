"""From a text to a quiz: where each question goes, and drafting until one passes."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate

from reread.auditing import vetting
from reread.core.question import Question
from reread.quizzes import drafts
from reread.quizzes.distractors import WANTED
from reread.quizzes.drafts import Draft, Part, Target, Writer
from reread.reader.reader import Reader
from reread.text.counting import agreeing, counted
from reread.text.sentences import cut_into_passages
from reread.text.words import looks_english

_ONE_PASSAGE = 700  # words; a longer text is cut up, and each question keeps its own part
_TRIES = 8  # drafts for each question that is asked for
_IN_ITS_STRETCH = 1  # rounds, before a question may come from anywhere
_REACH = 0.75  # of the distance between two questions: how far one may lie from its place
_TOGETHER = 10  # drafts
_VARIETY = 0.85  # what is left of a kind's worth for each question of that kind in ten
_FAULTS = drafts.FAULTS | vetting.FAULTS


class Composer:
    """`kept` may start with questions that the new ones must not overlap."""

    def __init__(
        self, reader: Reader, writer: Writer, text: str, rng: random.Random, kept: Sequence[Question] = ()
    ) -> None:
        self.reader, self.writer, self.text, self.rng, self.kept = reader, writer, text, rng, list(kept)
        texts = cut_into_passages(text) if len(text.split()) > _ONE_PASSAGE else [text.strip()]
        *starts, self.size = accumulate((len(own) + 2 for own in texts), initial=0)
        self.parts = [
            Part(own, start, "\n\n".join(texts[max(0, i - 1) : i + 2]))
            for i, (own, start) in enumerate(zip(texts, starts, strict=True))
        ]
        self.untried = cache(self._targets)
        self.rejected: Counter[str] = Counter()
        self.places: list[int] = []  # that the key has yet to take
        self.is_exhausted = False

    def compose(
        self, n: int, on_draft: Callable[[], object] = tuple, near: Sequence[int] = ()
    ) -> Iterator[Question]:
        """Each as it passes. Its `meta` says at what offset in the text it belongs.

        They are spread over the text, but for one at each offset in `near`.
        """
        empty, rounds = list(range(n)), 0
        spread, reach = n - len(near), _REACH * self.size
        stretches = [(self.size * (slot + 0.5) / spread, reach / spread) for slot in range(spread)]
        stretches += [(offset, reach / max(1, len(self.kept))) for offset in near]
        while empty and self.rejected.total() < _TRIES * n + _TOGETHER:
            rounds, tried = rounds + 1, 0
            # The last few places get several drafts at once, since that costs little more than one.
            waiting = empty * (1 + (len(empty) < 3 and rounds > 1))
            for first in range(0, len(waiting), _TOGETHER):
                chosen: dict[Target, int] = {}
                for slot in waiting[first : first + _TOGETHER]:
                    if target := self._best(
                        *stretches[slot], n, list(chosen), anywhere=rounds > _IN_ITS_STRETCH
                    ):
                        chosen[target] = slot
                tried += len(chosen)
                for (target, slot), draft in zip(
                    chosen.items(), self.writer.draft(list(chosen)), strict=True
                ):
                    on_draft()
                    if slot in empty and (question := self._checked(target, draft)):
                        empty.remove(slot)
                        yield question
            if not tried and rounds > _IN_ITS_STRETCH:
                self.is_exhausted = True
                return

    @property
    def summary(self) -> str:
        reasons = "; ".join(agreeing(count, _FAULTS[fault]) for fault, count in self.rejected.most_common())
        return f"Rejected {counted(self.rejected.total(), 'draft')}: {reasons}." if reasons else ""

    @property
    def shortfall(self) -> str:
        """Why there are fewer than were asked for."""
        language = "" if looks_english(self.text) else " The text does not look like English."
        if not self.is_exhausted:
            return f"It stopped after {_TRIES} drafts for each question; another seed tries others.{language}"
        return (
            f"The text has nothing more to ask about.{language}"
            if self.rejected or self.kept
            else self.writer.needs + language
        )

    def _targets(self, part: Part) -> list[Target]:
        return [
            own._replace(worth=own.worth * self.rng.uniform(0.7, 1.3)) for own in self.writer.targets(part)
        ]

    def _best(
        self, middle: float, reach: float, n: int, chosen: Sequence[Target], *, anywhere: bool
    ) -> Target | None:
        """Of a long text, only the parts that are needed are ever analysed."""
        low, high = middle - reach, middle + reach
        inside = [part for part in self.parts if part.start < high and part.start + len(part.text) > low]
        self.rng.shuffle(inside)
        kinds = Counter([*(own.meta.get("kind") for own in self.kept), *(own.kind for own in chosen)])
        taken = {*(own.meta.get("offset") for own in self.kept), *(own.place for own in chosen)}

        def worth(target: Target) -> float:
            distance = max(0, low - target.place, target.place - high) / self.size
            return target.worth * _VARIETY ** (kinds[target.kind] * 10 / max(10, n)) * (1 - distance) ** 2

        for part in inside + sorted(self.parts, key=lambda own: abs(own.start - low)) * anywhere:
            free = [
                own
                for own in self.untried(part)
                if own.place not in taken and (anywhere or low <= own.place < high)
            ]
            if free:
                self.untried(part).remove(best := max(free, key=worth))
                return best
        return None

    def _checked(self, target: Target, draft: Draft | str) -> Question | None:
        if isinstance(draft, str):
            self.rejected[draft] += 1
            return None
        self.places = self.places or self.rng.sample(range(WANTED + 1), WANTED + 1)
        options = self.rng.sample(draft.wrong, WANTED)
        options.insert(self.places[-1], draft.key)
        question = Question(
            passage=target.part.text, question=draft.question, options=options, correct=self.places[-1:]
        )
        fault, sentence = vetting.vet(self.reader, question, self.kept, is_inferred=draft.is_inferred)
        if fault:
            self.rejected[fault] += 1
            return None
        self.places.pop()
        meta = {
            "kind": target.kind,
            "feedback": draft.settled_by or sentence or target.source,
            "offset": target.place,
        }
        self.kept.append(replace(question, meta=meta))
        return self.kept[-1]
