"""Rows that are no questions: a passage alone, a heading, a footer, or one that a template left unused."""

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
    """Whether the row is no question. If so it is counted, and a paragraph in it is handed on."""
    if [cell.strip() for cell in row.texts] == list(table.columns.names):
        table.count("{repeat|repeats} of the header {was|were} passed over")
        return True
    if table.sheet.kind == "objects" or (offered(table, row) > 1 and row is not table.rows[0]):
        return False
    texts = [text.strip() for text in row.texts if text.strip()]
    is_bare = not (offered(table, row) or table.raw(row, "question"))
    is_guidance = sum(bool(_GUIDANCE.search(text)) for text in texts) > 2
    column = _paragraph(table, row, is_bare=is_bare) if table.fills_passages else None
    if column is not None:
        passages.paragraphs.append(table.text(row, column))
        table.count("{row holds|rows hold} only a passage, which goes to the rows below")
    elif is_bare or is_guidance or (len(texts) < 3 and is_boilerplate(texts[0])):
        table.count("{row|rows} with no question {was|were} passed over")
    else:
        return False
    return True


def _paragraph(table: Table, row: Row, *, is_bare: bool) -> int | None:
    """The column that holds a passage's text. Under "question" it may as well be an item with no options."""
    roles = table.columns.roles
    if passage := table.raw(row, "passage"):
        return roles["passage"] if is_bare and not is_boilerplate(passage) else None
    column, *others = (index for index, cell in enumerate(row.texts) if cell.strip())
    text = row.texts[column].strip()
    is_text = is_prose(text) if is_bare else is_prose(text, 2) and "passage" not in roles
    return column if is_text and not others and not text.endswith("?") else None
