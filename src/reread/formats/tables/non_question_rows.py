"""Rows that are no questions: a passage's own, a heading, a footer, or one that a template left unused."""

import re

from reread.formats.boilerplate import is_boilerplate, is_prose
from reread.formats.tables.passages import Passages
from reread.formats.tables.sheet import Row
from reread.formats.tables.table import Table

_GUIDANCE = re.compile(r"\((?:required|optional)\b", re.IGNORECASE)


def offered(table: Table, row: Row) -> int:
    """How many of its cells of options and keys are filled."""
    columns = table.columns
    places = {*columns.options, *columns.distractors, *map(columns.roles.get, ("options", "answer"))}
    return sum(bool(row.at(place).strip()) for place in places)


def take(table: Table, passages: Passages, row: Row) -> bool:
    """Whether it is one. If so it is counted, and a paragraph is handed on."""
    if [cell.strip() for cell in row.cells] == list(table.columns.names):
        table.notices["{repeat|repeats} of the header {was|were} passed over"] += 1
        return True
    if table.sheet.kind == "objects" or (offered(table, row) > 1 and row is not table.rows[0]):
        return False
    texts = [text for cell in row.cells if (text := cell.strip())]
    is_bare = not (offered(table, row) or table.raw(row, "question"))
    is_guidance = sum(bool(_GUIDANCE.search(text)) for text in texts) > 2
    if table.fills and (column := _paragraph(table, row, is_bare=is_bare)) is not None:
        passages.add(table.text(row, column))
        table.notices["{row holds|rows hold} only a passage, which goes to the rows below"] += 1
    elif is_bare or is_guidance or (len(texts) < 3 and is_boilerplate(texts[0])):
        table.notices["{row|rows} with no question {was|were} passed over"] += 1
    else:
        return False
    return True


def _paragraph(table: Table, row: Row, *, is_bare: bool) -> int | None:
    """The column that holds a passage's text. Under "question" it may as well be an item with no options."""
    roles = table.columns.roles
    if own := table.raw(row, "passage"):
        return roles["passage"] if is_bare and not is_boilerplate(own) else None
    column, *others = (index for index, cell in enumerate(row.cells) if cell.strip())
    text = row.cells[column].strip()
    is_text = is_prose(text) if is_bare else is_prose(text, 2) and "passage" not in roles
    return column if is_text and not others and not text.endswith("?") else None
