"""Excel's workbooks."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import repeat
from typing import Any

from reread.formats.styled import Look, shifted, styled
from reread.formats.tables.sheet import Row
from reread.formats.workbooks.cells import ERROR, NO_RESULT, Grid, Merged, shown, unreadable

_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"')
_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f]|005F|FFF[EF])_")
_GUARD = "\ufdd0"  # no text has it


def grids(data: bytes) -> Iterator[Grid]:
    import openpyxl  # slow to import, and most runs never need it
    from openpyxl.utils import column_index_from_string as column_number

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    # openpyxl drops the escape of a typed "_x000A_", which would then be taken for a line break.
    if any(b"x005F_" in part for part in parts.values()):
        parts = {name: part.replace(b"x005F_", f"x005F{_GUARD}_".encode()) for name, part in parts.items()}
        with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
            for name, part in parts.items():
                archive.writestr(name, part)
        data = file.getvalue()
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which do not matter here
        for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, rich_text=True).worksheets:
            part = parts[vars(sheet)["_worksheet_path"]]
            merged = [
                Merged(column_number(left.decode()) - 1, int(a), int(b))
                for left, a, b in _MERGED.findall(part)
            ]
            yield Grid(sheet.title, _rows(sheet, part), merged)


def _rows(sheet: Any, part: bytes) -> Iterator[Row]:
    """A read-only sheet's own `rows` trust its stated size, and lose the looks within an inline string."""
    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.worksheet._reader import WorkSheetParser

    def parsed(*, data_only: bool) -> Any:
        book, strings = sheet.parent, sheet._shared_strings
        dates = book.epoch, book._date_formats, book._timedelta_formats
        return WorkSheetParser(io.BytesIO(part), strings, data_only, *dates, rich_text=True).parse()

    typed_rows = parsed(data_only=False) if _FORMULA.search(part) else repeat((0, repeat(None)))
    for (number, cells), (_, typed) in zip(parsed(data_only=True), typed_rows, strict=False):
        texts = {}
        for cell, own in zip(cells, typed, strict=False):
            if cell["value"] is not None:
                texts[cell["column"]] = _text(ReadOnlyCell(sheet, **cell))
            elif own and own["data_type"] == "f" and cell["data_type"] == "n":
                texts[cell["column"]] = unreadable(str(own["value"]), NO_RESULT)
        yield Row(number, [texts.get(column + 1, "") for column in range(max(texts, default=0))])


def _text(cell: Any) -> str:
    value = cell.value
    if cell.data_type == "e":
        return unreadable(value, ERROR)
    is_filled = getattr(cell.fill, "fill_type", None) and _is_colour(cell.fill.fgColor)
    fill = Look.HIGHLIGHT * bool(is_filled)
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
    """As against black, white or grey."""
    if colour is not None and colour.type == "rgb":
        return len({colour.rgb[place : place + 2] for place in (2, 4, 6)}) > 1
    return colour is not None and colour.value in {"theme": range(4, 10), "indexed": range(10, 22)}.get(
        colour.type, ()
    )
