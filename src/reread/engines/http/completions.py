"""Reading a label's probability out of an OpenAI-compatible chat completion."""

import math
from collections.abc import Sequence

from pydantic import Field

from reread.core.validation import RecordSchema

_AROUND_A_LABEL = " \n\t*().:▁Ġ"
_LEAST_CHANCE = 0.25  # of all the labels together, where none was written
_UNLISTED_PENALTY = 1.0  # an unlisted label gets the lowest listed log-probability, less this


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
    """A server's reply to a chat, with only the fields that are used."""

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
        """Whether the model began to reason, and not to answer."""
        message = self.choices[0].message
        if message.reasoning or message.reasoning_content:
            return True
        written = self.text.lstrip() or "".join(position.token for position in self.positions)
        return written.startswith(("<think", "<|channel", "[THINK"))

    @property
    def positions(self) -> list[_Position]:
        """The written tokens for which the server lists the likeliest alternatives."""
        logprobs = self.choices[0].logprobs
        if not (logprobs and logprobs.content):
            return []
        return [position for position in logprobs.content if position.top_logprobs]

    def label_position(self, labels: Sequence[str]) -> int:
        """The first position at which a label was written, or 0 if none was."""
        for index, position in enumerate(self.positions):
            if _as_label(position.token) in labels:
                return index
        return 0

    def has_chosen(self, labels: Sequence[str]) -> bool:
        """Whether it wrote a label, or nearly did. After "Sorry", the letters' chances are only noise."""
        if any(_as_label(position.token) in labels for position in self.positions):
            return True
        logits = self.log_probabilities(labels)
        return logits is not None and sum(map(math.exp, logits)) >= _LEAST_CHANCE

    def log_probabilities(self, labels: Sequence[str]) -> list[float] | None:
        """The log-probability of each label, summed over its spellings. It is None if no label is listed."""
        alternatives = self.positions[self.label_position(labels)].top_logprobs or []
        listed = [
            (_as_label(item.token), min(0.0, item.logprob))
            for item in alternatives
            if item.logprob is not None and math.isfinite(item.logprob)
        ]
        chances = [sum(math.exp(logprob) for text, logprob in listed if text == label) for label in labels]
        if not any(chances):
            return None
        floor = min(logprob for _, logprob in listed) - _UNLISTED_PENALTY
        return [math.log(chance) if chance else floor for chance in chances]


def _as_label(token: str) -> str:
    """A token as a label would be spelt. "yes" is "Yes", but a small "a" is a word."""
    bare = token.strip(_AROUND_A_LABEL)
    return bare.capitalize() if len(bare) > 1 else bare
