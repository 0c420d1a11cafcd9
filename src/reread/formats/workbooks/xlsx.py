"""Excel's workbooks."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import repeat
from typing import Any

from reread.formats.styled import Look, shifted, styled
from reread.formats.tables.sheet import Cell, Row, Sheet
from reread.formats.workbooks.cells import ERROR, NO_RESULT, Merged, sheet_of, shown

_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"')
_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f]|005F|FFF[EF])_")
_COLOURED = {"theme": range(4, 10), "indexed": range(10, 22)}  # the places of colours in each palette
_GUARD = "\ufdd0"  # no text has it


def sheets(data: bytes, place: str) -> Iterator[Sheet]:
    import openpyxl  # slow to import, and most runs never need it
    from openpyxl.utils import column_index_from_string as column_number

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    # openpyxl drops the escape of a typed "_x000A_", which would then be taken for a line break.
    if any(b"x005F_" in part for part in parts.values()):
        parts = {name: part.replace(b"x005F_", f"x005F{_GUARD}_".encode()) for name, part in parts.items()}
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w") as archive:
            for name, part in parts.items():
                archive.writestr(name, part)
        data = file.getvalue()
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which do not matter here
        for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, rich_text=True).worksheets:
            part = parts[vars(sheet)["_worksheet_path"]]
            merged = [
                Merged(column_number(left.decode()) - 1, int(top), int(bottom))
                for left, top, bottom in _MERGED.findall(part)
            ]
            yield sheet_of(place, sheet.title, _rows(sheet, part), merged)


def _rows(sheet: Any, part: bytes) -> Iterator[Row]:
    """A sheet's rows, from openpyxl's private parser, since neither of its public ways will do.

    In read-only mode it loses the looks within an inline string, so that 10 squared is 102. In the other
    mode it makes an object for every cell of a merged range, however large.
    """
    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.worksheet._reader import WorkSheetParser

    def parsed(*, data_only: bool) -> Any:
        book = sheet.parent
        strings = sheet._shared_strings
        dates = book.epoch, book._date_formats, book._timedelta_formats
        return WorkSheetParser(io.BytesIO(part), strings, data_only, *dates, rich_text=True).parse()

    # A second pass gives the formulas, to tell one with no saved result from an empty cell.
    source_rows = parsed(data_only=False) if _FORMULA.search(part) else repeat((0, repeat(None)))
    for (number, results), (_, sources) in zip(parsed(data_only=True), source_rows, strict=False):
        cells: dict[int, Cell | str] = {}
        for result, source in zip(results, sources, strict=False):
            if result["value"] is not None:
                cells[result["column"]] = _cell(ReadOnlyCell(sheet, **result))
            elif source and source["data_type"] == "f" and result["data_type"] == "n":
                cells[result["column"]] = Cell(str(source["value"]), problem=NO_RESULT)
        yield Row.of(number, [cells.get(column + 1, "") for column in range(max(cells, default=0))])


def _cell(cell: Any) -> Cell | str:
    value = cell.value
    if cell.data_type == "e":
        return Cell(value, problem=ERROR)
    is_filled = getattr(cell.fill, "fill_type", None) and _is_colour(cell.fill.fgColor)
    fill = Look.HIGHLIGHT if is_filled else 0
    if not isinstance(value, str | list):
        return shown(value, cell.number_format or "", _look(cell.font) | fill)
    parts = [value] if isinstance(value, str) else value
    runs = ((part, cell.font) if isinstance(part, str) else (part.text, part.font) for part in parts)
    return styled((shifted(_unescaped(text), font.vertAlign), _look(font) | fill) for text, font in runs)


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text.replace(_GUARD, ""))


def _look(font: Any) -> int:
    has = {
        Look.BOLD: font.b,
        Look.ITALIC: font.i,
        Look.UNDERLINE: font.u,
        Look.COLOUR: _is_colour(font.color),
    }
    return sum(look for look, found in has.items() if found)


def _is_colour(colour: Any) -> bool:
    """Whether it is a colour, as against black, white or grey."""
    if colour is None:
        return False
    if colour.type == "rgb":
        return len({colour.rgb[place : place + 2] for place in (2, 4, 6)}) > 1
    return colour.value in _COLOURED.get(colour.type, ())
