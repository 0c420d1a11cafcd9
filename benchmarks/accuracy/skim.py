"""Accuracy against tokens saved, for each skimming budget and threshold, on dev data."""

from statistics import fmean
from typing import NamedTuple

import reread
from benchmarks.common import inputs, records
from benchmarks.common.figures import Cells, percent
from reread.core.settings import DEFAULT_BACKBONE

BUDGETS = (80, 112)  # tokens
THRESHOLDS = (0.7, 0.8, 0.9)


class Outcome(NamedTuple):
    right: bool
    confidence: float
    tokens: int


def outcomes(questions: list[reread.Question], focus: int, threads: int) -> list[Outcome]:
    reader = reread.load(DEFAULT_BACKBONE, focus=focus, threads=threads)
    return [
        Outcome(
            right=answer.chosen == question.correct,
            confidence=round(max(answer.probabilities), 3),
            tokens=reader.scorer.members[0].cost(question),
        )
        for question, answer in zip(questions, reader.answer_all(questions), strict=True)
    ]


def accuracy(answered: list[Outcome]) -> str:
    return percent(fmean(outcome.right for outcome in answered))


def tokens(answered: list[Outcome]) -> int:
    return sum(outcome.tokens for outcome in answered)


def rereading_below(threshold: float, skims: list[Outcome], whole: list[Outcome]) -> Cells:
    read_again = [full for skim, full in zip(skims, whole, strict=True) if skim.confidence < threshold]
    sure = [skim for skim in skims if skim.confidence >= threshold]
    saving = tokens(whole) / tokens(skims + read_again)
    return str(threshold), accuracy(sure + read_again), f"{len(read_again) / len(whole):.0%}", f"{saving:.2f}"


def measure(threads: int) -> None:
    questions = inputs.questions("$D/mctest --split dev")
    by_budget = {budget: outcomes(questions, budget, threads) for budget in (0, *BUDGETS)}
    whole = by_budget[0]
    table = [["Tokens skimmed", "Reread below", "Accuracy", "Reread", "Times fewer tokens"]]
    table.append(["read whole", "", accuracy(whole), "", "1"])
    for budget in BUDGETS:
        for threshold in THRESHOLDS:
            table.append([str(budget), *rereading_below(threshold, by_budget[budget], whole)])
    records.store_table("skim/mctest", table, n=len(questions), outcomes=by_budget)


ROWS = {"skim/mctest": measure}
