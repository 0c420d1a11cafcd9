"""Rows of cells as CSV, TSV or xlsx. Text stays text, and the user's numbers and dates keep their values."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import chain
from pathlib import Path

from reread.core.errors import RereadError
from reread.core.writing import atomic_file
from reread.formats.tables import exported
from reread.formats.tables.sheet import Cell

Content = Cell | str | int | float

FLAGS_COLUMN = "reread_flags"  # a row that has any is tinted
_NARROWEST = 6  # characters
_WIDEST = 50


def write_rows(
    path: Path, names: Sequence[str], rows: Iterable[Mapping[str, Content]], summary: Sequence[str] = ()
) -> None:
    """Write a table. A workbook has the summary on a second sheet, and CSV has no place for it."""
    grid: Iterable[Sequence[Content]] = ([row.get(name, "") for name in names] for row in rows)
    with atomic_file(path) as scratch:
        if path.suffix.lower() == ".xlsx":
            scratch.write_bytes(_workbook(names, list(grid), summary))
            return
        with scratch.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the BOM
            writer = csv.writer(
                file, delimiter="\t" if path.suffix.lower() == ".tsv" else ",", quoting=csv.QUOTE_ALL
            )
            writer.writerows(map(_in_csv, row) for row in chain([names], grid))


def _in_csv(cell: Content) -> str:
    if "\0" in str(cell):
        raise RereadError("A text has a NUL character, which CSV cannot hold. Write .xlsx or .jsonl.")
    return exported.escape(str(cell))


def _workbook(names: Sequence[str], grid: Sequence[Sequence[Content]], summary: Sequence[str]) -> bytes:
    import xlsxwriter

    data = io.BytesIO()
    book = xlsxwriter.Workbook(data, {"in_memory": True, "nan_inf_to_errors": True})
    style = cache(lambda **settings: book.add_format(settings))
    sheet = book.add_worksheet("reread")
    for column, name in enumerate(names):
        longest = max((len(str(row[column])) for row in grid[:1000]), default=0)
        sheet.set_column(column, column, min(_WIDEST, max(_NARROWEST, longest, len(name)) + 2))
        sheet.write_string(0, column, name, style(bold=True, bottom=1))
    for number, row in enumerate(grid, 1):
        is_flagged = FLAGS_COLUMN in names and row[names.index(FLAGS_COLUMN)]
        tint = {"bg_color": "#FFF2CC"} if is_flagged else {}
        for column, cell in enumerate(row):
            text = str(cell)
            if isinstance(cell, Cell) and cell.value is not None:
                sheet.write(number, column, cell.value, style(num_format=cell.number_format, **tint))
            elif isinstance(cell, int | float):
                sheet.write(number, column, cell, style(**tint))
            elif text:
                # The prefix keeps "=1" text when someone edits it.
                is_like_a_formula = exported.escape(text) != text
                sheet.write_string(number, column, text, style(quote_prefix=is_like_a_formula, **tint))
            else:
                sheet.write_blank(number, column, None, style(**tint))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(grid), len(names) - 1)
    if summary:
        second = book.add_worksheet("summary")
        second.set_column(0, 0, 3 * _WIDEST)
        for number, line in enumerate(summary):
            second.write_string(number, 0, line, style(text_wrap=True))
    book.close()
    return data.getvalue()
