"""QTI 1.2, as Canvas exports and imports it: one XML file, or a zipped package of them."""

import io
import posixpath
import zipfile
from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element

from reread.core.files import fingerprint
from reread.core.question import Question
from reread.formats import exam, xml_text
from reread.formats.boilerplate import is_prose
from reread.formats.documents import markup
from reread.formats.exam import ExamBuilder
from reread.formats.inputs import Input
from reread.formats.problems import NotQuestions
from reread.formats.sources import PACKAGE_MANIFEST, unpacking
from reread.formats.styled import joined
from reread.formats.xml_text import add
from reread.text.labels import as_number

NEWER = "is QTI 2 or later, and reread reads QTI 1.2. Export it as that, or as Word."

_SETTINGS = "assessment_meta.xml"
_TEXTS = ("mattext", "mat_formattedtext")  # the second is Blackboard's
_NOT_CHOICES = ("matching_question", "multiple_dropdowns_question", "fill_in_multiple_blanks_question")


def accepts(source: Input) -> bool:
    return source.container == "package" or (source.is_xml and source.xml.tag == "questestinterop")


def read(source: Input) -> list[Question]:
    found = ExamBuilder(source.place, source.problems)
    if source.container == "package":
        _read_package(source.data, source.place, found)
    else:
        _read_items(source.xml, found)
    return found.questions()


def _read_package(data: bytes, place: str, found: ExamBuilder) -> None:
    """Canvas may hold a quiz twice in its zip, and only the .qti copy has every item."""
    with unpacking(place), zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = sorted(archive.namelist(), key=lambda name: not name.endswith(".qti"))
        parts = {name: archive.read(name) for name in names if name.endswith((".xml", ".qti", ".dat"))}
    roots = {
        name: xml_text.parse(part, f"{place}/{name}")
        for name, part in parts.items()
        if b"questestinterop" in part
    }
    if not roots:
        is_newer = any(b"assessmentItem" in part or b"qti-assessment-item" in part for part in parts.values())
        raise NotQuestions(f"{place} {NEWER if is_newer else 'is a course package with no quiz in it.'}")
    seen = set()
    for name, root in roots.items():
        assessment = root.find("assessment")
        quiz = name if assessment is None else assessment.get("ident") or name
        if quiz in seen or root.find(".//item") is None:
            continue
        seen.add(quiz)
        found.end_passage()
        beside = posixpath.join(posixpath.dirname(name), _SETTINGS)
        if settings := parts.get(f"{quiz}/{_SETTINGS}") or parts.get(beside):
            description = markup.plain(xml_text.parse(settings, place).findtext("description", ""))
            if any(is_prose(paragraph, 2) for paragraph in description.split("\n")):
                found.text(description)
        _read_items(root, found)


def _read_items(root: Element, found: ExamBuilder) -> None:
    for element in root.iter():
        above = element.find("presentation_material")
        if element.tag == "section" and above is not None:
            found.text(_text(above.iter()))
        elif element.tag == "item":
            with found.problems.at(f"{found.place}, item {element.get('ident')}"):
                _read_item(element, found)


def _read_item(item: Element, found: ExamBuilder) -> None:
    fields = item.iter("qtimetadatafield")
    kind = {field.findtext("fieldlabel"): field.findtext("fieldentry") for field in fields}.get(
        "question_type"
    )
    shown = [part for presentation in item.iter("presentation") for part in presentation.iter()]
    responses = [part for part in shown if part.tag.startswith("response_") and part.tag != "response_label"]
    labels = [part for part in shown if part.tag == "response_label"]
    in_options = {part for label in labels for part in label.iter()}
    stem = _text(part for part in shown if part not in in_options)
    if not responses and kind in (None, "text_only_question"):
        found.text(stem)
        return
    is_choice = [response.tag for response in responses] == ["response_lid"] and kind not in _NOT_CHOICES
    cardinality = responses[0].get("rcardinality", "").lower() if is_choice else None
    if not is_choice or cardinality == "ordered":
        found.leave_out()
        return
    multiple = cardinality == "multiple"
    by_label = _scores(item)
    scores = [by_label.get(label.get("ident"), 0) for label in labels]
    key = [index for index, score in enumerate(scores) if score > 0 and (multiple or score == max(scores))]
    found.ask(
        stem,
        [_text(label.iter()) for label in labels],
        key or None,
        name=item.get("title", ""),
        multiple=multiple,
        feedback=_text(item.iterfind("itemfeedback[@ident='general_fb']//mattext")),
    )


def _scores(item: Element) -> dict[str | None, float]:
    """The score that choosing each option adds, by the option's identifier."""
    scores: dict[str | None, float] = {}
    for condition in item.iter("respcondition"):
        gains = [change.text for change in condition.iter("setvar") if change.get("action") != "Subtract"]
        score = max((100 if gain == "SCORE.max" else as_number(gain) or 0 for gain in gains), default=0)
        negated = {test for negation in condition.iter("not") for test in negation.iter("varequal")}
        for test in condition.iter("varequal"):
            if test not in negated and score > 0:
                scores[(test.text or "").strip()] = score
    return scores


