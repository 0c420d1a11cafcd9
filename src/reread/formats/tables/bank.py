"""A question bank: which of its sheets hold questions, and which hold their passages."""

from collections.abc import Sequence
from dataclasses import replace

from reread.core.errors import RereadError, excerpt, unknown
from reread.core.question import Question
from reread.formats.options import ReadOptions
from reread.formats.problems import NotQuestions, Problems
from reread.formats.tables import headers
from reread.formats.tables.passages import Passages
from reread.formats.tables.rows import RowReader
from reread.formats.tables.sheet import Row, Sheet
from reread.formats.tables.table import Table


def read(sheets: Sequence[Sheet], place: str, options: ReadOptions, problems: Problems) -> list[Question]:
    names = [sheet.name or "" for sheet in sheets]
    wanted = [sheet for sheet in sheets if (sheet.name or "").casefold() == (options.sheet or "").casefold()]
    if options.sheet and not wanted:
        raise unknown("sheet", options.sheet, names)
    tables, passed_over = [], []
    passages: dict[str, str] = {}
    for sheet in (sheet for sheet in sheets if sheet.rows):
        try:
            if found := _passages(sheet, problems) if len(sheets) > 1 else None:
                passages |= found
            elif not options.sheet or sheet in wanted:
                tables.append(_table(sheet, options, problems))
        except NotQuestions as reason:
            passed_over.append(reason)
    if not tables:
        raise passed_over[0] if passed_over else NotQuestions(f"{place} has no sheet of questions.")
    for skipped in passed_over:
        problems.note(f"Passed over a sheet. {str(skipped).splitlines()[0]}")
    if several := len(tables) > 1:
        listed = ", ".join(repr(table.sheet.name) for table in tables)
        problems.note(f"{place}: reading all of the sheets {listed}. Choose one with --sheet.")
    questions: list[Question] = []
    for table in tables:
        own = RowReader(table, Passages(table, passages)).read()
        questions += [replace(q, group=q.group or table.sheet.name) for q in own] if several else own
    return questions


def _header(sheet: Sheet, options: ReadOptions) -> tuple[list[str], Sequence[Row]]:
    searched = sheet.rows[: 1 if sheet.kind == "objects" else headers.SEARCHED_ROWS]
    likeness = [headers.likeness(row.cells, options.columns) for row in searched]
    index = likeness.index(max(likeness))
    return [cell.strip() for cell in searched[index].cells], sheet.rows[index + 1 :]


def _table(sheet: Sheet, options: ReadOptions, problems: Problems) -> Table:
    names, rows = _header(sheet, options)
    if not headers.likeness(names, options.columns) and len(names) < 3:
        raise NotQuestions(f"{sheet.place} is in no format that reread knows, and has no header of a table.")
    try:
        columns = headers.find_columns(names, options.columns)
    except RereadError as error:
        raise RereadError(f"{sheet.place}: {error}") from error
    listed = ", ".join(excerpt(name, 24) for name in names[:12] if name)
    unused = any(name for index, name in enumerate(names) if index not in columns.used)
    if not columns.has_options:
        raise NotQuestions(
            f"{sheet.place} has no columns of options among {listed}.\nGive it a header row such as "
            "passage, question, A, B, C, answer; or name yours with --column options=NAME, once for each."
        )
    if "question" not in columns.roles and (unused or "passage" not in columns.roles):
        raise RereadError(
            f"{sheet.place} has no question column among {listed}. Pass --column question=NAME."
        )
    if columns.distractors and "answer" not in columns.roles:
        raise RereadError(f"{sheet.place} has distractors and no right answer. Pass --column answer=NAME.")
    return Table(sheet, columns, rows, options, problems)


def _passages(sheet: Sheet, problems: Problems) -> dict[str, str] | None:
    """Each passage by its id, if this is a sheet of passages."""
    names, rows = _header(sheet, ReadOptions())
    try:
        columns = headers.find_columns(names, None)
    except RereadError:
        return None
    key, text = columns.roles.get("passage_id", columns.roles.get("id")), columns.roles.get("passage")
    if columns.has_options or "question" in columns.roles or key is None or text is None:
        return None
    passages: dict[str, str] = {}
    for row in rows:
        name, passage = row.at(key).strip(), row.at(text).strip()
        if name and passages.setdefault(name, passage) != passage:
            problems.add(sheet.at(row), f"Column {names[key]!r} repeats {excerpt(name)} for another passage.")
    return passages
