"""Constraints on greedy decoding, which would otherwise write the same option again and again."""

import re
from collections.abc import Sequence

from reread.engines.base import GenerationRequest
from reread.prompts.tokenizer import Tokenizer
from reread.text.words import STOP_WORDS

_MAY_REPEAT = STOP_WORDS | {"make", "want", "wanted", "answer", "like"}
_FINISHED_WORD = re.compile(r"[^\W\d]{3,}(?=\W)")


def banned_tokens(tokenizer: Tokenizer, request: GenerationRequest, written: Sequence[int]) -> list[int]:
    """The tokens that may not come next. `written` is what the model has added to the request's start."""
    if not request.banned_words:
        return []
    used_words = set(_FINISHED_WORD.findall(tokenizer.decode(written).lower())) - _MAY_REPEAT
    banned = []
    for word in used_words | set(request.banned_words.lower().split()):
        spellings = {word, word.capitalize()}
        if len(word) > 3:
            spellings |= {f"{word}s", word.removesuffix("s")}
        for spelling in spellings:
            ids = tokenizer.encode(spelling)
            shared = _shared_prefix(tokenizer, ids)
            if ids[:shared] == list(written[len(written) - shared :]):
                banned.append(ids[shared])
    return banned


def stop_tokens(tokenizer: Tokenizer, request: GenerationRequest) -> list[int]:
    """The tokens that end a reply."""
    if not request.stop_word:
        return [tokenizer.end]
    # A word is a different token where no space comes before it.
    spellings = (request.stop_word, f".{request.stop_word}")
    return [tokenizer.end, *(tokenizer.encode(spelling)[-1] for spelling in spellings)]


def _shared_prefix(tokenizer: Tokenizer, ids: Sequence[int]) -> int:
    """The number of a word's first tokens that stay allowed: a lone space or letter begins many words."""
    for count in range(len(ids)):
        if len(tokenizer.decode(ids[: count + 1])) > 2:
            return count
    return len(ids) - 1
