"""T5s that have been converted to int8, kept so that it is done once."""

import json
import logging
import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from reread.core.files import file_digest, fingerprint
from reread.core.writing import atomic_folder, write_json
from reread.engines import heads
from reread.engines.onnx.t5_files import T5Config, Weights

logger = logging.getLogger(__name__)

GRAPHS = ("encoder.onnx", "decoder.onnx")
TABLES = ("embeddings", "outputs", "positions", "highlights")

_STEP = "step.onnx"
_VERSION = 6  # part of each key, so raise it with any change to the graphs
_KEPT = 12  # the paper's largest ensemble, and a few more


def converted(config: T5Config, files: Sequence[Path], home: Path) -> Path:
    """The folder of the graphs and their tables. Weights are known by their place, size and time."""
    state = [(file.resolve(), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    folder = home / fingerprint(_VERSION, config.model_dump(), list(heads.KNOWN.items()), state)
    _provide(folder, "model", partial(_convert, config, files))
    return folder


def with_step(config: T5Config, files: Sequence[Path], folder: Path) -> Path:
    """The graph that writes. Most users never need it, so it is added on first use."""
    _provide(folder, "decoder", partial(_convert_step, config, files))
    return folder / _STEP


def _provide(folder: Path, part: str, convert: Callable[[Path], None]) -> None:
    """Make a part's files, unless all of them are there and just as they were written."""
    manifest = folder / f"{part}.json"
    if _is_intact(manifest):
        return
    from filelock import FileLock

    home = folder.parent
    home.mkdir(parents=True, exist_ok=True)
    with FileLock(home / "converting.lock"):
        if _is_intact(manifest):  # another process has done it by now
            return
        if manifest.exists():
            logger.warning(f"The int8 copy of the {part} in {home} is damaged, so it is made again.")
        else:
            logger.info(f"Converting the {part} to int8, once, into {home}.")
        with atomic_folder(folder, manifest.name) as scratch:
            convert(scratch)
            write_json(scratch / manifest.name, {path.name: file_digest(path) for path in scratch.iterdir()})
        models = [path for path in home.iterdir() if path.is_dir()]
        for old in sorted(models, key=lambda path: path.stat().st_mtime)[:-_KEPT]:
            shutil.rmtree(old, ignore_errors=True)


def _is_intact(manifest: Path) -> bool:
    """Damaged weights still load and give scores, so only their digests tell."""
    try:
        digests = dict(json.loads(manifest.read_bytes()))
        with ThreadPoolExecutor() as pool:
            found = list(pool.map(file_digest, map(manifest.with_name, digests)))
    except (OSError, ValueError, TypeError):
        return False
    return bool(found) and found == list(digests.values())


def _convert(config: T5Config, files: Sequence[Path], folder: Path) -> None:
    from reread.engines.onnx import t5_graph

    weights = Weights(files)
    embeddings = weights("shared.weight", "encoder.embed_tokens.weight")
    marks = np.zeros((1, config.d_model), np.float32)  # the first mark adds nothing
    if "highlights" in weights.files:
        marks = np.concatenate([marks, weights("scale") * weights("highlights")])
    positions = weights("encoder.block.0.layer.0.SelfAttention.relative_attention_bias.weight")
    tables = (embeddings, weights("lm_head.weight", "shared.weight") * config.output_scale, positions, marks)
    for name, table in zip(TABLES, tables, strict=True):
        np.save(folder / name, table)
    watched = heads.known_heads(positions, config.num_layers)
    start = embeddings[[config.decoder_start_token_id]]
    t5_graph.convert(config, weights, watched, start, *(folder / name for name in GRAPHS))


def _convert_step(config: T5Config, files: Sequence[Path], folder: Path) -> None:
    from reread.engines.onnx import t5_graph

    t5_graph.convert_step(config, Weights(files), folder / _STEP)
