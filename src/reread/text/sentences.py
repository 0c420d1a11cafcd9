"""Splitting a text into sentences, each with its offset in the original."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import sentencex

from reread.text.words import Word, words

# Text without full stops is cut into pieces of this length, so that focus can still choose among them.
MAX_SENTENCE_CHARS = 600

_STOPS = ".!?…"
_OTHER_STOPS = "。！？।؟"  # Chinese, Japanese, Hindi and Arabic. They need no space after them
_CLOSERS = "\"'”’»」)]"
_SENTENCE_END = re.compile(rf"[{_STOPS}][{re.escape(_CLOSERS)}]*(?:\s|$)|[{_OTHER_STOPS}]")
_LINE = re.compile(r"[^\r\n]+")
_STARTS_TURN_OR_ITEM = re.compile(r"\s*(?:[-*•]\s|\d+[.)]\s|[A-Z][\w ]{0,20}:)")
_LINE_ENDS = ("\n", "\r\n", "\r")
_WRAPPED_WIDTH = 50  # characters. A shorter line was probably ended on purpose
_PASSAGE_WORDS = 300


@dataclass(frozen=True)
class Sentence:
    """A sentence, and the offset at which it starts in its passage or file."""

    text: str
    start: int = 0
    source: str | None = None  # the corpus file that it came from

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @cached_property
    def words(self) -> list[Word]:
        """Its words, whose offsets count from the start of the sentence."""
        return words(self.text)

    @cached_property
    def content_words(self) -> frozenset[str]:
        return frozenset(word.text for word in self.words if word.content)


def split_sentences(text: str) -> list[Sentence]:
    """Sentences that between them hold all of `text` but its white space."""
    sentences: list[Sentence] = []
    for start, end in paragraph_spans(text):
        unwrapped = text[start:end].replace("\r", " ").replace("\n", " ")
        cuts = [start + offset for offset in _sentence_starts(unwrapped)[1:]]
        for left, right in pairwise([start, *cuts, end]):
            sentences.extend(_pieces(text, left, right))
    return sentences


def ends_a_sentence(text: str) -> bool:
    """Whether it ends with a full stop or the like, before any quotes."""
    return text.rstrip().rstrip(_CLOSERS).endswith((*_STOPS, *_OTHER_STOPS))


def can_end_a_paragraph(text: str) -> bool:
    """Whether it ends a sentence, or leads in to what follows with a colon."""
    return ends_a_sentence(text) or text.rstrip().rstrip(_CLOSERS).endswith(":")


def count_stops(text: str) -> int:
    """About how many whole sentences it has. It is far quicker than splitting them."""
    return len(_SENTENCE_END.findall(text))


def _sentence_starts(paragraph: str) -> list[int]:
    """They are found from the sentences, since the sentencex that runs on every platform gives no offsets."""
    starts = []
    searched = 0
    for sentence in sentencex.segment("en", paragraph):
        start = paragraph.find(sentence, searched)
        if start >= 0:
            left_its_quote = paragraph.endswith(' "', 0, start)  # sentencex takes that for a closing one
            starts.append(start - 1 if left_its_quote else start)
            searched = start + len(sentence)
    return starts


def paragraph_spans(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each paragraph. A line break ends one, unless it only wraps a sentence."""
    lines = list(_LINE.finditer(text))
    start = 0
    for previous, line in pairwise(lines):
        is_next_line = text[previous.end() : line.start()] in _LINE_ENDS
        if not (is_next_line and wraps(previous[0], line[0])):
            yield start, previous.end()
            start = line.start()
    if lines:
        yield start, lines[-1].end()


def wraps(before: str, after: str) -> bool:
    """Whether the break between two lines is there only for their width."""
    if not after.strip() or _STARTS_TURN_OR_ITEM.match(after):
        return False
    return after.lstrip()[0].islower() or len(before) >= _WRAPPED_WIDTH


def _pieces(text: str, start: int, end: int) -> Iterator[Sentence]:
    """`text[start:end]` as one sentence, or as several if it is too long."""
    while start < end:
        cut = end
        if end - start > MAX_SENTENCE_CHARS:
            space = text.rfind(" ", start + 1, start + MAX_SENTENCE_CHARS)
            cut = space if space > 0 else start + MAX_SENTENCE_CHARS
        piece = text[start:cut]
        if stripped := piece.strip():
            yield Sentence(stripped, start + len(piece) - len(piece.lstrip()))
        start = cut


def cut_into_passages(text: str) -> list[str]:
    """A long unlabelled text as passages of whole sentences, about as long as those of an exam."""
    sentences = split_sentences(text)
    word_counts = [len(sentence.text.split()) for sentence in sentences]
    passages = []
    first = 0
    words_taken = 0
    words_left = sum(word_counts)
    for last, sentence in enumerate(sentences):
        words_taken += word_counts[last]
        words_left -= word_counts[last]
        is_full = words_taken >= _PASSAGE_WORDS
        leaves_enough = words_left >= _PASSAGE_WORDS / 3  # a short remainder joins the last passage
        if words_left == 0 or (is_full and leaves_enough):
            passages.append(text[sentences[first].start : sentence.end])
            first = last + 1
            words_taken = 0
    return passages
