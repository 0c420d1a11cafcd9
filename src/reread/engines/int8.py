"""Flan-T5 in int8 on ONNX Runtime. It imports neither torch nor `transformers`.

Each prompt is a run of its own, so that its score cannot depend on the others.
"""

import json
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from reread.core.errors import RereadError
from reread.core.files import ADDED_WEIGHTS, cache_folder
from reread.core.hardware import cpu_threads, is_cpu
from reread.core.hub import Source, locate
from reread.core.settings import T5_WINDOW, Machine, Window
from reread.core.validation import shaped
from reread.engines import t5_cache
from reread.engines.t5_files import T5Config, read_tokenizer, weight_files
from reread.prompts.base import Prompt
from reread.prompts.tokenizer import Marked
from reread.prompts.wording import wording_of

_AT_ONCE = 4  # prompts. Each keeps a core busy between the products, and costs its activations' memory


class Int8Engine:
    precision = "int8"
    window = Window(T5_WINDOW)

    def __init__(self, source: Source, config: T5Config, files: list[Path], threads: int) -> None:
        self.name, self.config, self.threads = source.pinned, config, threads
        self.vocabulary = read_tokenizer(source.folder / "tokenizer.json", config)
        added = list(source.folder.glob(ADDED_WEIGHTS))
        self.wording, files = wording_of(source.folder, is_saved=bool(added)), files + added
        try:
            self._open(files, cache_folder() / "int8")
        except OSError:  # a cache that cannot be written costs only time
            self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
            self._open(files, Path(self._scratch.name))

    def log_probabilities(self, prompts: Sequence[Prompt]) -> list[list[float]]:
        # With the longest first, the cores finish at nearly the same time.
        order = sorted(range(len(prompts)), key=lambda index: -prompts[index].size)
        with ThreadPoolExecutor(min(self.threads, _AT_ONCE)) as pool:
            sequences = (self.vocabulary.prompt(prompts[index]) for index in order)
            states = dict(zip(order, pool.map(self._state, sequences), strict=True))
        return [
            (self._outputs[self.vocabulary.label_ids(prompt.labels)] * states[index]).sum(1).tolist()
            for index, prompt in enumerate(prompts)
        ]

    def _state(self, sequence: Marked) -> np.ndarray:
        inputs = self._embeddings[sequence.ids] + self._highlights.take(sequence.marks, 0, mode="clip")
        bias = position_bias(self._positions, len(inputs), self.config.relative_attention_max_distance)
        return self._session.run(None, {"inputs": inputs, "bias": bias})[0]

    def _open(self, files: Sequence[Path], home: Path) -> None:
        folder = t5_cache.converted(self.config, files, home)
        try:
            self._load(folder)
        except Exception:  # it is damaged. ONNX Runtime's errors share no narrower class
            self._load(t5_cache.converted(self.config, files, home, again=True))

    def _load(self, folder: Path) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = self.threads, 4
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # none applies
        options.enable_mem_pattern = False  # it would keep a plan for every length of prompt
        options.add_session_config_entry(
            "session.intra_op.allow_spinning", "0"
        )  # other prompts need the cores
        self._session = onnxruntime.InferenceSession(
            folder / t5_cache.GRAPH, options, ["CPUExecutionProvider"]
        )
        self._embeddings, self._outputs, self._positions, self._highlights = (
            np.load(folder / f"{name}.npy", mmap_mode="r") for name in t5_cache.TABLES
        )


def open_engine(model: str, machine: Machine, exact: bool) -> Int8Engine | None:
    """None unless this is a T5 with safetensors and a fast tokenizer, to be run on a CPU."""
    source = locate(model)
    try:
        config = shaped(T5Config, json.loads((source.folder / "config.json").read_bytes()))
    except (OSError, ValueError):
        return None
    if exact or not (is_cpu(machine) and source.file("tokenizer.json") and (files := weight_files(source))):
        return None
    try:
        return Int8Engine(source, config, files, cpu_threads(machine))
    except (OSError, RereadError):
        raise
    except Exception as error:  # safetensors and tokenizers have no narrower class
        raise RereadError(f"{source.name} is damaged, or is not a whole T5: {error}") from error


def position_bias(table: np.ndarray, length: int, farthest: int) -> np.ndarray:
    """(1, heads, length, length) from (buckets, heads). Near offsets have a bucket each; far ones share."""
    offsets, side = np.arange(1 - length, length), len(table) // 2
    distances, near = np.abs(offsets), side // 2
    far = np.log(np.maximum(distances, 1, dtype=np.float32) / near) / np.float32(np.log(farthest / near))
    shared = np.minimum(near + (far * (side - near)).astype(int), side - 1)
    by_offset = table[side * (offsets > 0) + np.where(distances < near, distances, shared)].T
    return np.ascontiguousarray(np.lib.stride_tricks.sliding_window_view(by_offset, length, 1)[None, :, ::-1])
