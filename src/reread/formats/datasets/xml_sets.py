"""Published sets in XML, as data: MCScript (SemEval-2018 Task 11), QuAIL and COPA."""

from typing import NamedTuple
from xml.etree.ElementTree import Element

from reread.core.errors import RereadError
from reread.core.question import Question
from reread.formats.datasets.labels import index_of
from reread.formats.problems import Problems
from reread.formats.tables.layouts import COPA_QUESTIONS


class _Tags(NamedTuple):
    story: str
    passage: str
    question: str
    option: str
    words_in: str | None = None  # an attribute, in place of the element's own text


_SETS = (_Tags("instance", "text", "question", "answer", "text"), _Tags("text", "text_body", "q", "a"))


def read(root: Element, place: str, problems: Problems) -> list[Question] | None:
    """None for any other XML."""
    questions = []
    for item in root.iterfind("item") if root.tag == "copa-corpus" else ():
        with problems.at(f"{place}, item {item.get('id')}"):
            questions.append(_from_copa(item))
    tags = next((own for own in _SETS if root.find(f"{own.story}/{own.passage}") is not None), None)
    if tags is None:
        return questions or None
    for story in root.iterfind(tags.story):
        for element in story.iterfind(f"questions/{tags.question}"):
            with problems.at(f"{place}, {tags.story} {story.get('id')}, question {element.get('id')}"):
                questions.append(_question(story, element, tags))
    return questions


def _question(story: Element, element: Element, tags: _Tags) -> Question:
    def words(own: Element) -> str:
        return _needed(own, tags.words_in) if tags.words_in else (own.text or "").strip()

    answers, passage = element.findall(tags.option), story.findtext(tags.passage, "")
    correct = [index for index, answer in enumerate(answers) if answer.get("correct", "").lower() == "true"]
    return Question(
        id=f"{_needed(story, 'id')}-{_needed(element, 'id')}",
        passage=passage if tags.words_in else passage.strip(),
        question=words(element),
        options=list(map(words, answers)),
        correct=correct or None,
        group=element.get("type") or None,
    )


def _from_copa(item: Element) -> Question:
    key, asked = item.get("most-plausible-alternative"), _needed(item, "asks-for")
    return Question(
        id=item.get("id", ""),
        passage=item.findtext("p", ""),
        question=COPA_QUESTIONS.get(asked, asked),
        options=[item.findtext(tag, "") for tag in ("a1", "a2")],
        correct=index_of(key, "12"),
    )


def _needed(element: Element, name: str) -> str:
    if name not in element.attrib:
        raise RereadError(f"The field {name!r} is missing from an <{element.tag}>.")
    return element.attrib[name]
