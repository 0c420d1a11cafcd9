"""Flan-T5 in int8 on ONNX Runtime. It imports neither torch nor `transformers`.

Each prompt is a run of its own, so that its score cannot depend on the others.
"""

import json
import tempfile
import threading
import weakref
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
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
from reread.engines.heads import attention, known_heads
from reread.engines.onnx import t5_cache
from reread.engines.onnx.t5_files import T5Config, Weights, read_tokenizer, weight_files
from reread.engines.onnx.t5_generation import Decoder, Writing
from reread.engines.repetition import barred, ends
from reread.engines.t5_positions import position_bias
from reread.prompts.base import Prompt
from reread.prompts.wording import wording_of
from reread.text import lexicon

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

# A prompt to each core is faster than all cores on one prompt, but each holds its own activations.
_SIDE_BY_SIDE = 4  # prompts
_WRITTEN_TOGETHER = 32
_LONG = 512  # tokens. Attention's memory grows with their square, so a longer prompt runs alone


class Int8Engine:
    precision, is_chat = "int8", False
    at_once = 8
    window = Window(T5_WINDOW)

    def __init__(self, source: Source, config: T5Config, files: list[Path], threads: int) -> None:
        self.name, self.config, self.threads = source.pinned, config, threads
        self.vocabulary = read_tokenizer(source.folder / "tokenizer.json", config)
        added = list(source.folder.glob(ADDED_WEIGHTS))
        self.wording, files = wording_of(source.folder, is_saved=bool(added)), files + added
        self._files = files
        try:
            self._open(files, cache_folder() / "int8")
        except OSError:  # a cache that cannot be written costs only time
            self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
            self._open(files, Path(self._scratch.name))
        self.heads = known_heads(self._positions, config.num_layers)
        self.attends = bool(self.heads)

    def ask(self, prompts: Sequence[Prompt]) -> list[Reply]:
        # Prompts of like length run side by side, so that the cores finish at nearly the same time.
        order = sorted(range(len(prompts)), key=lambda index: prompts[index].size)
        workers, short = min(self.threads, _SIDE_BY_SIDE), sum(prompt.size <= _LONG for prompt in prompts)
        together = short - short % workers if workers > 1 else 0
        found: list[Reply] = []
        if together:
            encoder = self._narrow_encoder if workers == self.threads else self._encoder
            with ThreadPoolExecutor(workers) as pool:
                found += pool.map(partial(self._reply, encoder), (prompts[i] for i in order[:together]))
        found += (self._reply(self._encoder, prompts[index]) for index in order[together:])
        replies = dict(zip(order, found, strict=True))
        return [replies[index] for index in range(len(prompts))]

    def _reply(self, encoder: "InferenceSession", prompt: Prompt) -> Reply:
        bias, memory, *seen = self._encode(encoder, *self.vocabulary.prompt(prompt))
        (state,) = self._decoder.run(None, {"memory": memory})
        logits = (self._outputs[self.vocabulary.label_ids(prompt.labels)] * state).sum(1).tolist()
        if not self.attends:
            return Reply(logits)
        own_bias = bias[0, [head.number for head in self.heads]]
        return Reply(
            logits, attention(prompt, self.vocabulary, np.stack(seen[::2]), np.stack(seen[1::2]), own_bias)
        )

    def write(self, requests: Sequence[GenerationRequest]) -> list[str]:
        tokenizer, written = self.vocabulary, []
        for first in range(0, len(requests), _WRITTEN_TOGETHER):
            own = requests[first : first + _WRITTEN_TOGETHER]
            texts = {request.text: [*tokenizer.encode(request.text), tokenizer.end] for request in own}
            memories = {text: self._encode(self._encoder, ids, [0])[1] for text, ids in texts.items()}
            written += self._writer.write(
                [
                    Writing(
                        memories[r.text],
                        tokenizer.encode(r.start),
                        r.most,
                        ends(tokenizer, r),
                        partial(barred, tokenizer, r),
                    )
                    for r in own
                ]
            )
        return list(map(tokenizer.decode, written))

    def _encode(self, encoder: "InferenceSession", ids: list[int], marks: Sequence[int]) -> list[np.ndarray]:
        """The bias that it added for positions, and then the encoder's outputs."""
        inputs = self._embeddings[ids] + self._highlights.take(marks, 0, mode="clip")
        bias = position_bias(self._positions, len(inputs), self.config.relative_attention_max_distance)
        return [bias, *encoder.run(None, {"inputs": inputs, "bias": bias})]

    @cached_property
    def _writer(self) -> Decoder:
        try:
            graph = t5_cache.with_step(self.config, self._files, self._graph.parent)
        except OSError:
            self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
            graph = t5_cache.with_step(self.config, self._files, Path(self._scratch.name) / "step")
        positions = Weights(self._files)(
            "decoder.block.0.layer.0.SelfAttention.relative_attention_bias.weight"
        )
        return Decoder(self.config, _session(graph, self.threads), self._embeddings.__getitem__, positions)

    @cached_property
    def _narrow_encoder(self) -> "InferenceSession":
        """A session's threads are fixed, so one thread to a prompt takes a second copy of the encoder."""
        return _session(self._graph, 1) if self._graph.exists() else self._encoder

    def _open(self, files: Sequence[Path], home: Path) -> None:
        folder = t5_cache.converted(self.config, files, home)
        self._graph, decoder = (folder / name for name in t5_cache.GRAPHS)
        with ThreadPoolExecutor() as pool:  # packing the weights is most of the wait for a first answer
            sessions = pool.map(_session, (self._graph, decoder), (self.threads, 1))
            lexicon.tags(["and"])  # its file is read meanwhile
            self._encoder, self._decoder = sessions
        self._embeddings, self._outputs = (_Rows(folder / f"{name}.npy") for name in t5_cache.TABLES[:2])
        self._positions, self._highlights = (np.load(folder / f"{name}.npy") for name in t5_cache.TABLES[2:])


