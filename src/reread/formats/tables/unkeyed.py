"""Keys that no header names: marked on the options, in some other column, or on another sheet."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from reread.formats import marks
from reread.formats.tables import keys, unread
from reread.formats.tables.sheet import Row
from reread.formats.tables.table import Table


class Draft(NamedTuple):
    """A row that has been read up to its key, which has to wait for all the others."""

    row: Row
    passage: str
    question: str
    keyed: keys.Keyed
    marked: keys.Key = ()
    is_key_apart: bool = False  # the row's text does not hold it

    def with_(self, **changes: Any) -> "Draft":
        return self._replace(keyed=self.keyed._replace(**changes))


def with_keys(
    table: Table, drafts: list[Draft], elsewhere: Callable[[Sequence[Row]], dict[int, str]]
) -> list[Draft]:
    if not drafts or table.columns.distractors or table.layout:
        return drafts
    starred = list(map(_starred, drafts))
    if 2 * sum(bool(draft.marked) for draft in starred) > len(drafts) and all(map(_agrees, starred)):
        table.note("the keys are read from the marks on the options, which are taken off.")
        return starred
    if any(draft.keyed.key for draft in drafts):
        return drafts
    if (column := unread.key_column(table, [(draft.keyed, draft.row.cells) for draft in drafts])) is not None:
        return [draft.with_(key=draft.row.at(column).strip()) for draft in drafts]
    if found := elsewhere([draft.row for draft in drafts]):
        return [draft.with_(key=found[draft.row.number])._replace(is_key_apart=True) for draft in drafts]
    if "answer" in (table.options.columns or ()) or not (
        look := marks.look_of_keys([d.keyed.options for d in drafts])
    ):
        return drafts
    marked = [tuple(marks.standing_out(draft.keyed.options, look)) for draft in drafts]
    if len(drafts) > 2 and len(set(marked)) == 1 and len(marked[0]) > 1:  # whole columns are coloured
        return drafts
    table.note(f"the keys are read from the options' {str(look.name).lower()}.")
    return [draft._replace(marked=own, is_key_apart=True) for draft, own in zip(drafts, marked, strict=True)]


def _starred(draft: Draft) -> Draft:
    bare = [marks.unmarked(option) for option in draft.keyed.options]
    marked = tuple(index for index, (_, is_marked) in enumerate(bare) if is_marked)
    if len(marked) == len(bare):
        return draft
    return draft.with_(options=[text for text, _ in bare])._replace(marked=marked)


def _agrees(draft: Draft) -> bool:
    """Where a key is written too, stars that do not match it are the options' own."""
    readings = (keys.parse(draft.keyed, convention) for convention in keys.DESCRIPTIONS)
    return not (draft.keyed.key and draft.marked) or draft.marked in readings
