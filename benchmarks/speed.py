"""reread against its peers: `make bench`. Run it on an idle machine."""

import argparse
import random
from functools import partial
from itertools import groupby
from pathlib import Path

import contest
from answering import reread_answering

from reread import Question, read_questions
from reread.core.settings import DEFAULT_BACKBONE, DEFAULT_READER

PAPER = {"lm_weight": 2, "dropout": 0.1, "freeze_embeddings": False, "bfloat16": False}
FOCUSED = {"highlight": "mutual", "focus": 64}


def contests() -> dict[str, tuple[dict[str, contest.Contender], str, str, int, int]]:
    """Each one's contenders, its data and split, and how many rounds of how many questions."""
    import contenders
    import torch

    from reread.model.device import has_bfloat16

    training = {
        "`GPT2DoubleHeadsModel`, LM loss": contenders.double_heads_training,
        "reread, no strategies, LM loss": partial(contenders.reread_training, **PAPER),
        "reread, `hl`, focus 64, LM loss": partial(contenders.reread_training, **PAPER, **FOCUSED),
        "reread's defaults, in fp32": partial(contenders.reread_training, **FOCUSED, bfloat16=False),
        "reread's defaults": partial(contenders.reread_training, **FOCUSED),
    }
    scoring = {"lm-evaluation-harness": contenders.harness_scoring, "reread": contenders.reread_scoring}
    default = {
        "CTranslate2 int8": partial(contenders.ctranslate2_answering, DEFAULT_READER),
        "reread": partial(reread_answering, DEFAULT_READER),
        "`transformers` fp32": partial(contenders.transformers_answering, DEFAULT_READER),
    }
    if has_bfloat16(torch.device("cpu")):
        default["`transformers` bf16"] = partial(contenders.transformers_answering, DEFAULT_READER, "bf16")
    light = {
        "`transformers` fp32": partial(contenders.transformers_answering, DEFAULT_BACKBONE),
        "reread `--exact`": partial(reread_answering, DEFAULT_BACKBONE, exact=True),
        "CTranslate2 int8": partial(contenders.ctranslate2_answering, DEFAULT_BACKBONE),
        "reread": partial(reread_answering, DEFAULT_BACKBONE),
        "reread `--fast`": partial(reread_answering, DEFAULT_BACKBONE, fast=True),
    }
    return {
        "default": (default, "mctest", "mc500.test", 5, 8),
        "light": (light, "mctest", "mc500.test", 3, 24),
        "training": (training, "mctest", "mc500.train", 3, 8),
        "scoring": (scoring, "race", "test", 3, 16),
    }


def shuffled_by_passage(questions: list[Question]) -> list[Question]:
    groups = [list(group) for _, group in groupby(questions, lambda question: question.passage)]
    return [question for group in random.Random(0).sample(groups, len(groups)) for question in group]


def main() -> None:
    # Each contender's process imports this file again, and torch would count as its memory.
    import records
    import torch

    known = contests()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("contests", nargs="*", default=list(known), help=", ".join(known))
    parser.add_argument("--data", type=Path, default=records.DATA, help="default: $REREAD_DATA")
    parser.add_argument("--rounds", type=int)
    arguments = parser.parse_args()
    if not arguments.data.is_dir():
        parser.error("set REREAD_DATA to a folder that holds mctest/ and race/")
    for name in arguments.contests:
        entrants, folder, split, count, size = known[name]
        count = arguments.rounds or count
        questions = shuffled_by_passage(read_questions(arguments.data / folder, split=split))[: count * size]
        results, rates = contest.hold(
            entrants, [questions[start : start + size] for start in range(0, len(questions), size)]
        )
        records.store_table(
            f"speed/{name}",
            contest.table(results, questions),
            {"data": f"{folder} {split}", "rounds": count, "questions in a round": size}
            | {"threads": torch.get_num_threads()}
            | {f"GFLOP/s in {precision}": round(rate / 1e9) for precision, rate in rates.items()},
        )


if __name__ == "__main__":
    main()
