"""The engine that runs Flan-T5 in int8 on ONNX Runtime. It imports neither torch nor `transformers`.

Each prompt is run by itself, so that its score cannot depend on the others.
"""

import json
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from reread.core.errors import RereadError
from reread.core.files import ADDED_WEIGHTS, cache_folder
from reread.core.hardware import cpu_threads, is_cpu
from reread.core.hub import Source, locate
from reread.core.settings import T5_WINDOW, EngineConfig, HardwareConfig, Window
from reread.core.validation import validated
from reread.engines.base import GenerationRequest, Reply
from reread.engines.heads import known_heads, sentence_attention
from reread.engines.onnx import t5_cache
from reread.engines.onnx.t5_files import T5Config, Weights, read_tokenizer, weight_files
from reread.engines.onnx.t5_generation import Decoder
from reread.engines.t5_positions import position_bias
from reread.prompts.base import Prompt
from reread.prompts.wording import wording_of
from reread.strategies.highlighting import Mark
from reread.text import lexicon

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

# A prompt to each core is faster than all cores on one prompt, but each holds its activations in memory.
_MAX_PARALLEL_PROMPTS = 4
_MAX_PARALLEL_TOKENS = 512  # attention's memory grows with their square, so a longer prompt runs alone
_GENERATION_BATCH = 32  # requests


def open_engine(model: str, hardware: HardwareConfig, asking: EngineConfig) -> "Int8Engine | None":
    """The engine for a model, if it is a T5 with safetensors and a fast tokenizer that is to run in int8."""
    source = locate(model)
    try:
        config = validated(T5Config, json.loads((source.folder / "config.json").read_bytes()))
    except (OSError, ValueError):
        return None
    if asking.exact or not is_cpu(hardware) or not source.file("tokenizer.json"):
        return None
    files = weight_files(source)
    if not files:
        return None
    try:
        return Int8Engine(source, config, files, cpu_threads(hardware))
    except (OSError, RereadError):
        raise
    except Exception as error:  # safetensors and tokenizers have no narrower class
        raise RereadError(f"{source.name} is damaged, or is not a whole T5: {error}") from error


