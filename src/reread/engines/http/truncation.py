"""Proof that a server read the whole of a prompt. Ollama cuts one that exceeds its context, without a word.

The proof rests on the server's own counts of tokens: those of two texts add up, unless something was cut.
"""

import math
import threading
from collections.abc import Callable

from reread.core.errors import ServerError
from reread.engines.http.connection import Refused

BYTES_PER_TOKEN = 3  # the server's tokenizer is not at hand, and this is too few for most text

_KEPT = 0.45  # no server cuts a prompt to less than this share of its context
_SLACK = 8  # tokens that may come or go where two texts are joined, as a word gains or loses its space
_SMALLEST_CONTEXT = 2048  # tokens, for a server that neither states its context nor counts


class TruncationCheck:
    """`count` sends a text and returns the tokens that the server says that it read."""

    def __init__(
        self,
        name: str,
        count: Callable[[str], int | None],
        context: int | None,
        sample: tuple[str, int | None],
    ) -> None:
        """`sample` is a short prompt, and its count."""
        self.name, self._count, self._context = name, count, context
        text, once = sample
        twice = count(f"{text} {text}")
        # What the server's chat template adds. Counts that leave out cached tokens give nonsense here.
        self._overhead = 2 * (once or 0) - (twice or 0)
        self._can_count = bool(once and twice and -_SLACK <= self._overhead < once - len(text.split()) / 2)
        self._fits: float = max(context or 0, twice or 0)  # tokens that the context is known to hold
        self._has_found_limit = False
        self._turn = threading.Lock()

    def require_whole(self, text: str, tokens: int | None) -> None:
        """`tokens` is what the server counted for this text."""
        if not (self._can_count and tokens):
            self._require_short(text)
            return
        with self._turn:
            if tokens >= _KEPT * self._fits and not self._has_found_limit:
                self._explore(text, tokens)
        if tokens < _KEPT * self._fits:
            return
        by_halves = sum(self._count(half) or 0 for half in _halves(text)) - self._overhead
        is_full = tokens == self._fits and by_halves > tokens
        if is_full or abs(by_halves - tokens) > _SLACK:
            window = int(0.9 * len(text.encode()) / BYTES_PER_TOKEN * tokens / max(tokens, by_halves))
            raise ServerError(
                f"{self.name} cut a prompt to {tokens} tokens. Give it a longer context "
                f"(for Ollama, OLLAMA_CONTEXT_LENGTH), or pass --window {min(tokens, window)}."
            )

    def _explore(self, text: str, tokens: int) -> None:
        """See whether three times as much fits. If so, prompts of this length need no proof of their own."""
        try:
            tripled = self._count(" ".join([text] * 3)) or 0
        except Refused:  # a server that refuses a long prompt does not cut one
            self._fits = math.inf
            return
        self._fits = max(self._fits, tripled)
        self._has_found_limit = tripled < 3 * tokens - 2 * self._overhead - 2 * _SLACK

    def _require_short(self, text: str) -> None:
        """No text has more tokens than bytes."""
        context = self._context or _SMALLEST_CONTEXT
        if len(text.encode()) > context:
            raise ServerError(
                f"{self.name} does not count the tokens that it reads, so it may cut a long prompt unseen. "
                f"Use a server that does, or pass --window {context // BYTES_PER_TOKEN}."
            )


def _halves(text: str) -> tuple[str, str]:
    """Parted at a space where there is one near the middle, so that no word is split."""
    middle = len(text) // 2
    space = text.rfind(" ", middle // 2, middle)
    return (text[:space], text[space + 1 :]) if space > 0 else (text[:middle], text[middle:])
