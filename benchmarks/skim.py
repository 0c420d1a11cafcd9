"""Accuracy against tokens saved, for each skimming budget and threshold. Run it on dev data only.

python benchmarks/skim.py DATA [--sample N] [--budgets N ...]
"""

import argparse
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import records

import reread
from reread.core.settings import DEFAULT_BACKBONE


class Outcome(NamedTuple):
    right: bool
    confidence: float
    tokens: int


def outcomes(questions: list[reread.Question], focus: int) -> list[Outcome]:
    reader = reread.load(DEFAULT_BACKBONE, focus=focus)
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--budgets", type=int, nargs="+", default=[80, 112])
    parser.add_argument("--sample", type=int)
    arguments = parser.parse_args()
    questions = reread.read_questions(arguments.data, split="dev", sample=arguments.sample)
    found = {budget: outcomes(questions, budget) for budget in (0, *arguments.budgets)}
    table = [["Tokens skimmed", "Reread below", "Accuracy", "Reread", "Times fewer tokens"]]
    table.append(["read whole", "", f"{100 * fmean(own.right for own in found[0]):.1f}", "", "1"])
    for budget in arguments.budgets:
        table += [[str(budget), *row(found[budget], found[0], sure)] for sure in (0.7, 0.8, 0.9)]
    records.store_table(f"skim/{Path(arguments.data).name}", table, {"n": len(questions)}, outcomes=found)


if __name__ == "__main__":
    main()
