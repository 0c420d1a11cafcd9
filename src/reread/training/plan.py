"""What is to be trained: stages for members, with every setting settled."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Generic

from reread.core.errors import RereadError, unknown
from reread.core.files import Fields, fingerprint
from reread.core.settings import (
    DEFAULT_BACKBONE,
    DEFAULT_CAUSAL_BACKBONE,
    DevSet,
    Ensemble,
    HardwareConfig,
    Learning,
    PracticeConfig,
    ReadingConfig,
    TaskConfig,
    Transfer,
)
from reread.formats.collection import sample
from reread.formats.options import ReadOptions
from reread.model.network import Network
from reread.reader.saved import Description
from reread.selection.corpus import Corpus
from reread.strategies.back_and_forth import reverse
from reread.tasks import CHOICE, Task
from reread.tasks.base import Item
from reread.tasks.language import LANGUAGE
from reread.training.presets import Dimensions

SETTING_GROUPS = (
    TaskConfig,
    ReadingConfig,
    Learning,
    Transfer,
    PracticeConfig,
    DevSet,
    Ensemble,
    HardwareConfig,
    ReadOptions,
)

UNASKED = "practises unasked"  # among a run's settings, so that it is resumed as it began

# Past this many parameters, gradients and Adam's two moments no longer fit beside them in a laptop.
_FULL_TUNING_LIMIT = 200_000_000
_LORA = {"lora": 16, "rate": 3e-4}
_LABEL_DEFAULTS = {"batch": 16, "new_rate": 5e-4}
_LANGUAGE_DEFAULTS = {"epochs": 1, "decay": "cosine", "evaluations": 4}


@dataclass(frozen=True)
class Stage(Generic[Item]):
    name: str
    source: str  # where its items came from, for the model card
    items: Sequence[Item]
    dev: Sequence[Item] = ()  # with none, the stage ends on its last weights
    settings: Fields = field(default_factory=dict)
    corpus: Corpus | None = None
    task: Task = CHOICE

    @cached_property
    def digest(self) -> str:
        data = [self.task.digest(items) for items in (self.items, self.dev)]
        return fingerprint(data, self.task.to_record(), self.task.metric, self.corpus and self.corpus.digest)


@dataclass(frozen=True)
class Recipe:
    """What the user asked for. A stage's settings override a member's, and a member's the recipe's."""

    backbone: str
    stages: Sequence[Stage]
    strategies: frozenset[str] | None = None  # None: highlighting, or what a saved reader already does
    settings: Fields = field(default_factory=dict)
    ensemble: Ensemble = field(default_factory=Ensemble)
    members: Sequence[Fields] = ()  # their own settings, where they have any
    is_new: bool = False  # the backbone has random weights, and was made for this run

    def shared_settings(self) -> Fields:
        """Those that shape the data and the run, and so are in no job's record."""
        own = {name: self.settings[name] for name in (*Dimensions.names(), UNASKED) if name in self.settings}
        return dict(PracticeConfig().updated(self.settings)) | dict(self.ensemble) | own


@dataclass(frozen=True)
class StageJob(Generic[Item]):
    """One stage of one member."""

    member: int
    stage: Stage[Item]
    reading: ReadingConfig
    learning: Learning
    seed: int
    transfer: Transfer = field(default_factory=Transfer)
    share: float = 1.0  # of the steps, under a time budget
    dev_size: int | None = None

    @property
    def epoch_steps(self) -> int:
        return math.ceil(len(self.stage.items) / self.learning.batch)

    @property
    def steps(self) -> int:
        return max(1, round((self.learning.steps or self.epoch_steps * self.learning.epochs) * self.share))

    @property
    def warmup_steps(self) -> int:
        steps = self.learning.warmup_steps * self.share or self.learning.warmup * self.steps
        return min(max(1, round(steps)), self.steps)

    @property
    def evaluations(self) -> int:
        return math.ceil(self.steps / self._steps_between_evaluations) if self.dev else 0

    @cached_property
    def dev(self) -> Sequence[Item]:
        return sample(self.stage.dev, self.dev_size) if self.dev_size else self.stage.dev

    def evaluates_at(self, step: int) -> bool:
        return bool(self.dev) and (step == self.steps or step % self._steps_between_evaluations == 0)

    @property
    def _steps_between_evaluations(self) -> int:
        return math.ceil(self.steps / times) if (times := self.learning.evaluations) else self.epoch_steps

    def record(self) -> dict[str, Any]:
        """All that decides the weights that the job ends with, given those that it starts from."""
        record = {"data digest": self.stage.digest, "steps": self.steps, "dev size": len(self.dev)}
        settings = (
            self.reading.model_dump(include={*ReadingConfig.names()})
            | dict(self.learning)
            | dict(self.transfer)
        )
        return {"task": self.stage.task.name, "seed": self.seed, **settings, **record}


