"""The examples in a sheet."""

import logging
from collections.abc import Mapping, Sequence

from reread.core.errors import Remedy, RereadError, excerpt
from reread.core.example import Example
from reread.core.settings import PAIR_TASKS
from reread.formats.examples import columns
from reread.formats.options import ReadOptions
from reread.formats.problems import ANY, NotQuestions, Problems
from reread.formats.tables import exported
from reread.formats.tables.headers import SEARCHED_ROWS, Columns
from reread.formats.tables.sheet import Row, Sheet
from reread.formats.tables.table import Table, has_formatting

logger = logging.getLogger(__name__)


def read(sheet: Sheet, task: str, options: ReadOptions, problems: Problems) -> list[Example]:
    sheet = exported.unescaped(sheet)
    if not sheet.rows:
        raise NotQuestions(f"{sheet.place} is empty.")
    header = max(sheet.rows[:SEARCHED_ROWS], key=lambda row: columns.likeness(row.texts, options.columns))
    names = [name.strip() for name in header.texts]
    roles = columns.find(names, options.columns, pairs=task in PAIR_TASKS)
    needed = ("text", "second") if task in PAIR_TASKS else ("text",)
    if missing := [role for role in needed if role not in roles]:
        raise NotQuestions(
            f"{sheet.place} has the columns {excerpt(names, 200)}, "
            f"and it is not clear which to read for {task}.",
            Remedy("Name them with {columns}.", columns=dict.fromkeys([*missing, "label"], ANY)),
        )
    if "label" not in roles and len(names) > len(roles):
        remedy = Remedy("Name one with {columns}.", columns={"label": ANY})
        logger.info("%s: no column was taken as the label. %s", sheet.place, remedy)
    rows = [row for row in sheet.rows[sheet.rows.index(header) + 1 :] if row.texts != header.texts]
    table = Table(sheet, Columns(names, roles, [], []), rows, options, problems)
    table.has_formatting = has_formatting([sheet], options)
    # SNLI writes "-" where there is no label, and the hub's copies of it and of GLUE write -1.
    no_label = ("", "-", "-1") if "idx" in names or task == "entailment" else ("", "-")
    examples = []
    for row in rows:
        with problems.at(sheet.at(row)):
            examples.append(_example(table, row, roles, no_label))
    table.give_counts()
    return examples


def _example(table: Table, row: Row, roles: Mapping[str, int], no_label: Sequence[str]) -> Example:
    width = len(table.columns.names)
    if any(cell.strip() for cell in row.texts[width:]):
        raise RereadError(f"It has {len(row.texts)} cells, and the header has {width}. Quote its text.")
    texts = {role: table.text(row, roles[role]) for role in ("text", "second") if role in roles}
    for role, text in texts.items():
        if not text:
            raise RereadError(f"{table.column(role)} is empty.")
    label = table.checked(row, roles.get("label"))
    return Example(
        id=table.raw(row, "id"),
        text=texts["text"],
        second=texts.get("second"),
        label=None if label in no_label else label,
        group=table.raw(row, "group") or None,
        meta=table.meta(row),
    )
