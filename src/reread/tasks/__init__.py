"""What a model is asked for. A task has its metric here, and its loss and token layout in `model`."""

from reread.core.files import Fields
from reread.core.validation import RecordSchema, validated
from reread.tasks.base import Task
from reread.tasks.choice import CHOICE
from reread.tasks.labelling import Classes, Numbers


class _StoredTask(RecordSchema):
    name: str
    labels: tuple[str, ...] | None = None


class _StoredScale(RecordSchema):
    mean: float
    spread: float


def from_record(record: Fields | None) -> Task:
    """The task that `Task.to_record` described."""
    if record is None:
        return CHOICE
    stored = validated(_StoredTask, record)
    if stored.name == CHOICE.name:
        return CHOICE
    if stored.labels is not None:
        return Classes(stored.name, stored.labels)
    scale = validated(_StoredScale, record)
    return Numbers(stored.name, scale.mean, scale.spread)
