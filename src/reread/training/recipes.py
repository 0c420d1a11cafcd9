"""Recipes: stages of training, written in TOML. docs/recipes.md describes them."""

import os
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from reread.core.errors import RereadError, check_version
from reread.core.files import Fields, StrPath, cache_folder
from reread.core.processes import Processes
from reread.core.settings import (
    DEFAULT_CAUSAL_BACKBONE,
    Config,
    DevSet,
    Ensemble,
    Learning,
    PracticeConfig,
    ReadingConfig,
    TaskConfig,
    Transfer,
    parse_strategies,
)
from reread.formats import read_passages
from reread.formats.options import ReadOptions
from reread.formats.prose import text_files
from reread.formats.sources import read_text
from reread.selection.corpus import open_corpus
from reread.training import presets, stages
from reread.training.plan import Recipe, Stage, check_names, check_values, default_backbone
from reread.training.spans import text_digest
from reread.training.workspace import Workspace

FORMAT_VERSION = 1

_MODEL = [*ReadingConfig.names(), *Learning.names()]
_TOP = [
    "format_version",
    "backbone",
    "strategies",
    "stage",
    "member",
    *Ensemble.names(),
    *TaskConfig.names(),
    *Transfer.names(),
    *_MODEL,
    *PracticeConfig.names(),
]
_MEMBER = ["seed", *_MODEL]
_TASK = ["name", "data", "dev", "corpus", *TaskConfig.names(), *DevSet.names(), *ReadOptions.names(), *_MODEL]
_PRACTICE = ["name", "practice", *ReadOptions.names(), *PracticeConfig.names(), *_MODEL]
_TEXT = ["name", "text", "hold_out", "window", *Learning.names()]
_NEW_MODEL = ["preset", *presets.Dimensions.names()]
_KINDS = {"data": _TASK, "practice": _PRACTICE, "text": _TEXT}


class _Structure(Config):
    """The keys that are no setting. All but the first two are names or paths."""

    stage: list[dict] | None = None
    member: list[dict] | None = None
    backbone: str | None = None
    data: str | None = None
    dev: str | None = None
    corpus: str | None = None
    practice: str | None = None
    text: str | None = None
    preset: str | None = None


def read_recipe(
    path: Path,
    overrides: Fields,
    workspace: Workspace,
    processes: Processes,
    *,
    backbone: StrPath | None = None,
    strategies: str | None = None,
    corpus: StrPath | None = None,
) -> Recipe:
    """The caller's settings win over the recipe in every member and stage."""
    with _within(str(path)):
        top = _parse(path)
        _check_whole(top)
        written, home = top["stage"], path.parent
        named = strategies if strategies is not None else top.get("strategies")
        chosen = None if named is None else parse_strategies(named)
        if "sa" in (chosen or ()) and not any("practice" in stage for stage in written):
            raise RereadError("In a recipe, self-assessment is a stage: add one with `practice = ...`.")
        ensemble = Ensemble().updated(top | dict(overrides))
        if not backbone and "backbone" in top:
            backbone = _local_or_named(top["backbone"], home)
        if is_new := "preset" in written[0]:
            if backbone:
                raise RereadError("A preset makes a new model, so it takes no backbone. Give one of the two.")
            with _within("stage 1"):
                written[0] = (
                    presets.settings_of(written[0]["preset"], written[0] | dict(overrides)) | written[0]
                )
                shape = {**written[0], **overrides, "seed": ensemble.seed}
                files = text_files(_path(written[0]["text"], home))
                backbone = processes.on_main(
                    lambda: presets.new_backbone(files, text_digest(files), shape, workspace.folder)
                )
        if not backbone and any("text" in stage for stage in written):
            backbone = DEFAULT_CAUSAL_BACKBONE
        built = []
        for number, stage in enumerate(written, 1):
            if corpus and "corpus" in stage:
                stage["corpus"] = str(Path(corpus).resolve())
            with _within(f"stage {number}"):
                own = {"name": f"stage {number}", **stage}
                built.append(_stage(own, top, overrides, ensemble.seed, home, str(backbone)))
    start = str(backbone or default_backbone(built))
    return Recipe(start, built, chosen, top | dict(overrides), ensemble, top.get("member", []), is_new)


def _check_whole(top: Fields) -> None:
    """Every table, before any stage's data is read."""
    for name in ("member", "stage"):
        if isinstance(top.get(name), dict):
            raise RereadError(f"Write each {name} under a heading [[{name}]], with two pairs of brackets.")
    _check(top, _TOP)
    if not top.get("stage"):
        raise RereadError("A recipe needs at least one [[stage]].")
    for number, member in enumerate(top.get("member", []), 1):
        with _within(f"member {number}"):
            _check(member, _MEMBER)
    for number, stage in enumerate(top["stage"], 1):
        with _within(f"stage {number}"):
            if len(kinds := _KINDS.keys() & stage.keys()) != 1:
                check_names(stage, [*_TASK, *_PRACTICE, *_TEXT, *_NEW_MODEL])
                raise RereadError("A stage has one of `data`, `practice` and `text`.")
            is_new = number == 1 and stage.keys() >= {"text", "preset"}
            _check(stage, [*_TEXT, *_NEW_MODEL] if is_new else _KINDS[kinds.pop()])
    if "text" in top["stage"][-1]:
        raise RereadError("The last stage has to train a reader. For text alone, use `reread pretrain`.")


def _stage(
    own: dict[str, Any],
    top: Fields,
    overrides: Fields,
    seed: int,
    home: Path,
    backbone: str,
) -> Stage:
    given = {**top, **own, **overrides}
    if "practice" in own:
        options = ReadOptions().updated(given)
        text = _path(own["practice"], home)
        splits = options.split.split("+") if options.split else [None]
        passages = [p for split in splits for p in read_passages(text, options.updated({"split": split}))]
        stage = stages.practice_stage(
            own["name"], stages.source_name(text, options.split), passages, given, seed
        )
    elif "text" in own:
        stage = stages.text_stage(
            own["name"], _path(own["text"], home), backbone, given, cache_folder() / "tokens"
        )
    else:
        dev = _path(own["dev"], home) if "dev" in own else None
        corpus = open_corpus(_path(own["corpus"], home)) if "corpus" in own else None
        stage = stages.task_stage(own["name"], _path(own["data"], home), dev, given, seed, corpus)
    return replace(stage, settings={**stage.settings, **own, **overrides})


def _parse(path: Path) -> dict[str, Any]:
    try:
        top = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise RereadError(f"It is not valid TOML: {error}.") from error
    check_version("The recipe", top.get("format_version", FORMAT_VERSION), FORMAT_VERSION)
    return top


def _check(table: Fields, known: Sequence[str]) -> None:
    if misplaced := [name for name in _NEW_MODEL if name in table and name not in known]:
        raise RereadError(
            f"`{misplaced[0]}` is for a new model. The first stage makes one, with `text` and `preset`."
        )
    check_names(table, known)
    check_values(table)
    _Structure().updated(table)


def _path(written: str, home: Path) -> Path:
    """Relative to the recipe, with `$NAME` taken from the environment."""
    expanded = os.path.expandvars(written)
    if expanded.startswith("$"):
        raise RereadError(f"The path {written} needs an environment variable that is not set.")
    return home / Path(expanded).expanduser()


def _local_or_named(backbone: str, home: Path) -> str:
    return str(folder) if (folder := _path(backbone, home)).is_dir() else backbone


@contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except RereadError as error:
        raise RereadError(f"{place}: {error}") from error
