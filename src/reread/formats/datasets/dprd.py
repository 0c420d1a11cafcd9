"""The Definite Pronoun Resolution Dataset: a sentence, its pronoun, two candidates and the right one."""

import re

from reread.core.errors import RereadError
from reread.core.question import Question
from reread.formats.datasets.labels import index_of
from reread.formats.problems import Problems

_OPENING = re.compile(r"\s*.+\n[A-Za-z]+ *\n.+,.+\n.+(\n\s*\n|\s*\Z)")
_POSSESSIVES = ("his", "its", "their")
_COMMON_START = re.compile(r"^(The|An?|My|His|Her|Their|Our|Some|This|That)(?= )")


def matches(text: str) -> bool:
    return bool(_OPENING.match(text[:2000]))


def read(text: str, place: str, problems: Problems) -> list[Question]:
    """The pronoun becomes a blank, which the candidates fit."""
    questions = []
    for number, block in enumerate(re.split(r"\n\s*\n", text.strip()), 1):
        with problems.at(f"{place}, sentence {number}"):
            if len(lines := block.split("\n")) != 4:
                raise RereadError(
                    f"It has {len(lines)} lines, for a sentence, a pronoun, candidates and a key."
                )
            sentence, pronoun, listed, key = map(str.strip, lines)
            candidates = [candidate.strip() for candidate in listed.split(",")]
            found = _pronoun(sentence, pronoun, candidates)
            blank = "_'s" if pronoun.lower() in _POSSESSIVES else "_"
            question = Question(
                question=sentence[: found.start()] + blank + sentence[found.end() :],
                options=[_COMMON_START.sub(lambda word: word[0].lower(), name) for name in candidates],
                correct=index_of(key, candidates),
                meta={"pronoun": pronoun},
            )
            questions.append(question)
    return questions


def _pronoun(sentence: str, pronoun: str, candidates: list[str]) -> re.Match[str]:
    """The file does not say which use of the word is meant. It is the first after both candidates."""
    uses = list(re.finditer(rf"\b{re.escape(pronoun)}\b", sentence, re.IGNORECASE))
    if not uses:
        raise RereadError(f"The pronoun {pronoun!r} is not in the sentence.")
    last = max(sentence.find(candidate) + len(candidate) for candidate in candidates)
    return next((use for use in uses if use.start() >= last), uses[0])
