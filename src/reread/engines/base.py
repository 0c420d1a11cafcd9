"""The seam for anything that can be prompted."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol, runtime_checkable

from reread.core.files import Fields
from reread.core.settings import Window
from reread.prompts.base import Prompt, Vocabulary
from reread.prompts.wording import Wording

if TYPE_CHECKING:
    from numpy import ndarray


class Reply(NamedTuple):
    logits: list[float]  # of the prompt's labels, as what comes next: log-probabilities, plus any constant
    attention: "ndarray | None" = None  # (heads, the prompt's parts, its sentences)
    has_label: bool = True  # False if the model would write none of the labels, so the logits mean nothing


class GenerationRequest(NamedTuple):
    """For a model to write something."""

    text: str
    start: str = ""  # what the reply begins with. Only an encoder-decoder is held to it
    most: int = 24  # tokens
    avoided: str = ""  # words that an encoder-decoder may not use. It then uses none of its own twice
    until: str = ""  # a word of one token, at which an encoder-decoder stops
    schema: Fields | None = None  # of the JSON that is wanted, for a server that can enforce it


@runtime_checkable
class TextGenerator(Protocol):
    """An engine that also writes. It takes the likeliest token each time, so a request repeats its reply."""

    is_chat: bool

    def write(self, requests: Sequence[GenerationRequest], /) -> list[str]: ...


class Engine(Protocol):
    name: str  # by which it is opened again
    precision: str
    at_once: int  # questions that are worth sending together
    attends: bool  # whether its replies say where it looked
    window: Window
    wording: Wording

    @property
    def vocabulary(self) -> Vocabulary: ...

    def ask(self, prompts: Sequence[Prompt], /) -> list[Reply]: ...
