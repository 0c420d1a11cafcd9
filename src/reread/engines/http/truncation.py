"""Checking that a server read the whole of a prompt. Ollama silently cuts one that exceeds its context.

The check rests on the server's counts of tokens: those of a text's halves add up, unless something was cut.
"""

import math
import threading
from collections.abc import Callable

from reread.core.errors import Remedy, ServerError
from reread.engines.http.connection import Refused

BYTES_PER_TOKEN = 3  # a cautious estimate, since the server's tokenizer is not at hand

_LEAST_KEPT = 0.45  # no server cuts a prompt to less than this share of its context
_SLACK = 8  # tokens that may come or go where two texts are joined, as a word gains or loses its space
_SMALLEST_CONTEXT = 2048  # tokens, for a server that neither states its context nor counts


class TruncationCheck:
    """Finds out whether one server cuts prompts, with as few extra requests as it can."""

    def __init__(
        self,
        name: str,
        count: Callable[[str], int | None],
        context: int | None,
        sample: str,
        sample_tokens: int | None,
    ) -> None:
        """`count` sends a text, and returns the server's count of it. `sample` is a short prompt."""
        self.name = name
        self._count = count
        self._context = context
        once = sample_tokens or 0
        twice = count(f"{sample} {sample}") or 0
        self._template_tokens = 2 * once - twice  # what the server's chat template adds to any text
        # Counts that leave out cached tokens give nonsense for that.
        is_plausible = -_SLACK <= self._template_tokens < once - len(sample.split()) / 2
        self._can_count = once > 0 and twice > 0 and is_plausible
        self._capacity: float = max(context or 0, twice)  # tokens that the context is known to hold
        self._has_found_limit = False
        self._lock = threading.Lock()

    def require_whole(self, text: str, tokens: int | None) -> None:
        """Raise an error unless the server read all of a text, in which it counted `tokens`."""
        if not (self._can_count and tokens):
            self._require_short(text)
            return
        with self._lock:
            if tokens >= _LEAST_KEPT * self._capacity and not self._has_found_limit:
                self._probe_capacity(text, tokens)
        if tokens < _LEAST_KEPT * self._capacity:
            return
        by_halves = sum(self._count(half) or 0 for half in _halves(text)) - self._template_tokens
        fills_the_context = tokens == self._capacity and by_halves > tokens
        if fills_the_context or abs(by_halves - tokens) > _SLACK:
            window = int(0.9 * len(text.encode()) / BYTES_PER_TOKEN * tokens / max(tokens, by_halves))
            remedy = Remedy(
                "Give it a longer context (for Ollama, OLLAMA_CONTEXT_LENGTH), or pass {window}.",
                window=min(tokens, window),
            )
            raise ServerError(f"{self.name} cut a prompt to {tokens} tokens.", remedy)

    def _probe_capacity(self, text: str, tokens: int) -> None:
        """See whether three times as much fits. If it does, prompts of this length need no further check."""
        try:
            tripled = self._count(" ".join([text] * 3)) or 0
        except Refused:  # a server that refuses a long prompt does not cut one
            self._capacity = math.inf
            return
        self._capacity = max(self._capacity, tripled)
        expected = 3 * tokens - 2 * self._template_tokens
        self._has_found_limit = tripled < expected - 2 * _SLACK

    def _require_short(self, text: str) -> None:
        """Without counts, a text must have no more bytes than the context has tokens."""
        context = self._context or _SMALLEST_CONTEXT
        if len(text.encode()) > context:
            raise ServerError(
                f"{self.name} does not count the tokens that it reads, so it may cut a long prompt unseen.",
                Remedy("Use a server that does, or pass {window}.", window=context // BYTES_PER_TOKEN),
            )


def _halves(text: str) -> tuple[str, str]:
    """The two halves of a text, parted at a space if there is one near the middle."""
    middle = len(text) // 2
    space = text.rfind(" ", middle // 2, middle)
    return (text[:space], text[space + 1 :]) if space > 0 else (text[:middle], text[middle:])
