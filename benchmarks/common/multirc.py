"""MultiRC's questions with the sentences that its authors marked as needed, and questions built from them."""

import json
import random
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from benchmarks.common import records
from reread import Question

_FILES = {"train": "train_456-fixedIds.json", "dev": "dev_83-fixedIds.json"}


@dataclass(frozen=True)
class MarkedQuestion:
    question: Question
    sentences: list[str]
    needed: frozenset[int]  # indices of `sentences`

    def is_marked(self, start: int, end: int) -> bool:
        """Whether most of this span of the passage is marked: reread may split sentences elsewhere."""
        marks = [i in self.needed for i, sentence in enumerate(self.sentences) for _ in f"{sentence} "]
        return 2 * sum(marks[start:end]) > end - start

    def without(self, removed: Collection[int]) -> Question:
        kept = (sentence for index, sentence in enumerate(self.sentences) if index not in removed)
        return replace(self.question, passage=" ".join(kept))

    def lettered(self, keys: int = 1) -> "MarkedQuestion | None":
        """The question with `keys` right options among at most four. The first that is drawn is the key."""
        question = self.question
        written = [(index, text) for index, text in enumerate(question.options) if text.strip()]
        right = [text for index, text in written if index in question.correct]
        wrong = [text for index, text in written if index not in question.correct]
        if len(right) < keys or len(wrong) < 2:
            return None
        rng = random.Random(question.id)
        drawn = rng.sample(right, keys) + rng.sample(wrong, min(len(wrong), 4 - keys))
        options = rng.sample(drawn, len(drawn))
        question = replace(question, options=options, correct=[options.index(drawn[0])], multiple=False)
        return replace(self, question=question)

    def yes_or_no(self) -> "MarkedQuestion":
        """The question with only its key, which is judged alone as MultiRC's options are."""
        key = self.question.options[self.question.correct[0]]
        return replace(self, question=replace(self.question, options=[key], correct=[0], multiple=True))


def lettered(split: str, keys: int = 1) -> list[MarkedQuestion]:
    """All the questions that have enough options to be lettered, in a seeded order."""
    published = list(_read(split))
    built = (case.lettered(keys) for case in random.Random(0).sample(published, len(published)))
    return [case for case in built if case]


def unanswerable(split: str, count: int) -> list[tuple[Question, Question]]:
    """Each question without its marked sentences, and without as many others."""
    pairs = []
    for case in lettered(split):
        others = sorted(set(range(len(case.sentences))) - case.needed)
        if len(others) >= len(case.needed):
            instead = random.Random(case.question.id).sample(others, len(case.needed))
            pairs.append((case.without(case.needed), case.without(instead)))
    return pairs[:count]


def _read(split: str) -> Iterator[MarkedQuestion]:
    for record in json.loads((records.DATA / "multirc" / _FILES[split]).read_bytes())["data"]:
        text = record["paragraph"]["text"].replace("<br>", "")
        sentences = [sentence.strip() for sentence in re.split(r"<b>Sent \d+: </b>", text)[1:]]
        for asked in record["paragraph"]["questions"]:
            question = Question(
                id=f"{record['id']}=={asked['idx']}",
                passage=" ".join(sentences),
                question=asked["question"],
                options=[answer["text"] for answer in asked["answers"]],
                correct=[i for i, answer in enumerate(asked["answers"]) if answer["isAnswer"]],
                multiple=True,
            )
            yield MarkedQuestion(question, sentences, frozenset(asked["sentences_used"]))
