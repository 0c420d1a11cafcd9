"""TextBlob's lexicon tagger and word counts, without its import of NLTK, which takes seconds.

`TextBlob(...).tags` is another tagger, which needs a download.
"""

import runpy
from collections.abc import Sequence
from functools import cache
from importlib.metadata import distribution
from typing import Any


def tags(tokens: Sequence[str]) -> list[str]:
    """Penn Treebank's. Only whether a token comes first affects its tag."""
    return [tag for _, tag in _english()[0].find_tags(tokens)]


def is_word(word: str) -> bool:
    """In just this case, so "Cleveland" is one and "cleveland" is not."""
    return bool(_english()[0].lexicon.get(word))


def uses_in_a_million(word: str) -> int:
    return _english()[1].get(word.lower(), 0)


@cache
def _english() -> tuple[Any, Any]:
    folder = distribution("textblob").locate_file("textblob")
    text = runpy.run_path(str(folder / "_text.py"))
    lexicon = text["Lexicon"](str(folder / "en/en-lexicon.txt"), language="en")
    return text["Parser"](lexicon, language="en"), text["Spelling"](str(folder / "en/en-spelling.txt"))
