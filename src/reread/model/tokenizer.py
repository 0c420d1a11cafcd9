"""Users' text as token ids: all of it stays text, and each token knows its word."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import tokenizers

from reread.errors import RereadError
from reread.files import fingerprint
from reread.text.sentences import Sentence
from reread.text.symbols import spell
from reread.text.words import Word


class SentenceTokens(NamedTuple):
    ids: list[int]
    words: list[Word | None]  # the word that each token is part of


class Tokenizer:
    def __init__(self, stock: Any) -> None:
        if not hasattr(stock, "backend_tokenizer"):
            raise RereadError(
                f"{stock.name_or_path} has no fast tokenizer, and highlighting needs its offsets."
            )
        self.stock = stock
        self.unknown: int | None = stock.unk_token_id
        self._backend = tokenizers.Tokenizer.from_str(stock.backend_tokenizer.to_str())
        self._backend.no_truncation()
        self._backend.no_padding()
        self._backend.encode_special_tokens = True
        # Even so, T5's `</s>` is a piece of its ordinary vocabulary, and has to be broken up by hand.
        specials = zip(stock.all_special_tokens, stock.all_special_ids, strict=True)
        stubborn = [re.escape(text) for text, id_ in specials if id_ in self._raw(text).ids]
        self._unusual = re.compile("|".join([*stubborn, r"\s{2,}", r"[^\x20-\x7e]", r"[<^~{}`\\]"]))
        self.encode = lru_cache(maxsize=1024)(self._encode)
        self.sentence = lru_cache(maxsize=8192)(self._sentence)
        self._respell = lru_cache(maxsize=4096)(self._respelling)

    @property
    def digest(self) -> str:
        return fingerprint(self._backend.to_str())

    def lines(self, texts: Sequence[str]) -> list[list[int]]:
        """The ids of each text and of a line break after it, as a language model is trained on them."""
        encodings = self._backend.encode_batch_fast([f"{t}\n" for t in texts], add_special_tokens=False)
        return [encoding.ids for encoding in encodings]

    def _encode(self, text: str) -> list[int]:
        """The ids of a text that follows a space."""
        return self._raw(self._rewrite(text.strip())[0]).ids if text.strip() else []

    def _sentence(self, sentence: Sentence) -> SentenceTokens:
        text, origins = self._rewrite(sentence.text)
        encoding = self._raw(text)
        starts = [word.start for word in sentence.words]
        words: list[Word | None] = []
        for start, end in encoding.offsets:
            first, last = origins[start], origins[max(start, end - 1)]
            word = sentence.words[index - 1] if (index := bisect_right(starts, last)) else None
            words.append(word if word and word.end > first else None)
        return SentenceTokens(encoding.ids, words)

    def _raw(self, text: str) -> Any:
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
