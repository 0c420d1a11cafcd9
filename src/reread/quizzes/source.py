"""The text that a quiz is written on, as sentences, and the excerpts of it that the models are shown."""

import re
from bisect import bisect, bisect_left
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from reread.text.sentences import Sentence, ends_a_sentence, paragraph_spans, split_sentences
from reread.text.words import roots

_PART_SENTENCES = 20
_LEAD_UP_WORDS = 20
_LONG_LEAD_UP_WORDS = 60
_LONGEST_PASSAGE = 10_000  # words, or some twenty pages. Nobody hands out a longer text with its quiz
_LONGEST_HEADING = 12  # words. A longer line is running text even with no full stop, as in notes
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")  # Thai, Lao, Japanese and Chinese
_SOMEONE = re.compile(r"(?i)\b(?:s?he|hi[ms]|her)\b")
_NAME = re.compile(r"[a-z,] [A-Z][a-z]")


def word_count(text: str) -> int:
    spaced, unspaced_letters = _UNSPACED.subn(" ", text)
    return len(spaced.split()) + unspaced_letters // 2


class Source:
    """`sentences` are those of the running text, each on one line. Headings, labels and cells are not."""

    def __init__(self, text: str) -> None:
        self.text = text.strip()
        self.sentences = [
            Sentence(" ".join(sentence.text.split()), sentence.start)
            for sentence in split_sentences(self.text)
            if ends_a_sentence(sentence.text) or word_count(sentence.text) > _LONGEST_HEADING
        ]

    @cached_property
    def parts(self) -> list[range]:
        """The sentences' indices in runs, so that of a long text only some need be analysed."""
        indices = range(len(self.sentences))
        return [indices[first : first + _PART_SENTENCES] for first in indices[::_PART_SENTENCES]]

    def joined(self, indices: Iterable[int]) -> str:
        return " ".join(self.sentences[index].text for index in indices)

    def index_at(self, offset: int) -> int:
        """The sentence at an offset in the text."""
        return max(0, bisect(self.sentences, offset, key=lambda sentence: sentence.start) - 1)

    def before(self, index: int, words: int) -> range:
        """The sentences that lead up to one, as many as it takes to make so many words."""
        first = index
        while first > 0 and word_count(self.joined(range(first, index))) < words:
            first -= 1
        return range(first, index)

    def lead_up(self, index: int) -> str:
        """What a writer is shown before a sentence: more, if it takes more to find out who is meant."""
        lead_up = self.joined(self.before(index, _LEAD_UP_WORDS))
        excerpt = f"{lead_up} {self.sentences[index].text}"
        if _SOMEONE.search(excerpt) and not _NAME.search(excerpt):
            return self.joined(self.before(index, _LONG_LEAD_UP_WORDS))
        return lead_up

    def around(self, index: int, words_before: int, words_after: int) -> str:
        """A sentence with its neighbours."""
        end = index + 1
        while end < len(self.sentences) and word_count(self.joined(range(index + 1, end))) < words_after:
            end += 1
        return self.joined(range(self.before(index, words_before).start, end))

    def paragraph(self, index: int) -> range:
        """The sentences of the paragraph that a sentence is in."""
        number = self._paragraph_numbers[index]
        return range(bisect_left(self._paragraph_numbers, number), bisect(self._paragraph_numbers, number))

    def passage(self, index: int) -> str:
        """What a student reads for a question on a sentence."""
        return self.text if self._is_handed_out else self.around(index, 150, 150)

    def centrality(self, index: int) -> float:
        """The share of a sentence's words that the rest of the text uses too. An aside has few."""
        own = roots(self.sentences[index].text)
        return sum(map(self.recurs, own)) / max(1, len(own))

    def has(self, root: str) -> bool:
        return root in self._roots

    def recurs(self, root: str) -> bool:
        return self._sentences_with[root] > 1

    def most_like(self, text: str) -> int:
        """The sentence that shares the most words with a text, rare words counting for more."""

        def likeness(index: int) -> float:
            shared = roots(self.sentences[index].text) & roots(text)
            return sum(self._sentences_with[root] ** -0.5 for root in shared)

        return max(range(len(self.sentences)), key=likeness)

    @cached_property
    def _paragraph_numbers(self) -> list[int]:
        """For each sentence."""
        starts = [start for start, _ in paragraph_spans(self.text)]
        return [bisect(starts, sentence.start) for sentence in self.sentences]

    @cached_property
    def _roots(self) -> frozenset[str]:
        return roots(self.text)

    @cached_property
    def _is_handed_out(self) -> bool:
        return word_count(self.text) <= _LONGEST_PASSAGE

    @cached_property
    def _sentences_with(self) -> Counter[str]:
        return Counter(root for sentence in self.sentences for root in roots(sentence.text))
