"""Where the words of a text begin and end, in any script."""

from collections.abc import Callable, Iterator
from functools import cache

import regex

# Python's own `\w` leaves out combining marks, which are most of the vowels of Hindi, Tamil and Thai.
LETTER = r"[\p{L}\p{N}][\p{M}\u200c\u200d]*"

_THAI = regex.compile(r"\p{Thai}")


def spans(pattern: regex.Pattern[str], text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each match. Thai has no spaces, so a match in Thai is split into its words."""
    has_thai = not text.isascii() and _THAI.search(text)
    for match in pattern.finditer(text):
        if not (has_thai and _THAI.search(match[0])):
            yield match.span()
            continue
        start = match.start()
        for word in _thai_words(match[0]):
            yield start, start + len(word)
            start += len(word)


def _thai_words(run: str) -> list[str]:
    words: list[str] = []
    for piece in _thai_splitter()(run):
        if words and regex.match(r"\p{M}", piece):  # a combining mark cannot begin a word
            words[-1] += piece
        else:
            words.append(piece)
    return words


@cache
def _thai_splitter() -> Callable[[str], list[str]]:
    import budoux

    return budoux.load_default_thai_parser().parse
