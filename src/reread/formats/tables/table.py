"""A sheet whose columns are known: its cells by role, and a count of all that was put right in them."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from reread.core.errors import RereadError, excerpt
from reread.formats.html_cells import is_formatting, without_html
from reread.formats.options import ReadOptions
from reread.formats.problems import ANY, Choice, Problems
from reread.formats.styled import cut
from reread.formats.tables.headers import Columns
from reread.formats.tables.layouts import Layout
from reread.formats.tables.sheet import Listed, Row, Sheet, Unreadable, Valued
from reread.text.counting import agreeing


def has_formatting(sheets: Sequence[Sheet], options: ReadOptions) -> bool:
    """Whether the HTML in a file's cells is to be taken out."""
    rows = (row for sheet in sheets for row in sheet.rows)
    return not options.keep_html and is_formatting(map(_texts, rows))


def _texts(row: Row) -> list[str]:
    return [text for cell in row.cells for text in (cell.items if isinstance(cell, Listed) else [cell])]


@dataclass
class Table:
    sheet: Sheet
    columns: Columns
    rows: Sequence[Row]  # those under the header
    options: ReadOptions
    problems: Problems
    above: Sequence[Row] = ()
    layout: Layout | None = None
    has_formatting: bool = False  # the file's HTML is to be taken out
    notices: Counter[str | tuple[str, Choice]] = field(default_factory=Counter)

    @property
    def fills(self) -> bool:
        """Whether a blank passage is the one above. Only people leave it blank to say so."""
        is_by_hand = self.sheet.kind != "objects" and not self.layout and not self.sheet.is_whole
        return self.options.fill_passages and is_by_hand

    def cells(self, column: int) -> list[str]:
        """Those that are not empty."""
        return [text for row in self.rows if (text := row.at(column).strip())]

    def note(self, notice: str, level: int = logging.WARNING) -> None:
        self.problems.note(f"{self.sheet.place}: {notice}", level)

    def raw(self, row: Row, role: str) -> str:
        return row.at(self.columns.roles.get(role)).strip()

    def checked(self, row: Row, column: int | None) -> str:
        cell = row.at(column)
        if column is not None and isinstance(cell, Unreadable):
            raise RereadError(
                f"Column {self.columns.names[column]!r} has {excerpt(str(cell))}, {cell.problem}"
            )
        return cell if isinstance(cell, Listed) else cut(cell)

    def text(self, row: Row, column: int | None) -> str:
        cell = self.checked(row, column)
        return cell if isinstance(cell, Listed) else self.clean(cell)

    def as_shown(self, text: str) -> str:
        return without_html(text) if self.has_formatting else text

    def clean(self, text: str) -> str:
        plain = self.as_shown(text)
        self.notices["{cell|cells} had HTML, which was taken out", Choice("keep_html", True)] += plain != text
        return plain

    def column(self, role: str) -> str:
        """How a message refers to a column."""
        return f"Column {self.columns.names[self.columns.roles[role]]!r}"

    def cells_to_keep(self, row: Row) -> dict[str, dict[str, str]]:
        """For `meta`: all the user's cells, and again those that are not read. Numbers keep their values."""
        cells = {name: row.at(column) for column, name in self.own_names.items()}
        cells = {name: cell if isinstance(cell, Valued) else str(cell) for name, cell in cells.items()}
        used = self.columns.used
        unread = {name: cells[name] for column, name in self.own_names.items() if column not in used}
        return {"columns": cells, "unread": unread} if unread else {"columns": cells}

    def record(self, convention: str | None = None) -> None:
        """Say what each column was taken for, and what it is called among a question's own cells."""
        columns = self.columns
        roles = dict.fromkeys(columns.options, "options") | dict.fromkeys(columns.distractors, "distractors")
        roles |= {column: role for role, column in columns.roles.items()}
        self.problems.tables[self.sheet.name or ""] |= {
            "roles": [roles.get(column, "") for column in range(len(columns.names))],
            "own_names": [self.own_names.get(column) for column in range(len(columns.names))],
            "keys": convention,
        }

    def give_notices(self) -> None:
        place, used = self.sheet.place, self.columns.used
        if unused := [n for c, n in self.own_names.items() if c not in used and self.columns.names[c]]:
            # Where no passage was found, one of these columns may well be it.
            is_settled = self.layout or {"passage", "passage_id"} & self.columns.roles.keys()
            level = logging.INFO if is_settled else logging.WARNING
            listed = ", ".join(map(excerpt, unused[:10]))
            self.problems.note(
                f"{place}: not read, but kept: {listed}.", level, Choice("columns", ANY, "ROLE")
            )
        self.give_counts()

    def give_counts(self) -> None:
        for notice, count in (+self.notices).items():
            words, choice = (notice, None) if isinstance(notice, str) else notice
            self.problems.note(f"{self.sheet.place}: {agreeing(count, words)}.", choice=choice)

    @cached_property
    def own_names(self) -> dict[int, str]:
        """A distinct name for each of the user's columns. Those that an answer added are not theirs."""
        uses: Counter[str] = Counter()
        names = {}
        for column, name in enumerate(self.columns.names):
            uses[name] += 1
            if not name.startswith("reread_") and (name or any(row.at(column) for row in self.rows)):
                names[column] = name if name and uses[name] == 1 else f"{name or 'column'} ({column + 1})"
        return names
