"""A test as a Word file to print, with its key on a page of its own."""

import io
from collections.abc import Iterator, Sequence
from itertools import count
from string import ascii_uppercase
from typing import Any

from reread.core.question import Question
from reread.formats import handout
from reread.formats.documents.word import STYLES
from reread.formats.handout import HandoutConfig
from reread.formats.pictures import Picture
from reread.formats.platforms import export
from reread.formats.platforms.export import Entry, Section
from reread.formats.styled import Look, Run, cut, joined, runs_of, split
from reread.formats.typed.answer_key import NONE_RIGHT, NOT_KNOWN
from reread.formats.xml_text import writable
from reread.text.sentences import can_end_a_paragraph

_CODE_STYLE = "Test Code"
# For each style, in points: the indent, how far the label hangs out of it, and the space above.
_LAYOUTS = {
    "Test Name": (0, 0, 18),
    STYLES["passage"]: (0, 0, 10),
    STYLES["question"]: (24, 24, 12),
    STYLES["option"]: (44, 20, 2),
    "Test Note": (24, 0, 0),
    "Test Key": (24, 24, 6),
    "Test Feedback": (24, 0, 2),
}
_MAY_END_A_PAGE = (STYLES["passage"], "Test Key", "Test Feedback")
_FONT_SETTINGS = {
    Look.BOLD: "bold",
    Look.ITALIC: "italic",
    Look.UNDERLINE: "underline",
    Look.RAISED: "superscript",
    Look.LOWERED: "subscript",
}
_FEEDBACK_LEADS = {
    "feedback_right": "If right",
    "feedback_partial": "If partly right",
    "feedback_wrong": "If wrong",
}
_MARGIN = 20  # millimetres
_NUMBER_WIDTH = 28  # points, for a paragraph's number
_LONGEST_HEADING = 100  # characters
_LARGEST_PICTURE = (510, 640)  # pixels, which fit beside an option's letter and on one page
_UNITS_IN_A_PIXEL = 9525


def write(
    questions: Sequence[Question], seed: int = 0, title: str = "Quiz", config: HandoutConfig | None = None
) -> bytes:
    """Each version starts a page, and the keys come after them all, so that they are easily kept back."""
    config = config or HandoutConfig()
    paper = _Paper(config.millimetres)
    versions = {}
    for number, letter in enumerate(ascii_uppercase[: config.versions]):
        name = f", version {letter}" if config.versions > 1 else ""
        versions[name] = export.sections(handout.version(questions, number, seed), seed)
    for name, sections in versions.items():
        paper.start_part(f"{title}{name}", footer=f"{title}{name}")
        paper.add(f"Name: {'_' * 32}    Date: {'_' * 16}", "Test Name")
        _add_test(paper, sections)
    for name, sections in versions.items():
        paper.start_part(f"Answer key{name}", footer=f"{title}{name}, key")
        _add_key(paper, sections)
    return paper.saved()


def _add_test(paper: "_Paper", sections: Sequence[Section]) -> None:
    entries = [entry for section in sections for entry in section.entries]
    shows_marks = any(entry.details.marks not in (None, 1) for entry in entries)
    numbers = count(1)
    for section in sections:
        for label, paragraph in _paragraphs(section):
            added = paper.add(paragraph, STYLES["passage"], label)
            if _has_numbers(section):
                paper.hang(added, has_label=bool(label))
        for entry in section.entries:
            _add_question(paper, next(numbers), entry, shows_marks=shows_marks)


def _add_key(paper: "_Paper", sections: Sequence[Section]) -> None:
    numbers = count(1)
    for section in sections:
        paragraphs = [(label, " ".join(text.split())) for label, text in _paragraphs(section) if label]
        for entry in section.entries:
            settling = entry.details.feedback
            place = next((label for label, text in paragraphs if settling and settling in text), "")
            paper.add(_key_line(entry, place), "Test Key", f"{next(numbers)}.")
            for remark in _remarks(entry):
                paper.add(remark, "Test Feedback")


