"""Sentences, with their offsets in the original text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import sentencex

from reread.text.words import Word, words

# Text without full stops is cut into pieces of this length, so that focus can still choose among them.
LONGEST = 600

_LINE = re.compile(r"[^\r\n]+")
_STARTS_TURN_OR_ITEM = re.compile(r"\s*(?:[-*•]\s|\d+[.)]\s|[A-Z][\w ]{0,20}:)")
_LINE_ENDS = ("\n", "\r\n", "\r")
_WRAPPED_WIDTH = 50
_PASSAGE_WORDS = 300


@dataclass(frozen=True)
class Sentence:
    text: str
    start: int = 0
    source: str | None = None  # the corpus file that it came from

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @cached_property
    def words(self) -> list[Word]:
        """Their offsets count from the start of the sentence."""
        return words(self.text)

    @cached_property
    def content_words(self) -> frozenset[str]:
        return frozenset(word.text for word in self.words if word.content)


def split_sentences(text: str) -> list[Sentence]:
    """Sentences that between them hold all of `text` but its white space."""
    sentences: list[Sentence] = []
    for start, end in _paragraphs(text):
        unwrapped = text[start:end].replace("\r", " ").replace("\n", " ")
        cuts = [start + found["start_index"] for found in sentencex.get_sentence_boundaries("en", unwrapped)]
        for left, right in zip([start, *cuts[1:]], [*cuts[1:], end], strict=True):
            sentences.extend(_pieces(text, left, right))
    return sentences


def _paragraphs(text: str) -> Iterator[tuple[int, int]]:
    """Runs of lines. A line break ends a sentence unless it only wraps one."""
    start, previous = 0, None
    for line in _LINE.finditer(text):
        if previous and not (
            text[previous.end() : line.start()] in _LINE_ENDS and wraps(previous[0], line[0])
        ):
            yield start, previous.end()
            start = line.start()
        previous = line
    if previous:
        yield start, previous.end()


def wraps(before: str, after: str) -> bool:
    """Whether the break between two lines is there only for their width."""
    if not after.strip() or _STARTS_TURN_OR_ITEM.match(after):
        return False
    return after.lstrip()[0].islower() or len(before) >= _WRAPPED_WIDTH


def _pieces(text: str, start: int, end: int) -> Iterator[Sentence]:
    while start < end:
        cut = end
        if end - start > LONGEST:
            space = text.rfind(" ", start + 1, start + LONGEST)
            cut = space if space > 0 else start + LONGEST
        piece = text[start:cut]
        if stripped := piece.strip():
            yield Sentence(stripped, start + len(piece) - len(piece.lstrip()))
        start = cut


def cut_into_passages(text: str) -> list[str]:
    """A long unlabelled text as passages of whole sentences, about as long as those of an exam."""
    sentences = split_sentences(text)
    sizes = [len(sentence.text.split()) for sentence in sentences]
    passages, first, size, left = [], 0, 0, sum(sizes)
    for last, sentence in enumerate(sentences):
        size, left = size + sizes[last], left - sizes[last]
        if left == 0 or (size >= _PASSAGE_WORDS and left >= _PASSAGE_WORDS / 3):
            passages.append(text[sentences[first].start : sentence.end])
            first, size = last + 1, 0
    return passages
