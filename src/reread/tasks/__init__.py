"""What a model is asked for. A task has a loss and a metric here, and a token layout in `model`."""

from collections.abc import Mapping
from typing import Any

from reread.tasks.base import Task
from reread.tasks.choice import CHOICE
from reread.tasks.labelling import Classes, Numbers


def from_record(record: Mapping[str, Any] | None) -> Task:
    """The task that `Task.to_record` described."""
    if record is None or record["name"] == CHOICE.name:
        return CHOICE
    if "labels" in record:
        return Classes(record["name"], labels=tuple(record["labels"]))
    return Numbers(record["name"], mean=record["mean"], spread=record["spread"])
