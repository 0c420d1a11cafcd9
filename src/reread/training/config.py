"""Every setting of training. The flags, the keys of a recipe and the keywords in Python all come from here.

A setting is a field of `TrainingConfig`, with its type, its check, its default and a `Setting`. The groups
that it inherits are those that training takes apart. Defaults that depend on the backbone, the task or the
preset are at the end. Every command imports this file, so it imports nothing slow.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Flag, StrEnum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import BeforeValidator, Field, SkipValidation, model_validator

from reread.core.errors import Remedy, RereadError, unknown
from reread.core.files import StrPath
from reread.core.settings import (
    DEFAULT_BACKBONE,
    DEFAULT_CAUSAL_BACKBONE,
    FORWARD,
    MULTIPLE_CHOICE,
    Amount,
    Config,
    Count,
    DistractorKind,
    HardwareConfig,
    Highlight,
    Order,
    Positive,
    PracticeConfig,
    PredictionKind,
    TaskName,
    parse_strategies,
)
from reread.core.validation import one_of

if TYPE_CHECKING:
    from reread.formats.options import ReadOptions


class Place(Flag):
    """Where a setting may be given: to a function and its command, or in a table of a recipe."""

    TRAIN = auto()
    PRETRAIN = auto()
    RECIPE_TOP = auto()
    MEMBER = auto()
    DATA_STAGE = auto()
    PRACTICE_STAGE = auto()
    TEXT_STAGE = auto()
    PRESET_STAGE = auto()  # what a first text stage may have besides, to make a new model


class Topic(StrEnum):
    """The headings of the help, in their order."""

    MAIN = "Most used"
    METHOD = "The method"
    PRACTICE = "Self-assessment"
    LABELS = "Other tasks"
    NEW_MODEL = "A new model"
    DEV = "Dev data"
    LENGTH = "Length of training"
    OPTIMISER = "Optimiser"
    WEIGHTS = "Which weights learn"
    HARDWARE = "Hardware"


@dataclass(frozen=True)
class Setting:
    """What the help and the recipes need to know of a field."""

    topic: Topic
    places: Place
    help: str | None  # None: it is only a keyword, with no flag
    derived: str = ""  # the default in words, where the field's is not the whole story
    pretraining_help: str = ""  # where it means something else there; it includes the default


_BOTH_COMMANDS = Place.TRAIN | Place.PRETRAIN
_WHOLE_RUN = Place.TRAIN | Place.RECIPE_TOP
_QUESTION_STAGES = _WHOLE_RUN | Place.MEMBER | Place.DATA_STAGE | Place.PRACTICE_STAGE
_ALL_STAGES = _QUESTION_STAGES | Place.TEXT_STAGE
_ANYWHERE = _ALL_STAGES | Place.PRETRAIN
_DATA = Place.TRAIN | Place.DATA_STAGE
_TASK = _WHOLE_RUN | Place.DATA_STAGE
_PRACTICE = _WHOLE_RUN | Place.PRACTICE_STAGE
_NEW_MODEL = Place.PRETRAIN | Place.PRESET_STAGE

# These groups are used outside training too, so their defaults are theirs.
_PRACTICE_DEFAULTS = PracticeConfig.model_construct()
_HARDWARE_DEFAULTS = HardwareConfig.model_construct()

# A flag takes the first type that its field names.
Size = Annotated[float, Field(gt=0)]
Share = Annotated[float, Field(ge=0, lt=1)]
HeldOut = Annotated[float, Field(gt=0, lt=1)]
ModelName = Annotated[str, BeforeValidator(str)]  # or a path
Strategies = Annotated[frozenset[str], BeforeValidator(parse_strategies)]
Decay = Annotated[str, one_of("decay", ("linear", "cosine"))]
Architecture = Annotated[str, one_of("architecture", ("gpt", "gpt2", "lstm"))]
Preset = Annotated[str, one_of("preset", ("small", "paper"))]
AnyPath = Annotated[Path | StrPath, SkipValidation]
PathOrData = Annotated[Path | StrPath | Iterable[object], SkipValidation]


class LearningConfig(Config):
    """How one stage changes the weights. Every field is part of the key under which its result is stored."""

    epochs: Annotated[
        Size,
        Setting(
            Topic.LENGTH,
            _ANYWHERE,
            "Passes over the data; it may be a fraction.",
            "2, or 1 for an encoder-decoder",
        ),
    ] = 2.0
    steps: Annotated[Count, Setting(Topic.LENGTH, _ANYWHERE, "Updates, in place of epochs.")] = 0
    batch: Annotated[
        Positive,
        Setting(Topic.LENGTH, _ANYWHERE, "Questions, examples or spans a step.", "8; 16 for other tasks"),
    ] = 8
    rate: Annotated[
        Amount, Setting(Topic.OPTIMISER, _ANYWHERE, "The backbone's peak learning rate.", "by the backbone")
    ] = 6.25e-5
    new_rate: Annotated[
        Amount,
        Setting(
            Topic.OPTIMISER,
            _ALL_STAGES,
            "The peak rate of the head and the new vectors.",
            "0.001; 0.0005 for other tasks",
        ),
    ] = 1e-3
    warmup: Annotated[
        Share, Setting(Topic.OPTIMISER, _ANYWHERE, "The share of the steps in which the rate rises.")
    ] = 0.05
    warmup_steps: Annotated[Count, Setting(Topic.OPTIMISER, _ANYWHERE, "The same, as a number of steps.")] = 0
    decay: Annotated[
        Decay, Setting(Topic.OPTIMISER, _ANYWHERE, "linear or cosine: how the rate then falls.")
    ] = "linear"
    weight_decay: Annotated[
        Amount, Setting(Topic.OPTIMISER, _ANYWHERE, "AdamW's decay of the backbone's matrices.")
    ] = 0.01
    lm_weight: Annotated[
        Amount, Setting(Topic.OPTIMISER, _ALL_STAGES, "The weight of the LM loss, for a causal model.", "0")
    ] = 0.0
    dropout: Annotated[
        Share, Setting(Topic.OPTIMISER, _ANYWHERE, "Dropout in the backbone and on the head.", "0")
    ] = 0.0
    embedding_dropout: Annotated[
        Share,
        Setting(Topic.OPTIMISER, _ANYWHERE, "Dropout on the inputs.", "0.1, or 0 for an encoder-decoder"),
    ] = 0.1
    freeze_embeddings: Annotated[
        bool, Setting(Topic.WEIGHTS, _ANYWHERE, "Keep the embeddings as they are.", "if pre-trained")
    ] = True
    lora: Annotated[
        Count, Setting(Topic.WEIGHTS, _ANYWHERE, "The rank of LoRA; 0 for none.", "16 for large models")
    ] = 0
    evaluations: Annotated[
        Count, Setting(Topic.DEV, _ANYWHERE, "How many times dev data is scored.", "after each epoch")
    ] = 0


class TransferConfig(Config):
    """How much of the backbone's pre-training a run starts from. The rest starts at random."""

    pretrained: Annotated[
        bool, Setting(Topic.WEIGHTS, _WHOLE_RUN, "Start from the backbone's weights.", "yes")
    ] = True
    transfer_layers: Annotated[
        Count | None, Setting(Topic.WEIGHTS, _WHOLE_RUN, "Keep only the embeddings and the first N layers.")
    ] = None

    @model_validator(mode="after")
    def _has_layers(self) -> Self:
        if not self.pretrained and self.transfer_layers is not None:
            raise RereadError(
                "With no pre-training there are no layers to transfer.",
                Remedy("Pass either {pretrained} or {transfer_layers}.", pretrained=False),
            )
        return self

    @property
    def is_whole(self) -> bool:
        return self.pretrained and self.transfer_layers is None


