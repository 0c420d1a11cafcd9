"""Self-assessment (section 3.4): practice questions made from a text alone."""

import logging
import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import regex

from reread.core.errors import RereadError
from reread.core.question import Question
from reread.core.settings import PracticeConfig
from reread.text.sentences import split_sentences
from reread.text.spans import LETTER, spans

logger = logging.getLogger(__name__)

_OPTIONS = 4
_TRIES = 8  # for each thing drawn at random, so that a short text ends in a message and not in a hang
_LONGEST_QUESTION = 50  # words
_WORD = regex.compile(rf"(?:{LETTER})+(?:['’.:-](?:{LETTER})+|,\d+)*")


class Span(NamedTuple):
    sentence: int
    start: int
    end: int
    words: int


def practice_questions(passages: Iterable[str], settings: PracticeConfig, seed: int = 0) -> list[Question]:
    """Up to `n_q` questions for each distinct passage."""
    distinct = [passage for passage in dict.fromkeys(passages) if passage.strip()]
    questions: list[Question] = []
    for number, passage in enumerate(distinct, 1):
        questions += _Writer(passage, settings, random.Random(f"{seed}/{passage}")).write(
            f"practice-{number}"
        )
    if not questions:
        raise RereadError(
            "No practice question could be made: they need a passage of at least two sentences, "
            "with enough different words for three wrong options."
        )
    if len(questions) < (wanted := settings.n_q * len(distinct)):
        logger.warning(
            f"Made {len(questions)} of {wanted} practice questions: "
            "some passages have too few sentences or different words for more."
        )
    return questions


def is_long_enough(passage: str) -> bool:
    """Whether practice questions can be made from a passage."""
    return bool(_Writer(passage, PracticeConfig(n_q=1), random.Random(0)).write(""))


class _Writer:
    """Writes the questions for one passage."""

    def __init__(self, passage: str, settings: PracticeConfig, rng: random.Random) -> None:
        self.passage, self.settings, self.rng = passage, settings, rng
        self.sentences = [" ".join(sentence.text.split()) for sentence in split_sentences(passage)]
        self.sizes = [len(list(spans(_WORD, sentence))) for sentence in self.sentences]
        self.all_text = _essence(passage)
        self.spans_in = [_spans(i, sentence, settings.n_t) for i, sentence in enumerate(self.sentences)]
        self.spans_of_length: dict[int, list[Span]] = defaultdict(list)
        for in_sentence in self.spans_in:
            for span in in_sentence:
                self.spans_of_length[span.words].append(span)

    def write(self, prefix: str) -> list[Question]:
        written: dict[str, Question] = {}
        for _ in range(self.settings.n_q * _TRIES if len(self.sentences) > 1 else 0):
            if question := self._question(f"{prefix}-{len(written) + 1}"):
                written.setdefault(question.question, question)
            if len(written) == self.settings.n_q:
                break
        return list(written.values())

    def _question(self, name: str) -> Question | None:
        picked = self._pick_sentences()  # step 1
        blanks = self._pick_spans(picked)  # step 2
        key = [self._text(span) for span in blanks]
        distractors = self._distractors(blanks, key) if blanks else []  # step 3
        if len(distractors) < _OPTIONS - 1:
            return None
        place = self.rng.randrange(_OPTIONS)
        options = [*distractors[:place], key, *distractors[place:]]
        return Question(
            id=name,
            passage=self.passage,
            question=" ".join(self._filled(index, blanks, ["_"] * len(blanks)) for index in picked),
            options=[", ".join(option) for option in options],
            correct=[place],
        )

    def _pick_sentences(self) -> list[int]:
        count = self.rng.randint(1, min(self.settings.n_s, len(self.sentences)))
        picked = self.rng.sample(range(len(self.sentences)), count)
        while len(picked) > 1 and sum(self.sizes[index] for index in picked) > _LONGEST_QUESTION:
            picked.pop()
        return sorted(picked)

    def _pick_spans(self, sentences: Sequence[int]) -> list[Span]:
        """Spans that do not touch and leave at least half of their sentence to go by."""
        candidates = [span for index in sentences for span in self.spans_in[index]]
        count = self.rng.randint(1, self.settings.n_c)
        picked: list[Span] = []
        for span in self.rng.sample(candidates, min(len(candidates), count * _TRIES)):
            beside = [other for other in picked if other.sentence == span.sentence]
            apart = all(span.end + 1 < other.start or other.end + 1 < span.start for other in beside)
            hidden = span.words + sum(other.words for other in beside)
            if apart and 2 * hidden <= self.sizes[span.sentence] and len(picked) < count:
                picked.append(span)
        return sorted(picked)

    def _distractors(self, blanks: Sequence[Span], key: list[str]) -> list[list[str]]:
        """A replacement has as many words as the span that it replaces, so length gives nothing away."""
        found = {_essence(" ".join(key)): key}
        for _ in range(_OPTIONS * _TRIES):
            count = self.rng.randint(1, len(key)) if self.settings.distractors == "edits" else len(key)
            option = list(key)
            for place in self.rng.sample(range(len(key)), count):
                option[place] = self._text(self.rng.choice(self.spans_of_length[blanks[place].words]))
            if not self._is_true(blanks, option):
                found.setdefault(_essence(" ".join(option)), option)
            if len(found) == _OPTIONS:
                break
        return list(found.values())[1:]

    def _is_true(self, blanks: Sequence[Span], option: Sequence[str]) -> bool:
        """Whether the passage says this too, as one that repeats a sentence pattern may."""
        sentences = {span.sentence for span in blanks}
        return all(_essence(self._filled(index, blanks, option)) in self.all_text for index in sentences)

    def _filled(self, sentence: int, blanks: Sequence[Span], fillers: Sequence[str]) -> str:
        text = self.sentences[sentence]
        for span, filler in reversed(list(zip(blanks, fillers, strict=True))):
            if span.sentence == sentence:
                text = text[: span.start] + filler + text[span.end :]
        return text

    def _text(self, span: Span) -> str:
        return self.sentences[span.sentence][span.start : span.end]


def _spans(number: int, sentence: str, longest: int) -> list[Span]:
    """Every run of up to `longest` words that has no punctuation inside."""
    found = list(spans(_WORD, sentence))
    runs = []
    for first, (start, _) in enumerate(found):
        for last in range(first, min(first + longest, len(found))):
            if last > first and sentence[found[last - 1][1] : found[last][0]] != " ":
                break
            runs.append(Span(number, start, found[last][1], last - first + 1))
    return runs


def _essence(text: str) -> str:
    """A text without its case, spacing and punctuation."""
    return regex.sub(r"[\W_]+", "", text.casefold())
