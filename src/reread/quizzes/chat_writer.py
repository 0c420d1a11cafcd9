"""The writer that has a chat model draft whole questions."""

import re
from collections.abc import Sequence
from typing import Annotated

from pydantic import Field, StringConstraints, ValidationError

from reread.core.validation import RecordSchema
from reread.engines.base import GenerationRequest, TextGenerator
from reread.quizzes.distractors import WANTED
from reread.quizzes.drafts import Draft, Part, Target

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
_MOST_TOKENS = 300
_SHORTEST = 25  # characters in a sentence
_LABEL = re.compile(r"^\(?[A-Da-d][.)]\s+")

_Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=300)]


class _Reply(RecordSchema):
    question: _Words
    right_answer: _Words
    wrong_answers: list[_Words] = Field(min_length=WANTED, max_length=WANTED)


class ChatWriter:
    needs = "A question needs a whole sentence to ask about."

    def __init__(self, generator: TextGenerator) -> None:
        self.generator = generator

    def targets(self, part: Part) -> list[Target]:
        numbers = [number for number, own in enumerate(part.sentences) if len(own.text) >= _SHORTEST]
        found = [
            Target(part, number, kind, 1.0) for number in numbers for kind in _KINDS if kind != "main idea"
        ]
        return found + [Target(part, number, "main idea", 1.5) for number in numbers[-1:]]

    def draft(self, targets: Sequence[Target]) -> list[Draft | str]:
        prompts = (
            _PROMPT.format(text=own.part.text, about=_KINDS[own.kind].format(sentence=own.source))
            for own in targets
        )
        schema = _Reply.model_json_schema()
        return list(
            map(
                _parsed,
                targets,
                self.generator.write(
                    [GenerationRequest(own, most=_MOST_TOKENS, schema=schema) for own in prompts]
                ),
            )
        )


def _parsed(target: Target, written: str) -> Draft | str:
    """A model may put words or a code fence around its JSON."""
    try:
        reply = _Reply.model_validate_json(written[written.find("{") : written.rfind("}") + 1])
    except ValidationError:
        return "malformed"
    key, *wrong = (
        _LABEL.sub("", " ".join(own.split())).rstrip(".。")
        for own in (reply.right_answer, *reply.wrong_answers)
    )
    if not all(
        any(map(str.isalnum, own)) and not re.fullmatch("[A-D]", own) for own in (reply.question, key, *wrong)
    ):
        return "malformed"
    return Draft(" ".join(reply.question.split()), key, wrong, is_inferred=target.kind in _INFERRED)
