"""Searching a long passage by meaning, with a small embedding model in ONNX Runtime."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np
import tokenizers

from reread.core import progress
from reread.core.errors import RereadError
from reread.core.hub import locate
from reread.core.question import Question
from reread.selection.ranking import Passage, Ranking

MODEL = "Xenova/all-MiniLM-L6-v2"
_LONGEST = 128  # tokens of a sentence

# Chosen with benchmarks/long_texts.py.
OVERLAP = 0.5  # what shared words count, beside meaning
CONTEXT = 3.0  # and what the sentences around count
REACH = 4.0  # in sentences
_ALONE = 2  # sentences that each option takes by their own meaning, whatever is around them


class Embedder:
    def __init__(self, name: str) -> None:
        import onnxruntime

        source = locate(name)
        graph, vocabulary = map(source.file, ("onnx/model_quantized.onnx", "tokenizer.json"))
        if not (graph and vocabulary):
            raise RereadError(f"{name} lacks its ONNX graph or its tokenizer.")
        self._tokenizer = tokenizers.Tokenizer.from_file(str(vocabulary))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_LONGEST)
        self._tokenizer.encode_special_tokens = True
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a sentence is too little work to share
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def __call__(self, text: str) -> np.ndarray:
        """A unit vector. Texts go one at a time, because a batch would share its int8 scales."""
        ids = np.array([self._tokenizer.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = self._session.run(None, inputs)[0][0].mean(0)
        return mean / np.linalg.norm(mean)


@cache
def embedder() -> Embedder:
    try:
        return Embedder(MODEL)
    except RereadError as error:
        raise RereadError(
            f"A passage is longer than the reader's window, and {MODEL} (23 MB) is needed to search it. "
            f"{error} Or pass --search words, which is less accurate."
        ) from error


def by_meaning(question: Question, passage: Passage, rankings: Sequence[Ranking]) -> list[Ranking]:
    """Each option's ranking by words, made again with meaning and with the sentences around each."""
    embed = embedder()
    vectors = _vectors(passage, embed)
    alike = [_standard(vectors @ embed(f"{question.question} {option}")) for option in question.options]
    scores = [own + OVERLAP * _standard(_overlap(words)) for own, words in zip(alike, rankings, strict=True)]
    # The options are about one place in the text, so they find it together.
    context = CONTEXT * _standard(_smoothed(np.max(scores, 0)))
    return [
        replace(ranking, best_first=list(dict.fromkeys([*_order(alone)[:_ALONE], *_order(own + context)])))
        for ranking, alone, own in zip(rankings, alike, scores, strict=True)
    ]


@lru_cache(maxsize=4)
def _vectors(passage: Passage, embed: Embedder) -> np.ndarray:
    """Once for all of a passage's questions."""
    if len(passage.sentences) > 2000:
        progress.say(f"Indexing the {len(passage.sentences):,} sentences of a long passage.")
    return np.stack([embed(sentence.text) for sentence in passage.sentences])


def _overlap(ranking: Ranking) -> np.ndarray:
    scores = np.zeros(len(ranking.sentences))
    scores[list(ranking.overlap)] = list(ranking.overlap.values())
    return scores


def _order(scores: np.ndarray) -> list[int]:
    return np.argsort(-scores, kind="stable").tolist()


def _standard(scores: np.ndarray) -> np.ndarray:
    return (scores - scores.mean()) / (scores.std() or 1)


def _smoothed(scores: np.ndarray) -> np.ndarray:
    span = int(4 * REACH)
    weights = np.exp(-np.abs(np.arange(-span, span + 1)) / REACH)
    return np.convolve(np.pad(scores, span, "reflect"), weights, "valid")
