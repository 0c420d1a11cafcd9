"""Sheets that hold a table's passages or its keys. They are known by their contents, and joined by them."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from reread.core.errors import excerpt
from reread.formats.boilerplate import is_prose
from reread.formats.problems import ANY, Choice, Unclear
from reread.formats.styled import cut, joined
from reread.formats.tables import headers
from reread.formats.tables.sheet import Row, Sheet
from reread.formats.tables.table import Table

_ABOUT_THE_FILE = re.compile("note|read ?me|instruction|direction|summary|about|help|cover|info|rubric", re.I)
_OF_KEYS = re.compile("key|answer|solution|correct", re.IGNORECASE)
_KEY = re.compile(r"\(?[A-Ha-hTF]\)?\.?(?:\s*[,;]\s*[A-Ha-h])*|true|false", re.IGNORECASE)
_NUMBERED_KEY = re.compile(r"(\d+)\s*[-.):]\s*(\S.*)")


@dataclass
class Beside:
    """What a workbook's other sheets hold for one table."""

    passages: dict[str, str] = field(default_factory=dict)  # by `name`
    column: int | None = None  # of the table, which names them. With none, all have the only one
    keys: dict[int, str] = field(default_factory=dict)  # by row number
    used: set[str] = field(default_factory=set)  # the sheets' places


def name(text: str) -> str:
    return " ".join(text.casefold().split())


def join_passages(table: Table, sheets: Sequence[Sheet], beside: Beside) -> None:
    roles = table.columns.roles
    holders = {sheet.place: (sheet, *texts) for sheet in sheets if (texts := _texts(sheet))}
    may_name = [roles[role] for role in ("passage_id", "passage", "group") if role in roles]
    for column in (*may_name, *table.columns.unused):
        wanted = {name(cell) for cell in table.cells(column)}
        for sheet, rows, text in holders.values():
            passages = _by_name(table, sheet, rows, text, wanted, 1 if column in may_name else len(wanted))
            if passages:
                beside.passages, beside.column = beside.passages | passages, column
                beside.used.add(sheet.place)
        if beside.passages:
            return
    has_own = "passage" in roles and table.cells(roles["passage"])
    found = [own for own in holders.values() if not _ABOUT_THE_FILE.search(own[0].name or "")]
    if (
        has_own
        or not found
        or table.layout
        or table.sheet.is_whole
        or "passage" in (table.options.columns or ())
    ):
        return
    sheet, rows, text = found[0]
    if len(found) > 1 or (len(rows) > 1 and sum(bool(cell.strip()) for cell in rows[-1].cells) > 1):
        raise Unclear(
            f"{table.sheet.place} has no column that says which passage of {sheet.name!r} a question "
            "is about. Add one, or name it, or read them with no passages.",
            Choice("columns", ANY, "passage_id"),
            Choice("columns", "", "passage"),
        )
    beside.passages = {"": joined((cut(row.at(text)) for row in rows), "\n\n")}
    beside.used.add(sheet.place)
    table.note(f"the passage is read from the sheet {sheet.name!r}.")


def _texts(sheet: Sheet) -> tuple[Sequence[Row], int] | None:
    """The rows of a sheet of passages, and the column of their text."""
    first = [cell.strip() for cell in sheet.rows[0].cells]
    sizes = [
        sum(len(row.at(column)) for row in sheet.rows)
        for column in range(max(len(r.cells) for r in sheet.rows[:50]))
    ]
    text = sizes.index(max(sizes))
    is_headed = len(sheet.rows) > 1 and headers.role_of(sheet.rows[0].at(text)) == "passage"
    start = next((i for i, row in enumerate(sheet.rows[:5]) if is_prose(row.at(text))), None)
    if _OF_KEYS.search(sheet.name or "") or any(
        headers.role_of(own) in ("question", "answer") for own in first
    ):
        return None
    return (sheet.rows[1 if is_headed else start :], text) if is_headed or start is not None else None


