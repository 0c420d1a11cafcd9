"""Every setting of reading and training, with its checks. Flags, recipes and Python all come through here."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self, get_args, get_type_hints

from reread.errors import RereadError, excerpt, unknown
from reread.strategies import back_and_forth, highlighting

DEFAULT_BACKBONE = "google/flan-t5-base"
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
    batch: int = 8  # questions a step
    rate: float = 6.25e-5
    new_rate: float = 1e-3  # for the head and the vectors that the backbone did not come with
    warmup: float = 0.05  # share of the steps; the rate then falls linearly to 0
    weight_decay: float = 0.01
    lm_weight: float = 0.0
    dropout: float = 0.0  # inside the backbone and on the head
    embedding_dropout: float = 0.1
    freeze_embeddings: bool = True
    lora: int = 0  # rank of the adapters; 0 trains the weights themselves

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_positive("epochs", "batch")
        self._require_share("warmup", "dropout", "embedding_dropout")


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

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_positive("members", "minutes")


@dataclass(frozen=True)
class Machine(Settings):
    """Where and how the arithmetic is done. These change speed and memory, not what is learnt."""

    device: str = "auto"
    threads: int = 0  # 0 leaves the choice to PyTorch
    max_tokens: int = 0  # tokens held for one backward pass; 0 suits the device
    gradient_checkpointing: bool | None = None  # None: where a long input needs it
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
