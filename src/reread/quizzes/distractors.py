"""A draft's distractors: a writer proposes them, and the reader picks those that tempt it and are wrong."""

import math
import random
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from reread.core.question import Question
from reread.engines.base import GenerationRequest, TextGenerator
from reread.prompts.base import NO_GUESS
from reread.quizzes import flaws, numbers, prompts, vocabulary
from reread.quizzes.checking import chance_alone
from reread.quizzes.drafts import DISTRACTOR_COUNT, Draft
from reread.reader.reader import Reader
from reread.scorers.base import fits
from reread.text.lexicon import uses_in_a_million

# Chosen on the texts that the writer was tuned on.
_REFUTED = 0.3  # a distractor's probability of being right, when it is judged alone with the text
# It is slow to accept even a word's right meaning, and slow to rule out what a text only fails to suggest.
_REFUTED_BY_KIND = {"vocabulary": 0.15, "inference": 0.5}
_GUESSED = 0.9  # the key's probability without the text
_TEMPTING = 0.02  # a distractor's probability without the text, as a share of the key's
_FEWEST_TEMPTING = 2
_TOO_OPEN = 2  # candidates that are right too
_LENGTH_WEIGHT = 5  # how much a length like the key's counts, beside the appeal to the reader
_MAX_CANDIDATES = 10


class Choice(NamedTuple):
    """The best distractors that a draft has. They may have a fault, which more candidates might mend."""

    distractors: Sequence[str]
    fault: str | None = None


def write_candidates(generator: TextGenerator, drafts: Sequence[Draft]) -> None:
    """Give each draft more wrong answers to choose from. They are written side by side."""
    to_write = []
    for draft in drafts:
        quantities = numbers.other_quantities(draft.key, random.Random(draft.question))
        if quantities and quantities[0] not in draft.candidates:
            draft.candidates += quantities
        else:
            to_write.append(draft)
    for draft, reply in zip(to_write, generator.write(list(map(_request, to_write))), strict=True):
        draft.candidates += [_written_like(draft.key, text) for text in prompts.read_reply(reply).distractors]


def _request(draft: Draft) -> GenerationRequest:
    """At first the text stops short of the answer, or a small model copies it. A repair tries it whole."""
    text = draft.excerpt if draft.needs_repair else draft.lead_up
    return prompts.for_distractors(text, draft.question, draft.key, draft.candidates)


def _written_like(key: str, text: str) -> str:
    """With a capital and a full stop only if the key has them. A name keeps its capital."""
    if key[0].isupper():
        text = text[0].upper() + text[1:]
    elif key[0].islower() and uses_in_a_million(text.split()[0]) and text[1:].islower():
        text = text.lower()
    return f"{text}." if key.endswith(".") and not text.endswith(".") else text


def choose(reader: Reader, draft: Draft, given: Sequence[str] = ()) -> Choice:
    """Three distractors, among them those that are `given`, beside which the key does not show."""
    candidates = flaws.distinct(draft.question, [draft.key, *given], draft.candidates)
    candidates = [text for text in candidates if draft.is_refuted.get(text, True)][:_MAX_CANDIDATES]
    blind = Question(
        question=vocabulary.with_blank(draft.question), options=[*given, *candidates, draft.key, NO_GUESS]
    )
    if not fits(reader.scorer, blind):
        return Choice(given, "long")
    chances = dict(zip(blind.options, reader.probabilities([blind])[0], strict=True))

    def appeal(text: str) -> float:
        length_ratio = len(text) / len(draft.key)
        return math.log(chances[text] + 1e-3) - _LENGTH_WEIGHT * abs(math.log(length_ratio))

    def fault_of(distractors: Sequence[str]) -> str | None:
        if flaws.has_cue(draft.question, draft.key, distractors):
            return "cue"
        if reader.can.retrieve:  # with a corpus, it is never without a text
            return None
        key_chance = chances[draft.key]
        all_chances = sum(chances[text] for text in (*distractors, draft.key, NO_GUESS))
        tempting = sum(chances[text] >= _TEMPTING * key_chance for text in distractors)
        return "obvious" if key_chance >= _GUESSED * all_chances or tempting < _FEWEST_TEMPTING else None

    wanted = DISTRACTOR_COUNT - len(given)
    refuted: list[str] = []
    for candidate in _refuted(reader, draft, sorted(candidates, key=appeal, reverse=True)):
        for others in combinations(refuted, wanted - 1):
            distractors = [*given, *others, candidate]
            if not fault_of(distractors):
                return Choice(distractors)
        refuted.append(candidate)
    best = [*given, *refuted[:wanted]]
    return Choice(best, fault_of(best) if len(refuted) >= wanted else "options")


def can_be_repaired(draft: Draft) -> bool:
    """Where several likely answers are right, the stem is too open. But any word has synonyms."""
    also_right = sum(not is_refuted for is_refuted in draft.is_refuted.values())
    return not draft.needs_repair and (also_right < _TOO_OPEN or draft.kind == "vocabulary")


def _refuted(reader: Reader, draft: Draft, candidates: Sequence[str]) -> Iterator[str]:
    """Those that the reader calls wrong. Each is judged only when it is needed, and only once."""
    refuted_below = _REFUTED_BY_KIND.get(draft.kind, _REFUTED)
    for text in candidates:
        if text not in draft.is_refuted:
            draft.is_refuted[text] = chance_alone(reader, draft.excerpt, draft.question, text) < refuted_below
        if draft.is_refuted[text]:
            yield text
