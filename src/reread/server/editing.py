"""What can be done to a job's questions on the page. Each function returns the numbers that it changed."""

from dataclasses import replace
from typing import Literal

from reread.core.errors import RereadError
from reread.core.files import Fields
from reread.reader.reader import Reader
from reread.server.intake import version_of
from reread.server.job import Item, Job, Mark
from reread.server.views import JobView

Action = Literal["accept", "dismiss", "drop", "replace", "undo"]


def edit(job: Job, number: int, changes: Fields, reader: Reader) -> list[int]:
    """Change some fields of a question. A passage is changed for every question that has it."""
    item = job.items[number]
    old = item.now.fields
    meta = dict(old["meta"])
    if changes.get("options", old["options"]) != old["options"]:
        meta.pop("letters", None)  # the file's letters were for its options
    version = version_of({**old, "id": old["id"] or f"added-{number + 1}", **changes, "meta": meta}, reader)
    if version.problem:
        raise RereadError(version.problem)
    job.items[number] = item.changed(replace(version, mark="edited"), JobView(job).rank(number))
    passage = version.fields["passage"]
    if old["passage"] in ("", passage):
        return [number]
    return [number, *replace_passage(job, old["passage"], passage)]


def replace_passage(job: Job, old: str, new: str) -> list[int]:
    """Give the new passage to every question that has the old one. They will be checked again."""
    numbers = []
    for number, item in enumerate(job.items):
        if item.now.fields["passage"].strip() == old.strip():
            mark = "" if item.now.mark == "dismissed" else item.now.mark
            version = replace(item.now, fields={**item.now.fields, "passage": new}, result=None, mark=mark)
            job.items[number] = item.changed(version)
            numbers.append(number)
    return numbers


def act(job: Job, number: int, action: Action, reader: Reader) -> list[int]:
    """Do what one of the buttons on a question's card says."""
    match action:
        case "accept":
            key = JobView(job).suggested_key(number)
            if key is None:
                raise RereadError("There is no suggested key for this question any more.")
            return edit(job, number, {"correct": list(key)}, reader)
        case "dismiss":
            return _set_mark(job, number, "dismissed")
        case "drop":
            return _set_mark(job, number, "dropped")
        case "replace":
            _ask_for_replacement(job, job.items[number])
            return _set_mark(job, number, "dropped")
        case "undo":
            return _undo(job, number)


def _set_mark(job: Job, number: int, mark: Mark) -> list[int]:
    item = job.items[number]
    job.items[number] = item.changed(replace(item.now, mark=mark), JobView(job).rank(number))
    return [number]


def _ask_for_replacement(job: Job, item: Item) -> None:
    """Have a quiz write one more question, on the same part of its text."""
    if job.kind == "quiz" and item.now.mark != "dropped":
        job.settings["wanted"] = max(job.settings["wanted"], len(job.items)) + 1
        job.settings.setdefault("near", []).append(item.now.fields["meta"]["offset"])
        job.state = "running"


def _undo(job: Job, number: int) -> list[int]:
    """Undo a question's last change. One of its passage is undone for all that had the same change."""
    numbers = [number]
    change = _last_passage_change(job.items[number])
    if change:
        numbers = [other for other, item in enumerate(job.items) if _last_passage_change(item) == change]
    for undone in numbers:
        job.items[undone] = job.items[undone].undone()
    return numbers


def _last_passage_change(item: Item) -> tuple[str, str] | None:
    """The passage before and after the item's last change, if that changed it."""
    if not item.before:
        return None
    old = item.before[-1].fields["passage"]
    new = item.now.fields["passage"]
    return None if old == new else (old, new)
