"""Users' text as token ids: all of it stays text, and each token knows its word."""

import re
import string
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import tokenizers

from reread.core import limits
from reread.core.errors import RereadError
from reread.core.files import fingerprint
from reread.prompts.base import Prompt
from reread.selection.excerpts import Excerpt
from reread.selection.focus import densest
from reread.strategies.highlighting import Mark, highlight, wanted_words
from reread.text.sentences import Sentence
from reread.text.symbols import spell
from reread.text.words import Word, looks_english

_MULTILINGUAL = 100_000  # tokens in a vocabulary. English alone takes half as many


class Marked(NamedTuple):
    ids: list[int]
    marks: list[Mark]

    def cut(self, length: int) -> "Marked":
        return Marked(self.ids[:length], self.marks[:length])


class Tokenizer:
    overhead = 1  # the end token

    def __init__(
        self,
        backend: tokenizers.Tokenizer,
        specials: Mapping[str, int],
        *,
        start: int | None = None,
        end: int,
        unknown: int | None,
        is_chat: bool = False,
    ) -> None:
        """It takes `backend` for its own."""
        self._backend, self.start, self.end, self.unknown = backend, start, end, unknown
        self._only_english = not is_chat and backend.get_vocab_size() < _MULTILINGUAL
        backend.no_truncation()
        backend.no_padding()
        backend.encode_special_tokens = True
        # Even so, T5's `</s>` is a piece of its ordinary vocabulary, and has to be broken up by hand.
        stubborn = [re.escape(text) for text, id_ in specials.items() if id_ in self._raw(text).ids]
        self._unusual = re.compile("|".join([*stubborn, r"\s{2,}", r"[^\x20-\x7e]", r"[<^~{}`\\]"]))
        self._ids = lru_cache(maxsize=8192)(self._encode)
        self.words = lru_cache(maxsize=8192)(self._words)
        self._respell = lru_cache(maxsize=4096)(self._respelling)

    @property
    def digest(self) -> str:
        return fingerprint(self._backend.to_str())

    @cached_property
    def labels(self) -> list[str]:
        """Flan-T5's X and Y are two tokens each, so digits follow its Z."""
        encoded = {label: self.encode(label) for label in string.ascii_uppercase + "123456789"}
        labels = {ids[0]: label for label, ids in encoded.items() if len(ids) == 1 and ids[0] != self.unknown}
        if len(labels) < limits.OPTIONS:
            raise RereadError("This model has too few one-token letters to label options.")
        return list(labels.values())

    def encode(self, text: str) -> list[int]:
        """The ids of a text that follows a space."""
        return self._ids(text.strip())

    def count(self, text: str) -> int:
        return len(self._ids(text))

    def decode(self, ids: Sequence[int]) -> str:
        return self._backend.decode(list(ids)).strip()

    def lines(self, texts: Sequence[str]) -> list[list[int]]:
        """The ids of each text and of a line break after it, as a language model is trained on them."""
        encodings = self._backend.encode_batch_fast([f"{t}\n" for t in texts], add_special_tokens=False)
        return [encoding.ids for encoding in encodings]

    def prompt(self, prompt: Prompt) -> Marked:
        before, after = ([i for p in own for i in self._ids(p)] for own in (prompt.opening, prompt.closing))
        ids, marks = self.excerpt(prompt.excerpt, prompt.highlight)
        marks = [Mark.NONE] * len(before) + marks + [Mark.NONE] * (len(after) + 1)
        return Marked([*before, *ids, *after, self.end], marks)

    def label_ids(self, labels: Iterable[str]) -> list[int]:
        return [self.encode(label)[0] for label in labels]

    def excerpt(self, excerpt: Excerpt, variant: str) -> Marked:
        ids = [id_ for sentence in excerpt.sentences for id_ in self._ids(sentence.text)]
        part = slice(None)
        if len(ids) > excerpt.size:
            part = densest([mark > Mark.PLAIN for mark in self._marks(excerpt, "separate")], excerpt.size)
        marks = [Mark.NONE] * len(ids) if variant == "none" else self._marks(excerpt, variant)
        return Marked(ids[part], marks[part])

    def warnings(self, excerpts: Sequence[Excerpt]) -> list[str]:
        question = excerpts[0].question
        texts = [question.question, *question.options]
        read = [*map(self.encode, texts), *(self.excerpt(excerpt, "none").ids for excerpt in excerpts)]
        found = self.unseen(" ".join([question.passage[:2000], *texts]), read)
        if self.lookalikes(question.options):
            found.append("two different options look alike to the model")
        return found

    def lookalikes(self, options: Sequence[str]) -> frozenset[int]:
        tokens = [tuple(self.encode(option)) for option in options]
        spellings = defaultdict(set)
        for ids, option in zip(tokens, options, strict=True):
            spellings[ids].add(" ".join(option.split()))
        return frozenset(index for index, ids in enumerate(tokens) if len(spellings[ids]) > 1)

    def unseen(self, text: str, read: Iterable[Sequence[int]]) -> list[str]:
        found = []
        if any(self.unknown in ids for ids in read):
            found.append("it has characters that the model does not know")
        if self._only_english and not looks_english(text):
            found.append("it does not look like English")
        return found

    def _marks(self, excerpt: Excerpt, variant: str) -> list[Mark]:
        question = excerpt.question
        wanted = wanted_words(variant, question.question, [question.options[i] for i in excerpt.rankings])
        marks: list[Mark] = []
        for sentence in excerpt.sentences:
            if sentence.content_words.isdisjoint(wanted):
                marks += [Mark.PLAIN] * self.count(sentence.text)
            else:
                marks += [highlight(word, wanted) for word in self.words(sentence)]
        return marks

    def _encode(self, text: str) -> list[int]:
        return self._raw(self._rewrite(text)[0]).ids if text else []

    def _words(self, sentence: Sentence) -> list[Word | None]:
        """The word that each token is part of."""
        text, origins = self._rewrite(sentence.text)
        starts = [word.start for word in sentence.words]
        words: list[Word | None] = []
        for start, end in self._raw(text).offsets:
            first, last = origins[start], origins[max(start, end - 1)]
            word = sentence.words[index - 1] if (index := bisect_right(starts, last)) else None
            words.append(word if word and word.end > first else None)
        return words

    def _raw(self, text: str) -> tokenizers.Encoding:
        return self._backend.encode(text, add_special_tokens=False)

    def _rewrite(self, text: str) -> tuple[str, list[int]]:
        """The text as the model is to see it, and the offset in `text` of each of its characters."""
        pieces, origins, done = [" "], [0], 0
        for match in self._unusual.finditer(text):
            replacement = self._respell(match[0])
            pieces += [text[done : match.start()], replacement]
            origins += [*range(done, match.start()), *[match.start()] * len(replacement)]
            done = match.end()
        return "".join([*pieces, text[done:]]), [*origins, *range(done, len(text) + 1)]

    def _respelling(self, found: str) -> str:
        if found.isspace():
            return " "
        if len(found) > 1:  # a special token, typed
            return " ".join(self._respelling(character) for character in found)
        return spell(found) if self.unknown in self._raw(found).ids else found
