"""The built-in writer. Rules choose an answer, and Flan-T5 writes the question that asks for it."""

import random
import re
from collections.abc import Mapping, Sequence

from reread.engines.base import GenerationRequest, TextGenerator
from reread.quizzes import wording
from reread.quizzes.answers import PREPOSITIONS, clause_of, find_answers, noun_phrases
from reread.quizzes.cloze import ClozeWriter
from reread.quizzes.distractor_picker import DistractorPicker
from reread.quizzes.drafts import DISTRACTOR_COUNT, Draft, Part, Target
from reread.reader.reader import Reader
from reread.text.words import roots

_ASK = '{context} Generate a question whose answer is "{answer}".'
_ANSWER = (
    "Extract the answer to the question from the following context. Question: {question} Context: {context}"
)
_OPENINGS = {"why": "Why", "cause": "Why", "when": "When", "how many": "How", "who": "Who"}
# The kind of question that asks for each form of blank. Its distractors are then those of the blank.
_KIND_BY_FORM = {
    "year": "when",
    "month": "when",
    "weekday": "when",
    "number": "how many",
    "number word": "how many",
    "name": "who",
}
_KINDS_FROM_BLANKS = frozenset(_KIND_BY_FORM.values())
_BLANK_WORTH = 5.5
_UNIT = re.compile(r"%| (?:percent|per cent|(?:hundred|thousand|[mb]illion)(?: \w+s)?|[a-z]+s|feet)\b")
_REFERS_BACK = re.compile(
    r"\b(?:he|she|it|they|his|her|its|their|them|him|this|these|those|there)\b", re.IGNORECASE
)
_MAX_KEY_WORDS = 14


def can_ask(generator: TextGenerator) -> bool:
    """Whether a model writes a question when it is told to. One that was not tuned on instructions cannot."""
    prompt = _ASK.format(context="Ann keeps a goat in her garden.", answer="a goat")
    (written,) = generator.write([GenerationRequest(prompt, max_tokens=16)])
    return written.endswith("?") and "ann" in written.lower()


class RuleBasedWriter:
    requirement = "A question needs an English statement of 6 to 45 words."

    def __init__(self, reader: Reader, generator: TextGenerator, rng: random.Random) -> None:
        self.generator = generator
        self.cloze = ClozeWriter(reader, rng)
        self.picker = DistractorPicker(reader, generator)

    def targets(self, part: Part) -> list[Target]:
        targets = list(find_answers(part))
        for blank in self.cloze.targets(part):
            if blank.kind in _KIND_BY_FORM and not _is_a_place(blank):
                targets.append(blank._replace(kind=_KIND_BY_FORM[blank.kind], worth=_BLANK_WORTH))
        return targets

    def draft(self, targets: Sequence[Target]) -> list[Draft | str]:
        asked = self._with_keys(self._questions(targets))
        distractors = self._distractors(asked)
        drafts: dict[Target, Draft | str] = dict.fromkeys(targets, "question")
        for target, (question, key) in asked.items():
            drafts[target] = _draft(target, question, key, distractors[target])
        return [drafts[target] for target in targets]

    def _questions(self, targets: Sequence[Target]) -> dict[Target, str]:
        """A question for each target for which a usable one was written."""
        for_the_model = [target for target in targets if target.kind != "refers"]
        replies = self.generator.write([_question_request(target) for target in for_the_model])
        questions = {}
        for target, reply in zip(for_the_model, replies, strict=True):
            if question := wording.question(reply, _context(target, 1), target.part.text):
                questions[target] = question
        for target in targets:
            if target.kind == "refers":
                questions[target] = f'What does "{target.words}" refer to in "{clause_of(target)}"?'
        return questions

    def _with_keys(self, questions: Mapping[Target, str]) -> dict[Target, tuple[str, str]]:
        """Each question with its key. The model answers them, and those that it gets wrong are dropped."""
        requests = [_answer_request(target, question) for target, question in questions.items()]
        asked = {}
        for (target, question), reply in zip(questions.items(), self.generator.write(requests), strict=True):
            if key := _key(target, question, reply):
                asked[target] = (question, key)
        return asked

    def _distractors(self, asked: Mapping[Target, tuple[str, str]]) -> dict[Target, list[str]]:
        distractors = {}
        for target in asked:
            if target.kind in _KINDS_FROM_BLANKS:
                options = [_with_unit(target, option) for option in self.cloze.distractors(target)]
                # Where the text has too few names, the model may think of some.
                if len(options) == DISTRACTOR_COUNT or target.kind != "who":
                    distractors[target] = options
        remaining = {target: pair for target, pair in asked.items() if target not in distractors}
        return distractors | self.picker.find(remaining)


