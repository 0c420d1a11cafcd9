"""All the options, lettered, in one prompt; or where several may be right, a yes or no for each."""

from collections.abc import Sequence
from itertools import accumulate, pairwise, starmap
from typing import NamedTuple

from reread.core.question import Question, without_letters
from reread.core.settings import FORWARD, ReadingConfig
from reread.prompts.base import YES_AND_NO, Prompt, Vocabulary
from reread.prompts.wording import Template, Wording
from reread.selection.corpus import Corpus
from reread.selection.excerpts import Excerpt, Pass, Selector
from reread.strategies.back_and_forth import arranged, is_backward


class _Frame(NamedTuple):
    opening: list[str]
    closing: list[str]
    labels: Sequence[str]
    own: Pass
    asked: str
    offered: str
    option_sizes: list[int]


class Prompter:
    """An order arranges the blocks of a prompt, and a backward one also reverses the options."""

    def __init__(
        self, vocabulary: Vocabulary, wording: Wording, reading: ReadingConfig, corpus: Corpus | None
    ) -> None:
        self.vocabulary, self.wording, self.reading = vocabulary, wording, reading
        self.selector = Selector(vocabulary.count, reading, corpus)

    def prompts(self, question: Question) -> list[Prompt]:
        frames = self._frames(question)
        excerpts = self.selector.excerpts(question, [frame.own for frame in frames])
        return list(map(self._prompt, frames, excerpts))

    def check(self, question: Question) -> None:
        for frame in self._frames(question):
            self.selector.room(question, frame.own)

    def _prompt(self, frame: _Frame, excerpt: Excerpt) -> Prompt:
        def tokens(piece: str) -> range:
            pieces = [*frame.opening, *frame.closing]
            place = pieces.index(piece)
            start = sum(map(count, pieces[:place])) + excerpt.size * (place >= len(frame.opening))
            return range(start, start + count(piece))

        count = self.vocabulary.count
        edges = accumulate(frame.option_sizes, initial=tokens(frame.offered).stop - sum(frame.option_sizes))
        parts = [tokens(frame.asked), *starmap(range, pairwise(edges))]
        size = frame.own.used + excerpt.size
        return Prompt(
            frame.opening, excerpt, frame.closing, frame.labels, self.reading.highlight, size, parts
        )

    def _frames(self, question: Question) -> list[_Frame]:
        order = tuple(range(len(question.options)))
        if question.multiple:
            return [self._frame(question, self.wording.yes_or_no, (index,)) for index in order]
        if is_backward(self.reading.order) and question.can_reorder:
            order = order[::-1]
        return [self._frame(question, self.wording.choose, order)]

    def _frame(self, question: Question, words: Template, options: tuple[int, ...]) -> _Frame:
        labels = self.vocabulary.labels[: len(options)]
        texts = without_letters(question).options
        listed = [
            words.option.format(label=label, text=texts[index].strip())
            for label, index in zip(labels, options, strict=True)
        ]
        asked = words.question.format(question.question.strip() or self.wording.no_question)
        offered = words.options.format(" ".join(listed)).strip()
        order = FORWARD if self.wording.keeps_blocks else self.reading.order
        before, after = arranged(order, {"q": [asked], "$": [], "o": [offered]})
        has_document = self.selector.has_document(question)
        opening = [words.opening, *before, words.document] if has_document else [words.opening_alone, *before]
        closing = [*after, words.closing]
        used = sum(map(self.vocabulary.count, opening + closing)) + self.vocabulary.overhead
        sizes = [self.vocabulary.count(option.strip()) for option in listed]
        labels = YES_AND_NO if question.multiple else labels
        return _Frame(opening, closing, labels, Pass(options, used), asked, offered, sizes)