class Int8Engine:
    precision = "int8"
    is_chat = False
    batch_size = 8
    window = Window(T5_WINDOW)

    def __init__(self, source: Source, config: T5Config, files: list[Path], threads: int) -> None:
        self.name = source.pinned
        self.config = config
        self.threads = threads
        self.vocabulary = read_tokenizer(source.folder / "tokenizer.json", config)
        added_weights = list(source.folder.glob(ADDED_WEIGHTS))
        self.wording = wording_of(source.folder, is_saved=bool(added_weights))
        self._weight_files = files + added_weights
        try:
            self._load(cache_folder() / "int8")
        except OSError:  # a cache that cannot be written costs only time
            self._load(self._scratch_cache)
        self.heads = known_heads(self._tables.positions, config.num_layers)
        self.attends = bool(self.heads)

    def ask(self, prompts: Sequence[Prompt]) -> list[Reply]:
        # Prompts of like length run in parallel, so that the cores finish at nearly the same time.
        by_size = sorted(range(len(prompts)), key=lambda index: prompts[index].size)
        short = [index for index in by_size if prompts[index].size <= _MAX_PARALLEL_TOKENS]
        workers = min(self.threads, _MAX_PARALLEL_PROMPTS)
        in_parallel = short[: len(short) - len(short) % workers]  # only whole rounds
        replies: dict[int, Reply] = {}
        if workers > 1 and in_parallel:
            encoder = self._single_thread_encoder if workers == self.threads else self._encoder
            with ThreadPoolExecutor(workers) as pool:
                results = pool.map(lambda index: self._reply(encoder, prompts[index]), in_parallel)
                replies.update(zip(in_parallel, results, strict=True))
        for index in by_size[len(replies) :]:
            replies[index] = self._reply(self._encoder, prompts[index])
        return [replies[index] for index in range(len(prompts))]

    def write(self, requests: Sequence[GenerationRequest]) -> list[str]:
        texts = []
        for first in range(0, len(requests), _GENERATION_BATCH):
            batch = requests[first : first + _GENERATION_BATCH]
            memories = {text: self._memory(text) for text in {request.text for request in batch}}
            texts += self._decoder.write(batch, [memories[request.text] for request in batch])
        return texts

    def _reply(self, encoder: "InferenceSession", prompt: Prompt) -> Reply:
        ids, marks = self.vocabulary.prompt(prompt)
        inputs = self._encoder_inputs(ids, marks)
        memory, *queries_and_keys = encoder.run(None, inputs)  # memory: (tokens, width)
        (state,) = self._first_step.run(None, {"memory": memory})  # (1, width)
        label_vectors = self._tables.outputs[self.vocabulary.label_ids(prompt.labels)]  # (labels, width)
        logits = (label_vectors * state).sum(1).tolist()
        if not self.attends:
            return Reply(logits)
        queries = np.stack(queries_and_keys[::2])  # (heads, tokens, head width)
        keys = np.stack(queries_and_keys[1::2])
        bias = inputs["bias"][0, [head.number for head in self.heads]]  # (heads, tokens, tokens)
        return Reply(logits, sentence_attention(prompt, self.vocabulary, queries, keys, bias))

    def _memory(self, text: str) -> np.ndarray:
        """The encoder's output for a text with no highlights, as (tokens, width)."""
        ids = [*self.vocabulary.encode(text), self.vocabulary.end]
        return self._encoder.run(None, self._encoder_inputs(ids, [Mark.NONE] * len(ids)))[0]

    def _encoder_inputs(self, ids: list[int], marks: Sequence[Mark]) -> dict[str, np.ndarray]:
        tables = self._tables
        # An untrained model's table has only its row of zeros, to which every mark is clipped.
        embedded = tables.embeddings[ids] + tables.highlights.take(marks, 0, mode="clip")  # (tokens, width)
        bias = position_bias(tables.positions, len(ids), self.config.relative_attention_max_distance)
        return {"inputs": embedded, "bias": bias}

    def _load(self, cache: Path) -> None:
        self._folder = t5_cache.converted(self.config, self._weight_files, cache)
        with ThreadPoolExecutor() as pool:  # packing the weights is most of the wait for a first answer
            encoder = pool.submit(_session, self._folder / t5_cache.ENCODER, self.threads)
            first_step = pool.submit(_session, self._folder / t5_cache.FIRST_STEP, 1)
            lexicon.tags(["and"])  # so that the lexicon is read meanwhile
            self._encoder = encoder.result()
            self._first_step = first_step.result()
        self._tables = t5_cache.read_tables(self._folder)

    @cached_property
    def _decoder(self) -> Decoder:
        try:
            graph = t5_cache.step_graph(self.config, self._weight_files, self._folder)
        except OSError:
            graph = t5_cache.step_graph(self.config, self._weight_files, self._scratch_cache / "step")
        weights = Weights(self._weight_files)
        position_table = weights("decoder.block.0.layer.0.SelfAttention.relative_attention_bias.weight")
        session = _session(graph, self.threads)
        return Decoder(self.config, session, self.vocabulary, self._tables.embeddings, position_table)

    @cached_property
    def _single_thread_encoder(self) -> "InferenceSession":
        """A second copy of the encoder, since a session's number of threads is fixed."""
        graph = self._folder / t5_cache.ENCODER
        return _session(graph, 1) if graph.exists() else self._encoder  # the cache may have been cleared

    @cached_property
    def _scratch_cache(self) -> Path:
        """A folder that lasts as long as the engine."""
        self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        return Path(self._scratch.name)


def _session(graph: Path, threads: int) -> "InferenceSession":
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4  # only fatal errors
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # none applies
    options.enable_mem_pattern = False  # it would keep a plan for every length of prompt
    options.add_session_config_entry("session.force_spinning_stop", "1")  # another session may be next
    # A thread that spun while it waited would keep a core from the other prompts of its session.
    may_spin = threads <= _MAX_PARALLEL_PROMPTS
    options.add_session_config_entry("session.intra_op.allow_spinning", "1" if may_spin else "0")
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