def _has_numbers(section: Section) -> bool:
    """Only a quiz that reread wrote. Another test may number its paragraphs in a way of its own."""
    is_quiz = any(entry.question.meta.get("kind") for entry in section.entries)
    return is_quiz and "\n\n" in section.passage


def _paragraphs(section: Section) -> Iterator[tuple[str, str]]:
    """Each paragraph of the passage, after its number. A heading has none."""
    has_numbers = _has_numbers(section)
    numbers = count(1)
    for paragraph in filter(str.strip, split(section.passage, "\n\n")):
        is_heading = len(paragraph) < _LONGEST_HEADING and not can_end_a_paragraph(paragraph)
        yield (f"[{next(numbers)}]" if has_numbers and not is_heading else ""), paragraph


def can_show(shown: Picture) -> bool:
    """Whether a Word file can hold the picture: it is at hand, whole, and of a kind that Word knows."""
    return _own_size(shown) is not None


def _add_question(paper: "_Paper", number: int, entry: Entry, *, shows_marks: bool) -> None:
    paper.add(entry.details.question, STYLES["question"], f"{number}.")
    notes = ["Select all that apply."] if entry.question.multiple else []
    if shows_marks:
        marks = 1 if entry.details.marks is None else entry.details.marks
        notes.append("1 mark." if marks == 1 else f"{marks:g} marks.")
    if notes:
        paper.add(" ".join(notes), "Test Note")
    for letter, option in zip(ascii_uppercase, entry.details.options, strict=False):
        last = paper.add(option.text, STYLES["option"], f"{letter}.")
    last.paragraph_format.keep_with_next = False


def _key_line(entry: Entry, paragraph_number: str) -> str:
    correct = entry.question.correct
    key = ", ".join(ascii_uppercase[index] for index in correct or ())
    key = key or (NOT_KNOWN if correct is None else NONE_RIGHT)
    reason = cut(entry.details.feedback)
    if paragraph_number:
        reason = joined([reason, paragraph_number], " ")
    return joined([key, reason], " — ") if reason else key


def _remarks(entry: Entry) -> Iterator[str]:
    """What else the marker is told: part credit, and the feedback on options and outcomes."""
    details = entry.details
    if details.credits:
        shares = zip(ascii_uppercase, details.credits, strict=False)
        yield "Credit: " + ", ".join(f"{letter} {100 * share:.4g}%" for letter, share in shares)
    leads = [
        (letter, option.feedback) for letter, option in zip(ascii_uppercase, details.options, strict=False)
    ]
    leads += [(lead, details.feedbacks[kind]) for kind, lead in _FEEDBACK_LEADS.items()]
    for lead, text in leads:
        if text.strip():
            yield joined([lead, cut(text)], ": ")


class _Paper:
    """A Word file while it is written."""

    def __init__(self, millimetres: tuple[float, float]) -> None:
        import docx
        from docx.shared import Mm

        self.file: Any = docx.Document()
        self.file.core_properties.author = ""
        self.file.core_properties.comments = ""
        _add_styles(self.file)
        page = self.file.sections[0]
        page.page_width, page.page_height = map(Mm, millimetres)
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(_MARGIN)
        page.footer_distance = Mm(_MARGIN / 2)
        self.end: Any = None  # an empty paragraph, before which the others are added

    def start_part(self, heading: str, footer: str) -> None:
        """Start a new page, with a footer that tells the sheets apart once they are copied."""
        if self.end is not None:
            self.file.element.body.remove(self.end._p)
            self.file.add_section()
        _set_footer(self.file.sections[-1], footer)
        self.file.add_heading(writable(heading), 1)
        self.end = self.file.add_paragraph()

    def hang(self, paragraph: Any, *, has_label: bool) -> None:
        """Set a paragraph in from the margin, where the numbers stand. One that has none is a heading."""
        from docx.shared import Pt

        paragraph.paragraph_format.left_indent = Pt(_NUMBER_WIDTH)
        if has_label:
            paragraph.paragraph_format.first_line_indent = Pt(-_NUMBER_WIDTH)
            return
        paragraph.paragraph_format.keep_with_next = True
        for run in paragraph.runs:
            run.bold = True

    def add(self, text: str, style: str, label: str = "") -> Any:
        """Add a paragraph. python-docx's usual ways to add one and to style it search the whole file."""
        paragraph = self.end.insert_paragraph_before(f"{label}\t" if label else "")
        paragraph._p.style = style.replace(" ", "")
        for run in runs_of(cut(text)):
            _add_run(paragraph, run)
        return paragraph

    def saved(self) -> bytes:
        self.file.element.body.remove(self.end._p)
        data = io.BytesIO()
        self.file.save(data)
        return data.getvalue()


