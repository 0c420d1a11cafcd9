"""Searching a long passage by meaning, with a small embedding model in ONNX Runtime."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np
import tokenizers

from reread.core import progress
from reread.core.errors import Remedy, RereadError
from reread.core.hub import locate
from reread.core.question import Question
from reread.selection.ranking import Passage, Ranking

MODEL = "Xenova/all-MiniLM-L6-v2"
_MAX_TOKENS = 128  # of a sentence

# Chosen on the benchmark of long texts.
OVERLAP = 0.5  # the weight of shared words, where similarity of meaning has 1
CONTEXT = 3.0  # the weight of the scores of the sentences nearby
REACH = 4.0  # the distance, in sentences, over which a neighbour's weight falls to 1/e
_BY_SIMILARITY_ALONE = 2  # sentences that each option takes first, whatever is around them


class Embedder:
    """A sentence embedding model. Calling it turns a text into a unit vector."""

    def __init__(self, name: str) -> None:
        import onnxruntime

        source = locate(name)
        graph = source.file("onnx/model_quantized.onnx")
        tokenizer_file = source.file("tokenizer.json")
        if not (graph and tokenizer_file):
            raise RereadError(f"{name} lacks its ONNX graph or its tokenizer.")
        self._tokenizer = tokenizers.Tokenizer.from_file(str(tokenizer_file))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._tokenizer.encode_special_tokens = True
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a sentence is too little work to share
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def __call__(self, text: str) -> np.ndarray:
        # Texts go one at a time, because a batch would share its int8 scales.
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)  # (1, tokens)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, inputs)[0]  # (1, tokens, width)
        mean = states[0].mean(0)
        return mean / np.linalg.norm(mean)


@cache
def embedder() -> Embedder:
    try:
        return Embedder(MODEL)
    except RereadError as error:
        raise RereadError(
            f"A passage is longer than the reader's window, and {MODEL} (23 MB) is needed to search it. "
            + error.cause,
            *error.remedies,
            Remedy("When answering, {search} does without it, less accurately.", search="words"),
        ) from error


def by_meaning(question: Question, passage: Passage, rankings: Sequence[Ranking]) -> list[Ranking]:
    """Rank the sentences again for each option, by their meaning and their neighbours as well as words."""
    embed = embedder()
    vectors = _sentence_vectors(passage, embed)  # (sentences, width)
    similarities = [
        _z_scores(vectors @ embed(f"{question.question} {option}")) for option in question.options
    ]
    scores = []
    for similarity, ranking in zip(similarities, rankings, strict=True):
        overlap = np.array([ranking.overlap.get(index, 0.0) for index in range(len(vectors))])
        scores.append(similarity + OVERLAP * _z_scores(overlap))
    # The options are about one place in the text, so they find it together.
    context = CONTEXT * _z_scores(_smoothed(np.max(scores, 0)))  # (sentences,)
    reranked = []
    for ranking, similarity, score in zip(rankings, similarities, scores, strict=True):
        order = _best_first(similarity)[:_BY_SIMILARITY_ALONE] + _best_first(score + context)
        reranked.append(replace(ranking, best_first=list(dict.fromkeys(order))))
    return reranked


@lru_cache(maxsize=4)  # a passage is embedded once for all its questions
def _sentence_vectors(passage: Passage, embed: Embedder) -> np.ndarray:
    if len(passage.sentences) > 2000:
        progress.say(f"Indexing the {len(passage.sentences):,} sentences of a long passage.")
    return np.stack([embed(sentence.text) for sentence in passage.sentences])


def _best_first(scores: np.ndarray) -> list[int]:
    return np.argsort(-scores, kind="stable").tolist()


def _z_scores(scores: np.ndarray) -> np.ndarray:
    return (scores - scores.mean()) / (scores.std() or 1)


def _smoothed(scores: np.ndarray) -> np.ndarray:
    """Each score plus those of its neighbours, whose weights fall exponentially with their distance."""
    span = int(4 * REACH)
    weights = np.exp(-np.abs(np.arange(-span, span + 1)) / REACH)
    return np.convolve(np.pad(scores, span, "reflect"), weights, "valid")
