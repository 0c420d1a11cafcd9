"""xlsx workbooks, with each cell as its author sees it."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import repeat
from typing import Any

from reread.core import limits
from reread.core.errors import RereadError
from reread.formats.problems import NotQuestions
from reread.formats.sources import check_unpacked
from reread.formats.tables.sheet import Row, Sheet, Unreadable

_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")
_AS_TEXT = "Format the cell as Text and type it again."


def sheets(data: bytes, place: str) -> list[Sheet]:
    import openpyxl  # slow to import, and most runs never need it

    try:
        with warnings.catch_warnings(
            action="ignore"
        ):  # about styles and extensions, which do not matter here
            has_formulas = _inspect(data, place)
            values = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            formulas = openpyxl.load_workbook(io.BytesIO(data), read_only=True) if has_formulas else None
            return [
                Sheet(
                    f"{place}, sheet {s.title!r}",
                    list(_rows(s, formulas and formulas[s.title])),
                    s.title,
                    "workbook",
                )
                for s in values.worksheets
            ]
    except RereadError:
        raise
    except Exception as error:  # a broken workbook can fail in zipfile, in the XML parser or in openpyxl
        raise RereadError(f"{place} is a damaged workbook ({error}). Open it and save it again.") from error


def _inspect(data: bytes, place: str) -> bool:
    """Check that this is a workbook within the limits, and say whether it has formulas."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        check_unpacked(place, len(members), sum(member.file_size for member in members))
        if not any(member.filename.startswith("xl/") for member in members):
            raise NotQuestions(f"{place} is not an xlsx workbook. Save it as xlsx or CSV, or name it .zip.")
        return any(
            _FORMULA.search(archive.read(m)) for m in members if m.filename.startswith("xl/worksheets/")
        )


def _rows(values: Any, formulas: Any) -> Iterator[Row]:
    for sheet in filter(None, (values, formulas)):
        sheet.reset_dimensions()  # some programs state the wrong size, and rows past it would be lost
    count = 0
    for number, (cells, typed) in enumerate(
        zip(values.rows, formulas.rows if formulas else repeat(()), strict=False), 1
    ):
        if (count := count + len(cells) + 1) > limits.SHEET_CELLS:
            raise RereadError(
                f"Sheet {values.title!r} has more than the limit of {limits.SHEET_CELLS:,} cells."
            )
        texts = list(map(_text, cells))
        for index, cell in enumerate(typed):
            if cell.data_type == "f" and cells[index].value is None and cells[index].data_type == "n":
                texts[index] = _unreadable(str(cell.value), f"a formula that has no saved result. {_AS_TEXT}")
        if any(text.strip() for text in texts):
            yield Row(number, texts)


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if cell.data_type == "e":
        return _unreadable(value, f"a spreadsheet's error value. {_AS_TEXT}")
    if isinstance(value, str):
        unescaped = re.sub(r"_x(00[01][0-9A-Fa-f])_", lambda match: chr(int(match[1], 16)), value)
        return unescaped.replace("\r\n", "\n")
    if isinstance(value, bool):
        return str(value).upper()
    # Without its colours, locale and padding, and with only the part for positive numbers.
    style = re.sub(r'\[\$([^-\]]*)[^\]]*\]|\[[^\]]*\]|[_*].|["\\]', r"\1", cell.number_format or "").split(
        ";"
    )[0]
    return _number(value, style) if isinstance(value, int | float) else _moment(value, style.lower())


def _number(value: float, style: str) -> str:
    if fraction := re.search(r"\?+/(\?+|\d+)", style):
        from fractions import Fraction

        largest = int(fraction[1].replace("?", "9"))
        whole, part = divmod(Fraction(abs(value)).limit_denominator(largest), 1)
        return "-" * (value < 0) + (" ".join(str(term) for term in (whole, part) if term) or "0")
    if not (match := re.fullmatch(r"([^#0]*)([#0,]+)(?:\.(0+))?([^#0]*)", style)):
        return f"{value:.15g}"
    before, digits, decimals, after = match.groups("")
    size = abs(value) * (100 if "%" in after else 1)
    width = digits.count("0") + bool(decimals) + len(decimals)
    return (
        f"{'-' * (value < 0)}{before}{size:0{width}{',' * (',' in digits)}.{len(decimals)}f}{after}".strip()
    )


def _moment(value: Any, style: str) -> str:
    if isinstance(value, datetime.timedelta):
        hours, seconds = divmod(round(value.total_seconds()), 3600)
        return f"{hours}:{seconds // 60:02}" + (f":{seconds % 60:02}" if seconds % 60 else "")
    if isinstance(value, datetime.time):
        hour, half = (value.hour % 12 or 12, f" {value:%p}") if "am/pm" in style else (value.hour, "")
        return f"{hour}:{value:%M}" + (f":{value:%S}" if value.second else "") + half
    written = str(value).removesuffix(" 00:00:00")
    if "d" in style and "y" in style:
        return written
    # This is what a spreadsheet makes of 1/2 or 3-4, and what was typed is lost.
    return _unreadable(written, f"a date that the spreadsheet made of something like 1/2 or 3-4. {_AS_TEXT}")


def _unreadable(text: str, problem: str) -> Unreadable:
    cell = Unreadable(text)
    cell.problem = problem
    return cell
