"""Highlighting (section 3.3): which words of the document get which trainable vector.

| Variant    | A content word of the document is highlighted if it occurs in |
|------------|----------------------------------------------------------------|
| `paper`    | the question or the option: equation 2                         |
| `question` | the question (section 4.3)                                     |
| `option`   | the option (section 4.3)                                       |
| `separate` | either, with a vector for each; stop words are never marked    |
| `mutual`   | either, as in `separate`; see `support` for what it adds       |
"""

from collections.abc import Iterable, Mapping
from enum import IntEnum

from reread.text.sentences import Sentence
from reread.text.words import Word, keywords, vocabulary


class Mark(IntEnum):
    """Which trainable vector is added to a token's embedding."""

    NONE = 0  # outside the document: no vector is added
    PLAIN = 1  # equation 2's ℓ-
    MATCH = 2  # equation 2's ℓ+; under `separate`, a word of the question
    OPTION = 3  # under `separate`, a word of the option and not of the question
    # Under `mutual`, where the sentences that are read have a keyword of the question or the option:
    BEST = 4  # in the best one
    NEAR = 5  # next to it
    FAR = 6
    MISSING = 7


def wanted_words(variant: str, question: str, options: Iterable[str]) -> dict[str, Mark]:
    """The mark for each word that is to be highlighted wherever the document has it."""
    if variant in ("separate", "mutual"):
        in_options = {word: Mark.OPTION for option in options for word in keywords(option)}
        return in_options | dict.fromkeys(keywords(question), Mark.MATCH)
    texts = {"paper": [question, *options], "question": [question], "option": options, "none": []}[variant]
    return {word: Mark.MATCH for text in texts for word in vocabulary(text)}


def support(question: str, option: str, read: Iterable[tuple[int, Sentence]]) -> dict[str, Mark]:
    """Highlighting the other way round: the marks for the question's and the option's keywords.

    Each sentence comes with its distance from the best one.
    """
    marks = dict.fromkeys(keywords(question) | keywords(option), Mark.MISSING)
    for distance, sentence in read:
        mark = {0: Mark.BEST, 1: Mark.NEAR}.get(distance, Mark.FAR)
        for word in marks.keys() & sentence.content_words:
            marks[word] = min(marks[word], mark)
    return marks


def shared_words(text: str, other: str) -> dict[str, Mark]:
    """The marks for one text of a pair, which say whether the other text has each word too."""
    in_other = vocabulary(other)
    return {word: Mark.MATCH if word in in_other else Mark.MISSING for word in vocabulary(text)}


def highlight(word: Word | None, wanted: Mapping[str, Mark]) -> Mark:
    """Equation 2 for one word of the document. None stands for punctuation."""
    return wanted.get(word.text, Mark.PLAIN) if word and word.content else Mark.PLAIN
