"""Moodle XML."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from reread.core.question import Question
from reread.formats import exam, xml_text
from reread.formats.documents.markup import as_html, writable
from reread.formats.exam import ExamBuilder
from reread.formats.inputs import Input
from reread.formats.platforms.gift import formatted
from reread.formats.xml_text import add
from reread.text.labels import as_number

_SELECT_ALL = ("multichoiceset", "oumultiresponse")
_CHOICES = ("multichoice", "truefalse", *_SELECT_ALL)


def accepts(source: Input) -> bool:
    return source.is_xml and source.xml.tag == "quiz"


def read(source: Input) -> list[Question]:
    found = ExamBuilder(source.place, source.problems)
    for number, item in enumerate(source.xml.iterfind("question"), 1):
        kind = item.get("type")
        if kind == "category":
            found.end_passage()
        elif kind == "description":
            found.text(_text(item.find("questiontext"), "html"))
        elif kind in _CHOICES:
            with source.problems.at(f"{source.place}, item {number}"):
                _read_question(item, found)
        else:
            found.leave_out()
    return found.questions()


def _read_question(item: Element, found: ExamBuilder) -> None:
    stem = item.find("questiontext")
    stem_format = None if stem is None else stem.get("format")
    answers = item.findall("answer")
    found.ask(
        _text(stem, "html"),
        [_text(answer, stem_format or "html") for answer in answers],
        exam.key_by_weight([as_number(answer.get("fraction")) or 0 for answer in answers]),
        name=item.findtext("name/text", ""),
        multiple=item.get("type") in _SELECT_ALL or item.findtext("single", "").strip() in ("false", "0"),
        feedback=_text(item.find("generalfeedback"), "html"),
    )


def _text(field: Element | None, default_format: str) -> str:
    text = None if field is None else field.find("text")
    if field is None or text is None:
        return ""
    return formatted("".join(text.itertext()), field.get("format", default_format))


def write(questions: Sequence[Question], seed: int = 0, title: str = "") -> bytes:
    """The questions as Moodle XML, which has no title."""
    root = Element("quiz")
    for item in exam.items(questions, seed):
        if isinstance(item, str):
            _add_item(root, "description", "Passage", item)
            continue
        element = _add_item(root, "multichoice", item.id or "Question", item.question)
        add(add(element, "generalfeedback", format="html"), "text", as_html(exam.feedback(item)))
        add(element, "defaultgrade", "1")
        add(element, "single", str(not item.multiple).lower())
        add(element, "shuffleanswers", str(item.can_reorder).lower())
        add(element, "answernumbering", "ABCD")
        for option, weight in zip(item.options, exam.weights(item, "Moodle XML"), strict=True):
            add(add(element, "answer", fraction=weight, format="html"), "text", as_html(option))
    return xml_text.written(root)


def _add_item(root: Element, kind: str, name: str, text: str) -> Element:
    element = add(root, "question", type=kind)
    add(element, "name/text", writable(name))
    add(add(element, "questiontext", format="html"), "text", as_html(text))
    return element
