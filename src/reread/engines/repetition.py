"""Left to itself a greedy decoder lists one option again and again, so words that it has used are barred."""

import re
from collections.abc import Sequence

from reread.engines.base import GenerationRequest
from reread.prompts.tokenizer import Tokenizer
from reread.text.words import STOP_WORDS

_GLUE = STOP_WORDS | {"make", "want", "wanted", "answer", "like"}


def barred(tokenizer: Tokenizer, request: GenerationRequest, written: Sequence[int]) -> list[int]:
    """The tokens that may not follow what is `written` after the request's start."""
    if not request.avoided:
        return []
    found, own = [], set(re.findall(r"[^\W\d]{3,}(?=\W)", tokenizer.decode(written).lower())) - _GLUE
    for word in own | set(request.avoided.lower().split()):
        for ids in map(
            tokenizer.encode,
            {word, word.capitalize(), *([f"{word}s", word.removesuffix("s")] * (len(word) > 3))},
        ):
            # A rare word may begin with a lone space or letter, which many others share.
            telling = next(
                (n for n in range(len(ids)) if len(tokenizer.decode(ids[: n + 1])) > 2), len(ids) - 1
            )
            if ids[:telling] == list(written[len(written) - telling :]):
                found.append(ids[telling])
    return found


def ends(tokenizer: Tokenizer, request: GenerationRequest) -> list[int]:
    """A word is another token where no space comes before it."""
    forms = (request.until, f".{request.until}") if request.until else ()
    return [tokenizer.end, *(tokenizer.encode(form)[-1] for form in forms)]
