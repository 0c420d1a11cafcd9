"""PDF files: the lines of their pages, without running heads, and with the wrapped ones known."""

import ctypes
import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, repeat
from operator import itemgetter
from statistics import median_low
from typing import Any, NamedTuple

from reread.core import limits
from reread.core.errors import RereadError
from reread.formats.documents.lines import Document, Line
from reread.formats.problems import NotQuestions, Problems
from reread.formats.styled import Look, cut, shifted, styled

_MARGIN = 0.09  # of a page's height
_SCANNED_BELOW = 40  # characters on a page that has a picture
_PAGE_NUMBER = re.compile(r"\W*(?:page\s*)?\d+(?:\s*(?:of|/)\s*\d+)?\W*", re.IGNORECASE)
_ONE_AT_A_TIME = threading.Lock()  # PDFium is not safe in threads


class _Printed(NamedTuple):
    text: str
    left: float
    right: float
    bottom: float
    height: float
    in_margin: bool


def read(data: bytes, place: str, problems: Problems) -> Document:
    import pypdfium2

    try:
        with _ONE_AT_A_TIME, pypdfium2.PdfDocument(data) as file:
            if len(file) > limits.PDF_PAGES:
                raise RereadError(f"{place} has more than the limit of {limits.PDF_PAGES:,} pages. Split it.")
            pages, scans = zip(*(_page(file[number]) for number in range(len(file))), strict=True)
    except pypdfium2.PdfiumError as error:
        cause = "is locked with a password" if "password" in str(error).lower() else "is damaged or cut short"
        raise NotQuestions(f"{place} is a PDF that {cause}. Save a new copy, and give that.") from error
    if all(is_scan or not page for page, is_scan in zip(pages, scans, strict=True)):
        raise NotQuestions(
            f"{place} is a scanned PDF: its pages hold no text. Run it through OCR, or give the original."
        )
    if any(scans):
        problems.note(f"{place}: scanned pages cannot be read: {sum(scans)} of {len(pages)}.")
    return Document(list(_flowing(_without_running_heads(pages))))


def _page(page: Any) -> tuple[list[_Printed], bool]:
    """A page's lines, and whether it is a scan."""
    from pypdfium2 import raw

    text = page.get_textpage()
    page_height = page.get_height()
    lines = []
    characters = [chr(min(raw.FPDFText_GetUnicode(text, i), 0x10FFFF)) for i in range(text.count_chars())]
    for found in re.finditer(r"\S[^\r\n]*", "".join(characters)):
        first = found.start()
        last = first + len(found[0].rstrip()) - 1
        left, bottom, _, top = text.get_charbox(first, loose=True)
        right = text.get_charbox(last, loose=True)[2]
        in_margin = not _MARGIN < bottom / page_height < 1 - _MARGIN
        if words := cut(styled(_words(text, found))):
            lines.append(_Printed(words, left, right, bottom, top - bottom, in_margin))
    is_bare = sum(len(line.text) for line in lines) < _SCANNED_BELOW
    is_scan = is_bare and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    page.close()
    return lines, is_scan


def _words(text: Any, line: re.Match[str]) -> Iterator[tuple[str, int]]:
    from pypdfium2 import raw

    name = ctypes.create_string_buffer(128)
    red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
    for word in re.finditer(r"\s*(\S+)", line[0]):
        start = line.start() + word.start(1)
        raw.FPDFText_GetFontInfo(text, start, name, len(name), None)
        raw.FPDFText_GetFillColor(text, start, red, green, blue, alpha)
        look = _look(name.value.lower(), (red.value, green.value, blue.value))
        letters = list(word[1])
        if len(letters) > 1 and any(map(str.isdigit, letters)):
            boxes = [text.get_charbox(start + place, loose=True) for place in range(len(letters))]
            runs = groupby(zip(letters, map(_position, boxes, repeat(boxes[0])), strict=True), itemgetter(1))
            letters = [shifted("".join(letter for letter, _ in run), position) for position, run in runs]
        yield word[0][: -len(word[1])] + "".join(map(_spelt, "".join(letters))), look


def _look(font: bytes, colour: tuple[int, int, int]) -> int:
    has = {
        Look.BOLD: re.search(b"bold|black|heavy|cmbx", font),
        Look.ITALIC: re.search(b"italic|oblique", font),
        Look.COLOUR: max(colour) - min(colour) > 60,
    }
    return sum(look for look, found in has.items() if found)


def _position(box: Sequence[float], first: Sequence[float]) -> str | None:
    if box[3] - box[1] > 0.8 * (first[3] - first[1]):
        return None
    return "superscript" if box[1] + box[3] > first[1] + first[3] else "subscript"


def _spelt(character: str) -> str:
    """A ligature as its letters. PDFium writes a hyphen that ends a line as a control character."""
    if "\ufb00" <= character <= "\ufb06":
        return unicodedata.normalize("NFKC", character)
    if character == "\uf0b7":
        return "•"
    return character if character.isprintable() else ""


def _without_running_heads(pages: Sequence[list[_Printed]]) -> list[list[_Printed]]:
    def form(line: _Printed) -> tuple[str, int]:
        return re.sub(r"\d+", "0", line.text), round(line.bottom)

    seen = Counter(head for page in pages for head in {form(line) for line in page if line.in_margin})

    def is_running(line: _Printed) -> bool:
        repeats = seen[form(line)] >= max(2, len(pages) / 3) and not re.match(r"\W?\w{1,3}[.)]\s", line.text)
        return line.in_margin and (repeats or bool(_PAGE_NUMBER.fullmatch(line.text)))

    return [[line for line in page if not is_running(line)] for page in pages]


def _flowing(pages: Sequence[list[_Printed]]) -> Iterator[Line]:
    """A line is wrapped if its first word had no room on the line above, which is no further than usual."""
    lines = [line for page in pages for line in page]
    drops = ((above.bottom - line.bottom, line) for above, line in pairwise(lines))
    steps = sorted(drop for drop, line in drops if drop > line.height / 2)
    usual = steps[len(steps) // 10] if steps else 0
    body = median_low(line.height for line in lines) if lines else 0
    for number, line in enumerate(lines):
        role = "heading" if line.height > 1.15 * body else ""
        above = lines[number - 1]
        if not number or abs(above.height - line.height) > 0.1 * body:
            yield Line(line.text, role=role)
            continue
        near = lines[max(0, number - 30) : number + 30]
        edge = max(other.right for other in near if abs(other.left - above.left) < 5 * body + 1)
        word = (len(line.text.split()[0]) + 3) * abs(line.right - line.left) / len(line.text)
        follows = above.bottom - line.bottom < 1.25 * usual
        wrapped = line.text[0].islower() or (follows and above.right + word > edge and len(above.text) > 25)
        yield Line(line.text, follows or wrapped, wrapped, role)
