"""A quiz of ten on each of five published texts, its cost, and the count of the labels that a model gave it.

The texts are not ours to ship. Save each under its name here, in the folder `quiz-texts` of $REREAD_DATA.
"""

import json
import os
import subprocess
import sys
from collections import Counter
from functools import partial
from statistics import fmean

from benchmarks.common import inputs, records
from benchmarks.common.commands import expand
from reread.formats.prose import read_prose

# The writer was not tuned on these.
TEXTS = {
    "news.html": "bbc.com/news/world-europe-50473792",
    "science.html": "smithsonianmag.com/smart-news/three-cases-plague-diagnosed-china-180973578",
    "history.md": "OpenStax, U.S. History, 'Homesteading' (github.com/philschatz/us-history-book, m50099)",
    "fiction.txt": "R. L. Stevenson, Treasure Island, chapter 1 (Project Gutenberg 120)",
    "textbook.pdf": "NCERT, Our Pasts III, class 8, chapter 4 (hess204.pdf)",
}
FILES = {file.partition(".")[0]: records.DATA / "quiz-texts" / file for file in TEXTS}
VERDICTS = ("usable", "needs an edit", "unusable", "wrong key")


def run(*arguments: object, threads: int) -> tuple[list[dict], dict]:
    """The records that a command prints, and its cost from start to end, the loading of models included."""
    command = [sys.executable, "-m", "reread", *map(str, arguments), "--json", "--threads", str(threads)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=records.ROOT) as process:
        printed = [json.loads(line) for line in process.stdout]
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(status, command)
    peak_bytes = usage.ru_maxrss if sys.platform == "darwin" else 1024 * usage.ru_maxrss
    return printed, {"seconds": round(usage.ru_utime + usage.ru_stime), "GB": round(peak_bytes / 1e9, 2)}


def write(name: str, threads: int) -> None:
    printed, cost = run("quiz", FILES[name], threads=threads)
    questions = [
        {
            "kind": it["meta"]["kind"],
            "question": it["question"],
            "options": it["options"],
            "key": it["correct"][0],
        }
        for it in printed
    ]
    result = {"words": len(read_prose(FILES[name]).split()), "made": len(questions), **cost}
    source = TEXTS[FILES[name].name]
    records.store(f"quizzes/{name}", {"source": source, "result": result, "questions": questions})


def count_labels(_threads: int) -> None:
    labelled = records.load("quizzes/labels")
    counts = {}
    for name in FILES:
        quiz = records.load(f"quizzes/{name}")
        labels = labelled[name]
        assert [item["question"] for item in quiz["questions"]] == [label["question"] for label in labels]
        verdicts = Counter(label["verdict"] for label in labels)
        counts[name] = [
            quiz["result"]["words"],
            len(labels),
            *(verdicts[verdict] for verdict in VERDICTS),
            sum(label["beyond recall"] for label in labels),
        ]
    counts["all"] = [sum(column) for column in zip(*counts.values(), strict=True)]
    table = [("Text", "Words", "Made, of 10", *map(str.capitalize, VERDICTS), "Beyond recall")]
    table += [(name, *map(str, numbers)) for name, numbers in counts.items()]
    records.store_table("quizzes/summary", table)


def timing(threads: int) -> None:
    """The quizzes' own costs are in their records, which must be from the same machine."""
    quizzes = [records.load(f"quizzes/{name}")["result"] for name in FILES]
    seconds = [quiz["seconds"] for quiz in quizzes]
    (scores,), answering = run("eval", expand(inputs.MC500_DEV), threads=threads)
    table = [
        ("Work", "CPU-seconds", "Peak memory, GB"),
        (
            "a quiz of ten: the mean of those five",
            f"{fmean(seconds):.0f} ({min(seconds)} to {max(seconds)})",
            f"{max(quiz['GB'] for quiz in quizzes):.1f} at most",
        ),
        (
            f"answering {scores['n']} of MC500's questions",
            str(answering["seconds"]),
            f"{answering['GB']:.1f}",
        ),
    ]
    records.store_table("quizzes/time", table, threads=threads)


ROWS = {
    **{f"quizzes/{name}": partial(write, name) for name in FILES},
    "quizzes/summary": count_labels,
    "quizzes/time": timing,
}
