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
from reread.formats.tables.sheet import Row, Valued
from reread.formats.workbooks.cells import ERROR, Grid, Merged, shown, unreadable

_COLUMNS = 16_384
_LOOKS = {"font-weight": Look.BOLD, "font-style": Look.ITALIC, "text-underline-style": Look.UNDERLINE}
_LOOKS |= {"color": Look.COLOUR, "background-color": Look.HIGHLIGHT}
_PLAIN = re.compile(r"normal|none|transparent|#(..)\1\1")

Style = Mapping[str, str]


def grids(data: bytes) -> Iterator[Grid]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        root = xml_text.parse(archive.read("content.xml"), "content.xml")
    styles = {
        style.get("name"): {name: own for part in style for name, own in part.items()}
        for style in root.iter("style")
    }
    for table in root.iter("table"):
        merged: list[Merged] = []
        yield Grid(table.get("name", ""), _rows(table, styles, merged), merged)


def _rows(table: Element, styles: Mapping[str | None, Style], merged: list[Merged]) -> Iterator[Row]:
    """An empty row or cell may be repeated a million times, to the sheet's edge."""
    by_column = (
        column.get("default-cell-style-name")
        for column in table.iter("table-column")
        for _ in range(int(column.get("number-columns-repeated", 1)))
    )
    defaults = list(islice(by_column, _COLUMNS))
    number = 1
    for row in table.iter("table-row"):
        cells: list[str] = []
        column = 0
        for cell in row:
            times = min(_COLUMNS - column, int(cell.get("number-columns-repeated", 1)))
            style = cell.get("style-name") or (defaults[column] if column < len(defaults) else None)
            if text := _text(cell, styles.get(style, {}), styles):
                cells += [""] * (column - len(cells)) + [text] * times
                if (height := int(cell.get("number-rows-spanned", 1))) > 1:
                    merged.append(Merged(column, number, number + height - 1))
            column += times
        times = int(row.get("number-rows-repeated", 1))
        yield from (Row(number + repeat, list(cells)) for repeat in range(times if cells else 0))
        number += times


def _text(cell: Element, style: Style, styles: Mapping[str | None, Style]) -> str:
    text = joined((styled(_runs(paragraph, style, styles)) for paragraph in cell.iterfind("p")), "\n")
    if cell.get("value-type") == "error":
        return unreadable(text, ERROR)
    if date := cell.get("date-value"):
        is_whole = len(re.findall(r"\w+", text)) != 2
        return shown(
            datetime.datetime.fromisoformat(date), "yyyy-mm-dd" if is_whole else "d-mmm", _look(style)
        )
    if not (number := cell.get("value")):
        return text
    decimals = "".join(re.findall(r"[.,](\d+)\D*$", text)) if float(number) % 1 else ""
    own = Valued(text or number)
    own.value, own.looks = float(number), bytes([_look(style)]) * len(own)
    own.style = f"0.{'0' * len(decimals)}".removesuffix(".") + "%" * text.endswith("%")
    return own


def _runs(element: Element, outer: Style, styles: Mapping[str | None, Style]) -> Iterator[tuple[str, int]]:
    style = {**outer, **styles.get(element.get("style-name"), {})}
    height = style.get("text-position", "0")
    position = "subscript" if height.startswith(("sub", "-")) else None if height[0] == "0" else "superscript"
    spaces = {"s": " " * min(1000, int(element.get("c", 1))), "tab": "\t", "line-break": "\n"}
    yield shifted(spaces.get(element.tag) or element.text or "", position), _look(style)
    for child in element:
        yield from _runs(child, style, styles)
        yield shifted(child.tail or "", position), _look(style)


def _look(style: Style) -> int:
    return sum(look for name, look in _LOOKS.items() if not _PLAIN.fullmatch(style.get(name, "none")))