class NewModelConfig(Config):
    """The architecture and size of a new language model. The defaults are GPT's."""

    # "gpt" normalises after each block, as the paper does, and "gpt2" before it.
    architecture: Annotated[Architecture, Setting(Topic.NEW_MODEL, _NEW_MODEL, "gpt, gpt2 or lstm.")] = "gpt"
    vocabulary: Annotated[
        Positive, Setting(Topic.NEW_MODEL, _NEW_MODEL, "The most tokens that the tokenizer learns.")
    ] = 40478
    layers: Annotated[Positive, Setting(Topic.NEW_MODEL, _NEW_MODEL, "The Transformer's layers.")] = 12
    width: Annotated[
        Positive, Setting(Topic.NEW_MODEL, _NEW_MODEL, "The width of the embeddings and the states.")
    ] = 768
    heads: Annotated[Positive, Setting(Topic.NEW_MODEL, _NEW_MODEL, "Attention heads in each layer.")] = 12
    units: Annotated[Positive, Setting(Topic.NEW_MODEL, _NEW_MODEL, "The LSTM's units.")] = 2048


class TrainingConfig(NewModelConfig, TransferConfig, LearningConfig):
    """All the settings. One holds what was given in one place, and `|` lays another over it."""

    backbone: Annotated[
        ModelName | None,
        Setting(
            Topic.MAIN,
            _WHOLE_RUN | Place.PRETRAIN,
            "A hub name, a model's folder or a saved reader.",
            f"{DEFAULT_BACKBONE}; for other tasks, {DEFAULT_CAUSAL_BACKBONE}",
            pretraining_help="Continue this causal model, in place of a new one.",
        ),
    ] = None
    preset: Annotated[
        Preset, Setting(Topic.MAIN, _NEW_MODEL, "small or paper: a new model's size and schedule.")
    ] = "small"
    strategies: Annotated[
        Strategies | None,
        Setting(
            Topic.MAIN,
            _WHOLE_RUN,
            "Some of sa,hl,bf, or none.",
            "hl; sa too for an encoder with few questions",
        ),
    ] = None
    task: Annotated[
        TaskName, Setting(Topic.MAIN, _TASK, "multiple-choice, classification, entailment or similarity.")
    ] = MULTIPLE_CHOICE
    minutes: Annotated[
        Size | None,
        Setting(Topic.MAIN, _WHOLE_RUN | Place.PRETRAIN, "Shorten the run to fit this many minutes."),
    ] = None

    order: Annotated[
        Order,
        Setting(
            Topic.METHOD,
            _QUESTION_STAGES,
            "The order of document, question and option: 'dq$o', 'o$qd', 'qd$o', 'o$dq', 'd$qo' or 'oq$d'.",
        ),
    ] = FORWARD
    highlight: Annotated[
        Highlight,
        Setting(
            Topic.METHOD,
            _QUESTION_STAGES,
            "The form of hl: mutual, separate, paper, question, option or none.",
            "mutual, or separate for an encoder-decoder",
        ),
    ] = "none"
    focus: Annotated[
        Count,
        Setting(
            Topic.METHOD,
            _QUESTION_STAGES,
            "Read only the best sentences, up to this many tokens; 0 for all that fit.",
            "64, or 0 for an encoder-decoder",
        ),
    ] = 0
    window: Annotated[
        Count, Setting(Topic.METHOD, _ANYWHERE, "The most tokens in one sequence.", "by the backbone")
    ] = 0
    members: Annotated[
        Positive | None, Setting(Topic.METHOD, _WHOLE_RUN, "The size of the ensemble.", "1, or 2 with bf")
    ] = None
    seed: Annotated[
        Count,
        Setting(
            Topic.METHOD,
            _WHOLE_RUN | Place.MEMBER | Place.PRETRAIN,
            "The first member's seed; the others count on from it.",
            "0",
            pretraining_help="The seed of the weights and the shuffling. [default: 0]",
        ),
    ] = 0
    corpus: Annotated[
        AnyPath | None, Setting(Topic.METHOD, _DATA, "An index, or text, for questions that have no passage.")
    ] = None

    practice_text: Annotated[
        PathOrData | None,
        Setting(Topic.PRACTICE, Place.TRAIN, "Text to practise on.", "the training passages"),
    ] = None
    n_q: Annotated[Positive, Setting(Topic.PRACTICE, _PRACTICE, "Practice questions a passage.")] = (
        _PRACTICE_DEFAULTS.n_q
    )
    n_s: Annotated[Positive, Setting(Topic.PRACTICE, _PRACTICE, "The most sentences in a question.")] = (
        _PRACTICE_DEFAULTS.n_s
    )
    n_c: Annotated[Positive, Setting(Topic.PRACTICE, _PRACTICE, "The most blanks in a question.")] = (
        _PRACTICE_DEFAULTS.n_c
    )
    n_t: Annotated[Positive, Setting(Topic.PRACTICE, _PRACTICE, "The most words in a blank.")] = (
        _PRACTICE_DEFAULTS.n_t
    )
    distractors: Annotated[
        DistractorKind, Setting(Topic.PRACTICE, _PRACTICE, "fresh, or the paper's edits of the key.")
    ] = _PRACTICE_DEFAULTS.distractors

    predict: Annotated[
        PredictionKind | None, Setting(Topic.LABELS, _TASK, "class or number.", "by the labels")
    ] = None
    metric: Annotated[
        str | None, Setting(Topic.LABELS, _TASK, "accuracy, f1 or matthews: it picks the checkpoint.")
    ] = None

    dev: Annotated[
        PathOrData | None, Setting(Topic.DEV, _DATA, "Questions to choose the checkpoint on.", "held out")
    ] = None
    dev_split: Annotated[
        str | None, Setting(Topic.DEV, _DATA, "The split to use for that, of the dev data or else of DATA.")
    ] = None
    dev_limit: Annotated[
        Positive | None, Setting(Topic.DEV, _DATA, "Take only the first N dev questions.")
    ] = None
    hold_out: Annotated[
        HeldOut | None,
        Setting(
            Topic.DEV,
            _DATA | Place.TEXT_STAGE | Place.PRETRAIN,
            "The share to hold out.",
            "0.15, at most 300",
            pretraining_help="The share to hold out. [default: 0.02]",
        ),
    ] = None
    fall_back: Annotated[
        bool, Setting(Topic.DEV, _WHOLE_RUN, "Save the starting model if it does better on dev data.", "yes")
    ] = True
    snapshots: Annotated[bool, Setting(Topic.DEV, Place.PRETRAIN, "Keep the model at each evaluation.")] = (
        False
    )

    device: Annotated[
        str, Setting(Topic.HARDWARE, _BOTH_COMMANDS, "cpu, cuda, cuda:N or mps.", "the best there is")
    ] = _HARDWARE_DEFAULTS.device
    threads: Annotated[Count, Setting(Topic.HARDWARE, _BOTH_COMMANDS, "CPU threads.")] = (
        _HARDWARE_DEFAULTS.threads
    )
    max_tokens: Annotated[
        Count,
        Setting(Topic.HARDWARE, _BOTH_COMMANDS, "Tokens in one backward pass. Lower it to save memory."),
    ] = _HARDWARE_DEFAULTS.max_tokens
    bfloat16: Annotated[
        bool | None, Setting(Topic.HARDWARE, _BOTH_COMMANDS, "Multiply in bf16.", "where it is faster")
    ] = None
    gradient_checkpointing: Annotated[
        bool | None,
        Setting(Topic.HARDWARE, _BOTH_COMMANDS, "Save memory by computing twice.", "where needed"),
    ] = None
    checkpoint_seconds: Annotated[
        Amount, Setting(Topic.HARDWARE, _BOTH_COMMANDS, "The time between checkpoints.")
    ] = _HARDWARE_DEFAULTS.checkpoint_seconds
    plain: Annotated[bool, Setting(Topic.HARDWARE, _BOTH_COMMANDS, None)] = False


