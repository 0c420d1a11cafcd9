"""From a question to the sentences that are read for it, within a model's window."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from reread.core.errors import RereadError
from reread.core.question import Question
from reread.core.settings import ReadingConfig
from reread.selection.corpus import Corpus
from reread.selection.focus import focus
from reread.selection.ranking import Ranking, analyse
from reread.text.sentences import Sentence
from reread.text.words import keywords


class Pass(NamedTuple):
    """One pass of a model, before its passage is filled in."""

    options: tuple[int, ...]  # those that it scores, in the order in which it has them
    used: int  # tokens


@dataclass(frozen=True)
class Excerpt:
    """What one pass reads of a passage or a corpus."""

    question: Question
    rankings: Mapping[int, Ranking]  # by option, in the order of the pass
    sentences: Sequence[Sentence]
    size: int  # in tokens. One sentence that is longer than this has to be cut to it
    shortened: bool


@dataclass(frozen=True)
class Selector:
    count: Callable[[str], int]  # tokens
    reading: ReadingConfig
    corpus: Corpus | None = None

    def excerpts(self, question: Question, passes: Sequence[Pass]) -> list[Excerpt]:
        if self.corpus and not question.passage.strip():
            rankings = [self.corpus.rank(f"{question.question} {option}") for option in question.options]
        else:
            passage, asked = analyse(question.passage), keywords(question.question)
            rankings = [passage.rank(asked | keywords(option)) for option in question.options]
            if self.reading.search == "meaning" and self._overflows(passage.sentences):
                from reread.selection.meaning import by_meaning

                rankings = by_meaning(question, passage, rankings)
        return [self._excerpt(question, rankings, own) for own in passes]

    def has_document(self, question: Question) -> bool:
        return bool(self.corpus or question.passage.strip())

    def room(self, question: Question, own: Pass) -> int:
        """Only a pass's own options count against it, so that options that are scored apart stay apart."""
        if own.used + self.has_document(question) > self.reading.window:
            which = f"option {own.options[0] + 1}" if len(own.options) == 1 else "its options"
            raise RereadError(
                f"{question.name} and {which} take {own.used} tokens, and the model's window is "
                f"{self.reading.window}. Shorten them, or use a model with a longer window."
            )
        return self.reading.window - own.used

    def _overflows(self, sentences: Sequence[Sentence]) -> bool:
        return any(size > self.reading.window for size in accumulate(self.count(s.text) for s in sentences))

    def _excerpt(self, question: Question, rankings: Sequence[Ranking], own: Pass) -> Excerpt:
        room = self.room(question, own)
        budget = min(room, self.reading.focus or room)
        ranked = [rankings[option] for option in sorted(own.options)]
        read = focus(ranked, lambda sentence: self.count(sentence.text), budget)
        size = sum(self.count(sentence.text) for sentence in read)
        cut = size > budget or len(read) < len(ranked[0].sentences)
        shortened = cut and budget == room and bool(question.passage)
        return Excerpt(question, {i: rankings[i] for i in own.options}, read, min(size, budget), shortened)
