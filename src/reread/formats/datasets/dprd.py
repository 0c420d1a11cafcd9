"""The Definite Pronoun Resolution Dataset: a sentence, its pronoun, two candidates and the right one."""

import re
from collections.abc import Iterator

from reread.core.errors import RereadError
from reread.core.question import Question
from reread.formats.datasets.labels import index_of
from reread.formats.inputs import Input

_OPENING = re.compile(r"\s*.+\n[A-Za-z]+ *\n.+,.+\n.+(\n\s*\n|\s*\Z)")
_POSSESSIVES = ("his", "its", "their")
_COMMON_START = re.compile(r"^(The|An?|My|His|Her|Their|Our|Some|This|That)(?= )")


def accepts(source: Input) -> bool:
    """Whether it opens with such blocks. The shape is not enough, since a typed test may have it too."""
    head = source.typed_text[:2000]
    return bool(_OPENING.match(head)) and any(map(_is_sound, _blocks(head)))


def _blocks(text: str) -> list[list[str]]:
    return [[line.strip() for line in block.split("\n")] for block in re.split(r"\n\s*\n", text.strip())]


def _is_sound(lines: list[str]) -> bool:
    try:
        return _question(lines).correct is not None
    except RereadError:
        return False


def read(source: Input) -> Iterator[Question]:
    for number, lines in enumerate(_blocks(source.typed_text), 1):
        with source.problems.at(f"{source.place}, sentence {number}"):
            yield _question(lines)


def _question(lines: list[str]) -> Question:
    """The sentence with a blank in its pronoun's place, which the candidates fit."""
    if len(lines) != 4:
        raise RereadError(f"It has {len(lines)} lines, for a sentence, a pronoun, candidates and a key.")
    sentence, pronoun, listed, key = lines
    candidates = [candidate.strip() for candidate in listed.split(",")]
    found = _pronoun(sentence, pronoun, candidates)
    blank = "_'s" if pronoun.lower() in _POSSESSIVES else "_"
    return Question(
        question=sentence[: found.start()] + blank + sentence[found.end() :],
        options=[_COMMON_START.sub(lambda word: word[0].lower(), name) for name in candidates],
        correct=index_of(key, candidates),
        meta={"pronoun": pronoun},
    )


def _pronoun(sentence: str, pronoun: str, candidates: list[str]) -> re.Match[str]:
    """The file does not say which use of the word is meant. It is the first after both candidates."""
    uses = list(re.finditer(rf"\b{re.escape(pronoun)}\b", sentence, re.IGNORECASE))
    if not uses:
        raise RereadError(f"The pronoun {pronoun!r} is not in the sentence.")
    last = max(sentence.find(candidate) + len(candidate) for candidate in candidates)
    return next((use for use in uses if use.start() >= last), uses[0])
