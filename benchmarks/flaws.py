"""Questions with a flaw planted in them, each from a seed."""

import csv
import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from reread import Question

_FACTS = 7  # to a passage


def wrong_key(question: Question, rng: random.Random) -> Question:
    others = [index for index in range(len(question.options)) if index not in question.correct]
    return replace(question, correct=[rng.choice(others)])


def key_taken_out(question: Question, rng: random.Random) -> Question:
    """A distractor becomes the key, and the right option is gone."""
    options = [text for index, text in enumerate(question.options) if index not in question.correct]
    return replace(question, options=options, correct=[rng.randrange(len(options))])


def other_passage(question: Question, bank: Sequence[Question], rng: random.Random) -> Question:
    return replace(question, passage=rng.choice([q.passage for q in bank if q.passage != question.passage]))


def general_knowledge(split: str) -> list[Question]:
    """Model-written: 40 for dev and 100 for test. Each passage states the answers to a few of them."""
    with Path(__file__).with_name("general_knowledge.csv").open() as file:
        rows = list(csv.reader(file))[1:]
    questions = []
    for index, (question, key, *distractors, _) in enumerate(rows):
        first = index - index % _FACTS
        options = random.Random(question).sample([key, *distractors], 4)
        passage = " ".join(row[-1] for row in rows[first : first + _FACTS])
        own = Question(
            id=f"known-{index}",
            passage=passage,
            question=question,
            options=options,
            correct=[options.index(key)],
        )
        questions += [own] * ((index % _FACTS in (1, 4)) == (split == "dev"))
    return questions
