"""The writer that has a chat model draft whole questions."""

import re
from collections.abc import Sequence
from typing import Annotated

from pydantic import Field, StringConstraints, ValidationError

from reread.core.validation import RecordSchema
from reread.engines.base import GenerationRequest, TextGenerator
from reread.quizzes.drafts import DISTRACTOR_COUNT, Draft, Part, Target

_KINDS = {
    "detail": "about an important fact in this sentence: {sentence}",
    "why": "about the reason for something in this sentence: {sentence}",
    "inference": "about what a reader can infer from this sentence, though it is not stated: {sentence}",
    "main idea": "about the main idea of the text",
    "purpose": "about the author's purpose in writing this sentence: {sentence}",
}
_INFERRED = ("inference", "main idea", "purpose")
_PROMPT = """Text:
{text}

Write one multiple-choice reading question {about}

Write it in the language of the text. The right answer must follow from the text. \
The three wrong answers must be plausible, false by the text, and as long as the right one.
Reply with only JSON: {{"question": "...", "right_answer": "...", "wrong_answers": ["...", "...", "..."]}}"""
_MAX_TOKENS = 300
_MIN_SENTENCE_CHARS = 25
_OPTION_LETTER = re.compile(r"^\(?[A-Da-d][.)]\s+")

_Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=300)]


class _Reply(RecordSchema):
    question: _Words
    right_answer: _Words
    wrong_answers: list[_Words] = Field(min_length=DISTRACTOR_COUNT, max_length=DISTRACTOR_COUNT)


class ChatWriter:
    requirement = "A question needs a whole sentence to ask about."

    def __init__(self, generator: TextGenerator) -> None:
        self.generator = generator

    def targets(self, part: Part) -> list[Target]:
        askable = [
            index
            for index, sentence in enumerate(part.sentences)
            if len(sentence.text) >= _MIN_SENTENCE_CHARS
        ]
        targets = [
            Target(part, index, kind, 1.0) for index in askable for kind in _KINDS if kind != "main idea"
        ]
        if askable:  # a part has one main idea, which is asked at its end
            targets.append(Target(part, askable[-1], "main idea", 1.5))
        return targets

    def draft(self, targets: Sequence[Target]) -> list[Draft | str]:
        replies = self.generator.write([_request(target) for target in targets])
        return [_parse_draft(target, reply) for target, reply in zip(targets, replies, strict=True)]


def _request(target: Target) -> GenerationRequest:
    about = _KINDS[target.kind].format(sentence=target.sentence)
    prompt = _PROMPT.format(text=target.part.text, about=about)
    return GenerationRequest(prompt, max_tokens=_MAX_TOKENS, schema=_Reply.model_json_schema())


def _parse_draft(target: Target, written: str) -> Draft | str:
    # A model may put words or a code fence around its JSON.
    json_text = written[written.find("{") : written.rfind("}") + 1]
    try:
        reply = _Reply.model_validate_json(json_text)
    except ValidationError:
        return "malformed"
    question = " ".join(reply.question.split())
    key = _tidy_option(reply.right_answer)
    distractors = [_tidy_option(answer) for answer in reply.wrong_answers]
    if any(_is_placeholder(text) for text in (question, key, *distractors)):
        return "malformed"
    return Draft(question, key, distractors, is_inferred=target.kind in _INFERRED)


def _tidy_option(text: str) -> str:
    return _OPTION_LETTER.sub("", " ".join(text.split())).rstrip(".。")


def _is_placeholder(text: str) -> bool:
    """Whether the model wrote only "..." or an option's letter."""
    return text in ("A", "B", "C", "D") or not any(character.isalnum() for character in text)
