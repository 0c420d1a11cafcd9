"""reread against its peers: `make bench`. Run it on an idle machine."""

import argparse
import os
import random
from functools import partial
from itertools import groupby
from pathlib import Path

import contenders
import contest
import records
import torch

from reread import Question, read_questions

PAPER = {"lm_weight": 2, "dropout": 0.1, "freeze_embeddings": False, "bfloat16": False}
FOCUSED = {"highlight": "mutual", "focus": 64}
TRAINING = {
    "`GPT2DoubleHeadsModel`, LM loss": contenders.double_heads_training,
    "reread, no strategies, LM loss": partial(contenders.reread_training, **PAPER),
    "reread, `hl`, focus 64, LM loss": partial(contenders.reread_training, **PAPER, **FOCUSED),
    "reread's defaults, in fp32": partial(contenders.reread_training, **FOCUSED, bfloat16=False),
    "reread's defaults": partial(contenders.reread_training, **FOCUSED),
}
SCORING = {
    "lm-evaluation-harness": contenders.harness_scoring,
    "reread": partial(contenders.reread_answering, contenders.GPT),
}
ANSWERING = {
    "`transformers`": contenders.transformers_answering,
    "reread": contenders.reread_answering,
    "CTranslate2 int8": contenders.ctranslate2_answering,
    "reread `--fast`": partial(contenders.reread_answering, fast=True),
}
# Each contest: its contenders, its data and split, and how many rounds of how many questions.
CONTESTS = {
    "training": (TRAINING, "mctest", "mc500.train", 3, 8),
    "scoring": (SCORING, "race", "test", 3, 16),
    "answering": (ANSWERING, "mctest", "mc500.test", 5, 32),
    "answering-race": (ANSWERING, "race", "test", 3, 32),
}


def shuffled_by_passage(questions: list[Question]) -> list[Question]:
    groups = [list(group) for _, group in groupby(questions, lambda question: question.passage)]
    return [question for group in random.Random(0).sample(groups, len(groups)) for question in group]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("contests", nargs="*", default=list(CONTESTS), help=", ".join(CONTESTS))
    parser.add_argument(
        "--data", type=Path, default=os.environ.get("REREAD_DATA"), help="default: $REREAD_DATA"
    )
    parser.add_argument("--rounds", type=int)
    arguments = parser.parse_args()
    if arguments.data is None:
        parser.error("set REREAD_DATA to a folder that holds mctest/ and race/")
    for name in arguments.contests:
        entrants, folder, split, count, size = CONTESTS[name]
        count = arguments.rounds or count
        questions = shuffled_by_passage(read_questions(arguments.data / folder, split=split))[: count * size]
        results, rate = contest.hold(
            entrants, [questions[start : start + size] for start in range(0, len(questions), size)]
        )
        records.store_table(
            f"speed/{name}",
            contest.table(results, questions),
            {"data": f"{folder} {split}", "rounds": count, "questions in a round": size}
            | {"threads": torch.get_num_threads(), "GFLOP/s in fp32": round(rate / 1e9)},
        )


if __name__ == "__main__":
    main()
