"""TextBlob's English lexicon: part-of-speech tags and word frequencies.

The tagger and the counts are those of `textblob.en`. That module is not imported, because importing any part
of `textblob` imports NLTK, and NLTK imports SciPy and scikit-learn wherever they are installed. That adds
about two seconds to every first answer. TextBlob's `_text.py` needs only the standard library, so it is run
by itself. It is private, and tests/test_text.py checks that the results equal those of the public API.

`TextBlob(...).tags` is a different tagger, which needs a download.
"""

import runpy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import distribution


@dataclass(frozen=True)
class _English:
    tag: Callable[[Sequence[str]], list[list[str]]]  # gives [token, tag] for each token
    tag_by_word: Mapping[str, str]
    count_by_word: Mapping[str, int]


def tags(tokens: Sequence[str]) -> list[str]:
    """The Penn Treebank tag of each token. The only context that counts is whether a token comes first."""
    return [tag for _, tag in _english().tag(tokens)]


def is_word(word: str) -> bool:
    """Whether the lexicon has the word in just this case: it has "Cleveland", and not "cleveland"."""
    return bool(_english().tag_by_word.get(word))


def uses_in_a_million(word: str) -> int:
    """How often the word occurs in about a million words of English."""
    return _english().count_by_word.get(word.lower(), 0)


@cache
def _english() -> _English:
    folder = distribution("textblob").locate_file("textblob")
    classes = runpy.run_path(str(folder / "_text.py"))
    lexicon = classes["Lexicon"](str(folder / "en/en-lexicon.txt"), language="en")
    parser = classes["Parser"](lexicon, language="en")
    counts = classes["Spelling"](str(folder / "en/en-spelling.txt"))
    return _English(parser.find_tags, lexicon, counts)
