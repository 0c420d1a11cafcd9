"""Every setting of reading and training, with its checks. Flags, recipes and Python all come through here."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self, get_args, get_type_hints

from reread.errors import RereadError, excerpt, unknown
from reread.strategies import back_and_forth, highlighting

DEFAULT_BACKBONE = "google/flan-t5-base"
DEFAULT_CAUSAL_BACKBONE = "distilbert/distilgpt2"
MULTIPLE_CHOICE = "multiple-choice"
PAIR_TASKS = ("entailment", "similarity")
LABEL_TASKS = ("classification", *PAIR_TASKS)
STRATEGIES = ("sa", "hl", "bf")


@dataclass(frozen=True)
class Settings:
    """A group of settings. Numbers are finite and never negative."""

    def __post_init__(self) -> None:
        for name, hint in get_type_hints(type(self)).items():
            value = getattr(self, name)
            kinds = get_args(hint) or (hint,)
            if float in kinds and type(value) is int:
                object.__setattr__(self, name, float(value))
            elif type(value) not in kinds:
                raise RereadError(f"{name} must be {_KIND_NAMES[kinds[0]]}, not {excerpt(value)}.")
            if type(value) in (int, float) and not 0 <= value < math.inf:
                raise RereadError(f"{name} must be 0 or more, not {value}.")

    @classmethod
    def names(cls) -> list[str]:
        return [field.name for field in fields(cls)]

    def updated(self, given: Mapping[str, Any]) -> Self:
        """These settings, changed by those of `given` that belong to this group."""
        return replace(self, **{name: given[name] for name in self.names() if name in given})

    def _require_positive(self, *names: str) -> None:
        for name in names:
            if getattr(self, name) == 0:
                raise RereadError(f"{name} must be more than 0.")

    def _require_share(self, *names: str) -> None:
        for name in names:
            if (getattr(self, name) or 0) >= 1:
                raise RereadError(f"{name} is a share and must be below 1, not {getattr(self, name)}.")


_KIND_NAMES = {int: "a whole number", float: "a number", str: "text", bool: "true or false", dict: "a table"}


@dataclass(frozen=True)
class Reading(Settings):
    """How a question is laid out for a model. It is saved with the reader."""

    order: str = back_and_forth.FORWARD
    highlight: str = "none"
    focus: int = 0  # tokens of the passage that are read; 0 for as many as fit
    window: int = 0  # tokens in a sequence; 0 for the backbone's own limit

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.order not in back_and_forth.ORDERS:
            raise unknown("order", self.order, back_and_forth.ORDERS)
        if self.highlight not in highlighting.VARIANTS:
            raise unknown("highlight", self.highlight, highlighting.VARIANTS)


@dataclass(frozen=True)
class Learning(Settings):
    """How one stage of training changes the weights."""

    epochs: float = 2.0
    steps: int = 0  # in place of epochs
    batch: int = 8  # questions a step
    rate: float = 6.25e-5
    new_rate: float = 1e-3  # for the head and the vectors that the backbone did not come with
    warmup: float = 0.05  # share of the steps
    warmup_steps: int = 0  # in place of the share
    decay: str = "linear"  # or "cosine": how the rate then falls to 0
    weight_decay: float = 0.01
    lm_weight: float = 0.0
    dropout: float = 0.0  # inside the backbone and on the head
    embedding_dropout: float = 0.1
    freeze_embeddings: bool = True
    lora: int = 0  # rank of the adapters; 0 trains the weights themselves
    evaluations: int = 0  # on dev data, evenly spaced; 0 for one after each epoch

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_positive("epochs", "batch")
        self._require_share("warmup", "dropout", "embedding_dropout")
        if self.decay not in ("linear", "cosine"):
            raise unknown("decay", self.decay, ("linear", "cosine"))


@dataclass(frozen=True)
class Goal(Settings):
    """What a stage learns to do."""

    task: str = MULTIPLE_CHOICE
    predict: str | None = None  # "class" or "number"; None: by the labels
    metric: str | None = None  # by which the checkpoint is chosen

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.task not in (MULTIPLE_CHOICE, *LABEL_TASKS):
            raise unknown("task", self.task, (MULTIPLE_CHOICE, *LABEL_TASKS))
        if self.predict not in (None, "class", "number"):
            raise unknown("kind of prediction", str(self.predict), ("class", "number"))


@dataclass(frozen=True)
class Transfer(Settings):
    """How much of the backbone's pre-training a run starts from. The rest starts at random."""

    pretrained: bool = True
    transfer_layers: int | None = None  # the embeddings and this many layers; None for all

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.pretrained and self.transfer_layers is not None:
            raise RereadError("With no pre-training there are no layers to transfer. Give one of the two.")

    @property
    def is_whole(self) -> bool:
        return self.pretrained and self.transfer_layers is None


@dataclass(frozen=True)
class Practice(Settings):
    """Self-assessment, with the paper's values for its four numbers."""

    n_q: int = 10  # questions a passage
    n_s: int = 3  # sentences a question
    n_c: int = 4  # blanks a question
    n_t: int = 4  # words a blank
    distractors: str = "fresh"  # "edits" keeps some of the key's spans, as the paper does

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_positive("n_q", "n_s", "n_c", "n_t")
        if self.distractors not in ("fresh", "edits"):
            raise unknown("distractors", self.distractors, ("fresh", "edits"))


@dataclass(frozen=True)
class DevSet(Settings):
    """Which questions a stage's checkpoint is chosen on."""

    dev_split: str | None = None
    dev_limit: int | None = None
    hold_out: float | None = None  # the share to hold out where no dev data is named

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_positive("dev_limit", "hold_out")
        self._require_share("hold_out")


@dataclass(frozen=True)
class Ensemble(Settings):
    """What holds for a run as a whole."""

    members: int | None = None  # None: one, or two for back and forth reading
    seed: int = 0  # of the first member; the others count on from it
    minutes: float | None = None
    fall_back: bool = True  # to the model that training started from, if that does better on dev data

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_positive("members", "minutes")


@dataclass(frozen=True)
class Machine(Settings):
    """Where and how the arithmetic is done. These change speed, memory and rounding."""

    device: str = "auto"
    threads: int = 0  # 0 leaves the choice to PyTorch
    max_tokens: int = 0  # tokens held for one backward pass; 0 suits the device
    gradient_checkpointing: bool | None = None  # None: where a long input needs it
    bfloat16: bool | None = None  # for training. None: where the device has instructions for it
    checkpoint_seconds: float = 120.0
    plain: bool = False  # the reference path: stock modules, one sequence per option


def parse_strategies(given: object) -> frozenset[str]:
    """The strategies in "sa,hl,bf", "none" or a list of names."""
    names = given.replace(",", " ").split() if isinstance(given, str) else given
    if not isinstance(names, list | tuple | set | frozenset):
        raise RereadError(f"strategies must be names such as 'sa,hl,bf', not {excerpt(given)}.")
    chosen = frozenset(str(name).lower() for name in names) - {"none"}
    for name in chosen - set(STRATEGIES):
        raise unknown("strategy", name, (*STRATEGIES, "none"))
    return chosen
