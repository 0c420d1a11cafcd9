"""Choosing a reply's next token: the likeliest, after a penalty on the words that it should not repeat."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import tokenizers

from reread.text.words import roots

_PENALTY = 2.5  # off a word's logit, for each time that it has been used
_STARTS_A_WORD = ("Ġ", "▁")  # as byte-level and SentencePiece vocabularies spell a space


class Words:
    """What the penalty has to know of a vocabulary."""

    def __init__(self, tokenizer: tokenizers.Tokenizer) -> None:
        by_root = defaultdict(list)
        for token, number in tokenizer.get_vocab().items():
            word = token[1:]
            if token.startswith(_STARTS_A_WORD) and word.isalpha() and roots(word):
                by_root[roots(word)].append(number)
        # For each token that begins a content word, those that differ from it only in case or ending.
        self.families = {number: family for family in by_root.values() for number in family}


def greedy(logits: np.ndarray) -> int:
    return int(logits.argmax())


class FrequencyPenalty:
    """Chooses the tokens of one reply. Without it, a small model that lists answers rewords the first."""

    def __init__(self, words: Words, avoided: Iterable[int]) -> None:
        self._words = words
        self._used = [token for each in avoided for token in words.families.get(each, ())]

    def __call__(self, logits: np.ndarray) -> int:
        uses = np.bincount(np.array(self._used, int), minlength=len(logits))
        chosen = greedy(logits - _PENALTY * uses)
        self._used += self._words.families.get(chosen, ())
        return chosen
