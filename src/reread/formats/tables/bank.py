"""A question bank: which of its sheets hold questions, and where their headers are."""

import re
import string
from collections.abc import Sequence
from dataclasses import replace

from reread.core.errors import RereadError, excerpt, unknown
from reread.core.question import Question
from reread.formats.marks import truth
from reread.formats.options import ReadOptions
from reread.formats.problems import ANY, Choice, NotQuestions, Problems, Unclear, column
from reread.formats.tables import headers, joins, unread
from reread.formats.tables.layouts import layout_of
from reread.formats.tables.passages import Passages
from reread.formats.tables.rows import RowReader
from reread.formats.tables.sheet import Row, Sheet
from reread.formats.tables.table import Table, has_formatting


def read(sheets: Sequence[Sheet], place: str, options: ReadOptions, problems: Problems) -> list[Question]:
    names = [sheet.name or "" for sheet in sheets]
    wanted = [sheet for sheet in sheets if (sheet.name or "").casefold() == (options.sheet or "").casefold()]
    if options.sheet and not wanted:
        raise unknown("sheet", options.sheet, names)
    tables, others, reasons = [], [], {}
    for sheet in (sheet for sheet in sheets if sheet.rows):
        is_wanted = not options.sheet or sheet in wanted
        if len(sheets) > 1 and not _has_options(sheet, options):
            others.append(sheet)
        try:
            tables += [_table(sheet, options, problems)] if is_wanted else []
        except RereadError as reason:
            if sheet not in others and not isinstance(reason, NotQuestions):
                raise
            reasons[sheet.place] = reason
    if not tables:
        raise next(iter(reasons.values()), NotQuestions(f"{place} has no sheet of questions."))
    if several := len(tables) > 1:
        listed = ", ".join(repr(table.sheet.name) for table in tables)
        problems.note(f"{place}: reading all of the sheets {listed}.", choice=Choice("sheet", ANY))
    others = [sheet for sheet in others if not any(sheet is table.sheet for table in tables)]
    questions: list[Question] = []
    is_formatted = has_formatting(sheets, options)
    for table in tables:
        table.has_formatting = is_formatted
        own, beside = _questions(table, others, is_alone=not several)
        questions += [replace(q, group=q.group or table.sheet.name) for q in own] if several else own
        reasons = {} if table.sheet.is_whole else {k: v for k, v in reasons.items() if k not in beside.used}
    for skipped in reasons.values():
        problems.note(f"Passed over a sheet. {getattr(skipped, 'cause', str(skipped)).splitlines()[0]}")
    return questions


def is_bank(sheet: Sheet, options: ReadOptions) -> bool:
    """Whether it has a header that names questions and options."""
    names = _header(sheet, options)[1] if sheet.rows else []
    roles = set(map(headers.role_of, names))
    return bool(options.columns or (roles & {"question", "passage"} and _has_options(sheet, options)))


def _questions(
    table: Table, others: Sequence[Sheet], *, is_alone: bool
) -> tuple[list[Question], joins.Beside]:
    def keys_elsewhere(rows: Sequence[Row]) -> dict[int, str]:
        joins.join_keys(table, rows, others, beside, is_alone=is_alone)
        return beside.keys

    beside = joins.Beside()
    if "passage" not in table.columns.roles:
        unread.take_passage(table)
    joins.join_passages(table, others, beside)
    return RowReader(table, Passages(table, beside)).read(keys_elsewhere), beside


def _header(sheet: Sheet, options: ReadOptions) -> tuple[Sequence[Row], list[str], Sequence[Row]]:
    """The rows above it, its names, and the rows under it."""
    if names := _names_for_no_header(sheet):
        return [], names, sheet.rows
    searched = sheet.rows[: 1 if sheet.kind == "objects" else headers.SEARCHED_ROWS]
    likeness = [headers.likeness(row.cells, options.columns) for row in searched]
    index = likeness.index(max(likeness))
    return sheet.rows[:index], [cell.strip() for cell in searched[index].cells], sheet.rows[index + 1 :]


def _names_for_no_header(sheet: Sheet) -> list[str]:
    """As MMLU has it: the question, its options, and last the letter of its key."""
    first, width = sheet.rows[0].cells, len(sheet.rows[0].cells)
    letters = string.ascii_uppercase[: width - 2]
    is_keyed = (
        len(row.cells) == width and re.fullmatch(f"[{letters}]", row.cells[-1].strip()) for row in sheet.rows
    )
    if not 4 <= width <= 7 or headers.has_role(first[0]) or len(first[0]) < 4 or not next(is_keyed):
        return []
    return ["question", *letters, "answer"] if 1 + sum(map(bool, is_keyed)) > 0.8 * len(sheet.rows) else []


def _has_options(sheet: Sheet, options: ReadOptions) -> bool:
    names = _header(sheet, options)[1]
    for mapping in (options.columns, None):
        try:
            return headers.find_columns(names, mapping).has_options
        except RereadError:
            continue
    return True  # its headers are unclear, and reading it says how


def _table(sheet: Sheet, options: ReadOptions, problems: Problems) -> Table:
    above, names, rows = _header(sheet, options)
    if not headers.likeness(names, options.columns) and len(names) < 3:
        raise NotQuestions(
            f"{sheet.place} has no header of a table, and no numbered questions with lettered options. "
            "If it is a text to read, write a quiz on it."
        )
    layout = layout_of(names)
    samples = [
        next((row.at(i)[:80] for row in rows[:20] if row.at(i).strip()), "") for i in range(len(names))
    ]
    problems.tables[sheet.name or ""] = {"names": list(map(str, names)), "samples": list(map(str, samples))}
    empty = [index for index in range(len(names)) if not any(row.at(index).strip() for row in rows)]
    try:
        columns = headers.find_columns(
            names, {**(layout.roles if layout else {}), **(options.columns or {})}, empty
        )
    except Unclear as error:
        raise Unclear(f"{sheet.place}: {error.cause}", *error.choices) from error
    except RereadError as error:
        raise RereadError(f"{sheet.place}: {error}") from error
    table = Table(sheet, columns, rows, options, problems, above, layout)
    table.record()
    listed = ", ".join(excerpt(name, 24) for name in names[:12] if name)
    if not (columns.has_options or _needs_no_options(table)):
        raise NotQuestions(
            f"{sheet.place} has no columns of options among {listed}.\nGive it a header row such as "
            "passage, question, A, B, C, answer; or name each column of options.",
            column("options"),
        )
    if "question" not in columns.roles and (
        any(names[own] for own in columns.unused) or "passage" not in columns.roles
    ):
        raise Unclear(f"{sheet.place} has no question column among {listed}.", column("question"))
    if columns.distractors and "answer" not in columns.roles:
        raise Unclear(f"{sheet.place} has distractors and no right answer.", column("answer"))
    return table


def _needs_no_options(table: Table) -> bool:
    """Every key is true or false, or the set has the same options for all its questions."""
    roles, layout = table.columns.roles, table.layout
    keys = table.cells(roles["answer"]) if roles.keys() >= {"question", "answer"} else []
    if layout and layout.options and table.sheet.kind == "objects":
        return all(key.lower() in (*layout.renamed, *layout.options, "-1") for key in keys)
    return bool(keys) and all(truth(key) is not None for key in keys)