def _is_a_place(target: Target) -> bool:
    before = target.sentence[: target.start]
    return target.kind == "name" and bool(re.search(r"\b(?:in|of|at|to|from|near|and) $", before, re.I))


def _context(target: Target, before: int) -> str:
    """A target's sentence, after `before` others, or after two if it refers back to them."""
    index = target.sentence_index
    if _REFERS_BACK.search(target.sentence):
        before = 2
    if target.kind == "cause":
        before = max(before, 1)
        if index + 1 < len(target.part.sentences):  # what it led to is in the next sentence
            return target.part.context(index + 1, before + 1)
    return target.part.context(index, before)


def _question_request(target: Target) -> GenerationRequest:
    prompt = _ASK.format(context=_context(target, 0), answer=target.words)
    banned = wording.DANGLING_WORDS
    if target.kind != "why":  # a reason shares words with what it explains
        banned += " " + wording.content_words(target.words)
    return GenerationRequest(prompt, start=_OPENINGS.get(target.kind, ""), max_tokens=32, banned_words=banned)


def _answer_request(target: Target, question: str) -> GenerationRequest:
    return GenerationRequest(_ANSWER.format(context=_context(target, 2), question=question))


def _key(target: Target, question: str, reply: str) -> str | None:
    """The key, from the model's reply to its question. A name or number must match; a phrase may differ."""
    said = roots(reply)
    meant = roots(target.words)
    if target.kind == "refers":
        return _antecedent(target, said)
    if target.kind in _KINDS_FROM_BLANKS:
        is_given_away = meant & roots(question)
        return _with_unit(target, target.words) if meant <= said and not is_given_away else None
    if question.startswith("Why"):
        # A cause that the text does not mark as one is too often made up.
        is_marked = target.kind in ("why", "cause")
        is_mostly_meant = bool(said) and 2 * len(said & meant) >= len(said)
        key = wording.as_reason(target.words, target.part.text) if is_marked and is_mostly_meant else None
    else:
        key = _as_in_text(reply.strip(" .,"), question, _context(target, 2))
    if not key:
        return None
    is_mostly_new = 2 * len(roots(key) & roots(question)) < len(roots(key))
    is_one_phrase = len(key.split()) <= _MAX_KEY_WORDS and not re.search(r'[".]', key)
    return key if is_mostly_new and is_one_phrase else None


def _as_in_text(reply: str, question: str, context: str) -> str | None:
    """The reply as the text has it, with its article, and with its preposition if it is a place or a time."""
    preposition = rf"(?:(?:{'|'.join(PREPOSITIONS)}) )?" if question.startswith(("Where", "When")) else ""
    article = r"(?:(?:an?|the|his|her|its|their) )?"
    match = re.search(rf"\b{preposition}{article}{re.escape(reply)}\b", context, re.IGNORECASE)
    return match[0] if match and reply else None


def _antecedent(target: Target, said: frozenset[str]) -> str | None:
    """The last noun phrase before a pronoun that agrees with it, and that the model named."""
    if not said:
        return None
    before = target.part.context(target.sentence_index - 1, 1) + " " + target.sentence[: target.start]
    is_plural = target.words.lower() != "it"
    for phrase in reversed(list(noun_phrases(before))):
        is_named = roots(phrase.head) <= said <= roots(phrase.text)
        is_given_away = roots(phrase.head) & roots(clause_of(target))
        if is_named and phrase.is_plural == is_plural and not is_given_away:
            return phrase.text
    return None


def _with_unit(target: Target, text: str) -> str:
    """An option with the currency sign and the unit that the target has in its sentence."""
    before = target.sentence[: target.start]
    currency = before[-1] if before.endswith(("$", "£", "€")) else ""
    return currency + text + _unit(target)


def _unit(target: Target) -> str:
    match = _UNIT.match(target.sentence, target.end)
    return match[0] if match and target.kind == "how many" else ""


def _draft(target: Target, question: str, key: str, distractors: Sequence[str]) -> Draft | str:
    if len(distractors) < DISTRACTOR_COUNT:
        return "options"
    options = [key, *distractors]
    unit = _unit(target)
    if unit.strip() in re.findall(r"\w+", question):  # as in "How many hives...?"
        options = [option.removesuffix(unit) for option in options]
    key, *distractors = [wording.option(option, target.part.text) for option in options]
    if target.kind == "refers":
        return Draft(question, key, distractors, target.part.context(target.sentence_index), is_inferred=True)
    settled_by = target.sentence if roots(key) <= roots(target.sentence) else ""
    return Draft(question, key, distractors, settled_by)
