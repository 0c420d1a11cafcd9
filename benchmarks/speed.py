"""reread against its peers: `make bench`. Run it on an idle machine."""

import random
from functools import partial
from itertools import groupby

import contest
import records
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


def hold(name: str, threads: int) -> None:
    import torch  # not before: each contender's process imports this file, and it would count as its memory

    torch.set_num_threads(threads)
    entrants, folder, split, count, size = contests()[name]
    questions = shuffled_by_passage(read_questions(records.DATA / folder, split=split))[: count * size]
    rounds = [questions[start : start + size] for start in range(0, len(questions), size)]
    results, rates = contest.hold(entrants, rounds)
    about = {"data": f"{folder} {split}", "rounds": count, "questions in a round": size}
    about |= {f"GFLOP/s in {precision}": round(rate / 1e9) for precision, rate in rates.items()}
    table = contest.table(results, questions)
    records.store_table(f"speed/{name}", table, threads=threads, **about)


if __name__ == "__main__":
    records.main({name: partial(hold, name) for name in contests()}, __doc__)
