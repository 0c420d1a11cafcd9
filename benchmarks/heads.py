"""Choose the attention heads that find evidence, on MultiRC's training set."""

from dataclasses import replace
from functools import partial

import marked
import numpy as np
import records
import remembered

from reread.engines import heads
from reread.evidence.base import SECOND

KEPT = 3
# Layers and heads, and how many questions are lettered and how many are as they are, on one right option.
SIZES = {"small": (8, 6, 200, 100), "base": (12, 12, 160, 100), "large": (24, 16, 110, 70)}


def as_it_is(own: marked.Marked) -> marked.Marked:
    key = own.question.options[own.question.correct[0]]
    return own._replace(question=replace(own.question, options=[key], correct=[0], multiple=True))


def choose(size: str, threads: int) -> None:
    layers, width, lettered, plain = SIZES[size]
    tried = [(layer, head) for layer in range(layers // 2, layers) for head in range(width)]
    heads.KNOWN[list(heads.KNOWN)[list(SIZES).index(size)]] = tried
    (member,) = remembered.load(f"google/flan-t5-{size}", threads=threads).scorer.members
    pool = marked.lettered("train")
    cases = [*pool[:lettered], *map(as_it_is, pool[lettered : lettered + plain])]
    prompts = [member.prompter.prompts(own.question)[0] for own in cases]
    seen = []  # for each question, the heads' shares and which sentences are marked
    for own, prompt, reply in zip(cases, prompts, member.engine.ask(prompts), strict=True):
        place, read = 0 if own.question.multiple else np.argmax(reply.logits), prompt.excerpt.sentences
        good = np.array([own.holds(sentence.start, sentence.end) for sentence in read])
        seen.append((heads.shares(reply.attention, place, read), good))
    alone = np.mean([good[shares.argmax(1)] for shares, good in seen], 0)
    best = np.argsort(-alone, kind="stable")[:KEPT]
    ranked = [sorted(zip(shares[best].mean(0), good, strict=True), reverse=True) for shares, good in seen]
    seconds = [own[1][1] for own in ranked if own[1][0] >= SECOND * own[0][0]]
    result = {
        "heads": {str(tried[index]): float(alone[index]) for index in best},
        "first is marked": np.mean([own[0][1] for own in ranked]),
        "a second is shown": len(seconds) / len(cases),
        "and is marked": np.mean(seconds),
    }
    records.store(f"evidence/heads-{size}", {"size": len(cases), "result": result})


if __name__ == "__main__":
    records.main({size: partial(choose, size) for size in SIZES}, __doc__)