Defaults = Mapping[str, object]

# For multiple choice. The evidence is under "Why these defaults" in docs/training.md.
FAMILY_DEFAULTS: dict[str, Defaults] = {
    "causal": {"highlight": "mutual", "focus": 64},
    "encoder": {"highlight": "mutual", "focus": 64, "rate": 1e-4},
    "encoder-decoder": {"highlight": "separate", "epochs": 1, "embedding_dropout": 0},
}
LABEL_DEFAULTS: Defaults = {"batch": 16, "new_rate": 5e-4}
LANGUAGE_DEFAULTS: Defaults = {"epochs": 1, "decay": "cosine", "evaluations": 4}
LORA_DEFAULTS: Defaults = {"lora": 16, "rate": 3e-4}
# Past this many parameters, gradients and Adam's two moments no longer fit beside them in a laptop.
LORA_FROM_PARAMETERS = 200_000_000

_EVERY_PRESET = {"decay": "cosine", "freeze_embeddings": False, "embedding_dropout": 0.1, "lora": 0}
PRESETS: dict[str, Defaults] = {
    "small": {
        **_EVERY_PRESET,
        **{"architecture": "gpt2", "vocabulary": 4096, "layers": 4, "width": 192, "heads": 4, "units": 512},
        **{"window": 128, "batch": 16, "steps": 1400, "rate": 2e-3, "warmup": 0.1, "evaluations": 7},
    },
    "paper": {
        **_EVERY_PRESET,
        **{"window": 512, "batch": 64, "epochs": 100, "rate": 2.5e-4, "warmup_steps": 2000, "dropout": 0.1},
    },
}


