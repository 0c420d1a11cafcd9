"""The built-in writer. The answer is chosen first, and Flan-T5 writes the question that asks for it."""

import random
import re
from collections.abc import Sequence
from itertools import starmap

from reread.engines.base import GenerationRequest, TextGenerator
from reread.quizzes import wording
from reread.quizzes.answers import PREPOSITIONS, clause_of, find_answers, noun_phrases
from reread.quizzes.cloze import Cloze
from reread.quizzes.distractor_picker import DistractorPicker
from reread.quizzes.distractors import WANTED
from reread.quizzes.drafts import Draft, Part, Target
from reread.reader.reader import Reader
from reread.text.words import roots

_ASK = '{context} Generate a question whose answer is "{answer}".'
_ANSWER = (
    "Extract the answer to the question from the following context. Question: {question} Context: {context}"
)
_OPENINGS = {"why": "Why", "cause": "Why", "when": "When", "how many": "How", "who": "Who"}
# Their wrong options are the key's neighbours in a series.
_IN_A_SERIES = {
    "year": "when",
    "month": "when",
    "weekday": "when",
    "number": "how many",
    "number word": "how many",
}
_UNIT = re.compile(r"%| (?:percent|per cent|(?:hundred|thousand|[mb]illion)(?: \w+s)?|[a-z]+s|feet)\b")
_LEANS = re.compile(
    r"\b(?:he|she|it|they|his|her|its|their|them|him|this|these|those|there)\b", re.IGNORECASE
)
_LONGEST_KEY = 14  # words


def can_ask(generator: TextGenerator) -> bool:
    """A model that was never taught to follow instructions, or has been trained out of it, cannot."""
    request = GenerationRequest(
        _ASK.format(context="Ann keeps a goat in her garden.", answer="a goat"), most=16
    )
    (written,) = generator.write([request])
    return written.endswith("?") and "ann" in written.lower()


class Asker:
    needs = "A question needs an English statement of 6 to 45 words."

    def __init__(self, reader: Reader, generator: TextGenerator, rng: random.Random) -> None:
        self.generator, self.cloze, self.rivals = (
            generator,
            Cloze(reader, rng),
            DistractorPicker(reader, generator),
        )

    def targets(self, part: Part) -> list[Target]:
        kinds = _IN_A_SERIES | {"name": "who"}
        blanks = (own for own in self.cloze.targets(part) if own.kind in kinds and not _is_a_place(own))
        return [*find_answers(part), *(own._replace(kind=kinds[own.kind], worth=5.5) for own in blanks)]

    def draft(self, targets: Sequence[Target]) -> list[Draft | str]:
        questions = self._questions(targets)
        replies = zip(
            questions.items(), self.generator.write(list(starmap(_answering, questions.items()))), strict=True
        )
        asked = {
            own: (question, key) for (own, question), reply in replies if (key := _key(own, question, reply))
        }
        wrong = {own: self._of_its_kind(own) for own in asked if own.kind in (*_IN_A_SERIES.values(), "who")}
        wrong = {own: found for own, found in wrong.items() if len(found) == WANTED or own.kind != "who"}
        wrong |= self.rivals.find({own: pair for own, pair in asked.items() if own not in wrong})
        return [_draft(own, *asked[own], wrong[own]) if own in asked else "question" for own in targets]

    def _questions(self, targets: Sequence[Target]) -> dict[Target, str]:
        asked = [own for own in targets if own.kind != "refers"]
        written = self.generator.write(list(map(_asking, asked)))
        questions = {
            own: wording.question(text, _context(own, 1), own.part.text)
            for own, text in zip(asked, written, strict=True)
        }
        questions |= {
            own: f'What does "{own.words}" refer to in "{clause_of(own)}"?'
            for own in targets
            if own not in asked
        }
        return {own: text for own, text in questions.items() if text}

    def _of_its_kind(self, target: Target) -> list[str]:
        return [_with_unit(target, own) for own in self.cloze.wrong_options(target)]