@dataclass(frozen=True)
class MemberPlan:
    """The jobs that make one member."""

    start: str  # the network that it starts from
    jobs: Sequence[StageJob]

    def result_keys(self) -> list[str]:
        """A name for each job's result, which changes with anything that went into it."""
        weights = sorted(Path(self.start).glob("*.safetensors"))
        keys = [
            fingerprint([(p.name, p.stat().st_size, p.stat().st_mtime_ns) for p in weights] or self.start)
        ]
        for job in self.jobs:
            keys.append(fingerprint(keys[-1], job.record()))
        return keys[1:]

    def scaled(self, share: float, dev_size: int | None) -> "MemberPlan":
        return MemberPlan(self.start, [replace(job, share=share, dev_size=dev_size) for job in self.jobs])


def check_names(settings: Fields, known: Sequence[str]) -> None:
    for name in settings:
        if name not in known:
            raise unknown("setting", name, known)


def check_values(settings: Fields) -> None:
    """So that a wrong value is found before anything slow is done."""
    for group in SETTING_GROUPS:
        group().updated(settings)


def default_backbone(stages: Sequence[Stage]) -> str:
    return DEFAULT_BACKBONE if stages[-1].task == CHOICE else DEFAULT_CAUSAL_BACKBONE


def member_plans(
    recipe: Recipe, start: Description, network: Network, begun: Sequence[Fields] = ()
) -> list[MemberPlan]:
    """Settle each member's jobs. `network` is one of those that training starts from.

    `begun` holds the jobs' records of a run that is being resumed. They take the place of the defaults.
    """
    result, stored = [], iter(begun)
    for number, own in enumerate(_members(recipe, start)):
        same_order = [member for member in start.members if member[1].order == own["order"]] or start.members
        place, reading = same_order[number % len(same_order)]
        jobs: list[StageJob] = []
        for stage in recipe.stages:
            given = {**recipe.settings, **own, **stage.settings}
            inherited = dict(reading) if network.trained and start.task == CHOICE else {}
            inherited |= next(stored, {})
            highlighting = _highlighting(recipe, inherited, network.highlight)
            transfer = Transfer() if jobs else Transfer().updated(inherited | given)
            values = _defaults(network, stage.task, given) | inherited | highlighting | given
            how, learning = ReadingConfig().updated(values), Learning().updated(values)
            if learning.lm_weight and not network.predicts_text:
                raise RereadError(f"lm_weight needs a causal backbone, and this one is an {network.family}.")
            if stage.task != CHOICE:
                how = ReadingConfig(window=how.window)
            if stage.task == LANGUAGE:
                learning = learning.updated({"lm_weight": 0.0})
            jobs.append(StageJob(number, stage, how, learning, own["seed"], transfer))
        result.append(MemberPlan(place, jobs))
    return result


def _members(recipe: Recipe, start: Description) -> list[dict[str, Any]]:
    """Each member's own settings: at least its order and its seed."""
    orders = [reading.order for _, reading in start.members]
    if "order" in recipe.settings:
        orders = [ReadingConfig(order=recipe.settings["order"]).order]
    if recipe.strategies and "bf" in recipe.strategies:
        orders += [reverse(order) for order in orders if reverse(order) not in orders]
        if recipe.ensemble.members == 1:
            raise RereadError("Back and forth reading needs at least 2 members.")
    given = recipe.members or [{}] * (recipe.ensemble.members or len(orders))
    seed = recipe.ensemble.seed
    return [{"order": orders[n % len(orders)], "seed": seed + n, **own} for n, own in enumerate(given)]


def _highlighting(recipe: Recipe, inherited: Fields, variant: str) -> dict[str, str]:
    usual = {"highlight": variant}
    if recipe.strategies is None:
        return {} if inherited else usual
    if "hl" not in recipe.strategies:
        return {"highlight": "none"}
    return usual if inherited.get("highlight", "none") == "none" else {}


def _defaults(network: Network, task: Task, given: Fields) -> dict[str, Any]:
    values: Fields = network.defaults
    if task == LANGUAGE:
        values = _LANGUAGE_DEFAULTS
    elif task != CHOICE:
        values = _LABEL_DEFAULTS
    transfer = Transfer().updated(given)
    # Weights that start at random have to be trained themselves: adapters beside them would not do.
    large = transfer.is_whole and sum(p.numel() for p in network.parameters()) > _FULL_TUNING_LIMIT
    return (
        dict(values)
        | (_LORA if given.get("lora", large) else {})
        | {"freeze_embeddings": transfer.pretrained}
    )
