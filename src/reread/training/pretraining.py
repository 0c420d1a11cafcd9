"""Pre-training: a new language model from a folder of text, or more training for one that exists."""

import shutil
from pathlib import Path
from typing import Any

from reread.core import progress
from reread.core.errors import RereadError
from reread.core.files import Fields, StrPath, read_manifest
from reread.core.processes import Processes
from reread.core.settings import Ensemble, HardwareConfig, Learning
from reread.core.writing import atomic_folder, check_apart, check_free, write_json
from reread.formats import prose
from reread.model.loading import load_network, save_stock
from reread.model.network import Network
from reread.reader import saved
from reread.reader.card import write_card
from reread.reader.launch import join_processes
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
    *HardwareConfig.names(),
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
    folder = Path(out).expanduser()
    workspace = Workspace(folder)
    begun = {**workspace.settings(), **next(iter(workspace.begun()), {})} if resume else {}
    settings = _settled(preset, backbone, {k: v for k, v in settings.items() if v is not None}, begun)
    processes = join_processes(HardwareConfig().updated(settings))
    with processes.claim_folder(folder), progress.shown(processes.is_main and not quiet):
        check_apart([folder], [texts, backbone])
        check_free(folder, MANIFEST, "model", overwrite=overwrite or resume, ours=saved.WORKSPACE)
        if resume and (folder / MANIFEST).exists() and not workspace.plan():
            progress.say(f"{out} holds a finished model.")
            return read_manifest(folder / MANIFEST, FORMAT_VERSION)
        files = prose.text_files(Path(texts).expanduser())
        digest = text_digest(files)
        if overwrite and not resume:
            processes.on_main(lambda: _clear(workspace, folder))
        start = str(
            backbone
            or processes.on_main(lambda: presets.new_backbone(files, digest, settings, workspace.inputs))
        )
        stage = processes.on_main(
            lambda: stages.text_stage("pre-training", texts, start, settings, workspace.inputs, digest)
        )
        ensemble = Ensemble(members=1).updated(settings)
        recipe = plan.Recipe(start, [stage], None, settings, ensemble, is_new=not backbone)
        run = Pretraining(recipe, folder, processes, snapshots=snapshots, resume=resume)
        run.execute(overwrite=overwrite)
    return read_manifest(folder / MANIFEST, FORMAT_VERSION)


class Pretraining(TrainingRun):
    """A run of one stage, whose result is a backbone and not a reader."""

    def __init__(
        self, recipe: plan.Recipe, out: Path, processes: Processes, *, snapshots: bool, resume: bool
    ) -> None:
        super().__init__(recipe, out, processes, rerunnable=False, resume=resume)
        self.snapshots = snapshots
        if snapshots and self.jobs[0].learning.lora:
            raise RereadError("Snapshots are of whole weights, so pass --lora 0 with --snapshots.")

    def evaluated(self, network: Network, step: int) -> None:
        if self.snapshots:
            with atomic_folder(self.out / _SNAPSHOTS / f"step-{step}", "config.json") as scratch:
                save_stock(network.backbone, network.stock_tokenizer, scratch)

    def check_destination(self, *, overwrite: bool) -> None:
        check_free(self.out, MANIFEST, "model", overwrite=overwrite, ours=saved.WORKSPACE)

    def write(self, members: saved.Members, record: Fields) -> None:
        network = load_network(members[0][0], self.processes.hardware)
        size = {"parameters": network.backbone.num_parameters()}
        record = {"format_version": FORMAT_VERSION, **record, **size}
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
        settings = presets.settings_of(preset or "small", given)
        settings |= {name: begun[name] for name in begun.keys() & _SETTINGS} | dict(given)
    plan.check_values(settings)
    presets.Dimensions().updated(settings)
    return settings
