"""How many planted flaws an audit catches, and how much it raises on questions that nobody has touched."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean

import reread
from benchmarks.common import inputs, multirc, records, remembered
from benchmarks.common.figures import percent, share
from benchmarks.common.readers import likeliest
from benchmarks.common.tokens import watch_prompt_sizes
from benchmarks.tools import flaws
from reread import Answer, Question
from reread.auditing import cues
from reread.auditing.findings import assemble
from reread.auditing.flags import FLAGS
from reread.auditing.inspection import Inspection

CHANGED = 0.05  # of the keys
LOOKED_AT = 0.10  # of the list of findings
DRAWS = 50


@dataclass(frozen=True)
class Part:
    """The questions that go with one of MC500's splits."""

    multirc_split: str
    sound: int  # how many of MC500's are sampled
    keyless_step: int  # one in this many of those loses its right option
    two_right: int  # how many of MultiRC's have a second right option


PARTS = {"dev": Part("train", 80, 3, 32), "test": Part("dev", 150, 4, 40)}


def planted(split: str, threads: int) -> None:
    """Measure the flags that rest on one question alone, so that a flawed one needs no bank around it."""
    part = PARTS[split]
    reader = remembered.load(threads=threads)
    (scorer,) = reader.scorer.members
    bank = inputs.questions(f"$D/mctest/mc500.{split}.tsv")
    sound = inputs.questions(f"$D/mctest/mc500.{split}.tsv", sample=part.sound)
    prompt_sizes = watch_prompt_sizes(scorer.engine)
    untouched = reread.audit(reader, sound).findings
    cost = sum(prompt_sizes) / sum(map(scorer.cost, sound))

    rng = random.Random(0)
    keyless = [flaws.key_taken_out(question, rng) for question in sound[:: part.keyless_step]]
    flawed = [("no_right", "the right option taken out", keyless)]
    if split == "test":
        misplaced = [flaws.other_passage(question, bank, rng) for question in sound[1::8]]
        flawed.append(("no_right", "another story's passage", misplaced))
    ambiguous = [case.question for case in multirc.lettered(part.multirc_split, keys=2)[: part.two_right]]
    flawed.append(("two_right", "MultiRC's second right answers", ambiguous))
    flawed.append(("no_passage_needed", "general knowledge", flaws.general_knowledge(split)))

    raised = {flag: [flag in finding.reasons for finding in untouched] for flag in FLAGS}
    table = [["Flag", "Planted as", "Caught", "Raised on sound MC500 questions"]]
    for flag, flaw, questions in flawed:
        caught = [flag in finding.reasons for finding in reread.audit(reader, questions).findings]
        table.append([f"`{flag}`", flaw, share(caught), share(raised[flag])])
    table.append(["`long_key`", "", "by rule", share(list(map(cues.has_long_key, bank)))])
    table.append(
        ["`given_away`", "", "by rule", share([giver is not None for giver in cues.key_giveaways(bank)])]
    )
    details = {
        "tokens, as a multiple of answering": round(cost, 2),
        "raised": {flag: sum(marks) for flag, marks in raised.items()},
        "any flag": share([bool(finding.reasons) for finding in untouched]),
    }
    records.store_table(f"audit/{split}", table, **details)


def wrong_keys(_threads: int) -> None:
    """Measure `wrong_key` from the default reader's stored probabilities, which are all that it rests on."""
    sets = {
        "MC500 test": ("large/mctest/test", "$D/mctest --split test", "mc500.test"),
        "RACE test": ("large/race/test", "$D/race --split test --sample 500", None),
    }
    table = [["Set", "n", "In the top tenth: mean (range)", "Flagged", "Raised with no key changed"]]
    for title, (name, data, group) in sets.items():
        bank = []
        inspections = []
        for question, scores in zip(
            inputs.questions(data), records.load(name)["log probabilities"], strict=True
        ):
            if group is None or question.group == group:
                bank.append(question)
                inspections.append(_inspection(scores))
        top, flagged = zip(*(_draw(bank, inspections, seed) for seed in range(DRAWS)), strict=True)
        raised = ["wrong_key" in finding.reasons for finding in assemble(bank, inspections).findings]
        in_top = f"{percent(fmean(top))}% ({100 * min(top):.0f} to {100 * max(top):.0f})"
        table.append([title, str(len(bank)), in_top, f"{percent(fmean(flagged))}%", share(raised)])
    records.store_table("audit/keys", table, draws=DRAWS)


def _inspection(log_probabilities: list[float]) -> Inspection:
    probabilities = tuple(map(math.exp, log_probabilities))
    return Inspection(Answer(id="", chosen=(likeliest(log_probabilities),), probabilities=probabilities))


def _draw(bank: Sequence[Question], inspections: Sequence[Inspection], seed: int) -> tuple[float, float]:
    """Change some keys, and give the shares of them that are at the top of the list, and that are flagged."""
    rng = random.Random(seed)
    changed = {q.id: flaws.wrong_key(q, rng) for q in rng.sample(bank, round(CHANGED * len(bank)))}
    findings = assemble([changed.get(q.id, q) for q in bank], inspections).findings
    top = {finding.question.id for finding in findings[: round(LOOKED_AT * len(bank))]}
    flagged = {finding.question.id for finding in findings if "wrong_key" in finding.reasons}
    return len(top & changed.keys()) / len(changed), len(flagged & changed.keys()) / len(changed)


ROWS = {f"audit/{split}": partial(planted, split) for split in PARTS} | {"audit/keys": wrong_keys}
