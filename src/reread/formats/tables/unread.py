"""Where the headers gave no key or no passage: an unread column that is one by its contents."""

import re
from collections.abc import Sequence
from dataclasses import replace

from reread.formats.boilerplate import is_prose
from reread.formats.problems import Choice, Unclear
from reread.formats.tables import keys
from reread.formats.tables.table import Table

_HINTS_AT_A_KEY = re.compile("correct|answer|key|right|gold|label|target|solution|truth", re.IGNORECASE)
_SOMETHING_ELSE = re.compile(
    r"student|pupil|predict|model|guess|chosen|given|point|mark|score|weight|level|difficult|grade|class|year|form\b"
    r"|version|unit|week|lesson|chapter|page|section|part\b|time|sec\b|order|\bid|_id|index|dok|bloom|type|category"
    r"|explanation|feedback|rationale|reason|note|comment|remark|hint|objective|standard|outcome|instruction"
    r"|direction|topic|skill|url|link|image|meta|fact|evidence",
    re.IGNORECASE,
)


def take_passage(table: Table) -> None:
    found = [
        column
        for column in _candidates(table, "passage")
        if (cells := table.cells(column))
        and 2 * sum(is_prose(cell) and len(cell) > 30 and cell[0] not in "{[" for cell in cells) > len(cells)
    ]
    _take(table, "passage", found, is_sure=True)


def key_column(table: Table, rows: Sequence[tuple[keys.Keyed, Sequence[str]]]) -> int | None:
    """`rows` has each question's options, and its cells."""
    found, is_sure = [], True
    for column in _candidates(table, "answer"):
        keyed = [
            row._replace(key=cells[column].strip())
            for row, cells in rows
            if "".join(cells[column:][:1]).strip()
        ]
        fitting = [
            convention
            for convention in keys.DESCRIPTIONS
            if sum(keys.parse(row, convention) is not None for row in keyed)
            > 0.8 * len(keyed)
            > 0.4 * len(rows)
        ]
        values = [row.key for row in keyed]
        is_hinted = _HINTS_AT_A_KEY.search(table.columns.names[column])
        only_counts = len(set(values)) == 1 or values == sorted(values)
        if {"letters", "text"} & {*fitting} or (fitting and (is_hinted or not only_counts)):
            found.append(column)
            is_sure = bool(is_hinted or {"letters", "text"} & {*fitting})
    _take(table, "answer", found, is_sure=is_sure)
    return found[0] if found else None


def _candidates(table: Table, role: str) -> list[int]:
    if table.layout or role in (table.options.columns or ()):
        return []
    names = table.columns.names
    return [
        column
        for column in table.columns.unused
        if not _SOMETHING_ELSE.search(names[column])
        or (role == "answer" and re.match("correct|answer", names[column], re.I))
    ]


def _take(table: Table, role: str, found: Sequence[int], *, is_sure: bool) -> None:
    if not found:
        return
    names = [table.columns.names[column] or table.own_names[column] for column in found]
    what = "keys" if role == "answer" else "passages"
    if len(found) > 1 or not is_sure:
        raise Unclear(
            f"{table.sheet.place} has no column that is headed as its {what}, but "
            f"{' or '.join(map(repr, names))} may hold them.",
            *(Choice("columns", name, role) for name in (*names, "")),
        )
    table.columns = replace(table.columns, roles={**table.columns.roles, role: found[0]})
    table.note(f"column {names[0]!r} looks like the {what}, and is read as them.")
