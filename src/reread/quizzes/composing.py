"""Composing a quiz, in rounds: draft, check the keys, write or repair the distractors, and keep the sound."""

import math
import random
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice
from typing import NamedTuple

from reread.core.question import Question
from reread.engines.base import TextGenerator
from reread.quizzes import checking, distractors, flaws
from reread.quizzes.drafts import DISTRACTOR_COUNT, FAULTS, Draft, Target, Writer
from reread.quizzes.effort import Effort
from reread.quizzes.planning import Planner, Slot
from reread.quizzes.source import Source
from reread.reader.reader import Reader
from reread.text.counting import agreeing, counted

_DRAFTS_PER_QUESTION = 5
_DRAFTS_AT_ONCE = 16


class _Pending(NamedTuple):
    """A draft whose key has passed."""

    slot: Slot
    target: Target
    draft: Draft


class Composer:
    """Composes one quiz. `kept` may start with questions that the new ones must not overlap.

    Without a `generator`, a draft has only the distractors that its writer gave it.
    """

    def __init__(
        self,
        reader: Reader,
        writer: Writer,
        generator: TextGenerator | None,
        source: Source,
        rng: random.Random,
        kept: Sequence[Question] = (),
    ) -> None:
        self.reader = reader
        self.writer = writer
        self.generator = generator
        self.source = source
        self.rng = rng
        self.kept = list(kept)
        self.rejected: Counter[str] = Counter()  # drafts, by their fault
        self.effort = Effort()
        self.is_exhausted = False  # whether every target has been tried
        self._planner = Planner(source, writer, rng)
        self._key_positions: list[int] = []  # each is used once before any is used again

    def compose(
        self, n: int, on_step: Callable[[], object] = lambda: None, near: Sequence[int] = ()
    ) -> Iterator[Question]:
        """Up to `n` questions, each as it passes. Its `meta` says at what offset in the text it belongs.

        There is one close to each offset in `near`, and the rest are spread over the text.
        """
        empty = self._planner.slots(n, near, len(self.kept))
        size = len(self.kept) + n
        most_rejected = _DRAFTS_PER_QUESTION * (n + 1)
        pending: list[_Pending] = []
        while empty:
            on_step()
            started = time.monotonic()
            if self.rejected.total() < most_rejected:
                # When half of the tries are gone, a full quiz matters more than its mix.
                holds_mix = self.rejected.total() < most_rejected / 2
                targets = self._next_targets(empty, pending, size if holds_mix else None)
                self.is_exhausted = not (targets or pending)
                pending += self._with_sound_keys(targets, on_step)
            elif not pending:
                return
            if self.is_exhausted:
                return
            self._write_candidates(pending)
            self.effort.drafting_seconds += time.monotonic() - started
            for item in _each_slot_first(pending):
                if not empty:
                    return
                on_step()
                if question := self._settle(item, pending):
                    empty.remove(min(empty, key=item.slot.distance))
                    yield question

    @property
    def summary(self) -> str:
        """A sentence on the drafts that were rejected, if any were."""
        reasons = "; ".join(agreeing(count, FAULTS[fault]) for fault, count in self.rejected.most_common())
        return f"Rejected {counted(self.rejected.total(), 'draft')}: {reasons}." if reasons else ""

    @property
    def shortfall(self) -> str:
        """The reason why there are fewer questions than were asked for, and what to do."""
        if not self.is_exhausted:
            return "Too many drafts failed their checks. Another try, with another seed, makes other drafts."
        askable = self._planner.askable_sentences
        if not askable:
            return f"No sentence in the text suits the quiz. {self.writer.requirement}"
        has = f"The text has only {counted(askable, 'sentence')} to ask about, and each gets one question"
        if askable > len(self.kept):
            has += f"; on {askable - len(self.kept)} of them, every draft failed"
        return f"{has}. Give a longer text."

    def _next_targets(
        self, empty: Sequence[Slot], pending: Sequence[_Pending], size: int | None
    ) -> dict[Target, Slot]:
        """Enough to fill the empty slots, with some to spare."""
        wanted = len(empty) + math.ceil(self.writer.spare_share * (len(empty) + 1)) - len(pending)
        waiting = Counter(item.slot for item in pending)
        slots = sorted(self.rng.sample(empty, len(empty)), key=lambda slot: waiting[slot])
        targets: dict[Target, Slot] = {}
        for slot in islice(cycle(slots), max(0, min(wanted, _DRAFTS_AT_ONCE - len(pending)))):
            drafting = [*(item.target for item in pending), *targets]
            if target := self._planner.take(slot, self.kept, drafting, size):
                targets[target] = slot
        return targets

    def _with_sound_keys(self, targets: dict[Target, Slot], on_step: Callable[[], object]) -> list[_Pending]:
        sound = []
        self.effort.drafted += len(targets)
        for (target, slot), draft in zip(targets.items(), self.writer.draft(list(targets)), strict=True):
            on_step()
            if isinstance(draft, str):
                self._reject(draft)
            elif fault := self._overlap(draft) or checking.key_fault(self.reader, draft):
                self._reject(fault)
            else:
                sound.append(_Pending(slot, target, draft))
        return sound

    def _write_candidates(self, pending: Sequence[_Pending]) -> None:
        """For the drafts that came with too few, and for those that wait to be repaired."""
        drafts = [item.draft for item in pending]
        needy = [draft for draft in drafts if draft.needs_repair or len(draft.candidates) < DISTRACTOR_COUNT]
        if needy and self.generator:
            distractors.write_candidates(self.generator, needy)

    def _settle(self, item: _Pending, pending: list[_Pending]) -> Question | None:
        """Keep a draft as a question, reject it, or leave it in `pending` to be repaired."""
        started = time.monotonic()
        _, target, draft = item
        question = None
        if fault := self._overlap(draft):
            self._reject(fault)
        elif (choice := distractors.choose(self.reader, draft)).fault is None:
            question = self._keep_if_proved(target, draft, choice.distractors)
        elif self.generator and distractors.can_be_repaired(draft):
            draft.needs_repair = True
            return None
        else:
            self._reject(choice.fault)
        pending.remove(item)
        self.effort.checking_seconds += time.monotonic() - started
        return question

    def _keep_if_proved(self, target: Target, draft: Draft, wrong: Sequence[str]) -> Question | None:
        if not self._key_positions:
            self._key_positions = self.rng.sample(range(DISTRACTOR_COUNT + 1), DISTRACTOR_COUNT + 1)
        key = self._key_positions[-1]
        options = self.rng.sample(wrong, DISTRACTOR_COUNT)
        options.insert(key, draft.key)
        # The reader sees more of the text than the writer did, in case that backs a distractor.
        nearby = self.source.around(target.sentence, 60, 25)
        question = Question(passage=nearby, question=draft.question, options=options, correct=[key])
        verdict = checking.prove(self.reader, question)
        if verdict.fault:
            self._reject(verdict.fault)
            return None
        self._key_positions.pop()
        sentence = self.source.sentences[target.sentence]
        meta = {
            "kind": target.kind,
            "feedback": draft.settled_by or verdict.sentence or sentence.text,
            "offset": sentence.start,
        }
        self.kept.append(replace(question, passage=self.source.passage(target.sentence), meta=meta))
        self.effort.checked += 1
        self.effort.passed += 1
        return self.kept[-1]

    def _overlap(self, draft: Draft) -> str | None:
        return "overlap" if flaws.overlaps(draft.question, draft.key, self.kept) else None

    def _reject(self, fault: str) -> None:
        self.rejected[fault] += 1
        self.effort.checked += 1


def _each_slot_first(pending: Sequence[_Pending]) -> list[_Pending]:
    """A slot's spare drafts come after the first of every other slot, so that the quiz stays spread out."""
    seen: Counter[Slot] = Counter()
    places = {}
    for item in pending:
        places[item] = seen[item.slot]
        seen[item.slot] += 1
    return sorted(pending, key=lambda item: places[item])
