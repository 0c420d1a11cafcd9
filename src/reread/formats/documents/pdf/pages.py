"""One page of a PDF, as rows of words with their places. All that touches PDFium is here."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from statistics import median_low, mode
from typing import Any, NamedTuple

from reread.formats.documents import symbols
from reread.formats.documents.pdf import ligatures
from reread.formats.styled import Look, joined, shifted, with_look
from reread.text.lexicon import uses_in_a_million

PICTURE = "[picture]"

_WORD = re.compile(r"[^\s\x02\ufffe]+[\x02\ufffe]?")  # PDFium ends a hyphenated line with one of those
_UNUSUAL = re.compile(r"[\x00-\x1f\x7f-\x9f\xad\u200b-\u200f\ud800-\uf8ff\ufb00-\ufb06\ufeff-\uffff]")
_NUMBER_AND_WORD = re.compile(r"\d+(?=\D)")
_WIDE_GAP = 1.2  # heights of the type. It parts cells or columns
_SMALLEST_PICTURE = 40  # points on each side
_MOST_WORDS_ON_A_SCAN = 25  # such as a running head that was added later
_SMALLEST_SCAN = 0.25  # of the page's area

Box = tuple[float, float, float, float]  # left, bottom, right and top


class Row(NamedTuple):
    """Words that stand side by side. Its sides are in points from the page's lower left corner."""

    text: str
    left: float
    bottom: float
    right: float
    top: float
    cells: tuple["Row", ...] = ()  # its parts, if there are wide gaps in it

    @property
    def height(self) -> float:
        return self.top - self.bottom

    def is_level_with(self, other: "Row") -> bool:
        overlap = min(self.top, other.top) - max(self.bottom, other.bottom)
        return overlap > 0.5 * min(self.height, other.height)


class Page(NamedTuple):
    rows: list[Row]  # in the order in which they are stored
    pictures: list[Row]
    sideways: str  # such as a credit along the edge of a photograph
    bottom: float
    top: float
    is_scan: bool

    @property
    def has_text(self) -> bool:
        return bool(self.rows)


def read(page: Any) -> Page:
    reader = _TextReader(page.get_textpage())
    left, bottom, right, top = _turned(page.get_bbox(), reader.turns)
    shown = [
        (word, is_upright) for word, is_upright in reader.words() if bottom < word.top and word.bottom < top
    ]
    words = [word for word, is_upright in shown if is_upright]
    sideways = joined((word.text for word, is_upright in shown if not is_upright), " ")
    images = [Row(PICTURE, *_turned(box, reader.turns)) for box in _images(page)]
    covered = sum((image.right - image.left) * image.height for image in images)
    is_bare = len(words) <= _MOST_WORDS_ON_A_SCAN and covered > _SMALLEST_SCAN * (right - left) * (
        top - bottom
    )
    is_scan = is_bare and _looks_like_paper(page)
    page.close()
    pictures = [image for image in images[:20] if not any(_covers(image, word) for word in words)]
    return Page(list(_rows(words)), pictures, sideways, bottom, top, is_scan)


def side_by_side(cells: Sequence[Row]) -> Row:
    """One row of some cells, with tabs between them."""
    if len(cells) == 1:
        return cells[0]
    widest = max(cells, key=lambda cell: len(cell.text))
    text = joined((cell.text for cell in cells), "\t")
    return Row(text, cells[0].left, widest.bottom, cells[-1].right, widest.top, tuple(cells))


def _rows(words: Sequence[Row]) -> Iterator[Row]:
    """PDFium's own line breaks are not used, since it misses some."""
    cells: list[list[Row]] = []
    for word in words:
        before = cells[-1][-1] if cells else None
        if before and not (word.is_level_with(before) and word.left > before.left - 8 * word.height):
            yield side_by_side([_cell(cell) for cell in cells])
            cells = []
        if cells and word.left - cells[-1][-1].right < _WIDE_GAP * word.height:
            cells[-1].append(word)
        else:
            cells.append([word])
    if cells:
        yield side_by_side([_cell(cell) for cell in cells])


def _cell(words: Sequence[Row]) -> Row:
    text = joined((word.text for word in words), " ")
    if len(words) > 1 and _is_drop_capital(words[0], words[1]):
        text = joined([words[0].text, joined((word.text for word in words[1:]), " ")])
    left = min(words[0].left, words[-1].left)  # Arabic runs from the right
    right = max(words[0].right, words[-1].right)
    bottom = median_low(word.bottom for word in words)
    return Row(text, left, bottom, right, median_low(word.top for word in words))


def _is_drop_capital(letter: Row, rest: Row) -> bool:
    """Whether a large first letter belongs to the next word, as in "A nimals" and not in "A cat"."""
    if not (len(letter.text) == 1 and letter.text.isupper() and letter.height > 2 * rest.height):
        return False
    ending = rest.text.strip(",;:.").lower()
    return letter.text not in "AI" or uses_in_a_million(letter.text + ending) > uses_in_a_million(ending)


