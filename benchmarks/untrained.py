"""The paper's strategies for a chat model that is never trained, on MC500's 200 dev questions."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import records
import remembered
from scipy.optimize import minimize
from scipy.special import log_softmax

import reread
from reread.core.settings import PracticeConfig
from reread.metrics.statistics import p_value, paired_test
from reread.scorers.base import Scorer, in_chunks
from reread.strategies.self_assessment import practice_questions
from reread.text.words import keywords, words


def logits(scorer: Scorer, questions: list[reread.Question]) -> np.ndarray:
    rows = [own.logits for chunk in in_chunks(questions, 6) for own in scorer.score(chunk)]
    return log_softmax(rows, axis=1)


def highlighted(question: reread.Question) -> reread.Question:
    """Equation 2 in Markdown: the passage's content words that the question or an option has are bold."""
    wanted, text = keywords(" ".join([question.question, *question.options])), question.passage
    for word in reversed(words(text)):
        if word.text in wanted:
            text = f"{text[: word.start]}**{text[word.start : word.end]}**{text[word.end :]}"
    return replace(question, passage=text)


def keys(questions: list[reread.Question]) -> np.ndarray:
    return np.array([question.correct[0] for question in questions])


def loss(rows: np.ndarray, right: np.ndarray) -> float:
    return -log_softmax(rows, axis=1)[np.arange(len(right)), right].mean()


def readings(
    name: str, questions: list[reread.Question], threads: int
) -> Iterator[tuple[str, np.ndarray, int]]:
    """Each one's scores, and the prompts that it takes for a question."""
    both = remembered.load(name, scoring="letters", strategies="bf", threads=threads).scorer
    forward, backward = both.members
    backward.prompter.wording = backward.prompter.wording.model_copy(update={"keeps_blocks": False})
    turned = [question.reordered(range(4)[::-1]) for question in questions]
    practice = practice_questions((question.passage for question in questions), PracticeConfig(n_q=4))
    # Asked together, all on one passage share its work. The calls below then find their replies stored.
    logits(forward, sorted([*questions, *turned, *practice], key=lambda question: question.passage))
    yield "plain", (plain := logits(forward, questions)), 1
    yield "two orders of the options alone", (plain + logits(forward, turned)[:, ::-1]) / 2, 2
    tried = logits(forward, practice)
    fit = minimize(lambda own: loss(tried * np.exp(own[4]) + own[:4], keys(practice)), np.zeros(5)).x
    yield "self-assessment: letter prior and temperature", plain * np.exp(fit[4]) + fit[:4], 2
    yield "back and forth: two orders of the options and blocks", (plain + logits(backward, questions)) / 2, 2
    yield "highlighting: bold words", logits(forward, list(map(highlighted, questions))), 1


def measure(size: str, threads: int) -> None:
    questions = reread.read_questions(records.DATA / "mctest/mc500.dev.tsv")
    table, scores = [("Strategy", "Right", "Gain (95% interval)", "Log loss", "Prompts")], {}
    model, right = f"HuggingFaceTB/SmolLM2-{size}-Instruct", keys(questions)
    for name, rows, prompts in readings(model, questions, threads):
        scores[name] = rows
        hits, before = ((own.argmax(1) == right).tolist() for own in (rows, scores["plain"]))
        paired = paired_test(hits, before)
        points = (f"{100 * share:+.1f}" for share in (paired["difference"], *paired["interval"]))
        gain = "" if name == "plain" else "{} ({} to {}), {}".format(*points, p_value(paired["p"]))
        table.append((name, records.share(hits), gain, f"{loss(rows, right):.3f}", str(prompts)))
        print(table[-1], np.bincount(rows.argmax(1)), flush=True)
    raw = {name: rows.round(3).tolist() for name, rows in scores.items()}
    records.store_table(f"untrained/{size}", table, n=len(questions), logits=raw)


if __name__ == "__main__":
    records.main({"1.7B": partial(measure, "1.7B")}, __doc__)
