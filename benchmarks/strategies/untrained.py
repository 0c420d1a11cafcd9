"""The paper's strategies for a chat model that is never trained, on MC500's 200 dev questions."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

import reread
from benchmarks.common import inputs, records, remembered
from benchmarks.common.figures import gain, share
from reread.core.settings import PracticeConfig
from reread.metrics.statistics import paired_test
from reread.scorers.base import Scorer, in_chunks
from reread.strategies.self_assessment import practice_questions
from reread.text.words import keywords, words


def logits(scorer: Scorer, questions: list[reread.Question]) -> np.ndarray:
    rows = [scored.logits for chunk in in_chunks(questions, 6) for scored in scorer.score(chunk)]
    return log_softmax(rows, axis=1)


def highlighted(question: reread.Question) -> reread.Question:
    """Equation 2 in Markdown: the passage's content words that the question or an option has are bold."""
    wanted = keywords(" ".join([question.question, *question.options]))
    text = question.passage
    for word in reversed(words(text)):
        if word.text in wanted:
            text = f"{text[: word.start]}**{text[word.start : word.end]}**{text[word.end :]}"
    return replace(question, passage=text)


def keys(questions: list[reread.Question]) -> np.ndarray:
    return np.array([question.correct[0] for question in questions])


def loss(rows: np.ndarray, right: np.ndarray) -> float:
    return -log_softmax(rows, axis=1)[np.arange(len(right)), right].mean()


def calibrated(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weights are a bias for each of the four letters, and then the logarithm of a scale."""
    return rows * np.exp(weights[4]) + weights[:4]


def readings(
    name: str, questions: list[reread.Question], threads: int
) -> Iterator[tuple[str, np.ndarray, int]]:
    """Each strategy's title, its scores, and the number of prompts that it takes for a question."""
    both = remembered.load(name, scoring="letters", strategies="bf", threads=threads).scorer
    forward, backward = both.members
    backward.prompter.wording = backward.prompter.wording.model_copy(update={"keeps_blocks": False})
    turned = [question.reordered(range(4)[::-1]) for question in questions]
    practice = practice_questions((question.passage for question in questions), PracticeConfig(n_q=4))
    # Asked together, all on one passage share its work. The calls below then find their replies stored.
    logits(forward, sorted([*questions, *turned, *practice], key=lambda question: question.passage))
    plain = logits(forward, questions)
    yield "plain", plain, 1
    yield "two orders of the options alone", (plain + logits(forward, turned)[:, ::-1]) / 2, 2
    practised = logits(forward, practice)
    fit = minimize(lambda weights: loss(calibrated(practised, weights), keys(practice)), np.zeros(5))
    yield "self-assessment: letter prior and temperature", calibrated(plain, fit.x), 2
    yield "back and forth: two orders of the options and blocks", (plain + logits(backward, questions)) / 2, 2
    yield "highlighting: bold words", logits(forward, list(map(highlighted, questions))), 1


def measure(size: str, threads: int) -> None:
    questions = inputs.questions(inputs.MC500_DEV)
    right = keys(questions)
    table = [("Strategy", "Right", "Gain (95% interval)", "Log loss", "Prompts")]
    hits = {}
    scores = {}
    for name, rows, prompts in readings(f"HuggingFaceTB/SmolLM2-{size}-Instruct", questions, threads):
        scores[name] = rows.round(3).tolist()
        hits[name] = (rows.argmax(1) == right).tolist()
        over_plain = "" if name == "plain" else gain(paired_test(hits[name], hits["plain"]))
        table.append((name, share(hits[name]), over_plain, f"{loss(rows, right):.3f}", str(prompts)))
        print(table[-1], np.bincount(rows.argmax(1)), flush=True)
    records.store_table(f"untrained/{size}", table, n=len(questions), logits=scores)


ROWS = {"untrained/1.7B": partial(measure, "1.7B")}
