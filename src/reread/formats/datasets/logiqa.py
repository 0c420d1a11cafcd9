"""LogiQA (Liu et al., 2020) as published: blocks of a key, a passage, a question and four options."""

import re
from collections.abc import Iterator

from reread.core.errors import RereadError
from reread.core.question import Question
from reread.formats.datasets.labels import index_of
from reread.formats.inputs import Input

_OPENING = re.compile(r"\s*+[a-d] *\n(?:.+\n){5}.+(?:\n\s*+[a-d] *\n|\s*\Z)")


def accepts(source: Input) -> bool:
    return bool(_OPENING.match(source.typed_text[:20_000]))


def read(source: Input) -> Iterator[Question]:
    for number, block in enumerate(re.split(r"\n[ \t]*+\n\s*+", source.typed_text.strip()), 1):
        with source.problems.at(f"{source.place}, question {number}"):
            lines = [line.strip() for line in block.split("\n")]
            if len(lines) != 7:
                raise RereadError(
                    f"It has {len(lines)} lines, for a key, a passage, a question and four options."
                )
            key, passage, asked, *labelled = lines
            # The set's labels are uneven: "A.", "A ", "A?" or none.
            options = [
                re.sub(rf"^{letter}(?:[.?,:．、]\s*|\s+)", "", option)
                for letter, option in zip("ABCD", labelled, strict=True)
            ]
            yield Question(passage=passage, question=asked, options=options, correct=index_of(key, "abcd"))
