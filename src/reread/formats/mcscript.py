"""MCScript, the data of SemEval-2018 Task 11 (Ostermann et al., 2018)."""

from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException, ElementTree

from reread.errors import RereadError
from reread.formats.problems import NotQuestions, Problems
from reread.question import Question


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
        id=f"{instance.attrib['id']}-{element.attrib['id']}",
        passage=instance.findtext("text", ""),
        question=element.attrib["text"],
        options=[answer.attrib["text"] for answer in answers],
        correct=correct or None,
        group=element.get("type") or None,
    )
