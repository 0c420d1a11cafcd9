"""What a model is asked for. A task has a loss and a metric here, and a token layout in `model`."""

from reread.core.files import Fields
from reread.core.validation import Shape, shaped
from reread.tasks.base import Task
from reread.tasks.choice import CHOICE
from reread.tasks.labelling import Classes, Numbers


class _Stored(Shape):
    name: str
    labels: tuple[str, ...] | None = None


class _Scale(Shape):
    mean: float
    spread: float


def from_record(record: Fields | None) -> Task:
    """The task that `Task.to_record` described."""
    if record is None or (stored := shaped(_Stored, record)).name == CHOICE.name:
        return CHOICE
    if stored.labels is not None:
        return Classes(stored.name, stored.labels)
    return Numbers(stored.name, **dict(shaped(_Scale, record)))
