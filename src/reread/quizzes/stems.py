"""Supplying the distractors for a teacher's own questions. A fault is noted, and rejects nothing."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from reread.core.question import OWN_KIND, Question
from reread.engines.base import TextGenerator
from reread.formats.tables.stems import Stem
from reread.quizzes import checking, distractors
from reread.quizzes.distractors import Choice
from reread.quizzes.drafts import DISTRACTOR_COUNT, Draft
from reread.quizzes.source import Source, word_count
from reread.reader.reader import Reader

_STEMS_AT_ONCE = 16
_ROUNDS_OF_CANDIDATES = 2
_READ_WHOLE = 150  # words. Of a longer passage, the reader is shown the sentences around the answer

_NOTES = {
    "options": "Too few wrong options were found that the reader rules out.",
    "cue": "The right answer stands out by its length or wording.",
    "obvious": "The right answer can be guessed without the text.",
    "unsure": "The reader is not sure of the right answer: check it, and that no other option is right.",
    "unsupported": "The reader does not find the right answer in the text: check it.",
    "long": "It is too long for the reader to check.",
    "no text": "With no text to go by, check that the wrong options are wrong.",
}


class Completed(NamedTuple):
    question: Question | None  # None if no distractor at all was found
    notes: list[str]  # what the teacher should look at


def complete(
    reader: Reader, generator: TextGenerator, stems: Sequence[Stem], seed: int
) -> Iterator[Completed]:
    """Each stem as a multiple-choice question. The distractors that it came with are kept."""
    rng = random.Random(seed)
    source_of = cache(Source)
    for first in range(0, len(stems), _STEMS_AT_ONCE):
        batch = stems[first : first + _STEMS_AT_ONCE]
        drafts = [_draft(source_of(stem.passage), stem) for stem in batch]
        choices = _choices(reader, generator, dict(zip(drafts, batch, strict=True)))
        for stem, draft in zip(batch, drafts, strict=True):
            yield _completed(reader, stem, draft, choices[draft], rng)


def _draft(source: Source, stem: Stem) -> Draft:
    draft = Draft(stem.question, stem.answer, source.text, list(stem.distractors))
    if source.sentences:
        answered_in = source.most_like(f"{stem.question} {stem.answer}")
        draft.lead_up = source.lead_up(answered_in)
        if word_count(source.text) > _READ_WHOLE:
            draft.excerpt = source.around(answered_in, 60, 30)
    return draft


def _choices(reader: Reader, generator: TextGenerator, stems: dict[Draft, Stem]) -> dict[Draft, Choice]:
    choices = {draft: Choice(stem.distractors) for draft, stem in stems.items()}
    needy = [draft for draft, stem in stems.items() if len(stem.distractors) < DISTRACTOR_COUNT]
    for _ in range(_ROUNDS_OF_CANDIDATES):
        distractors.write_candidates(generator, needy)
        choices |= {draft: distractors.choose(reader, draft, stems[draft].distractors) for draft in needy}
        needy = [draft for draft in needy if choices[draft].fault]
        for draft in needy:
            draft.needs_repair = True
    return choices


def _completed(reader: Reader, stem: Stem, draft: Draft, choice: Choice, rng: random.Random) -> Completed:
    faults = [choice.fault]
    if not choice.distractors:
        return Completed(None, [_NOTES[choice.fault or "options"]])
    options = rng.sample(choice.distractors, len(choice.distractors))
    key = rng.randint(0, len(options))
    options.insert(key, stem.answer)
    question = Question(
        id=stem.id,
        passage=stem.passage,
        question=stem.question,
        options=options,
        correct=[key],
        meta={"kind": OWN_KIND},
    )
    if draft.excerpt:
        verdict = checking.prove(reader, replace(question, passage=draft.excerpt))
        doubt = checking.key_fault(reader, draft) or verdict.fault
        faults.append(doubt)
        if verdict.sentence and not doubt:
            question = replace(
                question, meta={**question.meta, "feedback": " ".join(verdict.sentence.split())}
            )
    else:
        faults = ["no text" if fault in (None, "obvious") else fault for fault in faults]
    return Completed(question, [_NOTES[fault] for fault in dict.fromkeys(faults) if fault])
