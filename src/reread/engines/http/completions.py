"""Reading a label's probability out of an OpenAI-compatible chat completion."""

import math
from collections.abc import Sequence

from pydantic import Field

from reread.core.validation import RecordSchema

_AROUND_A_LABEL = " \n\t*().:▁Ġ"
_FLOOR = 1.0  # a label that is not listed has this much less than the last token that is


class _Token(RecordSchema):
    token: str
    logprob: float | None = None  # llama.cpp has null for minus infinity


class _Position(_Token):
    top_logprobs: list[_Token] | None = None


class _Logprobs(RecordSchema):
    content: list[_Position] | None = None


class _Message(RecordSchema):
    content: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None


class _Choice(RecordSchema):
    message: _Message = Field(default_factory=_Message)
    logprobs: _Logprobs | None = None


class _Usage(RecordSchema):
    prompt_tokens: int | None = None


class Completion(RecordSchema):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None

    @property
    def text(self) -> str:
        return self.choices[0].message.content or ""

    @property
    def tokens_read(self) -> int | None:
        return self.usage.prompt_tokens if self.usage else None

    @property
    def is_thinking(self) -> bool:
        said = self.choices[0].message
        first = self.text.lstrip() or "".join(own.token for own in self.positions)
        return bool(said.reasoning or said.reasoning_content) or first.startswith(
            ("<think", "<|channel", "[THINK")
        )

    @property
    def positions(self) -> list[_Position]:
        """Those that list their likeliest tokens."""
        found = self.choices[0].logprobs
        return [own for own in (found and found.content) or () if own.top_logprobs]

    def place_of(self, labels: Sequence[str]) -> int:
        """Where a label was written, or else the start."""
        return next((i for i, own in enumerate(self.positions) if _label(own.token) in labels), 0)

    def log_probabilities(self, labels: Sequence[str]) -> list[float] | None:
        """Summed over each label's spellings. None if no label is listed."""
        listed = self.positions[self.place_of(labels)].top_logprobs or ()
        known = [(_label(own.token), own.logprob) for own in listed if own.logprob is not None]
        chances = [sum(math.exp(value) for name, value in known if name == label) for label in labels]
        if not any(chances):
            return None
        floor = min(value for _, value in known) - _FLOOR
        return [math.log(chance) if chance else floor for chance in chances]


def _label(token: str) -> str:
    """A small "a" is a word, but "yes" is "Yes"."""
    bare = token.strip(_AROUND_A_LABEL)
    return bare.capitalize() if len(bare) > 1 else bare
