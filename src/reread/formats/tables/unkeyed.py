"""Keys that no header names: marked on the options, in some other column, or on another sheet."""

from collections.abc import Sequence
from typing import NamedTuple

from reread.formats import marks
from reread.formats.styled import Look
from reread.formats.tables import keys, unread
from reread.formats.tables.joins import OtherSheets, join_keys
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

    def with_options(self, options: Sequence[str]) -> "Draft":
        return self._replace(keyed=self.keyed._replace(options=options))

    def with_key(self, key: str) -> "Draft":
        return self._replace(keyed=self.keyed._replace(key=key))


def with_keys(table: Table, drafts: list[Draft], other_sheets: OtherSheets) -> list[Draft]:
    if not drafts or table.columns.distractors or table.layout:
        return drafts
    keyed = _keyed_otherwise(table, drafts, other_sheets)
    look = None if keyed else _look_of_keys(table, drafts)
    marked = [_marked(draft, stars=True) for draft in keyed or drafts]
    if keyed or look:
        given = [_standing_out(draft, look) if look else _written_key(draft) for draft in marked]
        if not marks.stars_repeat_the_keys([draft.marked for draft in marked], given):
            marked = [_marked(draft, stars=False) for draft in keyed or drafts]
    if 2 * sum(bool(draft.marked) for draft in marked) > len(drafts) and all(map(_agrees, marked)):
        table.note("the keys are read from the marks on the options, which are taken off.")
        return marked
    if look:
        table.note(f"the keys are read from the options' {str(look.name).lower()}.")
        return [draft._replace(marked=_standing_out(draft, look), is_key_apart=True) for draft in drafts]
    return keyed or drafts


def _keyed_otherwise(table: Table, drafts: list[Draft], other_sheets: OtherSheets) -> list[Draft] | None:
    if any(draft.keyed.key for draft in drafts):
        return drafts
    column = unread.take_keys(table, [(draft.keyed, draft.row) for draft in drafts])
    if column is not None:
        return [draft.with_key(draft.row.at(column).strip()) for draft in drafts]
    if found := join_keys(table, [draft.row for draft in drafts], other_sheets):
        pairs = zip(drafts, found, strict=True)
        return [draft.with_key(key)._replace(is_key_apart=True) for draft, key in pairs]
    return None


def _look_of_keys(table: Table, drafts: list[Draft]) -> Look | None:
    look = marks.look_of_keys([draft.keyed.options for draft in drafts])
    if "answer" in (table.options.columns or ()) or not look:
        return None
    patterns = {_standing_out(draft, look) for draft in drafts}
    are_whole_columns = len(drafts) > 2 and len(patterns) == 1 and len(patterns.pop()) > 1
    return None if are_whole_columns else look


def _standing_out(draft: Draft, look: Look) -> keys.Key:
    return tuple(marks.standing_out(draft.keyed.options, look))


def _marked(draft: Draft, *, stars: bool) -> Draft:
    options, marked = marks.unmarked(draft.keyed.options, stars=stars)
    return draft.with_options(options)._replace(marked=tuple(marked))


def _written_key(draft: Draft) -> keys.Key | None:
    """The marked options if the written key can be read as them, or else none. None if no key is written."""
    if not draft.keyed.key:
        return None
    readings = (keys.parse(draft.keyed, convention) for convention in keys.DESCRIPTIONS)
    return draft.marked if draft.marked in readings else ()


def _agrees(draft: Draft) -> bool:
    """Whether the marks match the written key. If not, they belong to the options."""
    return _written_key(draft) in (None, draft.marked)