class _TextReader:
    """Reads the words of one page, turned so that most of them are upright."""

    def __init__(self, text_page: Any) -> None:
        from pypdfium2 import raw

        self.raw = raw
        self.text_page = text_page
        self.handle = text_page.raw
        self.edges = raw.FS_RECTF()
        self.count = text_page.count_chars()
        sample = range(0, self.count, self.count // 25 + 1)
        self.turns = mode([self._turns_of(index) for index in sample] or [0])
        self.sizes: dict[tuple[bytes, float], float] = {}

    def words(self) -> Iterator[tuple[Row, bool]]:
        """Each word, and whether it is upright."""
        raw = self.raw
        codes = [raw.FPDFText_GetUnicode(self.handle, index) for index in range(self.count)]
        font = ctypes.create_string_buffer(128)
        colour = [ctypes.c_uint() for _ in range(4)]
        for word in _WORD.finditer("".join([chr(min(code, 0x10FFFF)) for code in codes])):
            start, end = word.span()
            raw.FPDFText_GetFontInfo(self.handle, start, font, len(font), None)
            raw.FPDFText_GetFillColor(self.handle, start, *colour)
            text = word[0]
            if len(text) > 1 and not text.isalpha() and any(map(str.isdigit, text)):
                text = _with_powers(text, [self._box(index) for index in range(start, end)])
            if _UNUSUAL.search(text):
                text = ligatures.restored(text)
                text = "".join(_spelt(character, font.value.decode(errors="ignore")) for character in text)
            left, bottom, _, top = self._box(start)
            _, last_bottom, right, _ = self._box(end - 1)
            if text and top > bottom:
                size = self._size(start, font.value, top - bottom)
                look = _look(font.value, colour[0].value, colour[1].value, colour[2].value)
                is_upright = (right - left > size and last_bottom == bottom) or self._turns_of(
                    start
                ) == self.turns
                yield Row(with_look(text, look), left, bottom, max(left, right), bottom + size), is_upright

    def _box(self, index: int) -> Box:
        self.raw.FPDFText_GetLooseCharBox(self.handle, index, self.edges)
        return _turned((self.edges.left, self.edges.bottom, self.edges.right, self.edges.top), self.turns)

    def _matrix(self, index: int) -> Any:
        matrix = self.raw.FS_MATRIX()
        self.raw.FPDFText_GetMatrix(self.handle, index, matrix)
        return matrix

    def _turns_of(self, index: int) -> int:
        """How many quarter turns to the left a character's line has."""
        matrix = self._matrix(index)
        return round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 4

    def _size(self, index: int, font: bytes, height: float) -> float:
        """The height of a line in this type. Its box will not do, since some fonts have far taller ones."""
        key = (font, round(height, 1))
        if key not in self.sizes:
            matrix = self._matrix(index)
            size = abs(self.raw.FPDFText_GetFontSize(self.handle, index)) * math.hypot(matrix.c, matrix.d)
            self.sizes[key] = 1.1 * size if height / 3 < size < 3 * height else height
        return self.sizes[key]


def _turned(box: Box, turns: int) -> Box:
    for _ in range(turns):
        left, bottom, right, top = box
        box = (bottom, -right, top, -left)
    return box


@lru_cache(maxsize=1024)
def _look(font: bytes, *colour: int) -> int:
    has = {
        Look.BOLD: re.search(b"(?i)bold|black|heavy|cmbx", font),
        Look.ITALIC: re.search(b"(?i)italic|oblique", font),
        Look.COLOUR: max(colour) - min(colour) > 60,
    }
    return sum(look for look, found in has.items() if found)


def _with_powers(word: str, boxes: Sequence[Box]) -> str:
    """A word whose small raised or lowered characters are written as such."""
    _, bottom, _, top = next(box for letter, box in zip(word, boxes, strict=True) if letter.isalnum())

    def position(box: Box) -> str | None:
        if box[3] - box[1] > 0.8 * (top - bottom):
            return None
        return "superscript" if box[1] + box[3] > bottom + top else "subscript"

    if (number := _NUMBER_AND_WORD.match(word)) and boxes[number.end()][0] - boxes[number.end() - 1][
        2
    ] > 0.15 * (top - bottom):
        return f"{number[0]} {word[number.end() :]}"  # PDFium misses the space after some questions' numbers
    runs = groupby(zip(word, map(position, boxes), strict=True), itemgetter(1))
    return joined(shifted("".join(letter for letter, _ in run), where) for where, run in runs)


def _spelt(character: str, font: str) -> str:
    if character in "\x02\ufffe":
        return "-"
    if "\ufb00" <= character <= "\ufb06":  # a ligature
        return unicodedata.normalize("NFKC", character)
    if symbols.is_private(character):
        return symbols.character(ord(character), font).strip()
    return character if character.isprintable() else ""


def _images(page: Any) -> Iterator[Box]:
    from pypdfium2 import raw

    sides = [ctypes.c_float() for _ in range(4)]
    for index in range(raw.FPDFPage_CountObjects(page.raw)):
        found = raw.FPDFPage_GetObject(page.raw, index)
        kind = raw.FPDFPageObj_GetType(found)
        if kind == raw.FPDF_PAGEOBJ_FORM and raw.FPDFFormObj_CountObjects(found) == 1:  # which only wraps it
            kind = raw.FPDFPageObj_GetType(raw.FPDFFormObj_GetObject(found, 0))
        if kind == raw.FPDF_PAGEOBJ_IMAGE and raw.FPDFPageObj_GetBounds(found, *sides):
            left, bottom, right, top = (side.value for side in sides)
            if min(right - left, top - bottom) >= _SMALLEST_PICTURE:
                yield left, bottom, right, top


def _covers(image: Row, word: Row) -> bool:
    """Whether the word is well inside the image, which is then only a background."""
    inset = image.height / 5
    return image.left < word.left < image.right and image.bottom + inset < word.bottom < image.top - inset


def _looks_like_paper(page: Any) -> bool:
    """Whether the page is mostly one light shade, as a scanned text is and a photograph is not."""
    import numpy as np

    shades = page.render(scale=200 / max(page.get_size()), grayscale=True).to_numpy()
    paper = np.median(shades)
    return bool(paper > 150 and np.mean(shades > paper - 60) > 0.8)
