"""GPT's input transformations, and the sequences of its zero-shot heuristics."""

import re
from abc import abstractmethod

from reread.core.errors import RereadError
from reread.core.example import Example
from reread.core.question import Question
from reread.model.layout import DELIMITER, END, START, Encoded, Layout, Tokens
from reread.strategies.highlighting import Mark
from reread.tasks.language import LANGUAGE, Span

_BLANK = re.compile(r"(?<!\w)_+(?!\w)")


class ExampleLayout(Layout[Example]):
    """Texts that do not fit lose their ends, the longer one first."""

    def encode(self, example: Example) -> Encoded:
        first, second = (self.tokenizer.encode(text or "") for text in (example.text, example.second))
        room = self.reading.window - self._overhead
        kept = max(room - len(second), room // 2)
        sequences = self.sequences(first[:kept], second[: room - len(first[:kept])])
        return Encoded(sequences, shortened=len(first) + len(second) > room)

    def check(self, example: Example) -> None:
        if self.reading.window < self._overhead + 2:
            raise RereadError(f"A window of {self.reading.window} tokens leaves no room for the text.")

    def warnings(self, example: Example, encoded: Encoded) -> list[str]:
        read = (sequence.ids for sequence in encoded.sequences)
        return self.tokenizer.unseen(f"{example.text[:2000]} {example.second or ''}", read)

    @abstractmethod
    def sequences(self, first: list[int], second: list[int]) -> list[Tokens]: ...

    @property
    def _overhead(self) -> int:
        return max(len(sequence.ids) for sequence in self.sequences([], []))


class Classification(ExampleLayout):
    def sequences(self, first: list[int], second: list[int]) -> list[Tokens]:
        return [_tokens([START, *first, END])]


class Entailment(ExampleLayout):
    def sequences(self, first: list[int], second: list[int]) -> list[Tokens]:
        return [_tokens([START, *first, DELIMITER, *second, END])]


class Similarity(ExampleLayout):
    """Both orders. The head adds their final states."""

    def sequences(self, first: list[int], second: list[int]) -> list[Tokens]:
        return [_tokens([START, *a, DELIMITER, *b, END]) for a, b in ((first, second), (second, first))]


class Acceptability(ExampleLayout):
    def sequences(self, first: list[int], second: list[int]) -> list[Tokens]:
        return [_scored([START], first)]


class Sentiment(ExampleLayout):
    def sequences(self, first: list[int], second: list[int]) -> list[Tokens]:
        before, words = [START, *first, *self.tokenizer.encode("very")], ("negative", "positive")
        return [_scored(before, self.tokenizer.encode(word), index) for index, word in enumerate(words)]


class Winograd(Layout[Question]):
    """Each option in the place of the blank, and the rest of the sentence scored."""

    def encode(self, question: Question) -> Encoded:
        self.check(question)
        before, after = _BLANK.split(question.question, maxsplit=1)
        sequences = []
        for index, option in enumerate(question.options):
            start = f"{question.passage} {before}{option}"
            shared = len(self.tokenizer.encode(start))
            ids = self.tokenizer.encode(start + after)  # as one text, or a comma would get a space before it
            sequences.append(_scored([START, *ids[:shared]], ids[shared:], index))
        return Encoded(sequences)

    def check(self, question: Question) -> None:
        if not _BLANK.search(question.question):
            raise RereadError(f"{question.name} has no _ in the place of its pronoun.")
        longest = f"{question.passage} {question.question} {max(question.options, key=len)}"
        if len(self.tokenizer.encode(longest)) >= self.reading.window:
            raise RereadError(f"{question.name} is longer than the window of {self.reading.window} tokens.")


class Spans(Layout[Span]):
    def encode(self, span: Span) -> Encoded:
        return Encoded([_scored(span.ids[:1], span.ids[1:])])


TASK_LAYOUTS: dict[str, type[Layout]] = {
    "classification": Classification,
    "entailment": Entailment,
    "similarity": Similarity,
    "acceptability": Acceptability,
    "sentiment": Sentiment,
    "winograd": Winograd,
    LANGUAGE.name: Spans,
}


def _tokens(ids: list[int]) -> Tokens:
    return Tokens(ids, [Mark.NONE] * len(ids), ())


def _scored(given: list[int], scored: list[int], option: int = 0) -> Tokens:
    return Tokens(given + scored, [Mark.NONE] * (len(given) + len(scored)), (option,), len(given))
