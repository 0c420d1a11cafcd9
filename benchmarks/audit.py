"""How many planted flaws an audit catches, and how much it raises on questions that nobody has touched."""

import math
import random
from collections.abc import Sequence
from functools import partial
from statistics import fmean

import flaws
import marked
import readers
import records
import remembered
from records import share

import reread
from reread import Answer, Question
from reread.auditing import cues
from reread.auditing.findings import assemble
from reread.auditing.flags import FLAGS
from reread.auditing.inspection import Inspection

CHANGED, LOOKED_AT, DRAWS = 0.05, 0.10, 50
# MultiRC's split; the number of sound questions, and one in how many loses its key; the number with two.
PARTS = {"dev": ("train", 80, 3, 32), "test": ("dev", 150, 4, 40)}


def planted(part: str, threads: int) -> None:
    """The flags that rest on one question alone, so that a flawed question needs no bank around it."""
    split, size, step, two = PARTS[part]
    reader, rng = remembered.load(threads=threads), random.Random(0)
    bank = reread.read_questions(records.DATA / f"mctest/mc500.{part}.tsv")
    sound = reread.read_questions(records.DATA / f"mctest/mc500.{part}.tsv", sample=size)
    untouched = reread.audit(reader, sound).findings
    cost = sum(reader.tokens) / sum(map(reader.scorer.members[0].cost, sound))
    flawed = [
        ("no_right", "the right option taken out", [flaws.key_taken_out(q, rng) for q in sound[::step]]),
        (
            "two_right",
            "MultiRC's second right answers",
            [own.question for own in marked.lettered(split, 2)[:two]],
        ),
        ("no_passage_needed", "general knowledge", flaws.general_knowledge(part)),
    ]
    if part == "test":
        elsewhere = [flaws.other_passage(question, bank, rng) for question in sound[1::8]]
        flawed.insert(1, ("no_right", "another story's passage", elsewhere))
    table = [["Flag", "Planted as", "Caught", "Raised on sound MC500 questions"]]
    for flag, how, questions in flawed:
        caught = [flag in finding.reasons for finding in reread.audit(reader, questions).findings]
        table.append([f"`{flag}`", how, share(caught), share([flag in own.reasons for own in untouched])])
    table.append(["`long_key`", "", "by rule", share(list(map(cues.has_long_key, bank)))])
    table.append(["`given_away`", "", "by rule", share([giver is not None for giver in cues.givers(bank)])])
    raised = {flag: sum(flag in own.reasons for own in untouched) for flag in FLAGS}
    about = {"tokens, as a multiple of answering": round(cost, 2), "raised": raised}
    records.store_table(
        f"audit/{part}", table, **about | {"any flag": share([bool(f.reasons) for f in untouched])}
    )


def wrong_keys(_threads: int) -> None:
    """From the default reader's stored probabilities, which are all that this flag rests on."""
    sets = {
        "MC500 test": ("large/mctest/test", "$D/mctest --split test", "mc500.test"),
        "RACE test": ("large/race/test", "$D/race --split test --sample 500", None),
    }
    table = [["Set", "n", "In the top tenth: mean (range)", "Flagged", "Raised with no key changed"]]
    for title, (name, data, group) in sets.items():
        rows = zip(readers.questions(data), records.load(name)["log probabilities"], strict=True)
        bank, seen = zip(*((q, _inspection(row)) for q, row in rows if group in (None, q.group)), strict=True)
        top, flagged = zip(*(_draw(bank, seen, seed) for seed in range(DRAWS)), strict=True)
        raised = ["wrong_key" in finding.reasons for finding in assemble(bank, seen).findings]
        in_top = f"{100 * fmean(top):.1f}% ({100 * min(top):.0f} to {100 * max(top):.0f})"
        table.append([title, str(len(bank)), in_top, f"{100 * fmean(flagged):.1f}%", share(raised)])
    records.store_table("audit/keys", table, draws=DRAWS)


def _inspection(row: list[float]) -> Inspection:
    return Inspection(Answer(id="", chosen=(row.index(max(row)),), probabilities=tuple(map(math.exp, row))))


def _draw(bank: Sequence[Question], seen: Sequence[Inspection], seed: int) -> tuple[float, float]:
    """The shares of the changed keys that are at the top of the list, and that are flagged."""
    rng = random.Random(seed)
    changed = {q.id: flaws.wrong_key(q, rng) for q in rng.sample(bank, round(CHANGED * len(bank)))}
    findings = assemble([changed.get(q.id, q) for q in bank], seen).findings
    parts = (findings[: round(LOOKED_AT * len(bank))], [f for f in findings if "wrong_key" in f.reasons])
    return tuple(sum(own.question.id in changed for own in part) / len(changed) for part in parts)


if __name__ == "__main__":
    records.main({part: partial(planted, part) for part in PARTS} | {"keys": wrong_keys}, __doc__)
