"""MCScript, the data of SemEval-2018 Task 11 (Ostermann et al., 2018)."""

from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException, ElementTree

from reread.core.errors import RereadError
from reread.core.question import Question
from reread.formats.problems import NotQuestions, Problems


def read(text: str, place: str, problems: Problems) -> list[Question]:
    try:
        instances = ElementTree.fromstring(text.lstrip()).findall("instance")
    except (ElementTree.ParseError, DefusedXmlException) as error:
        raise RereadError(f"{place} is not XML that can be read: {error}.") from error
    if not instances:
        raise NotQuestions(f"{place} is XML, but has no <instance> as SemEval-2018 Task 11 does.")
    questions = []
    for instance in instances:
        for element in instance.iterfind("questions/question"):
            with problems.at(f"{place}, instance {instance.get('id')}, question {element.get('id')}"):
                questions.append(_question(instance, element))
    return questions


def _question(instance: Element, element: Element) -> Question:
    answers = element.findall("answer")
    correct = [index for index, answer in enumerate(answers) if answer.get("correct", "").lower() == "true"]
    return Question(
        id=f"{_needed(instance, 'id')}-{_needed(element, 'id')}",
        passage=instance.findtext("text", ""),
        question=_needed(element, "text"),
        options=[_needed(answer, "text") for answer in answers],
        correct=correct or None,
        group=element.get("type") or None,
    )


def _needed(element: Element, name: str) -> str:
    if name not in element.attrib:
        raise RereadError(f"The field {name!r} is missing from an <{element.tag}>.")
    return element.attrib[name]