def _is_a_place(target: Target) -> bool:
    return target.kind == "name" and bool(
        re.search(r"\b(?:in|of|at|to|from|near|and) $", target.source[: target.start], re.I)
    )


def _context(target: Target, before: int) -> str:
    """The sentences before come too where this one leans on them. What a cause led to may come after it."""
    before = 2 if _LEANS.search(target.source) else max(before, target.kind == "cause")
    after = target.kind == "cause" and target.sentence + 1 < len(target.part.sentences)
    return target.part.context(target.sentence + after, before + after)


def _key(target: Target, question: str, reply: str) -> str | None:
    """The model answers its own question. A name or a number has to come back, but a phrase may differ."""
    said, meant = roots(reply), roots(target.words)
    if target.kind == "refers":
        return _antecedent(target, said)
    if target.kind in (*_IN_A_SERIES.values(), "who"):
        return _with_unit(target, target.words) if meant <= said and not meant & roots(question) else None
    context = _context(target, 2)
    if not question.startswith("Why"):
        key = _whole(reply.strip(" .,"), question, context)
    else:  # a cause that the text does not mark as one is too often made up
        is_chosen = target.kind in ("why", "cause") and 2 * len(said & meant) >= len(said) > 0
        key = wording.as_reason(target.words, target.part.text) if is_chosen else None
    is_new = key and 2 * len(roots(key) & roots(question)) < len(roots(key))
    return (
        key if key and is_new and len(key.split()) <= _LONGEST_KEY and not re.search(r'[".]', key) else None
    )


def _asking(target: Target) -> GenerationRequest:
    avoided = f"{wording.POINTING} {wording.own_words(target.words) if target.kind != 'why' else ''}"
    text = _ASK.format(context=_context(target, 0), answer=target.words)
    return GenerationRequest(text, _OPENINGS.get(target.kind, ""), 32, avoided)


def _answering(target: Target, question: str) -> GenerationRequest:
    return GenerationRequest(_ANSWER.format(context=_context(target, 2), question=question))


def _whole(reply: str, question: str, context: str) -> str | None:
    """The reply as the text has it, with its article, and with its preposition if it is a place or a time."""
    preposition = rf"(?:(?:{'|'.join(PREPOSITIONS)}) )?" if question.startswith(("Where", "When")) else ""
    found = re.search(
        rf"\b{preposition}(?:(?:an?|the|his|her|its|their) )?{re.escape(reply)}\b", context, re.IGNORECASE
    )
    return found[0] if found and reply else None


def _antecedent(target: Target, said: frozenset[str]) -> str | None:
    before = target.part.context(target.sentence - 1, 1) + " " + target.source[: target.start]
    fitting = [
        own.text
        for own in noun_phrases(before)
        if roots(own.head) <= said <= roots(own.text)
        and own.is_plural == (target.words.lower() != "it")
        and not roots(own.head) & roots(clause_of(target))
    ]
    return fitting[-1] if fitting and said else None


def _with_unit(target: Target, text: str) -> str:
    return "".join(re.findall("[$£€]$", target.source[: target.start])) + text + _unit(target)


def _unit(target: Target) -> str:
    return found[0] if target.kind == "how many" and (found := _UNIT.match(target.source, target.end)) else ""


def _draft(target: Target, question: str, key: str, wrong: Sequence[str]) -> Draft | str:
    if len(wrong) < WANTED:
        return "options"
    if (unit := _unit(target)).strip() in re.findall(r"\w+", question):
        key, *wrong = (own.removesuffix(unit) for own in (key, *wrong))
    key, *wrong = (wording.option(own, target.part.text) for own in (key, *wrong))
    if target.kind == "refers":
        return Draft(question, key, wrong, target.part.context(target.sentence), is_inferred=True)
    return Draft(question, key, wrong, target.source if roots(key) <= roots(target.source) else "")
