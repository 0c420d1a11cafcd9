"""Ten questions on each model-written text in texts/, and the count of the labels that a model gave them."""

from collections import Counter
from functools import partial
from pathlib import Path

import reread
from benchmarks.common import inputs, readers, records
from benchmarks.common.timing import timed
from reread.formats.prose import read_prose
from reread.quizzes import composer_for, numbered

TEXTS = {path.stem: path for path in sorted(Path(__file__).with_name("texts").glob("*.txt"))}
VERDICTS = ("usable", "needs an edit", "unusable", "wrong key")


def write(name: str, threads: int) -> None:
    composer = composer_for(reread.load(threads=threads), read_prose(TEXTS[name]), seed=0)
    questions = [
        {"question": item.question, "options": item.options, "key": item.correct[0], **item.meta}
        for item in numbered(composer.compose(10))
    ]
    for number, question in enumerate(questions, 1):
        print(name, number, question, flush=True)
    result = {"made": len(questions), "rejected": sum(composer.rejected.values())}
    records.store(
        f"quizzes/{name}", {"result": result, "questions": questions, "rejected": composer.rejected}
    )


def count_labels(_threads: int) -> None:
    labelled = records.load("quizzes/labels")
    counts = {}
    for name, path in TEXTS.items():
        quiz = records.load(f"quizzes/{name}")
        labels = labelled[name]
        assert [item["question"] for item in quiz["questions"]] == [label["question"] for label in labels]
        verdicts = Counter(label["verdict"] for label in labels)
        counts[name] = [
            len(path.read_text().split()),
            len(labels),
            *(verdicts[verdict] for verdict in VERDICTS),
            sum(label["beyond recall"] for label in labels),
            sum(quiz["rejected"].values()),
        ]
    counts["all"] = [sum(column) for column in zip(*counts.values(), strict=True)]
    table = [
        ("Text", "Words", "Made, of 10", *map(str.capitalize, VERDICTS), "Beyond recall", "Drafts rejected")
    ]
    table += [(name, *map(str, numbers)) for name, numbers in counts.items()]
    records.store_table("quizzes/summary", table)


def timing(threads: int) -> None:
    reader = reread.load(threads=threads)
    text = read_prose(TEXTS["science"])
    questions = inputs.questions(inputs.MC500_DEV, limit=150)
    reread.quiz(reader, text, 1, seed=1)  # so that nothing is still to be loaded
    writing, _ = timed(reread.quiz, reader, text, 10)
    answering, _ = timed(readers.answer_all, reader, questions)
    table = [
        ("Work", "Seconds"),
        (f"a quiz of ten, on {len(text.split())} words", f"{writing:.0f}"),
        ("answering 150 of MC500's questions", f"{answering:.0f}"),
    ]
    records.store_table("quizzes/time", table, threads=threads)


ROWS = {
    **{f"quizzes/{name}": partial(write, name) for name in TEXTS},
    "quizzes/summary": count_labels,
    "quizzes/time": timing,
}
