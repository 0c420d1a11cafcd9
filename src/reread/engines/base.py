"""The seam for anything that can be prompted."""

from collections.abc import Sequence
from typing import Protocol

from reread.core.settings import Window
from reread.prompts.base import Prompt, Vocabulary
from reread.prompts.wording import Wording


class Engine(Protocol):
    name: str  # by which it is opened again
    precision: str
    at_once: int  # questions that are worth sending together
    window: Window
    wording: Wording

    @property
    def vocabulary(self) -> Vocabulary: ...

    def log_probabilities(self, prompts: Sequence[Prompt], /) -> list[list[float]]:
        """Of each prompt's labels, as what comes next. A constant may be added to all of one prompt's."""
