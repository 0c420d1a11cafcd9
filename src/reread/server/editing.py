"""What the owner of a job can do to its questions. Each returns the numbers of the items that it changed."""

from dataclasses import replace
from typing import Literal

from reread.core.errors import RereadError
from reread.core.files import Fields
from reread.reader.reader import Reader
from reread.server.intake import version_of
from reread.server.job import Job
from reread.server.views import JobView

Action = Literal["accept", "dismiss", "drop", "replace", "undo"]


def edit(board: JobView, number: int, changes: Fields, reader: Reader) -> list[int]:
    """A passage is changed for every question that has it."""
    job, old = board.job, board.job.items[number].now.fields
    meta = {
        name: own
        for name, own in old["meta"].items()
        if name != "letters" or changes.get("options", old["options"]) == old["options"]
    }
    version = version_of({**old, "id": old["id"] or f"added-{number + 1}", **changes, "meta": meta}, reader)
    if version.problem:
        raise RereadError(version.problem)
    job.items[number] = job.items[number].changed(board.rank(number), **vars(replace(version, mark="edited")))
    passage = version.fields["passage"]
    return [
        number,
        *(give_passage(board, old["passage"], passage) if old["passage"] not in ("", passage) else ()),
    ]


def give_passage(board: JobView, old: str, new: str) -> list[int]:
    items = board.job.items
    numbers = [
        number for number, item in enumerate(items) if item.now.fields["passage"].strip() == old.strip()
    ]
    for number in numbers:
        own = items[number]
        mark = "" if own.now.mark == "dismissed" else own.now.mark
        items[number] = own.changed((), fields={**own.now.fields, "passage": new}, result=None, mark=mark)
    return numbers


def act(board: JobView, number: int, action: Action, reader: Reader) -> list[int]:
    job, item = board.job, board.job.items[number]
    if action == "accept":
        if (key := board.suggested(number)) is None:
            raise RereadError("There is no suggested key for this question any more.")
        return edit(board, number, {"correct": list(key)}, reader)
    if action == "undo":
        return _undo(job, number)
    job.items[number] = item.changed(
        board.rank(number), mark="dismissed" if action == "dismiss" else "dropped"
    )
    if action == "replace" and job.kind == "quiz" and item.now.mark != "dropped":
        job.settings["wanted"], job.state = max(job.settings["wanted"], len(job.items)) + 1, "running"
        job.settings.setdefault("near", []).append(item.now.fields["meta"]["offset"])
    return [number]


def _undo(job: Job, number: int) -> list[int]:
    """With the others whose passage was changed in the same step."""

    def step(place: int) -> tuple[str, str] | None:
        item = job.items[place]
        return (item.before[-1].fields["passage"], item.now.fields["passage"]) if item.before else None

    own = step(number)
    numbers = [n for n in range(len(job.items)) if step(n) == own] if own and own[0] != own[1] else [number]
    for place in numbers:
        job.items[place] = job.items[place].undone()
    return numbers
