"""Word files as they look on the page: with their automatic numbers, and with tracked changes accepted."""

import io
import re
from collections.abc import Iterator
from functools import cache

from reread.formats.documents.lines import Document, Line, broken
from reread.formats.documents.markup import PICTURE
from reread.formats.documents.numbering import Element, Numbering, W, value
from reread.formats.problems import NotQuestions
from reread.formats.styled import Look, cut, joined, shifted, styled
from reread.formats.tables.sheet import Row, Sheet

# The styles of the files that reread writes, in which a paragraph is taken whole, whatever it says.
STYLES = {"passage": "Test Passage", "question": "Test Question", "option": "Test Option"}

_ROLES = {style: role for role, style in STYLES.items()}
_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_LOOKS = {
    "b": Look.BOLD,
    "i": Look.ITALIC,
    "u": Look.UNDERLINE,
    "color": Look.COLOUR,
    "highlight": Look.HIGHLIGHT,
}
_OFF = (None, "0", "false", "none", "auto", "000000")
_CHARACTERS = {f"{W}tab": "\t", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
_UNSEEN = ("del", "moveFrom", "pPr", "Fallback", "txbxContent")
_ONLY_A_LABEL = re.compile(r"\W?\w{1,3}[.)]")


def read(data: bytes, place: str) -> Document:
    import docx

    try:
        file = docx.Document(io.BytesIO(data))
        parts = {link.reltype.rpartition("/")[2]: link for link in file.part.rels.values()}
        numbering = parts["numbering"].target_part.element if "numbering" in parts else None
        reader = _Reader(place, file.styles.element, Numbering(numbering))
        return Document(list(reader.blocks(file.element.body)), reader.tables)
    except Exception as error:  # a broken file can fail in zipfile, in lxml or in python-docx
        raise NotQuestions(f"{place} is a damaged Word file ({error}). Open it and save it again.") from error


class _Reader:
    def __init__(self, place: str, styles: Element, numbering: Numbering) -> None:
        self.place = place
        self.numbering = numbering
        self.styles = {style.get(f"{W}styleId"): style for style in styles.iter(f"{W}style")}
        self.tables: list[Sheet] = []
        self.inherited = cache(self._inherited)

    def blocks(self, parent: Element) -> Iterator[Line]:
        for child in parent:
            if child.tag == f"{W}p":
                for box in child.iter(f"{W}txbxContent"):  # each is stored twice, for old programs
                    if not any(outer.tag.endswith("}Fallback") for outer in box.iterancestors()):
                        yield from self.blocks(box)
                yield from self._paragraph(child)
            elif child.tag == f"{W}tbl":
                yield from self._table(child)
            else:  # such as a content control
                yield from self.blocks(child)

    def _table(self, table: Element) -> Iterator[Line]:
        rows = []
        for number, row in enumerate(table.iterfind(f"{W}tr"), 1):
            cells = [list(self.blocks(cell)) for cell in row.iterfind(f"{W}tc")]
            texts = [joined((line.text for line in cell), "\n") for cell in cells]
            if not any(texts):
                continue
            rows.append(Row(number, texts))
            if all(len(cell) < 2 for cell in cells):
                yield Line(joined(filter(None, texts), "\t"))
                continue
            label = ""
            for first, *rest in filter(None, cells):
                if not rest and _ONLY_A_LABEL.fullmatch(first.text):
                    label = f"{first.text} "
                else:
                    yield from (first._replace(text=joined([label, first.text])), *rest)
                    label = ""
        name = f"table {len(self.tables) + 1}"
        self.tables.append(Sheet(f"{self.place}, {name}", rows, name, "workbook"))

    def _paragraph(self, paragraph: Element) -> Iterator[Line]:
        style = value(paragraph, "pPr", "pStyle")

        def setting(*path: str) -> str | None:
            return value(paragraph, "pPr", *path) or self.inherited(style, "pPr", *path)

        text = cut(styled(self._runs(paragraph, style)))
        label = self.numbering.label(setting("numPr", "numId"), int(setting("numPr", "ilvl") or 0))
        name = value(self.styles.get(style), "name") or ""
        if text and name in _ROLES:
            yield Line(joined([label, text]), role=_ROLES[name])
        elif text:
            is_heading = name.lower().startswith(("heading", "title"))
            yield from broken(joined([label, text]), "heading" if is_heading else "")

    def _runs(self, parent: Element, style: str | None) -> Iterator[tuple[str, int]]:
        for child in parent:
            name = str(child.tag).rpartition("}")[2]
            if child.tag == f"{W}r":
                yield from self._run(child, style)
            elif child.tag == f"{_MATH}oMath":
                yield _formula(child), 0
            elif name not in _UNSEEN:
                yield from self._runs(child, style)

    def _run(self, run: Element, style: str | None) -> Iterator[tuple[str, int]]:
        properties = run.find(f"{W}rPr")
        direct = {} if properties is None else {child.tag: child.get(f"{W}val", "") for child in properties}

        def setting(name: str) -> str | None:
            found = direct.get(W + name, self.inherited(direct.get(f"{W}rStyle"), "rPr", name))
            return self.inherited(style, "rPr", name) if found is None else found

        if setting("vanish") not in _OFF:
            return
        look = sum(look for name, look in _LOOKS.items() if setting(name) not in _OFF)
        for child in run:
            text = (child.text or "") if child.tag == f"{W}t" else _CHARACTERS.get(child.tag, "")
            if child.tag == f"{W}drawing" and child.find(".//{*}pic") is not None:
                text = f"{PICTURE}]"
            yield shifted(text, setting("vertAlign")), look

    def _inherited(self, style: str | None, *path: str) -> str | None:
        for _ in range(10):  # a damaged file may have a circle of styles
            if style not in self.styles:
                return None
            found = value(self.styles[style], *path)
            if found is not None:
                return found
            style = value(self.styles[style], "basedOn")
        return None


def _formula(element: Element) -> str:
    """A formula on one line, with its fractions, powers and roots."""
    name = str(element.tag).removeprefix(_MATH)
    inside = (element.text or "") if name == "t" else "".join(map(_formula, element))
    bracketed = inside if inside.isalnum() else f"({inside})"
    forms = {"num": f"{bracketed}/", "den": bracketed, "rad": f"√{bracketed}", "d": f"({inside})"}
    return forms.get(name) or shifted(inside, {"sup": "superscript", "sub": "subscript"}.get(name))
