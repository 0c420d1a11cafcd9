"""Every setting of reading and training, with its checks. Flags, recipes and Python all come through here."""

from collections.abc import Mapping
from typing import Annotated, NamedTuple, Self

from pydantic import ConfigDict, Field, ValidationError, model_validator

from reread.core.errors import RereadError, excerpt, unknown
from reread.core.validation import RecordSchema, one_of, worded

DEFAULT_READER = "google/flan-t5-large"
DEFAULT_BACKBONE = "google/flan-t5-base"
DEFAULT_CAUSAL_BACKBONE = "distilbert/distilgpt2"
MULTIPLE_CHOICE = "multiple-choice"
PAIR_TASKS = ("entailment", "similarity")
LABEL_TASKS = ("classification", *PAIR_TASKS)
STRATEGIES = ("sa", "hl", "bf")
FORWARD = "dq$o"
ORDERS = (FORWARD, "o$qd", "qd$o", "o$dq", "d$qo", "oq$d")
HIGHLIGHTS = ("mutual", "separate", "paper", "question", "option", "none")
T5_WINDOW = 1024  # T5 has no limit of its own: see docs/reader-results.md

Count = Annotated[int, Field(ge=0)]
Positive = Annotated[int, Field(gt=0)]
Amount = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(ge=0, lt=1)]


class Config(RecordSchema):
    """A group of settings."""

    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)

    def __init__(self, /, **given: object) -> None:
        try:
            super().__init__(**given)
        except ValidationError as error:
            raise worded(error) from error

    @classmethod
    def names(cls) -> list[str]:
        return list(cls.model_fields)

    def updated(self, given: Mapping[str, object]) -> Self:
        """These settings, changed by those of `given` that belong to this group."""
        return type(self)(**{name: given.get(name, value) for name, value in self})


class Window(NamedTuple):
    """How many tokens a model takes in one sequence."""

    usual: int
    longest: int | None = None


class ReadingConfig(Config):
    """How a question is laid out for a model. It is saved with the reader."""

    order: Annotated[str, one_of("order", ORDERS)] = FORWARD
    highlight: Annotated[str, one_of("highlight", HIGHLIGHTS)] = "none"
    focus: Count = 0  # tokens of the passage that are read; 0 for as many as fit
    window: Count = 0  # tokens in a sequence; 0 for the backbone's own limit
    search: Annotated[str, one_of("search", ("words", "meaning"))] = "words"  # in a passage past the window

    @classmethod
    def names(cls) -> list[str]:
        """Training searches by words, so that a reader's scores rest on no model but its own."""
        return [name for name in cls.model_fields if name != "search"]

    def within(self, window: Window) -> Self:
        wanted = self.window or window.usual
        return self.updated({"window": min(wanted, window.longest or wanted)})


class Learning(Config):
    """How one stage of training changes the weights."""

    epochs: Annotated[float, Field(gt=0)] = 2.0
    steps: Count = 0  # in place of epochs
    batch: Positive = 8  # questions a step
    rate: Amount = 6.25e-5
    new_rate: Amount = 1e-3  # for the head and the vectors that the backbone did not come with
    warmup: Share = 0.05  # share of the steps
    warmup_steps: Count = 0  # in place of the share
    decay: Annotated[str, one_of("decay", ("linear", "cosine"))] = "linear"  # how the rate then falls to 0
    weight_decay: Amount = 0.01
    lm_weight: Amount = 0.0
    dropout: Share = 0.0  # inside the backbone and on the head
    embedding_dropout: Share = 0.1
    freeze_embeddings: bool = True
    lora: Count = 0  # rank of the adapters; 0 trains the weights themselves
    evaluations: Count = 0  # on dev data, evenly spaced; 0 for one after each epoch


class TaskConfig(Config):
    """What a stage learns to do."""

    task: Annotated[str, one_of("task", (MULTIPLE_CHOICE, *LABEL_TASKS))] = MULTIPLE_CHOICE
    predict: Annotated[str, one_of("kind of prediction", ("class", "number"))] | None = (
        None  # None: by labels
    )
    metric: str | None = None  # by which the checkpoint is chosen


class Transfer(Config):
    """How much of the backbone's pre-training a run starts from. The rest starts at random."""

    pretrained: bool = True
    transfer_layers: Count | None = None  # the embeddings and this many layers; None for all

    @model_validator(mode="after")
    def _has_layers(self) -> Self:
        if not self.pretrained and self.transfer_layers is not None:
            raise RereadError("With no pre-training there are no layers to transfer. Give one of the two.")
        return self

    @property
    def is_whole(self) -> bool:
        return self.pretrained and self.transfer_layers is None


class PracticeConfig(Config):
    """Self-assessment, with the paper's values for its four numbers."""

    n_q: Positive = 10  # questions a passage
    n_s: Positive = 3  # sentences a question
    n_c: Positive = 4  # blanks a question
    n_t: Positive = 4  # words a blank
    # "edits" keeps some of the key's spans, as the paper does.
    distractors: Annotated[str, one_of("distractors", ("fresh", "edits"))] = "fresh"


class DevSet(Config):
    """Which questions a stage's checkpoint is chosen on."""

    dev_split: str | None = None
    dev_limit: Positive | None = None
    hold_out: Annotated[float, Field(gt=0, lt=1)] | None = None  # where no dev data is named


class Ensemble(Config):
    """What holds for a run as a whole."""

    members: Positive | None = None  # None: one, or two for back and forth reading
    seed: Count = 0  # of the first member; the others count on from it
    minutes: Annotated[float, Field(gt=0)] | None = None
    fall_back: bool = True  # to the model that training started from, if that does better on dev data


class HardwareConfig(Config):
    """Where and how the arithmetic is done. These change speed, memory and rounding."""

    device: str = "auto"
    threads: Count = 0  # 0 for every core
    max_tokens: Count = 0  # tokens held for one backward pass; 0 suits the device
    gradient_checkpointing: bool | None = None  # None: where a long input needs it
    bfloat16: bool | None = None  # for training. None: where the device has instructions for it
    checkpoint_seconds: Amount = 120.0
    plain: bool = False  # the reference path: stock modules, one sequence per option


class EngineConfig(Config):
    """How a model is opened for answering."""

    exact: bool = False
    scoring: Annotated[str, one_of("scoring", ("letters", "likelihood"))] | None = None  # None: by a trial
    served_model: str | None = None
    requests: Annotated[int, Field(gt=0, le=256)] = 4  # to a server, side by side


def parse_strategies(given: object) -> frozenset[str]:
    """The strategies in "sa,hl,bf", "none" or a list of names."""
    names = given.replace(",", " ").split() if isinstance(given, str) else given
    if not isinstance(names, list | tuple | set | frozenset):
        raise RereadError(f"strategies must be names such as 'sa,hl,bf', not {excerpt(given)}.")
    chosen = frozenset(str(name).lower() for name in names) - {"none"}
    for name in chosen - set(STRATEGIES):
        raise unknown("strategy", name, (*STRATEGIES, "none"))
    return chosen
