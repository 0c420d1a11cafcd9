"""T5s that have been converted to int8, kept so that it is done once."""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from reread.core.files import atomic_folder, fingerprint
from reread.engines import heads
from reread.engines.t5_files import T5Config, Weights

logger = logging.getLogger(__name__)

GRAPHS = ("encoder.onnx", "decoder.onnx")
TABLES = ("embeddings", "outputs", "positions", "highlights")

_LAST = GRAPHS[-1]  # a folder that has it is whole
_STEP = "step.onnx"
_VERSION = 5  # part of each key, so raise it with any change to the graphs
_KEPT = 12  # the paper's largest ensemble, and a few more


def converted(config: T5Config, files: Sequence[Path], home: Path, *, again: bool = False) -> Path:
    """The folder of the graphs and their tables. Weights are known by their place, size and time."""
    state = [(file.resolve(), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    folder = home / fingerprint(_VERSION, config.model_dump(), list(heads.KNOWN.items()), state)
    if (folder / _LAST).exists() and not again:
        return folder
    from filelock import FileLock

    home.mkdir(parents=True, exist_ok=True)
    with FileLock(home / "converting.lock"):
        if again or not (folder / _LAST).exists():  # another process may have done it by now
            logger.info(f"Converting the model to int8, once, into {home}.")
            with atomic_folder(folder, _LAST) as scratch:
                _convert(config, Weights(files), scratch)
            others = [path for path in home.iterdir() if path.is_dir()]
            for old in sorted(others, key=lambda path: path.stat().st_mtime)[:-_KEPT]:
                shutil.rmtree(old, ignore_errors=True)
    return folder


def with_step(config: T5Config, files: Sequence[Path], folder: Path) -> Path:
    """The graph that writes. Most users never need it, so it is added on first use."""
    from filelock import FileLock

    from reread.engines import t5_graph

    with FileLock(folder.parent / "converting.lock"):
        if not (folder / _STEP).exists():
            logger.info("Converting the model's decoder to int8, once.")
            with atomic_folder(folder, _STEP) as scratch:
                t5_graph.convert_step(config, Weights(files), scratch / _STEP)
    return folder / _STEP


def _convert(config: T5Config, weights: Weights, folder: Path) -> None:
    from reread.engines import t5_graph

    embeddings = weights("shared.weight", "encoder.embed_tokens.weight")
    marks = np.zeros((1, config.d_model), np.float32)  # the first mark adds nothing
    if "highlights" in weights.files:
        marks = np.concatenate([marks, weights("scale") * weights("highlights")])
    positions = weights("encoder.block.0.layer.0.SelfAttention.relative_attention_bias.weight")
    tables = (embeddings, weights("lm_head.weight", "shared.weight") * config.output_scale, positions, marks)
    for name, table in zip(TABLES, tables, strict=True):
        np.save(folder / name, table)
    watched, start = (
        heads.known_heads(positions, config.num_layers),
        embeddings[[config.decoder_start_token_id]],
    )
    t5_graph.convert(config, weights, watched, start, *(folder / name for name in GRAPHS))
