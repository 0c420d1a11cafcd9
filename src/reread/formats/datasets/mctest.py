"""MCTest (Richardson et al., 2013): a story and four questions a line, with the keys in an `.ans` file."""

import re
from collections.abc import Iterator

from reread.core.errors import RereadError
from reread.core.question import Question
from reread.formats.datasets.labels import index_of
from reread.formats.inputs import Input
from reread.formats.sources import decode
from reread.formats.tables import delimited

_FIRST_LINE = re.compile(r"\s*+(?:[^\t\n]*\t){3}\"?(?:one|multiple): ")
_FIELDS = 23  # an id, its author's notes, the story, and four times a question with four options


def accepts(source: Input) -> bool:
    return bool(_FIRST_LINE.match(source.text))


def read(source: Input) -> Iterator[Question]:
    keys = decode(source.key_file.read()) if source.key_file else None
    stories = list(delimited.split(source.text, "\t", _FIELDS))
    key_lines = [line.split() for line in (keys or "").split("\n") if line.strip()]
    if keys is not None and len(key_lines) != len(stories):
        raise RereadError(
            f"{source.place} has {len(stories)} stories, and its .ans file has {len(key_lines)} lines."
        )
    for index, row in enumerate(stories):
        with source.problems.at(f"{source.place}, line {row.number}"):
            yield from _story(row.texts, [""] * 4 if keys is None else key_lines[index])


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
