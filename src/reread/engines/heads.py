"""The attention heads of Flan-T5's encoder that look from a question to the sentence that settles it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reread.prompts.base import Prompt, Vocabulary
from reread.text.sentences import Sentence


class Head(NamedTuple):
    layer: int
    number: int


# Chosen with benchmarks/heads.py. A model is known by its first position biases, which fine-tuning barely
# moves, so that a copy in a folder and a reader that was trained from it are known too.
KNOWN: dict[tuple[float, ...], Sequence[tuple[int, int]]] = {
    (5.08, -11.27, 0.57, -10.34): [(5, 5), (5, 3), (7, 3)],  # small
    (3.31, -14.12, 2.24, -7.55): [(9, 10), (11, 10), (10, 3)],  # base
    (2.08, -1.52, 0.63, 6.47): [(23, 6), (20, 6), (23, 1)],  # large
}
_DRIFT = 0.1
_LENGTH = 0.25  # a long sentence draws attention by its size alone, so divide by this power of it


def known_heads(positions: np.ndarray, layers: int) -> list[Head]:
    """From a T5's (buckets, heads) table of position biases. Empty if none are known."""
    for biases, heads in KNOWN.items():
        if np.allclose(positions.ravel()[: len(biases)], biases, rtol=0, atol=_DRIFT):
            return [Head(*head) for head in sorted(heads) if head[0] < layers]
    return []


def attention(
    prompt: Prompt, vocabulary: Vocabulary, queries: np.ndarray, keys: np.ndarray, bias: np.ndarray
) -> np.ndarray:
    """(heads, parts, sentences), from queries and keys (heads, tokens, width) and the heads' biases."""
    if not prompt.excerpt.sentences:
        return np.zeros((len(queries), len(prompt.parts), 0))
    rows = [token for part in prompt.parts for token in part]
    # Not by BLAS, whose threads would go on spinning beside the model's.
    scores = np.einsum("hqw,hkw->hqk", queries[:, rows], keys) + bias[:, rows]
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    weights /= weights.sum(-1, keepdims=True)
    first = sum(map(vocabulary.count, prompt.opening))
    lengths = [min(vocabulary.count(own.text), prompt.excerpt.size) for own in prompt.excerpt.sentences]
    by_part = _sums(weights, [len(part) for part in prompt.parts], axis=1)
    return _sums(by_part[..., first:], lengths, axis=2)


def _sums(values: np.ndarray, lengths: Sequence[int], axis: int) -> np.ndarray:
    runs = np.split(values, np.cumsum(lengths), axis)[:-1]
    return np.stack([run.sum(axis) for run in runs], axis)


def shares(seen: np.ndarray, place: int, sentences: Sequence[Sentence]) -> np.ndarray:
    """(heads, sentences): how the attention of the question and of the option in this place is shared."""
    own = (seen[:, 0] + seen[:, 1 + place]) / np.array([len(own.text) for own in sentences]) ** _LENGTH
    return own / own.sum(1, keepdims=True).clip(1e-30)