def _text(parts: Iterable[Element]) -> str:
    def words(part: Element) -> str:
        if part.tag not in _TEXTS:
            return f"{markup.PICTURE}]" if part.tag == "matimage" else ""
        is_html = part.tag != "mattext" or "html" in part.get("texttype", "")
        text = "".join(part.itertext())
        return markup.plain(text) if is_html else text.strip()

    return joined(filter(None, map(words, parts)), "\n")


def write(questions: Sequence[Question], seed: int = 0, title: str = "Quiz") -> bytes:
    """The questions as a zipped package."""
    name = f"g{fingerprint([question.to_record() for question in questions], seed)}"
    title = markup.writable(title)
    root = Element("questestinterop", xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2")
    section = add(add(root, "assessment", ident=name, title=title), "section", ident="root_section")
    for number, item in enumerate(exam.items(questions, seed), 1):
        _add_item(section, f"{name}_{number}", item)
    # Canvas shuffles a whole quiz or none of it.
    settings = Element("quiz", identifier=name, xmlns="http://canvas.instructure.com/xsd/cccv1p0")
    add(settings, "title", title)
    add(settings, "shuffle_answers", str(all(question.can_reorder for question in questions)).lower())
    add(settings, "quiz_type", "assignment")
    files = {PACKAGE_MANIFEST: _manifest(name), f"{name}/{name}.xml": root, f"{name}/{_SETTINGS}": settings}
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for path, element in files.items():
            archive.writestr(zipfile.ZipInfo(path), xml_text.written(element), zipfile.ZIP_DEFLATED)
    return data.getvalue()


def _manifest(name: str) -> Element:
    root = Element(
        "manifest", identifier=f"{name}_manifest", xmlns="http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"
    )
    add(root, "organizations")
    resources = add(root, "resources")
    quiz = add(resources, "resource", identifier=name, type="imsqti_xmlv1p2")
    add(quiz, "file", href=f"{name}/{name}.xml")
    add(quiz, "dependency", identifierref=f"{name}_settings")
    kind = "associatedcontent/imscc_xmlv1p1/learning-application-resource"
    path = f"{name}/{_SETTINGS}"
    add(add(resources, "resource", identifier=f"{name}_settings", type=kind, href=path), "file", href=path)
    return root


def _add_item(section: Element, name: str, item: str | Question) -> None:
    if isinstance(item, str):
        _add_stem(section, name, "Passage", "text_only_question", item)
        return
    kind = "multiple_answers_question" if item.multiple else "multiple_choice_question"
    key = exam.require_key(item, "QTI")
    element, shown = _add_stem(section, name, item.id or "Question", kind, item.question)
    response = add(
        shown, "response_lid", ident="response1", rcardinality="Multiple" if item.multiple else "Single"
    )
    choices = add(response, "render_choice", shuffle="Yes" if item.can_reorder else "No")
    rules = add(element, "resprocessing")
    add(rules, "outcomes/decvar", maxvalue="100", minvalue="0", varname="SCORE", vartype="Decimal")
    if feedback := exam.feedback(item):
        always = add(rules, "respcondition", **{"continue": "Yes"})
        add(always, "conditionvar/other")
        add(always, "displayfeedback", feedbacktype="Response", linkrefid="general_fb")
        _add_text(add(add(element, "itemfeedback", ident="general_fb"), "flow_mat"), feedback)
    rule = add(rules, "respcondition", **{"continue": "No"})
    condition = add(rule, "conditionvar/and" if item.multiple else "conditionvar")
    for index, option in enumerate(item.options):
        _add_text(add(choices, "response_label", ident=f"{name}_{index}"), option)
        if index in key or item.multiple:
            add(
                condition,
                "varequal" if index in key else "not/varequal",
                f"{name}_{index}",
                respident="response1",
            )
    add(rule, "setvar", "100", action="Set", varname="SCORE")


def _add_stem(section: Element, name: str, title: str, kind: str, text: str) -> tuple[Element, Element]:
    item = add(section, "item", ident=name, title=markup.writable(title))
    fields = add(item, "itemmetadata/qtimetadata")
    for label, entry in (("question_type", kind), ("points_possible", "0" if "text" in kind else "1")):
        field = add(fields, "qtimetadatafield")
        add(field, "fieldlabel", label)
        add(field, "fieldentry", entry)
    shown = add(item, "presentation")
    _add_text(shown, text)
    return item, shown


def _add_text(parent: Element, text: str) -> None:
    add(parent, "material/mattext", f"<p>{markup.as_html(text)}</p>", texttype="text/html")
