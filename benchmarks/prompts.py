"""Which wording the default reader does best with, on dev data. To save time it answers in int8.

python benchmarks/prompts.py [--threads N]
"""

import argparse
import math
import time
from statistics import fmean
from unittest.mock import patch

import records

import reread
from reread.evaluation.metrics import score
from reread.model import prompt
from reread.model.prompt import Wording

CHOOSE = {
    "answer the question": Wording(
        "Read the article and answer the question.",
        "Answer the question.",
        "Article:",
        "Question: {}",
        "Options: {}",
        "{label}. {text}",
        "Answer:",
    ),
    "select the best answer": Wording(
        "Read the article and select the best answer.",
        "Select the best answer.",
        "Article:",
        "Question: {}",
        "Options: {}",
        "{label}: {text}",
        "Answer:",
    ),
    "no instruction": Wording("", "", "", "Q: {}", "Options: {}", "{label}. {text}", "The answer is:"),
}
YES_OR_NO = {
    "decide if right": Wording(
        "Read the article and decide if the response to the question is right.",
        "Decide if the response to the question is right.",
        "Article:",
        "Question: {}",
        "Response: {}",
        "{text}",
        "Is the response right? Options: - yes - no Answer:",
    ),
    "quoted": Wording(
        "",
        "",
        "",
        'Question: "{}"',
        "Response: {}",
        '"{text}"',
        "Does the response answer the question correctly?",
    ),
    "yes or no": Wording(
        "", "", "", "Question: {}", "Answer: {}", "{text}", "Is this answer correct? Yes or No?"
    ),
}
# MultiRC's dev set stands in for its test set, so its wording is chosen on its training set.
DEV = {
    "CHOOSE": {
        "MC500": ("mctest/mc500.dev.tsv", {}),
        "RACE": ("race", {"split": "dev", "sample": 250}),
        "SemEval": ("mcscript", {"split": "dev", "sample": 200}),
        "Story Cloze": ("storycloze", {"split": "dev", "sample": 250}),
    },
    "YES_OR_NO": {"MultiRC": ("multirc/train_456-fixedIds.json", {"sample": 60})},
}


def loss(question: reread.Question, answer: reread.Answer) -> float:
    """The log loss, which tells two wordings apart with fewer questions than accuracy does."""
    if not question.multiple:
        return -math.log(answer.probabilities[question.correct[0]])
    return -fmean(math.log(p if i in question.correct else 1 - p) for i, p in enumerate(answer.probabilities))


def measure(reader: reread.Reader, data: str, options: dict) -> dict:
    questions = reread.read_questions(records.DATA / data, **options)
    answers = list(reader.answer_all(questions))
    scores = score(questions, [answer.chosen for answer in answers])
    return scores | {"loss": fmean(map(loss, questions, answers))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=2)
    threads = parser.parse_args().threads
    reader = reread.load(threads=threads)
    reader._members[0].network.use_int8()  # `fast` would skim as well
    for kind, wordings in {"CHOOSE": CHOOSE, "YES_OR_NO": YES_OR_NO}.items():
        for name, wording in wordings.items():
            if records.exists(record := f"prompts/{name.replace(' ', '-')}"):
                continue
            started = time.monotonic()
            with patch.object(prompt, kind, wording):
                result = {title: measure(reader, *source) for title, source in DEV[kind].items()}
            cost = {"threads": threads, "seconds": round(time.monotonic() - started)}
            command = "python benchmarks/prompts.py"
            records.store(record, {"command": command, "wording": wording._asdict(), "result": result} | cost)


if __name__ == "__main__":
    main()
