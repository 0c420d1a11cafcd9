"""Accuracy against tokens saved, for each skimming budget and threshold. Run it on dev data only."""

import argparse
from pathlib import Path
from statistics import fmean

import records

import reread
from reread.choosing import choose, confidence, probabilities
from reread.model.member import in_chunks, read_together
from reread.skimming import Skimmer
from reread.training.data import sample


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--split", default="dev")
    parser.add_argument("--budgets", type=int, nargs="+", default=[48, 80, 112])
    parser.add_argument("--sample", type=int, default=1000)
    arguments = parser.parse_args()
    questions = sample(reread.read_questions(arguments.data, split=arguments.split), arguments.sample)
    members = reread.load(fast=True)._members

    def outcomes(readers: list) -> list[tuple[bool, float]]:
        verdicts = [verdict for chunk in in_chunks(questions) for verdict in read_together(readers, chunk)]
        pairs = zip(questions, verdicts, strict=True)
        return [
            (choose(q, verdict.logits) == q.correct, confidence(q, probabilities(q, verdict.logits)))
            for q, verdict in pairs
        ]

    whole = [right for right, _ in outcomes(members)]
    table = [["Tokens skimmed", "Reread below", "Accuracy", "Reread", "Times fewer tokens"]]
    table.append(["read whole", "", f"{100 * fmean(whole):.1f}", "", "1"])
    for budget in arguments.budgets:
        skimmer = Skimmer(members, budget)
        skims, costs = outcomes(skimmer.skimming), list(map(skimmer.costs, questions))
        for threshold in (0.7, 0.8, 0.85, 0.9, 0.95):
            again = [sure < threshold for _, sure in skims]
            accuracy = fmean(w if a else right for w, a, (right, _) in zip(whole, again, skims, strict=True))
            spent = sum(skim + a * full for a, (skim, full) in zip(again, costs, strict=True))
            gain = sum(full for _, full in costs) / spent
            table.append(
                [str(budget), str(threshold), f"{100 * accuracy:.1f}", f"{fmean(again):.0%}", f"{gain:.2f}"]
            )
    records.store_table(f"skim/{Path(arguments.data).name}", table, {"n": len(questions)})


if __name__ == "__main__":
    main()
