"""Whether `--abstain` tells MultiRC's questions without their marked sentences from those that keep them."""

from functools import partial
from itertools import product
from statistics import fmean

from benchmarks.common import inputs, multirc, records, remembered
from benchmarks.common.figures import share

# Both are by MultiRC's split.
PAIRS = {"train": 45, "dev": 70}
# MC500's split and the size of its sample. The audit's benchmark reads the same questions.
SOUND = {"train": ("dev", 80), "dev": ("test", 150)}


def roc_area(low: list[float], high: list[float]) -> str:
    """The area under the ROC curve: how often a score in `low` is under one in `high`. A tie is half."""
    return f"{fmean(0.5 if a == b else a < b for a, b in product(low, high)):.3f}"


def measure(split: str, threads: int) -> None:
    reader = remembered.load(threads=threads, abstain=True)
    part, size = SOUND[split]
    pairs = multirc.unanswerable(split, PAIRS[split])
    sets = {
        "marked sentences removed": [unanswerable for unanswerable, _ in pairs],
        "as many others removed": [control for _, control in pairs],
        f"MC500 {part}": inputs.questions(f"$D/mctest/mc500.{part}.tsv", sample=size),
    }
    answered = [list(reader.answer_all(questions)) for questions in sets.values()]
    table = [["Questions", "It abstains", "Right, with no abstaining", "Right, of those answered"]]
    for (title, questions), answers in zip(sets.items(), answered, strict=True):
        right = [
            answer.probabilities[question.correct[0]] == max(answer.probabilities)
            for question, answer in zip(questions, answers, strict=True)
        ]
        abstained = [answer.abstained for answer in answers]
        right_if_answered = [hit for hit, skipped in zip(right, abstained, strict=True) if not skipped]
        table.append([title, share(abstained), share(right), share(right_if_answered)])
    supports = [[round(answer.support, 4) for answer in answers] for answers in answered[:2]]
    confidences = [[max(answer.probabilities) for answer in answers] for answers in answered[:2]]
    areas = {
        "area by support": roc_area(*supports),
        "area by the choice's probability": roc_area(*confidences),
    }
    records.store_table(f"abstaining/{split}", table, **areas, supports=supports)


ROWS = {f"abstaining/{split}": partial(measure, split) for split in PAIRS}
