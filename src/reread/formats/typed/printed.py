"""A test as a Word file to print, with its key on the last page."""

import io
from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

from reread.core.question import Question
from reread.formats import exam
from reread.formats.documents.markup import writable
from reread.formats.documents.word import STYLES
from reread.formats.typed.answer_key import NONE_RIGHT, NOT_KNOWN

# For each style, in points: the indent, how far the label hangs out of it, and the space above.
_LAYOUTS = {
    STYLES["passage"]: (0, 0, 10),
    STYLES["question"]: (24, 24, 12),
    STYLES["option"]: (44, 20, 2),
    "Test Note": (24, 0, 0),
    "Test Key": (24, 24, 6),
}


def write(questions: Sequence[Question], seed: int = 0, title: str = "Quiz") -> bytes:
    import docx

    file = docx.Document()
    file.core_properties.author = ""
    file.core_properties.comments = ""
    _add_styles(file)

    def add(text: str, style: str) -> Any:
        """Add a paragraph. python-docx's usual way searches the whole file each time."""
        paragraph = end.insert_paragraph_before("\n".join(map(writable, text.strip().splitlines())))
        paragraph._p.style = STYLES.get(style, style).replace(" ", "")
        return paragraph

    file.add_heading(writable(title), 1)
    file.add_paragraph(f"Name: {'_' * 32}    Date: {'_' * 16}")
    end = file.add_paragraph()
    asked = []
    for item in exam.items(questions, seed):
        if isinstance(item, str):
            for paragraph in filter(str.strip, item.split("\n\n")):
                add(paragraph, "passage")
            continue
        asked.append(item)
        add(f"{len(asked)}.\t{item.question.strip()}", "question")
        if item.multiple:
            add("Select all that apply.", "Test Note")
        options = [
            add(f"{letter}.\t{option.strip()}", "option")
            for letter, option in zip(ascii_uppercase, item.options, strict=False)
        ]
        options[-1].paragraph_format.keep_with_next = False
    add("Answer key", "Heading 1").paragraph_format.page_break_before = True
    for number, question in enumerate(asked, 1):
        key = ", ".join(ascii_uppercase[index] for index in question.correct or ())
        key = key or (NOT_KNOWN if question.correct is None else NONE_RIGHT)
        reason = " ".join(writable(exam.feedback(question)).split())
        add(f"{number}.\t{key} — {reason}" if reason else f"{number}.\t{key}", "Test Key")
    file.element.body.remove(end._p)
    data = io.BytesIO()
    file.save(data)
    return data.getvalue()


def _add_styles(file: Any) -> None:
    from docx.enum.style import WD_STYLE_TYPE
    from docx.shared import Pt, RGBColor

    file.styles["Normal"].font.name = "Calibri"
    file.styles["Heading 1"].font.color.rgb = RGBColor(0, 0, 0)
    for name, (indent, hanging, above) in _LAYOUTS.items():
        style = file.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style = file.styles["Normal"]
        style.font.italic = name == "Test Note"
        form = style.paragraph_format
        form.left_indent = Pt(indent)
        form.first_line_indent = Pt(-hanging)
        form.space_before = Pt(above)
        form.space_after = Pt(0)
        form.keep_with_next = name not in (STYLES["passage"], "Test Key")
