"""Which wording Flan-T5-base does best with, on dev data."""

from functools import partial
from statistics import fmean
from unittest.mock import patch

import reread
from benchmarks.common import inputs, readers, records
from reread.metrics.choices import score
from reread.prompts import wording
from reread.prompts.wording import Template


def template(*parts: str) -> Template:
    return Template(**dict(zip(Template.model_fields, parts, strict=True)))


CHOOSE = {
    "answer-the-question": template(
        "Read the article and answer the question.",
        "Answer the question.",
        "Article:",
        "Question: {}",
        "Options: {}",
        "{label}. {text}",
        "Answer:",
    ),
    "select-the-best-answer": template(
        "Read the article and select the best answer.",
        "Select the best answer.",
        "Article:",
        "Question: {}",
        "Options: {}",
        "{label}: {text}",
        "Answer:",
    ),
    "no-instruction": template("", "", "", "Q: {}", "Options: {}", "{label}. {text}", "The answer is:"),
}
YES_OR_NO = {
    "decide-if-right": template(
        "Read the article and decide if the response to the question is right.",
        "Decide if the response to the question is right.",
        "Article:",
        "Question: {}",
        "Response: {}",
        "{text}",
        "Is the response right? Options: - yes - no Answer:",
    ),
    "quoted": template(
        "",
        "",
        "",
        'Question: "{}"',
        "Response: {}",
        '"{text}"',
        "Does the response answer the question correctly?",
    ),
    "yes-or-no": template(
        "", "", "", "Question: {}", "Answer: {}", "{text}", "Is this answer correct? Yes or No?"
    ),
}
# MultiRC's dev set stands in for its test set, so its wording is chosen on its training set.
DEV = {
    "choose": {
        "MC500": inputs.MC500_DEV,
        "RACE": "$D/race --split dev --sample 250",
        "SemEval": "$D/mcscript --split dev --sample 200",
        "Story Cloze": "$D/storycloze --split dev --sample 250",
    },
    "yes_or_no": {"MultiRC": "$D/multirc/train_456-fixedIds.json --sample 60"},
}


def measure(reader: reread.Reader, data: str) -> dict:
    questions = inputs.questions(data)
    answers = list(reader.answer_all(questions))
    scores = score(questions, [answer.chosen for answer in answers])
    return scores | {
        "loss": fmean(map(readers.log_loss, questions, [answer.probabilities for answer in answers]))
    }


def try_wording(name: str, kind: str, words: Template, threads: int) -> None:
    with patch.object(wording, "DEFAULT", wording.DEFAULT.model_copy(update={kind: words})):
        reader = reread.load("google/flan-t5-base", exact=True, threads=threads)
        result = {title: measure(reader, data) for title, data in DEV[kind].items()}
    records.store(f"prompts/{name}", {"wording": dict(words), "result": result})


ROWS = {
    f"prompts/{name}": partial(try_wording, name, kind, words)
    for kind, wordings in {"choose": CHOOSE, "yes_or_no": YES_OR_NO}.items()
    for name, words in wordings.items()
}
