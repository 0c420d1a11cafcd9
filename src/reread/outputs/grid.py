"""Rows of cells as CSV, TSV or xlsx. Text stays text."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path

from reread.core.files import atomic_file
from reread.formats.tables import exported

Cell = str | int | float


def write_rows(
    path: Path, names: Sequence[str], rows: Iterable[Mapping[str, Cell]], summary: Sequence[str] = ()
) -> None:
    """A workbook opens on a sheet with the summary, if there is one. CSV has no place for it."""
    grid: Iterable[Sequence[Cell]] = chain([names], ([row.get(name, "") for name in names] for row in rows))
    with atomic_file(path) as scratch:
        if path.suffix.lower() == ".xlsx":
            _write_xlsx(scratch, grid, summary)
            return
        with scratch.open(
            "w", encoding="utf-8-sig", newline=""
        ) as file:  # without the BOM, Excel garbles UTF-8
            writer = csv.writer(
                file, delimiter="\t" if path.suffix.lower() == ".tsv" else ",", quoting=csv.QUOTE_ALL
            )
            writer.writerows([exported.escape(str(cell)) for cell in row] for row in grid)


def _write_xlsx(path: Path, grid: Iterable[Sequence[Cell]], summary: Sequence[str]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    if summary:
        first = book.create_sheet("summary")
        for line in summary:
            first.append([line])
    sheet = book.create_sheet("reread")
    sheet.freeze_panes = "A2"

    def cell(value: Cell) -> object:
        if not isinstance(value, str) or not value:
            return value if value != "" else None
        text = WriteOnlyCell(
            sheet, re.sub(r"[\x00-\x08\x0b-\x1f]", lambda match: f"_x{ord(match[0]):04X}_", value)
        )
        text.data_type = "s"  # or a leading = would make it a formula
        text.quotePrefix = exported.escape(value) != value  # and it stays text when someone edits it
        return text

    for row in grid:
        sheet.append([cell(value) for value in row])
    book.save(path)
