"""Whether `--abstain` tells MultiRC's questions without their marked sentences from those that keep them."""

from functools import partial
from itertools import product
from statistics import fmean

import marked
import records
import remembered
from records import share

import reread

PAIRS = {"train": 45, "dev": 70}
# The audit's benchmark reads the same ones.
SOUND = {"train": ("dev", 80), "dev": ("test", 150)}


def area(low: list[float], high: list[float]) -> str:
    """Under the ROC curve."""
    return f"{fmean((a < b) + (a == b) / 2 for a, b in product(low, high)):.3f}"


def measure(split: str, threads: int) -> None:
    reader, (part, size) = remembered.load(threads=threads, abstain=True), SOUND[split]
    removed, controls = map(list, zip(*marked.unanswerable(split, PAIRS[split]), strict=True))
    sound = reread.read_questions(records.DATA / f"mctest/mc500.{part}.tsv", sample=size)
    sets = {"marked sentences removed": removed, "as many others removed": controls, f"MC500 {part}": sound}
    answers = {title: list(reader.answer_all(own)) for title, own in sets.items()}
    table = [["Questions", "It abstains", "Right, with no abstaining", "Right, of those answered"]]
    for title, own in answers.items():
        right = [
            a.probabilities[q.correct[0]] == max(a.probabilities)
            for q, a in zip(sets[title], own, strict=True)
        ]
        answered = [mark for mark, answer in zip(right, own, strict=True) if not answer.abstained]
        table.append([title, share([answer.abstained for answer in own]), share(right), share(answered)])
    pair = list(answers.values())[:2]
    supports = [[round(answer.support, 4) for answer in own] for own in pair]
    chances = [[max(answer.probabilities) for answer in own] for own in pair]
    areas = {"area by support": area(*supports), "area by the choice's probability": area(*chances)}
    records.store_table(f"abstaining/{split}", table, **areas, supports=supports)


if __name__ == "__main__":
    records.main({split: partial(measure, split) for split in PAIRS}, __doc__)
