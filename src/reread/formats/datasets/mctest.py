"""MCTest (Richardson et al., 2013): a story and four questions a line, with the keys in an `.ans` file."""

import re

from reread.core.errors import RereadError
from reread.core.question import Question
from reread.formats.datasets.labels import index_of
from reread.formats.problems import Problems
from reread.formats.tables import delimited

_FIRST_LINE = re.compile(r"\s*+(?:[^\t\n]*\t){3}\"?(?:one|multiple): ")
_FIELDS = 23  # an id, its author's notes, the story, and four times a question with four options


def accepts(text: str) -> bool:
    return bool(_FIRST_LINE.match(text))


def read(text: str, keys: str | None, place: str, problems: Problems) -> list[Question]:
    stories = list(delimited.split(text, "\t", _FIELDS))
    key_lines = [line.split() for line in (keys or "").split("\n") if line.strip()]
    if keys is not None and len(key_lines) != len(stories):
        raise RereadError(
            f"{place} has {len(stories)} stories, and its .ans file has {len(key_lines)} lines."
        )
    questions: list[Question] = []
    for index, row in enumerate(stories):
        with problems.at(f"{place}, line {row.number}"):
            questions += _story(row.texts, [""] * 4 if keys is None else key_lines[index])
    return questions


def _story(fields: list[str], keys: list[str]) -> list[Question]:
    if len(fields) < _FIELDS or any(fields[_FIELDS:]):
        raise RereadError(f"An MCTest line has {_FIELDS} fields between tabs, and this has {len(fields)}.")
    if len(keys) != 4:
        raise RereadError(f"Its line in the .ans file has {len(keys)} keys, and should have 4.")
    name, _, story, *rest = (
        field.replace("\\newline", "\n").replace("\\tab", "\t").strip() for field in fields
    )
    questions = []
    for number, key in enumerate(keys):
        asked, *options = rest[5 * number : 5 * number + 5]
        sentences, _, text = asked.partition(": ")  # whether the answer takes one sentence or multiple
        questions.append(
            Question(
                id=f"{name}-{number + 1}",
                passage=story,
                question=text,
                options=options,
                correct=index_of(key.upper(), "ABCD"),
                meta={"sentences": sentences},
            )
        )
    return questions
