"""The workbooks of Excel 97 to 2003."""

import io
from collections.abc import Iterator
from typing import Any

from reread.formats.styled import Look, shifted, styled
from reread.formats.tables.sheet import Cell, Row, Sheet
from reread.formats.workbooks.cells import ERROR, Merged, sheet_of, shown

_POSITIONS = {1: "superscript", 2: "subscript"}


def sheets(data: bytes, place: str) -> Iterator[Sheet]:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
    )
    for sheet in book.sheets():
        merged = [Merged(left, top + 1, bottom) for top, bottom, left, _ in sheet.merged_cells]
        yield sheet_of(place, sheet.name, _rows(book, sheet), merged)


def _rows(book: Any, sheet: Any) -> Iterator[Row]:
    for row in range(sheet.nrows):
        runs = (sheet.rich_text_runlist_map.get((row, column), []) for column in range(sheet.row_len(row)))
        yield Row.of(
            row + 1, [_cell(book, cell, changes) for cell, changes in zip(sheet.row(row), runs, strict=True)]
        )


def _cell(book: Any, cell: Any, changes: list[tuple[int, int]]) -> Cell | str:
    """`changes` says where in the text each font begins."""
    import xlrd

    def is_colour(index: int) -> bool:
        return len(set(book.colour_map.get(index) or ())) > 1

    def look(font: Any) -> int:
        is_filled = form.background.fill_pattern and is_colour(form.background.pattern_colour_index)
        has = {
            Look.BOLD: font.weight > 500,
            Look.ITALIC: font.italic,
            Look.UNDERLINE: font.underline_type,
            Look.COLOUR: is_colour(font.colour_index),
            Look.HIGHLIGHT: is_filled,
        }
        return sum(look for look, found in has.items() if found)

    value = cell.value
    form = book.xf_list[cell.xf_index]
    if isinstance(value, str):
        starts, fonts = zip((0, form.font_index), *changes, strict=True)
        runs = zip(starts, [*starts[1:], None], (book.font_list[index] for index in fonts), strict=True)
        return styled(
            (shifted(value[start:end], _POSITIONS.get(font.escapement)), look(font))
            for start, end, font in runs
        )
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return Cell(xlrd.error_text_from_code[value], problem=ERROR)
    number_format = book.format_map[form.format_key].format_str or ""
    if cell.ctype == xlrd.XL_CELL_DATE and value >= 1 and "[h" not in number_format.lower():
        value = xlrd.xldate_as_datetime(value, book.datemode)
    is_truth = cell.ctype == xlrd.XL_CELL_BOOLEAN
    return shown(bool(value) if is_truth else value, number_format, look(book.font_list[form.font_index]))
