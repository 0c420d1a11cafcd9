"""A prompt, and what writing one needs to know of a model."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from reread.selection.excerpts import Excerpt

YES_AND_NO = ("Yes", "No")


class Prompt(NamedTuple):
    """Pieces of text with spaces between them. All are literal: only an engine adds control tokens.

    The opening and the excerpt are the prefix that a passage's questions may share.
    """

    opening: Sequence[str]
    excerpt: Excerpt
    closing: Sequence[str]
    labels: Sequence[str]  # of which one comes next
    highlight: str
    size: int  # in tokens
    parts: Sequence[range]  # the tokens of the question, and of each option in the excerpt's order


class Vocabulary(Protocol):
    overhead: int  # tokens that the engine adds to each prompt

    @property
    def labels(self) -> Sequence[str]:
        """For the options. Each is one token."""

    def count(self, text: str, /) -> int: ...

    def warnings(self, excerpts: Sequence[Excerpt], /) -> list[str]:
        """What the model cannot see of a question, and of what is read for it."""

    def lookalikes(self, options: Sequence[str], /) -> frozenset[int]:
        """The options that have the same tokens as a different one."""
