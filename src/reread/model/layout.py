"""From a question to the sequences of tokens that a model reads."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple

from reread.core.question import Question
from reread.core.settings import ReadingConfig
from reread.prompts.tokenizer import Tokenizer
from reread.selection.corpus import Corpus
from reread.selection.excerpts import Excerpt, Pass, Selector
from reread.strategies.back_and_forth import arranged
from reread.strategies.highlighting import Mark, support
from reread.tasks.base import Item
from reread.text.sentences import Sentence
from reread.text.words import keywords

# The paper's `[`, `$` and `]`. Their vectors live outside the embedding table, so no text can produce them.
START, DELIMITER, END = -1, -2, -3


@dataclass(frozen=True)
class Tokens:
    """One pass of the model."""

    ids: list[int]
    marks: list[Mark]
    options: tuple[int, ...]  # the options that it gives logits for, in the order in which it gives them
    likelihood_from: int | None = None  # an untrained causal model scores the tokens from here on


class Encoded(NamedTuple):
    sequences: list[Tokens]
    excerpts: Sequence[Excerpt] = ()
    shortened: bool = False


class Frame(NamedTuple):
    """An option's sequence without its document."""

    before: list[int]
    after: list[int]
    scored: int | None = None  # how many of the last tokens are scored by their likelihood


class Layout(ABC, Generic[Item]):
    """How the items of a task become tokens."""

    def __init__(self, tokenizer: Tokenizer, reading: ReadingConfig, corpus: Corpus | None = None) -> None:
        self.tokenizer, self.reading = tokenizer, reading
        self.selector = Selector(tokenizer.count, reading, corpus)

    @abstractmethod
    def encode(self, item: Item, /) -> Encoded: ...

    def check(self, item: Item, /) -> None:
        """Raise the error that `encode` would, without its cost."""

    def warnings(self, item: Item, encoded: Encoded, /) -> list[str]:
        """What the model cannot see of an item."""
        return self.tokenizer.warnings(encoded.excerpts) if encoded.excerpts else []


class OptionLayout(Layout[Question]):
    """The paper's: `[ document question $ option ]` for each option, or another order of the same."""

    def encode(self, question: Question) -> Encoded:
        frames, sequences = self.frames(question), []
        excerpts = self.selector.excerpts(question, _passes(frames))
        for index, (frame, excerpt) in enumerate(zip(frames, excerpts, strict=True)):
            read, marks = self.tokenizer.excerpt(excerpt, self.reading.highlight)
            before, after = self.frame_marks(frame, excerpt)
            ids = frame.before + read + frame.after
            scored_from = None if frame.scored is None else len(ids) - frame.scored
            sequences.append(Tokens(ids, before + marks + after, (index,), scored_from))
        return Encoded(sequences, excerpts, any(excerpt.shortened for excerpt in excerpts))

    def check(self, question: Question) -> None:
        for own in _passes(self.frames(question)):
            self.selector.room(question, own)

    def frames(self, question: Question) -> list[Frame]:
        asked, options = (
            self.tokenizer.encode(question.question),
            map(self.tokenizer.encode, question.options),
        )
        sides = (arranged(self.reading.order, {"q": asked, "$": [DELIMITER], "o": own}) for own in options)
        return [Frame([START, *before], [*after, END]) for before, after in sides]

    def frame_marks(self, frame: Frame, excerpt: Excerpt) -> tuple[list[Mark], list[Mark]]:
        """The marks before the document and after it."""
        if self.reading.highlight != "mutual" or frame.scored is not None:
            return [Mark.NONE] * len(frame.before), [Mark.NONE] * len(frame.after)
        ((index, ranking),) = excerpt.rankings.items()
        asked, option = excerpt.question.question, excerpt.question.options[index]
        wanted = support(asked, option, ranking.distances(excerpt.sentences))
        # A word that the option only repeats would count twice.
        own = {word: wanted[word] for word in wanted.keys() - keywords(asked)}
        parts = {"q": self._marks(asked, wanted), "$": [Mark.NONE], "o": self._marks(option, own)}
        before, after = arranged(self.reading.order, parts)
        return [Mark.NONE, *before], [*after, Mark.NONE]

    def _marks(self, text: str, wanted: Mapping[str, Mark]) -> list[Mark]:
        words = self.tokenizer.words(Sentence(text.strip())) if text.strip() else []
        return [wanted.get(word.text, Mark.NONE) if word else Mark.NONE for word in words]


class LikelihoodLayout(OptionLayout):
    """For an untrained model, which has never seen a delimiter: running text that ends in the option."""

    def frames(self, question: Question) -> list[Frame]:
        asked, options = (
            self.tokenizer.encode(question.question),
            map(self.tokenizer.encode, question.options),
        )
        return [Frame([START], asked + option, len(option)) for option in options]


def _passes(frames: Sequence[Frame]) -> list[Pass]:
    return [Pass((index,), len(frame.before) + len(frame.after)) for index, frame in enumerate(frames)]
