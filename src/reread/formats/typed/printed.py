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


def write(questions: Sequence[Question], seed: int = 0, title: str = "Quiz") -> bytes:
    import docx

    file, asked = docx.Document(), []
    file.core_properties.author, file.core_properties.comments = "", ""
    _add_styles(file)

    def add(text: str, style: str) -> Any:
        """python-docx's own way to append and to set a style searches the whole file each time."""
        paragraph = end.insert_paragraph_before("\n".join(map(writable, text.strip().splitlines())))
        paragraph._p.style = STYLES.get(style, style).replace(" ", "")
        return paragraph

    file.add_heading(writable(title), 1)
    file.add_paragraph(f"Name: {'_' * 32}    Date: {'_' * 16}")
    end = file.add_paragraph()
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
            add(f"{a}.\t{b.strip()}", "option") for a, b in zip(ascii_uppercase, item.options, strict=False)
        ]
        options[-1].paragraph_format.keep_with_next = False
    add("Answer key", "Heading 1").paragraph_format.page_break_before = True
    for number, question in enumerate(asked, 1):
        key = ", ".join(ascii_uppercase[index] for index in question.correct or ())
        key = key or (NOT_KNOWN if question.correct is None else NONE_RIGHT)
        reason = " ".join(writable(exam.feedback(question)).split())
        add(f"{number}.\t{key}" + f" — {reason}" * bool(reason), "Test Key")
    file.element.body.remove(end._p)
    file.save(data := io.BytesIO())
    return data.getvalue()


def _add_styles(file: Any) -> None:
    from docx.enum.style import WD_STYLE_TYPE
    from docx.shared import Pt, RGBColor

    file.styles["Normal"].font.name, file.styles["Heading 1"].font.color.rgb = "Calibri", RGBColor(0, 0, 0)
    # In points: the indent, how far the label hangs out of it, and the space above.
    layouts = {STYLES["passage"]: (0, 0, 10), STYLES["question"]: (24, 24, 12), STYLES["option"]: (44, 20, 2)}
    for name, (indent, hanging, above) in (
        layouts | {"Test Note": (24, 0, 0), "Test Key": (24, 24, 6)}
    ).items():
        style = file.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style, style.font.italic, form = (
            file.styles["Normal"],
            name == "Test Note",
            style.paragraph_format,
        )
        form.left_indent, form.first_line_indent = Pt(indent), Pt(-hanging)
        form.space_before, form.space_after = Pt(above), Pt(0)
        form.keep_with_next = name not in (STYLES["passage"], "Test Key")
