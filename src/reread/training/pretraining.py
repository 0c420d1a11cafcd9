"""Pre-training: a new language model from a folder of text, or more training for one that exists."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from reread.core import progress
from reread.core.errors import RereadError, unknown
from reread.core.files import (
    Fields,
    StrPath,
    atomic_folder,
    check_free,
    fingerprint,
    read_manifest,
    write_json,
)
from reread.core.processes import Processes
from reread.core.settings import Ensemble, Learning, Machine
from reread.formats import prose
from reread.formats.sources import File
from reread.model.loading import load_network, save_stock
from reread.model.network import Network
from reread.reader import saved
from reread.reader.card import write_card
from reread.training import plan, presets, stages
from reread.training.run import TrainingRun
from reread.training.spans import text_digest
from reread.training.workspace import Workspace

FORMAT_VERSION = 1
MANIFEST = "pretraining.json"

_SNAPSHOTS = "snapshots"
_NO_USE = ("lm_weight", "new_rate")
_SETTINGS = [
    *(name for name in Learning.names() if name not in _NO_USE),
    *presets.Dimensions.names(),
    *Machine.names(),
    *("window", "hold_out", "seed", "minutes"),
]


def pretrain(
    texts: StrPath,
    out: StrPath,
    *,
    preset: str | None = None,
    backbone: StrPath | None = None,
    snapshots: bool = False,
    resume: bool = False,
    overwrite: bool = False,
    quiet: bool = False,
    **settings: Any,
) -> dict[str, Any]:
    """Train a language model on a text file or a folder of them, and save it as a `transformers` folder.

    `preset` is "small" or "paper"; `backbone` continues a causal model instead. `snapshots` keeps the model
    at each evaluation. Returns the run's record, with its held-out perplexity. See docs/pretraining.md.
    """
    folder, workspace = Path(out), Workspace(Path(out))
    begun = {**workspace.settings(), **next(iter(workspace.begun()), {})} if resume else {}
    settings = _settled(preset, backbone, {k: v for k, v in settings.items() if v is not None}, begun)
    check_free(folder, MANIFEST, "model", overwrite=overwrite or resume, ours=saved.WORKSPACE)
    processes = Processes(Machine().updated(settings))
    with progress.shown(processes.is_main and not quiet):
        if resume and (folder / MANIFEST).exists() and not workspace.plan():
            progress.say(f"{out} holds a finished model.")
            return read_manifest(folder / MANIFEST, FORMAT_VERSION)
        files = prose.text_files(Path(texts).expanduser())
        digest = text_digest(files)
        if overwrite and not resume:
            processes.on_main(lambda: _clear(workspace, folder))
        start = str(
            backbone or processes.on_main(lambda: _new_model(files, digest, settings, workspace.inputs))
        )
        stage = processes.on_main(
            lambda: stages.text_stage("pre-training", texts, start, settings, workspace.inputs, digest)
        )
        recipe = plan.Recipe(start, [stage], None, settings, Ensemble(members=1).updated(settings))
        run = Pretraining(recipe, folder, processes, is_new=not backbone, snapshots=snapshots, resume=resume)
        run.execute(overwrite=overwrite)
    return read_manifest(folder / MANIFEST, FORMAT_VERSION)


class Pretraining(TrainingRun):
    """A run of one stage, whose result is a backbone and not a reader."""

    def __init__(
        self,
        recipe: plan.Recipe,
        out: Path,
        processes: Processes,
        *,
        is_new: bool,
        snapshots: bool,
        resume: bool,
    ) -> None:
        super().__init__(recipe, out, processes, rerunnable=False, resume=resume)
        self.is_new, self.snapshots = is_new, snapshots
        if snapshots and self.jobs[0].learning.lora:
            raise RereadError("Snapshots are of whole weights, so pass --lora 0 with --snapshots.")

    def evaluated(self, network: Network, step: int) -> None:
        if self.snapshots:
            with atomic_folder(self.out / _SNAPSHOTS / f"step-{step}", "config.json") as scratch:
                save_stock(network.backbone, network.stock_tokenizer, scratch)

    def check_destination(self, *, overwrite: bool) -> None:
        check_free(self.out, MANIFEST, "model", overwrite=overwrite, ours=saved.WORKSPACE)

    def write(self, members: saved.Members, record: Fields) -> None:
        network = load_network(members[0][0], self.processes.machine)
        size = {"parameters": network.backbone.num_parameters()}
        origin = {"backbone": "random weights"} if self.is_new else {}
        record = {"format_version": FORMAT_VERSION, **record, **size, **origin}
        with atomic_folder(self.out, MANIFEST) as scratch:
            save_stock(network.backbone, network.stock_tokenizer, scratch)
            write_card(scratch, [record], **size)
            write_json(scratch / MANIFEST, record)


def _clear(workspace: Workspace, out: Path) -> None:
    """An earlier run's snapshots would pass for this one's. Its finished model stays until it is replaced."""
    workspace.remove()
    for snapshot in (out / _SNAPSHOTS).glob("step-*"):
        shutil.rmtree(snapshot)
    workspace.inputs.mkdir(parents=True)  # it marks the folder as a run's own


def _settled(preset: str | None, backbone: StrPath | None, given: Fields, begun: Fields) -> dict[str, Any]:
    plan.check_names(given, _SETTINGS)
    settings = dict(given)
    clash = ["preset"] * bool(preset) + [name for name in presets.Dimensions.names() if name in given]
    if backbone and clash:
        raise RereadError(f"--{clash[0]} is for a new model, and --backbone continues one that exists.")
    if not backbone:
        if (name := preset or "small") not in presets.PRESETS:
            raise unknown("preset", name, presets.PRESETS)
        # A preset's count of steps must not win over the caller's own way of saying the same thing.
        replaced = {"steps": 0} if "epochs" in given else {}
        replaced |= {"warmup_steps": 0} if "warmup" in given else {}
        settings = presets.PRESETS[name] | replaced
        settings |= {name: begun[name] for name in begun.keys() & _SETTINGS} | dict(given)
    plan.check_values(settings)
    presets.Dimensions().updated(settings)
    return settings


def _new_model(files: Sequence[File], digest: str, settings: Fields, home: Path) -> Path:
    """It is made once, so that a resumed run finds the same start."""
    shape, seed = presets.Dimensions().updated(settings), Ensemble().updated(settings).seed
    folder = home / fingerprint(digest, dict(shape), settings["window"], seed)
    if not (folder / "config.json").exists():
        texts = (paragraph for file in files for paragraph in prose.paragraphs(file))
        tokenizer = presets.learn_tokenizer(texts, shape.vocabulary)
        model = presets.new_model(shape, len(tokenizer), settings["window"], seed)
        progress.say(f"A new model of {model.num_parameters():,} parameters, with {len(tokenizer):,} tokens.")
        with atomic_folder(folder, "config.json") as scratch:
            save_stock(model, tokenizer, scratch)
    return folder
