"""Flan-T5's accuracy by window, on dev questions that are too long for the 512 tokens it was tuned at."""

import random

import records

import reread
from reread.core.settings import DEFAULT_BACKBONE

SAMPLE, WINDOWS = 100, (512, 1024)


def measure(threads: int) -> None:
    (short,) = reread.load(DEFAULT_BACKBONE, window=WINDOWS[0]).scorer.members
    dev = reread.read_questions(records.DATA / "race", split="dev")
    long = [q for q in dev if short.prompter.prompts(q)[0].excerpt.shortened]
    questions, table = random.Random(0).sample(long, SAMPLE), [("Window", "Right", "Read whole")]
    for window in WINDOWS:
        answers = list(reread.load(DEFAULT_BACKBONE, window=window, threads=threads).answer_all(questions))
        right = [answer.chosen == q.correct for answer, q in zip(answers, questions, strict=True)]
        table.append((f"{window:,}", records.share(right), records.share([not a.shortened for a in answers])))
    records.store_table("window", table, long=len(long), of=len(dev))


if __name__ == "__main__":
    records.main({"race": measure}, __doc__)