def _by_name(
    table: Table, sheet: Sheet, rows: Sequence[Row], text: int, wanted: Collection[str], fewest: int
) -> dict[str, str]:
    """Its passages, under the column that has the most of the `wanted` names, or under the sheet's own."""
    columns = (column for column in range(max(len(row.cells) for row in rows)) if column != text)
    hits = {column: len({name(row.at(column)) for row in rows} & {*wanted}) for column in columns}
    if max(hits.values(), default=0) < max(1, fewest):
        whole = joined((cut(row.at(text)) for row in rows), "\n\n")
        return {name(sheet.name or ""): whole} if name(sheet.name or "") in wanted else {}
    key, paragraphs, last = max(hits, key=hits.__getitem__), dict[str, list[str]](), ""
    for row in rows:  # a passage may have a row for each paragraph
        own, passage = name(row.at(key)) or last, cut(row.at(text))
        if own != last and paragraphs.get(own, [passage]) != [passage]:
            table.problems.add(sheet.at(row), f"It repeats {excerpt(row.at(key))} for another passage.")
        elif passage not in paragraphs.setdefault(own, [])[-1:]:
            paragraphs[own].append(passage)
        last = own
    return {own: joined(filter(None, texts), "\n\n") for own, texts in paragraphs.items()}


def join_keys(
    table: Table, asked: Sequence[Row], sheets: Sequence[Sheet], beside: Beside, *, is_alone: bool
) -> None:
    """`asked` are the rows of questions. Keys are joined by id or question, or else by their order."""
    found = [(sheet, pairs) for sheet in sheets if sheet.place not in beside.used and (pairs := _keys(sheet))]
    found = [own for own in found if name(table.sheet.name or "") in name(own[0].name or "")] or found
    if not found or "answer" in (table.options.columns or ()):
        return
    sheet, pairs = found[0]
    naming = [table.columns.roles[role] for role in ("id", "question") if role in table.columns.roles]
    ways = [[name(row.at(column)) for row in asked] for column in (*naming, *table.columns.unused)]
    is_own = is_alone or name(table.sheet.name or "") in name(sheet.name or "")
    ways += [[str(number) for number in range(1, len(asked) + 1)]] * (is_own and len(pairs) == len(asked))
    for names in ways if len(found) == 1 else ():
        by_name = _by_label(pairs, names)
        if len(set(names)) == len(names) and 2 * len(by_name) > len(names):
            beside.keys = {row.number: by_name.get(own, "") for row, own in zip(asked, names, strict=True)}
            beside.used.add(sheet.place)
            table.note(f"the keys are read from the sheet {sheet.name!r}.")
            return
    raise Unclear(
        f"{sheet.place} looks like the keys to {table.sheet.name!r}, but it is not clear which is whose. "
        "Give both a column of the same ids, or read the questions with no keys.",
        Choice("columns", "", "answer"),
    )


def _by_label(pairs: Sequence[tuple[set[str], str]], names: Sequence[str]) -> Mapping[str, str]:
    """Empty if a name is there twice."""
    wanted = set(names)
    found = [(label, key) for labels, key in pairs for label in labels & wanted]
    return dict(found) if len(dict(found)) == len(found) else {}


def _keys(sheet: Sheet) -> list[tuple[set[str], str]]:
    """Each key in a sheet of them, with what the first of its other cells call it."""
    grid = [[cell.strip() for cell in row.cells] for row in sheet.rows]
    if len(grid) == 2 and len(grid[0]) > 3 and grid[0][-1].isdecimal():  # the numbers run across the page
        grid = [list(pair) for pair in zip(*grid, strict=False)]
    grid = [
        list(own.groups())
        if (own := _NUMBERED_KEY.fullmatch("".join(row))) and sum(map(bool, row)) == 1
        else row
        for row in grid
    ]
    headed = [
        (i, c)
        for i, row in enumerate(grid[:5])
        for c, cell in enumerate(row)
        if headers.role_of(cell) == "answer" or (c and _OF_KEYS.match(cell))
    ]
    lettered = [
        (-1, column)
        for column in range(max(map(len, grid[:50])))
        if sum(bool(_KEY.fullmatch("".join(row[column:][:1]))) for row in grid) > 0.6 * len(grid)
    ]
    if not (headed or (lettered and (len(lettered) == 1 or _OF_KEYS.search(sheet.name or "")))):
        return []
    header, column = (headed[-1:] or lettered)[0]
    rows = [
        row
        for row in grid[header + 1 :]
        if "".join(row[column:][:1]) and (headed or _KEY.fullmatch(row[column]))
    ]
    return [
        ({name(cell).removesuffix(".") for cell in row[:column] if cell} or {str(number)}, row[column])
        for number, row in enumerate(rows, 1)
    ]
