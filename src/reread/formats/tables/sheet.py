"""A grid of cells, whatever file it came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from reread.formats.json_text import Record
from reread.formats.styled import Styled


class Listed(str):
    """A cell that held a list, as JSON's can. As text it is that list in JSON."""

    items: list[str]


class Valued(Styled):
    """A cell that shows a number or a date."""

    value: Any
    style: str  # its number format


class Unreadable(Valued):
    """A cell whose text cannot be trusted. That matters only if a question needs it."""

    problem: str


class Row(NamedTuple):
    number: int  # as the user's program shows it
    cells: list[str]

    def at(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@dataclass(frozen=True)
class Sheet:
    place: str
    rows: Sequence[Row]  # none of them empty
    name: str | None = None  # in a workbook
    kind: str = "text"  # "text" has ragged rows, "workbook" does not, and "objects" are not laid out by hand
    is_whole: bool = False  # reread wrote it, and each row stands alone

    def at(self, row: Row) -> str:
        return f"{self.place}, row {row.number}"

    def records(self) -> list[Record]:
        """The rows under the first, by its names: for tables that a program wrote."""
        names = self.rows[0].cells if self.rows else []
        filled = ((row, row.cells + [""] * (len(names) - len(row.cells))) for row in self.rows[1:])
        return [
            Record(self.at(row), row.number, dict(zip(names, cells, strict=False))) for row, cells in filled
        ]
