"""Examples and predictions: the data of classification, entailment and similarity."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

from reread.core import limits
from reread.core.errors import RereadError, excerpt
from reread.core.files import Fields
from reread.core.question import RECORD_VERSION, check_text, non_empty


@dataclass(frozen=True, kw_only=True)
class Example:
    """One text or a pair, with its label if that is known. In entailment, `text` is the premise."""

    id: str = ""
    text: str
    second: str | None = None
    label: str | float | None = None
    group: str | None = None
    meta: Fields = field(default_factory=dict, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "id", str(self.id))
        check_text("id", self.id, limits.QUESTION_CHARACTERS)
        check_text("text", self.text, limits.PASSAGE_CHARACTERS)
        if self.second is not None:
            check_text("second text", self.second, limits.PASSAGE_CHARACTERS)
        if isinstance(self.label, Real) and math.isfinite(self.label):
            object.__setattr__(self, "label", float(self.label))
        elif not isinstance(self.label, str | None):
            raise RereadError(f"A label is text or a number, not {excerpt(self.label)}.")

    @property
    def name(self) -> str:
        """How a message refers to this example."""
        return f"Example {self.id or excerpt(self.text)}"

    def to_record(self) -> dict[str, Any]:
        second = {} if self.second is None else {"second": self.second}
        record = {"id": self.id, "text": self.text, **second, "label": self.label}
        optional = {"group": self.group, "meta": dict(self.meta)}
        return record | non_empty(optional) | {"format_version": RECORD_VERSION}


@dataclass(frozen=True, kw_only=True)
class Prediction:
    """A class, with a probability for each class; or a number, with none."""

    id: str
    label: str | float
    probabilities: Mapping[str, float] = field(default_factory=dict)
    shortened: bool = False
    warnings: tuple[str, ...] = ()

    def to_record(self) -> dict[str, Any]:
        optional = {
            "probabilities": dict(self.probabilities),
            "shortened": self.shortened,
            "warnings": list(self.warnings),
        }
        return {"id": self.id, "label": self.label} | non_empty(optional)

    @classmethod
    def from_record(cls, record: Fields) -> "Prediction":
        return cls(**{**record, "warnings": tuple(record.get("warnings", ()))})
