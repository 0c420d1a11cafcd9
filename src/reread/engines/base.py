"""The seam for anything that can be prompted."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from reread.core.settings import Window
from reread.prompts.base import Prompt, Vocabulary
from reread.prompts.wording import Wording

if TYPE_CHECKING:
    from numpy import ndarray


class Reply(NamedTuple):
    logits: list[float]  # of the prompt's labels, as what comes next: log-probabilities, plus any constant
    attention: "ndarray | None" = None  # (heads, the prompt's parts, its sentences)
    warning: str | None = None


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