def _set_footer(section: Any, text: str) -> None:
    """The text and the page's number, which counts from 1 in each section."""
    from docx.oxml import OxmlElement
    from docx.oxml.ns import qn

    if section._sectPr.find(qn("w:pgNumType")) is None:  # a new section starts as a copy of the last
        section._sectPr.find(qn("w:pgMar")).addnext(OxmlElement("w:pgNumType", {qn("w:start"): "1"}))
    section.footer.is_linked_to_previous = False
    paragraph = section.footer.paragraphs[0]
    paragraph.add_run(f"{writable(text)}, page ")
    paragraph._p.append(OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"}))


def _add_run(paragraph: Any, run: Run) -> None:
    from docx.enum.text import WD_COLOR_INDEX

    if run.picture and can_show(run.picture):
        width, height = (round(pixels * _UNITS_IN_A_PIXEL) for pixels in _printed_size(run.picture))
        shape = paragraph.add_run().add_picture(io.BytesIO(run.picture.data), width, height)
        shape._inline.docPr.set("descr", writable(run.description))
        return
    added = paragraph.add_run(writable(run.unshifted.replace("\r\n", "\n")))
    for look, setting in _FONT_SETTINGS.items():
        if run.look & look:
            setattr(added.font, setting, True)
    if run.look & Look.HIGHLIGHT:
        added.font.highlight_color = WD_COLOR_INDEX.YELLOW
    if run.look & Look.CODE:
        added._r.style = _CODE_STYLE.replace(" ", "")


def _own_size(shown: Picture) -> tuple[int, int] | None:
    from docx.image.image import Image

    try:
        image = Image.from_blob(shown.data)
    except Exception:  # its parsers fail in many ways on a damaged picture
        return None
    return (image.px_width, image.px_height) if image.px_width > 0 and image.px_height > 0 else None


def _printed_size(shown: Picture) -> tuple[float, float]:
    """The size in pixels that its test gave it, or else its own, made smaller if the page needs that."""
    own_width, own_height = _own_size(shown) or (1, 1)
    width = shown.width or own_width * (shown.height or own_height) / own_height
    height = shown.height or own_height * width / own_width
    widest, tallest = _LARGEST_PICTURE
    scale = min(1, widest / width, tallest / height)
    return width * scale, height * scale


def _add_styles(file: Any) -> None:
    from docx.enum.style import WD_STYLE_TYPE
    from docx.shared import Pt, RGBColor

    file.styles["Normal"].font.name = "Calibri"
    file.styles["Footer"].font.size = Pt(9)
    file.styles["Heading 1"].font.color.rgb = RGBColor(0, 0, 0)
    code = file.styles.add_style(_CODE_STYLE, WD_STYLE_TYPE.CHARACTER)
    code.font.name = "Courier New"
    code.font.size = Pt(10)
    for name, (indent, hanging, above) in _LAYOUTS.items():
        style = file.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style = file.styles["Normal"]
        style.font.italic = name == "Test Note"
        form = style.paragraph_format
        form.left_indent = Pt(indent)
        form.first_line_indent = Pt(-hanging)
        form.space_before = Pt(above)
        form.space_after = Pt(0)
        form.keep_with_next = name not in _MAY_END_A_PAGE
        form.keep_together = name != STYLES["passage"]
        form.widow_control = True
