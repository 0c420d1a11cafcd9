"""Questions in GIFT, which Moodle imports."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from reread.core.errors import RereadError
from reread.core.question import Question

# Moodle's gradebook takes only certain percentages, and a share of more options than this is not one.
_MOST_SHARES = 10


def gift(questions: Sequence[Question]) -> Iterator[str]:
    """Blocks of text. A passage comes once, as a description above its questions."""
    for number, (passage, own) in enumerate(groupby(questions, lambda question: question.passage), 1):
        if passage.strip():
            yield f"::Passage {number}::[html]{_escaped(passage)}\n"
        for question in own:
            options = "".join(
                f"  {mark}[html]{_escaped(option)}\n"
                for mark, option in zip(_marks(question), question.options, strict=True)
            )
            title = _escaped(question.id) or "Question"
            yield f"::{title}::[html]{_escaped(question.question)} {{\n{options}}}\n"


def _marks(question: Question) -> list[str]:
    key, count = question.correct or (), len(question.options)
    if not key or count < 2 or not all(option.strip() for option in question.options):
        raise RereadError(
            f"{question.name} cannot be written in GIFT, which needs a key and no empty option."
        )
    if not question.multiple:
        return ["=" if index in key else "~" for index in range(count)]
    if len(key) > _MOST_SHARES:
        raise RereadError(
            f"{question.name} has more than the {_MOST_SHARES} right options that GIFT can grade."
        )
    return [f"~%{100 / len(key):.7g}%" if index in key else "~%-100%" for index in range(count)]


def _escaped(text: str) -> str:
    """As HTML on one line, since Moodle shows it as HTML and a blank line would end the question."""
    # GIFT has no sure escape for these: a leading % is a weight, // a comment and [ a format.
    escaped = re.sub(r"[\\%\[]|/(?=/)", lambda found: f"&#{ord(found[0])};", html.escape(text.strip(), False))
    return "<br>".join(re.sub(r"[~=#{}:]", r"\\\g<0>", escaped).splitlines())
