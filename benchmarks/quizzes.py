"""Ten questions on each text in benchmarks/texts, and the count of their labels in results/quizzes."""

import time
from collections import Counter
from functools import partial

import records

import reread
from reread.formats.prose import read_prose
from reread.quizzes import composer_for, numbered

TEXTS = {path.stem: path for path in sorted((records.ROOT / "benchmarks/texts").glob("*.txt"))}
VERDICTS = ("usable", "needs an edit", "unusable", "wrong key")


def write(name: str, threads: int) -> None:
    composer = composer_for(reread.load(threads=threads), read_prose(TEXTS[name]), seed=0)
    questions = [
        {"question": own.question, "options": own.options, "key": own.correct[0], **own.meta}
        for own in numbered(composer.compose(10))
    ]
    for number, own in enumerate(questions, 1):
        print(name, number, own, flush=True)
    result = {"made": len(questions), "rejected": sum(composer.rejected.values())}
    records.store(
        f"quizzes/{name}", {"result": result, "questions": questions, "rejected": composer.rejected}
    )


def labels(_: int) -> None:
    given = records.load("quizzes/labels")
    table = [
        ("Text", "Words", "Made, of 10", *map(str.capitalize, VERDICTS), "Beyond recall", "Drafts rejected")
    ]
    totals = Counter()
    for name, path in TEXTS.items():
        record = records.load(f"quizzes/{name}")
        assert [own["question"] for own in record["questions"]] == [own["question"] for own in given[name]]
        counts = [len(path.read_text().split()), len(given[name])]
        counts += [sum(own["verdict"] == verdict for own in given[name]) for verdict in VERDICTS]
        counts += [sum(own["beyond recall"] for own in given[name]), sum(record["rejected"].values())]
        totals.update(dict(enumerate(counts)))
        table.append((name, *map(str, counts)))
    records.store_table("quizzes/summary", [*table, ("all", *map(str, totals.values()))])


def timed(threads: int) -> None:
    reader, text = reread.load(threads=threads), read_prose(TEXTS["science"])
    questions = reread.read_questions(records.DATA / "mctest/mc500.dev.tsv", limit=150)
    reread.quiz(reader, text, 1, seed=1)  # so that nothing is still to be loaded
    table = [("Work", "Seconds")]
    works = {
        f"a quiz of ten, on {len(text.split())} words": lambda: reread.quiz(reader, text, 10),
        "answering 150 of MC500's questions": lambda: list(reader.answer_all(questions)),
    }
    for title, work in works.items():
        started = time.perf_counter()
        work()
        table.append((title, f"{time.perf_counter() - started:.0f}"))
    records.store_table("quizzes/time", table, threads=threads)


if __name__ == "__main__":
    records.main(
        {f"write/{name}": partial(write, name) for name in TEXTS} | {"labels": labels, "time": timed}, __doc__
    )
