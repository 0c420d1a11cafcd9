"""MultiRC's questions with the sentences that its authors marked as needed, and questions built from them."""

import json
import random
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

import records

from reread import Question

_FILES = {"train": "train_456-fixedIds.json", "dev": "dev_83-fixedIds.json"}


class Marked(NamedTuple):
    question: Question
    sentences: list[str]
    needed: frozenset[int]

    def holds(self, start: int, end: int) -> bool:
        """Whether most of this span of the passage is marked: reread may split sentences elsewhere."""
        marks = [i in self.needed for i, sentence in enumerate(self.sentences) for _ in f"{sentence} "]
        return 2 * sum(marks[start:end]) > end - start

    def without(self, removed: Collection[int]) -> Question:
        kept = (sentence for index, sentence in enumerate(self.sentences) if index not in removed)
        return replace(self.question, passage=" ".join(kept))

    def lettered(self, keys: int = 1) -> "Marked | None":
        """With `keys` right options among at most four. The key is the first of them that was drawn."""
        rng, question = random.Random(self.question.id), self.question
        right, wrong = (
            [
                text
                for i, text in enumerate(question.options)
                if text.strip() and (i in question.correct) == side
            ]
            for side in (True, False)
        )
        if len(right) < keys or len(wrong) < 2:
            return None
        drawn = rng.sample(right, keys) + rng.sample(wrong, min(len(wrong), 4 - keys))
        options = rng.sample(drawn, len(drawn))
        own = replace(question, options=options, correct=[options.index(drawn[0])], multiple=False)
        return self._replace(question=own)


def multirc(split: str) -> list[Marked]:
    """All of them, in a seeded order."""
    found = list(_read(split))
    return random.Random(0).sample(found, len(found))


def lettered(split: str, keys: int = 1) -> list[Marked]:
    return [built for own in multirc(split) if (built := own.lettered(keys))]


def _read(split: str) -> Iterator[Marked]:
    for record in json.loads((records.DATA / "multirc" / _FILES[split]).read_bytes())["data"]:
        text = record["paragraph"]["text"].replace("<br>", "")
        sentences = [own.strip() for own in re.split(r"<b>Sent \d+: </b>", text)[1:]]
        for asked in record["paragraph"]["questions"]:
            question = Question(
                id=f"{record['id']}=={asked['idx']}",
                passage=" ".join(sentences),
                question=asked["question"],
                options=[answer["text"] for answer in asked["answers"]],
                correct=[i for i, answer in enumerate(asked["answers"]) if answer["isAnswer"]],
                multiple=True,
            )
            yield Marked(question, sentences, frozenset(asked["sentences_used"]))


def unanswerable(split: str, count: int) -> list[tuple[Question, Question]]:
    """Each question without its marked sentences, and without as many others."""
    pairs = []
    for own in lettered(split):
        others = sorted(set(range(len(own.sentences))) - own.needed)
        if len(others) >= len(own.needed) and len(pairs) < count:
            instead = random.Random(own.question.id).sample(others, len(own.needed))
            pairs.append((own.without(own.needed), own.without(instead)))
    return pairs
