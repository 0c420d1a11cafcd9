"""Accuracy against tokens saved, for each skimming budget and threshold, on dev data."""

from statistics import fmean
from typing import NamedTuple

import records

import reread
from reread.core.settings import DEFAULT_BACKBONE

BUDGETS = (80, 112)


class Outcome(NamedTuple):
    right: bool
    confidence: float
    tokens: int


def outcomes(questions: list[reread.Question], focus: int, threads: int) -> list[Outcome]:
    reader = reread.load(DEFAULT_BACKBONE, focus=focus, threads=threads)
    return [
        Outcome(
            answer.chosen == q.correct, round(max(answer.probabilities), 3), reader.scorer.members[0].cost(q)
        )
        for q, answer in zip(questions, reader.answer_all(questions), strict=True)
    ]


def row(skims: list[Outcome], whole: list[Outcome], threshold: float) -> list[str]:
    again = [full for skim, full in zip(skims, whole, strict=True) if skim.confidence < threshold]
    sure = [skim for skim in skims if skim.confidence >= threshold]
    gain = sum(own.tokens for own in whole) / sum(own.tokens for own in skims + again)
    accuracy = fmean(own.right for own in sure + again)
    return [str(threshold), f"{100 * accuracy:.1f}", f"{len(again) / len(whole):.0%}", f"{gain:.2f}"]


def measure(threads: int) -> None:
    questions = reread.read_questions(records.DATA / "mctest", split="dev")
    found = {budget: outcomes(questions, budget, threads) for budget in (0, *BUDGETS)}
    table = [["Tokens skimmed", "Reread below", "Accuracy", "Reread", "Times fewer tokens"]]
    table.append(["read whole", "", f"{100 * fmean(own.right for own in found[0]):.1f}", "", "1"])
    for budget in BUDGETS:
        table += [[str(budget), *row(found[budget], found[0], sure)] for sure in (0.7, 0.8, 0.9)]
    records.store_table("skim/mctest", table, n=len(questions), outcomes=found)


if __name__ == "__main__":
    records.main({"mctest": measure}, __doc__)