def _session(graph: Path, threads: int) -> "InferenceSession":
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 4
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # none applies
    options.enable_mem_pattern = False  # it would keep a plan for every length of prompt
    options.add_session_config_entry("session.force_spinning_stop", "1")  # another session may be next
    # A thread that spun while it waited would keep a core from the other prompts of its session.
    options.add_session_config_entry("session.intra_op.allow_spinning", str(int(threads <= _SIDE_BY_SIDE)))
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


class _Rows:
    """A table that stays on disk. A map that was kept open would bring all of it into memory in time."""

    def __init__(self, path: Path) -> None:
        table, self.file = np.load(path, mmap_mode="r"), path.open("rb")
        self.offset, self.shape = table.offset, table.shape
        self.turn = threading.Lock()  # making a map moves the file's position
        weakref.finalize(self, self.file.close)

    def __getitem__(self, rows: list[int]) -> np.ndarray:
        with self.turn:
            return np.memmap(self.file, np.float32, "r", self.offset, self.shape)[rows]


def open_engine(model: str, hardware: HardwareConfig, asking: EngineConfig) -> Int8Engine | None:
    """None unless this is a T5 with safetensors and a fast tokenizer, to be run on a CPU."""
    source = locate(model)
    try:
        config = validated(T5Config, json.loads((source.folder / "config.json").read_bytes()))
    except (OSError, ValueError):
        return None
    if asking.exact or not (
        is_cpu(hardware) and source.file("tokenizer.json") and (files := weight_files(source))
    ):
        return None
    try:
        return Int8Engine(source, config, files, cpu_threads(hardware))
    except (OSError, RereadError):
        raise
    except Exception as error:  # safetensors and tokenizers have no narrower class
        raise RereadError(f"{source.name} is damaged, or is not a whole T5: {error}") from error