def preset_defaults(config: TrainingConfig) -> TrainingConfig:
    """The preset's values. Its counts of steps give way where the user said the same in another unit."""
    values = dict(PRESETS[config.preset])
    if "epochs" in config.given():
        values["steps"] = 0
    if "warmup" in config.given():
        values["warmup_steps"] = 0
    return TrainingConfig.from_values(values)


def settings_at(place: Place) -> dict[str, Setting]:
    """The settings that may be given in a place, or in any of several, by name."""
    return {
        name: setting
        for name, field in TrainingConfig.model_fields.items()
        for setting in field.metadata
        if isinstance(setting, Setting) and setting.places & place
    }


def parse_settings(
    values: Mapping[str, object], place: Place, other_keys: Iterable[str] = ()
) -> tuple[TrainingConfig, "ReadOptions"]:
    """Check keywords or a table of a recipe, and part them into the settings and the options for its files.

    None counts as not given. `other_keys` are allowed too, and are left to the caller.
    """
    from reread.formats.options import ReadOptions  # slow: its package imports every format

    reads_questions = place & (Place.TRAIN | Place.DATA_STAGE | Place.PRACTICE_STAGE)
    option_names = ReadOptions.names() if reads_questions else []
    setting_names = settings_at(place)
    known = [*other_keys, *setting_names, *option_names]
    given = {name: value for name, value in values.items() if value is not None}
    for name in given:
        if name not in known:
            raise unknown("setting", name, known)
    config = TrainingConfig.from_values({name: given[name] for name in setting_names if name in given})
    return config, ReadOptions.from_values({name: given[name] for name in option_names if name in given})


def stored_settings(record: Mapping[str, object], names: Iterable[str]) -> TrainingConfig:
    """Some of the settings in a record that an earlier run left."""
    return TrainingConfig.from_values({name: record[name] for name in names if record.get(name) is not None})
