"""Questions with a flaw planted in them, each from a seed."""

import csv
import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from reread import Question

_FACTS = 7  # to a passage
_DEV_FACTS = (1, 4)  # of each passage's; the others are for the test


def wrong_key(question: Question, rng: random.Random) -> Question:
    others = [index for index in range(len(question.options)) if index not in question.correct]
    return replace(question, correct=[rng.choice(others)])


def key_taken_out(question: Question, rng: random.Random) -> Question:
    """The question without its right option, so that a distractor is the key."""
    options = [text for index, text in enumerate(question.options) if index not in question.correct]
    return replace(question, options=options, correct=[rng.randrange(len(options))])


def other_passage(question: Question, bank: Sequence[Question], rng: random.Random) -> Question:
    return replace(question, passage=rng.choice([q.passage for q in bank if q.passage != question.passage]))


def general_knowledge(split: str) -> list[Question]:
    """Model-written questions, 40 for dev and 100 for test. Each passage states the answers to a few."""
    with Path(__file__).with_name("general_knowledge.csv").open() as file:
        rows = list(csv.reader(file))[1:]
    questions = []
    for index, (stem, key, *distractors, _) in enumerate(rows):
        place = index % _FACTS
        if split != ("dev" if place in _DEV_FACTS else "test"):
            continue
        options = random.Random(stem).sample([key, *distractors], 4)
        first = index - place
        passage = " ".join(row[-1] for row in rows[first : first + _FACTS])
        correct = [options.index(key)]
        questions.append(
            Question(id=f"known-{index}", passage=passage, question=stem, options=options, correct=correct)
        )
    return questions
