"""Training: `train` is the way in."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from reread.core import progress
from reread.core.errors import RereadError
from reread.core.files import Fields, StrPath
from reread.core.settings import MULTIPLE_CHOICE, Ensemble, HardwareConfig, parse_strategies
from reread.formats import Data, read_passages
from reread.reader import saved
from reread.reader.launch import join_processes
from reread.reader.loading import load
from reread.reader.reader import Reader
from reread.selection.corpus import open_corpus
from reread.tasks import CHOICE
from reread.training import stages
from reread.training.plan import SETTING_GROUPS, UNASKED, Recipe, check_names, check_values, default_backbone
from reread.training.practice import unasked_practice
from reread.training.recipes import read_recipe
from reread.training.run import TrainingRun
from reread.training.workspace import Workspace


def train(
    data: Data,
    out: StrPath,
    *,
    dev: Data | None = None,
    backbone: StrPath | None = None,
    strategies: str | None = None,
    corpus: StrPath | None = None,
    practice_text: Data | None = None,
    resume: bool = False,
    overwrite: bool = False,
    quiet: bool = False,
    **settings: Any,
) -> Reader:
    """Train a reader on keyed questions or labelled examples, or by a recipe; save it in `out` and return it.

    `backbone` is a hub name, a model's folder or a saved reader. `strategies` is some of "sa,hl,bf", or
    "none"; the default is highlighting, after practice if an encoder has few questions. Without `dev`, some
    passages are held out. `settings` are the other flags of `reread train`, such as `task`, `epochs`,
    `minutes` and `seed`: see docs/training.md.
    """
    settings = {name: value for name, value in settings.items() if value is not None}
    check_names(settings, [name for group in SETTING_GROUPS for name in group.names()])
    check_values(settings)
    hardware = HardwareConfig().updated(settings)
    is_recipe = isinstance(data, str | Path) and Path(data).suffix.lower() == ".toml"
    out, processes = Path(out).expanduser(), join_processes(hardware)
    with processes.claim_folder(out), progress.shown(processes.is_main and not quiet):
        # A reader may be trained further in its own folder, so the backbone is not among these.
        inputs = [data, dev, corpus, practice_text]
        saved.check_destination(out, overwrite=overwrite or resume or is_recipe, inputs=inputs)
        if is_recipe:
            if dev is not None or practice_text is not None:
                raise RereadError("A recipe names its own dev data and practice text, in its stages.")
            recipe = read_recipe(
                Path(str(data)),
                settings,
                Workspace(out),
                processes,
                backbone=backbone,
                strategies=strategies,
                corpus=corpus,
            )
        else:
            begun = Workspace(out).settings() if resume else {}
            settings = {**({UNASKED: False} if begun else {}), **begun, **settings}
            begun_with = settings.pop("backbone", None)
            backbone = backbone or begun_with
            recipe = _recipe(data, dev, backbone, strategies, corpus, practice_text, settings)
        TrainingRun(recipe, out, processes, rerunnable=is_recipe, resume=resume).execute(overwrite=overwrite)
    index = recipe.stages[-1].corpus
    return load(
        out, corpus=index.folder if index else None, device=processes.hardware.device, plain=hardware.plain
    )


def _recipe(
    data: Data,
    dev: Data | None,
    backbone: StrPath | None,
    strategies: str | None,
    corpus: StrPath | None,
    practice_text: Data | None,
    settings: Fields,
) -> Recipe:
    """The recipe that a plain call stands for: practice, if asked for, and then the task."""
    chosen = None if strategies is None else parse_strategies(strategies)
    settings = {"task": saved.describe(str(backbone)).task.name if backbone else MULTIPLE_CHOICE, **settings}
    others = {"strategies": chosen, "corpus": corpus, "practice_text": practice_text}
    _check_fits_task(settings["task"], {**settings, **others})
    ensemble = Ensemble().updated(settings)
    stage = stages.task_stage(
        "train", data, dev, settings, ensemble.seed, open_corpus(corpus) if corpus else None
    )
    start, warm_up = str(backbone or default_backbone([stage])), []
    is_settled = strategies is not None or practice_text is not None or settings.keys() & {UNASKED, "steps"}
    if stage.task == CHOICE and not is_settled:
        unasked = unasked_practice(start, stage.items)
        settings = {**unasked, **settings, UNASKED: bool(unasked)}
    passages: Iterable[str]
    if practice_text is not None:
        source, passages = stages.source_name(practice_text), read_passages(practice_text)
    else:
        source, passages = "the training passages", (question.passage for question in stage.items)
    if practice_text is not None or ("sa" in chosen if chosen is not None else settings.get(UNASKED)):
        warm_up = [stages.practice_stage("practice", source, passages, settings, ensemble.seed)]
    return Recipe(start, [*warm_up, stage], chosen, settings, ensemble)


def _check_fits_task(task: str, given: Fields) -> None:
    if task == MULTIPLE_CHOICE:
        unused, tasks = ["predict", "metric"], "classification, entailment and similarity (see --task)"
    else:
        unused = ["strategies", "corpus", "practice_text", "focus", "highlight", "order", "keys", "multiple"]
        tasks = "multiple choice"
    if name := next(filter(given.get, unused), None):
        raise RereadError(f"--{name.replace('_', '-')} is for {tasks}.")
