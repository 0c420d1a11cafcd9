"""OpenDocument workbooks, which store each cell's text as it is shown."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator, Mapping
from itertools import islice
from xml.etree.ElementTree import Element

from reread.formats import xml_text
from reread.formats.styled import Look, joined, shifted, styled
from reread.formats.tables.sheet import Cell, Row, Sheet
from reread.formats.workbooks.cells import ERROR, Merged, sheet_of, shown

_COLUMNS = 16_384
_LOOKS = {
    "font-weight": Look.BOLD,
    "font-style": Look.ITALIC,
    "text-underline-style": Look.UNDERLINE,
    "color": Look.COLOUR,
    "background-color": Look.HIGHLIGHT,
}
_PLAIN = re.compile(r"normal|none|transparent|#(..)\1\1")

Style = Mapping[str, str]


def sheets(data: bytes, place: str) -> Iterator[Sheet]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        root = xml_text.parse(archive.read("content.xml"), "content.xml")
    styles = {
        style.get("name"): {name: value for part in style for name, value in part.items()}
        for style in root.iter("style")
    }
    for table in root.iter("table"):
        merged: list[Merged] = []
        yield sheet_of(place, table.get("name", ""), _rows(table, styles, merged), merged)


def _rows(table: Element, styles: Mapping[str | None, Style], merged: list[Merged]) -> Iterator[Row]:
    """A table's rows that are not empty. An empty row or cell may be repeated a million times."""
    by_column = (
        column.get("default-cell-style-name")
        for column in table.iter("table-column")
        for _ in range(int(column.get("number-columns-repeated", 1)))
    )
    defaults = list(islice(by_column, _COLUMNS))
    number = 1
    for row in table.iter("table-row"):
        cells: list[Cell | str] = []
        column = 0
        for cell in row:
            times = min(_COLUMNS - column, int(cell.get("number-columns-repeated", 1)))
            default = defaults[column] if column < len(defaults) else None
            content = _cell(cell, styles.get(cell.get("style-name") or default, {}), styles)
            if str(content):
                cells += [""] * (column - len(cells)) + [content] * times
                height = int(cell.get("number-rows-spanned", 1))
                if height > 1:
                    merged.append(Merged(column, number, number + height - 1))
            column += times
        times = int(row.get("number-rows-repeated", 1))
        if cells:
            yield from (Row.of(number + repeat, cells) for repeat in range(times))
        number += times


def _cell(cell: Element, style: Style, styles: Mapping[str | None, Style]) -> Cell | str:
    text = joined((styled(_runs(paragraph, style, styles)) for paragraph in cell.iterfind("p")), "\n")
    if cell.get("value-type") == "error":
        return Cell(text, problem=ERROR)
    if date := cell.get("date-value"):
        is_whole = len(re.findall(r"\w+", text)) != 2
        return shown(
            datetime.datetime.fromisoformat(date), "yyyy-mm-dd" if is_whole else "d-mmm", _look(style)
        )
    number = cell.get("value")
    if not number:
        return text
    return Cell(styled([(text or number, _look(style))]), float(number), _number_format(text, float(number)))


def _number_format(text: str, value: float) -> str:
    """A format of Excel's that shows as many decimals as the text does."""
    decimals = "".join(re.findall(r"[.,](\d+)\D*$", text)) if value % 1 else ""
    digits = f"0.{'0' * len(decimals)}".removesuffix(".")
    return f"{digits}%" if text.endswith("%") else digits


def _runs(element: Element, outer: Style, styles: Mapping[str | None, Style]) -> Iterator[tuple[str, int]]:
    style = {**outer, **styles.get(element.get("style-name"), {})}
    position = _position(style)
    spaces = {"s": " " * min(1000, int(element.get("c", 1))), "tab": "\t", "line-break": "\n"}
    yield shifted(spaces.get(element.tag) or element.text or "", position), _look(style)
    for child in element:
        yield from _runs(child, style, styles)
        yield shifted(child.tail or "", position), _look(style)


def _position(style: Style) -> str | None:
    height = style.get("text-position", "0")
    if height.startswith(("sub", "-")):
        return "subscript"
    return None if height.startswith("0") else "superscript"


def _look(style: Style) -> int:
    return sum(look for name, look in _LOOKS.items() if not _PLAIN.fullmatch(style.get(name, "none")))
