"""Published sets in XML, as data: MCScript (SemEval-2018 Task 11), QuAIL and COPA."""

from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from reread.core.errors import RereadError
from reread.core.question import Question
from reread.formats.datasets.labels import index_of
from reread.formats.inputs import Input
from reread.formats.tables.layouts import COPA_QUESTIONS


@dataclass(frozen=True)
class StorySet:
    """A set of stories with questions, described by its tags."""

    story: str
    passage: str
    question: str
    option: str
    words_in: str | None = None  # an attribute, in place of the element's text

    def accepts(self, source: Input) -> bool:
        return source.is_xml and source.xml.find(f"{self.story}/{self.passage}") is not None

    def read(self, source: Input) -> Iterator[Question]:
        for story in source.xml.iterfind(self.story):
            place = f"{source.place}, {self.story} {story.get('id')}"
            for element in story.iterfind(f"questions/{self.question}"):
                with source.problems.at(f"{place}, question {element.get('id')}"):
                    yield self._question(story, element)

    def _question(self, story: Element, element: Element) -> Question:
        answers = element.findall(self.option)
        passage = story.findtext(self.passage, "")
        correct = [i for i, answer in enumerate(answers) if answer.get("correct", "").lower() == "true"]
        return Question(
            id=f"{_needed(story, 'id')}-{_needed(element, 'id')}",
            passage=passage if self.words_in else passage.strip(),
            question=self._words(element),
            options=list(map(self._words, answers)),
            correct=correct or None,
            group=element.get("type") or None,
        )

    def _words(self, element: Element) -> str:
        return _needed(element, self.words_in) if self.words_in else (element.text or "").strip()


MCSCRIPT = StorySet("instance", "text", "question", "answer", words_in="text")
QUAIL = StorySet("text", "text_body", "q", "a")


def is_copa(source: Input) -> bool:
    return source.is_xml and source.xml.tag == "copa-corpus"


def read_copa(source: Input) -> Iterator[Question]:
    for item in source.xml.iterfind("item"):
        with source.problems.at(f"{source.place}, item {item.get('id')}"):
            asked = _needed(item, "asks-for")
            yield Question(
                id=item.get("id", ""),
                passage=item.findtext("p", ""),
                question=COPA_QUESTIONS.get(asked, asked),
                options=[item.findtext(tag, "") for tag in ("a1", "a2")],
                correct=index_of(item.get("most-plausible-alternative"), "12"),
            )


def _needed(element: Element, name: str) -> str:
    if name not in element.attrib:
        raise RereadError(f"The field {name!r} is missing from an <{element.tag}>.")
    return element.attrib[name]
