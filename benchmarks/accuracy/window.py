"""Flan-T5's accuracy by window, on dev questions that are too long for the 512 tokens it was tuned at."""

import random

import reread
from benchmarks.common import inputs, readers, records
from benchmarks.common.figures import share
from reread.core.settings import DEFAULT_BACKBONE

SAMPLE = 100
WINDOWS = (512, 1024)


def measure(threads: int) -> None:
    (narrow,) = reread.load(DEFAULT_BACKBONE, window=WINDOWS[0]).scorer.members
    dev = inputs.questions("$D/race --split dev")
    too_long = [question for question in dev if narrow.prompter.prompts(question)[0].excerpt.shortened]
    questions = random.Random(0).sample(too_long, SAMPLE)
    table = [("Window", "Right", "Read whole")]
    for window in WINDOWS:
        answers = list(reread.load(DEFAULT_BACKBONE, window=window, threads=threads).answer_all(questions))
        read_whole = [not answer.shortened for answer in answers]
        table.append((f"{window:,}", share(readers.are_right(questions, answers)), share(read_whole)))
    records.store_table("window", table, long=len(too_long), of=len(dev))


ROWS = {"window": measure}
