"""From a question to the sequences of tokens that a model reads."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from reread.errors import RereadError
from reread.evidence.document import Ranking, analyse
from reread.evidence.focus import densest, focus
from reread.model.tokenizer import Tokenizer
from reread.question import Evidence, Question
from reread.settings import Reading
from reread.strategies.highlighting import Mark, highlight, support, wanted_words
from reread.text.sentences import Sentence
from reread.text.words import keywords, looks_english

if TYPE_CHECKING:
    from reread.evidence.corpus import Corpus

# The paper's `[`, `$` and `]`. Their vectors live outside the embedding table, so no text can produce them.
START, DELIMITER, END = -1, -2, -3

T = TypeVar("T")

_SHOWN = 2  # sentences of evidence for each option


@dataclass(frozen=True)
class Tokens:
    """One pass of the model."""

    ids: list[int]
    marks: list[Mark]
    options: tuple[int, ...]  # the options that it gives logits for, in the order in which it gives them
    likelihood_from: int | None = None  # an untrained causal model scores the tokens from here on


@dataclass(frozen=True)
class Encoded:
    sequences: list[Tokens]
    evidence: list[Evidence]
    shortened: bool


class Frame(NamedTuple):
    """A sequence without its document."""

    before: list[int]
    after: list[int]
    options: tuple[int, ...]
    scored: int | None = None  # how many of the last tokens are scored by their likelihood


class Layout(ABC):
    """How the items of a task become tokens."""

    def __init__(self, tokenizer: Tokenizer, reading: Reading, corpus: "Corpus | None" = None) -> None:
        self.tokenizer, self.reading, self.corpus = tokenizer, reading, corpus

    @abstractmethod
    def encode(self, item: Any, /) -> Encoded: ...

    def check(self, item: Any, /) -> None:  # noqa: B027
        """Raise the error that `encode` would, without its cost."""

    def warnings(self, item: Any, encoded: Encoded, /) -> list[str]:
        """What the model cannot see of an item."""
        return []

    def _unseen(self, text: str, encoded: Encoded) -> list[str]:
        found = []
        if any(self.tokenizer.unknown in sequence.ids for sequence in encoded.sequences):
            found.append("it has characters that the model does not know")
        if not looks_english(text):
            found.append("it does not look like English")
        return found


class PassageLayout(Layout):
    """Fills frames with the sentences that their options read. A family decides what the frames are."""

    @abstractmethod
    def frames(self, question: Question) -> list[Frame]: ...

    def encode(self, question: Question) -> Encoded:
        rankings = self._rankings(question)
        sequences, evidence, shortened = [], [], False
        for frame in self.frames(question):
            # Only a frame's own options count against its room, so that options scored apart stay apart.
            room = self._room(question, frame)
            budget = min(room, self.reading.focus or room)
            own = [rankings[option] for option in sorted(frame.options)]
            read = focus(own, lambda sentence: len(self.tokenizer.sentence(sentence).ids), budget)
            texts = [question.options[option] for option in frame.options]
            ids, marks = self._document(read, wanted_words(self.reading.highlight, question.question, texts))
            cut = len(ids) > budget or len(read) < len(own[0].sentences)
            shortened |= cut and budget == room and bool(question.passage)
            if len(ids) > budget:
                _, hits = self._document(
                    read, wanted_words("separate", question.question, texts), always=True
                )
                part = densest([mark > Mark.PLAIN for mark in hits], budget)
                ids, marks = ids[part], marks[part]
            before, after = self._frame_marks(question, frame, own[0].distances(read))
            sequences.append(_filled(frame, ids, before + marks + after))
            evidence += [item for option in frame.options for item in _shown(option, rankings[option], read)]
        return Encoded(sequences, evidence, shortened)

    def check(self, question: Question) -> None:
        for frame in self.frames(question):
            self._room(question, frame)

    def warnings(self, question: Question, encoded: Encoded) -> list[str]:
        found = self._unseen(
            " ".join([question.passage[:2000], question.question, *question.options]), encoded
        )
        distinct = {" ".join(option.casefold().split()): option for option in question.options}
        if len({tuple(self.tokenizer.encode(option)) for option in distinct.values()}) < len(distinct):
            found.append("two different options look alike to the model")
        return found

    def _frame_marks(
        self, question: Question, frame: Frame, read: Iterable[tuple[int, Sentence]]
    ) -> tuple[list[Mark], list[Mark]]:
        """The marks before the document and after it."""
        return [Mark.NONE] * len(frame.before), [Mark.NONE] * len(frame.after)

    def _rankings(self, question: Question) -> list[Ranking]:
        if self.corpus and not question.passage.strip():
            return [self.corpus.rank(f"{question.question} {option}") for option in question.options]
        passage, asked = analyse(question.passage), keywords(question.question)
        return [passage.rank(asked | keywords(option)) for option in question.options]

    def _has_document(self, question: Question) -> bool:
        return bool(self.corpus or question.passage.strip())

    def _room(self, question: Question, frame: Frame) -> int:
        used = len(frame.before) + len(frame.after)
        if used + self._has_document(question) > self.reading.window:
            which = f"option {frame.options[0] + 1}" if len(frame.options) == 1 else "its options"
            raise RereadError(
                f"{question.name} and {which} take {used} tokens, and the model's window is "
                f"{self.reading.window}. Shorten them, or use a model with a longer window."
            )
        return self.reading.window - used

    def _document(
        self, sentences: Sequence[Sentence], wanted: Mapping[str, Mark], always: bool = False
    ) -> tuple[list[int], list[Mark]]:
        ids: list[int] = []
        marks: list[Mark] = []
        background = Mark.PLAIN if always or self.reading.highlight != "none" else Mark.NONE
        for sentence in sentences:
            tokens = self.tokenizer.sentence(sentence)
            ids += tokens.ids
            if sentence.content_words.isdisjoint(wanted):
                marks += [background] * len(tokens.ids)
            else:
                marks += [highlight(word, wanted) for word in tokens.words]
        return ids, marks


class OptionLayout(PassageLayout):
    """The paper's: `[ document question $ option ]` for each option, or another order of the same."""

    def frames(self, question: Question) -> list[Frame]:
        before, after = self.reading.order.split("d")
        frames = []
        for index, option in enumerate(question.options):
            parts = {
                "q": self.tokenizer.encode(question.question),
                "$": [DELIMITER],
                "o": self.tokenizer.encode(option),
            }
            frames.append(Frame([START, *join(parts, before)], [*join(parts, after), END], (index,)))
        return frames

    def _frame_marks(
        self, question: Question, frame: Frame, read: Iterable[tuple[int, Sentence]]
    ) -> tuple[list[Mark], list[Mark]]:
        if self.reading.highlight != "mutual":
            return super()._frame_marks(question, frame, read)
        option = question.options[frame.options[0]]
        wanted = support(question.question, option, read)
        # A word that the option only repeats would count twice.
        own = {word: wanted[word] for word in wanted.keys() - keywords(question.question)}
        parts = {"q": self._marks(question.question, wanted), "$": [Mark.NONE], "o": self._marks(option, own)}
        before, after = self.reading.order.split("d")
        return [Mark.NONE, *join(parts, before)], [*join(parts, after), Mark.NONE]

    def _marks(self, text: str, wanted: Mapping[str, Mark]) -> list[Mark]:
        words = self.tokenizer.sentence(Sentence(text.strip())).words if text.strip() else []
        return [wanted.get(word.text, Mark.NONE) if word else Mark.NONE for word in words]


def join(parts: Mapping[str, list[T]], order: str) -> list[T]:
    return [item for name in order for item in parts[name]]


def _filled(frame: Frame, document: list[int], marks: list[Mark]) -> Tokens:
    ids = frame.before + document + frame.after
    return Tokens(ids, marks, frame.options, None if frame.scored is None else len(ids) - frame.scored)


def _shown(option: int, ranking: Ranking, read: Sequence[Sentence]) -> list[Evidence]:
    relevant = (ranking.sentences[index] for index in ranking.best_first[: ranking.relevant])
    best = islice(filter(set(read).__contains__, relevant), _SHOWN)
    return [Evidence(option, found.text, found.start, found.end, found.source) for found in best]
