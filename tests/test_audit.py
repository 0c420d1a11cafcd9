"""Auditing a bank: each flag, its threshold, the ranking, and bias."""

import csv
import math
import random
from dataclasses import replace

import openpyxl
import pytest

import reread
from reread import Question
from reread.auditing.bias import biases
from reread.cli.demo import SAMPLE


def asked(name, options=("red", "blue", "green"), **fields):
    fields = {"passage": "A hen.", "question": f"{name}?", "correct": [0], **fields}
    return Question(id=name, options=options, **fields)


def script(question):
    """By the question's name: the probabilities with the passage, without it, and for each option alone."""
    name = question.question.rstrip("?")
    if question.multiple:
        return [4, 4 if name in ("two", "select") else -4, -4][: len(question.options)]
    if not question.passage:
        return (
            [5 * (o == "red") for o in question.options] if name == "easy" else [5 * (name == "fine"), 0, 0]
        )
    chances = {"wrong": (1, 95, 4), "unsure": (20, 75, 5), "two": (50, 45, 5), "lost": (50, 45, 5)}
    return list(map(math.log, chances.get(name, (96, 2, 2))))


def test_flags_and_their_order(scripted):
    bank = [
        *map(asked, ["fine", "easy", "lost", "two", "unsure", "wrong"]),
        asked("twins", ["Red.", " red", "blue"]),
        replace(asked("fine", ["green", "Blue", "red"], correct=[2]), id="again"),
        asked("numbers", ["1.5", "15", "-15"]),
        asked("select", multiple=True),
    ]
    found = reread.audit(scripted(script), bank)
    assert [(finding.question.id, *finding.reasons) for finding in found.findings] == [
        ("wrong", "wrong_key"),
        ("select", "wrong_key"),
        ("again", "wrong_key", "repeated_question"),
        ("twins", "repeated_options"),
        ("two", "two_right"),
        ("easy", "no_passage_needed"),
        ("unsure",),
        ("lost",),
        ("fine",),
        ("numbers",),
    ]
    assert (
        found.findings[0].reasons["wrong_key"]
        == "The key is A, which the reader gives 1%. It gives 95% to B."
    )
    assert found.summary[0].startswith("The reader agrees with 60% of these 10 keys.")


def test_a_repeat_says_whether_the_keys_conflict_and_a_stock_question_is_no_repeat(scripted):
    bank = [
        asked("fine"),
        asked("fine", correct=[1]),
        asked("fine", ["a", "b", "c"]),
        asked("fine", passage="B."),
    ]
    found = reread.audit(scripted(script), bank).findings
    repeats = [finding.reasons.get("repeated_question") for finding in found]
    assert repeats == ["It repeats question 'fine', with another key.", None, None, None]


def test_bias_is_found_where_it_is_and_rarely_elsewhere():
    rng = random.Random(0)

    def biased(key):
        options = (rng.sample(["a", "bb", "ccc", "dddd"], rng.choice([3, 4])) for _ in range(80))
        bank = [Question(options=own, correct=[key(own)]) for own in options]
        return [bias.trait for bias in biases(bank) if bias.beyond_chance and bias.share > bias.expected]

    assert biased(lambda _: 1) == ["option B"]
    assert biased(lambda own: own.index(max(own, key=len))) == ["the longest option"]
    assert sum(bool(biased(lambda own: rng.randrange(len(own)))) for _ in range(50)) <= 2


def test_the_command_ranks_into_every_kind_of_file(cli, tiny, tmp_path):
    command = ["audit", SAMPLE / "test.csv", "--model", tiny("gpt2")]
    order = [record["id"] for record in cli(*command, "--json").records]
    assert sorted(order) == sorted(q.id for q in reread.read_questions(SAMPLE / "test.csv"))
    for suffix in ("xlsx", "csv", "jsonl", "html"):
        assert cli(*command, "-o", tmp_path / f"audit.{suffix}").out.startswith("The reader agrees with")
    assert openpyxl.load_workbook(tmp_path / "audit.xlsx").active["A1"].value.startswith("The reader agrees")
    rows = list(csv.DictReader((tmp_path / "audit.csv").read_text("utf-8-sig").splitlines()))
    assert [int(row["reread_rank"]) for row in rows] == list(range(1, 33))
    assert reread.read_questions(tmp_path / "audit.xlsx") == reread.read_questions(tmp_path / "audit.csv")


def test_an_interrupted_audit_is_continued(cli, tiny, tmp_path, monkeypatch):
    command = ["audit", SAMPLE / "train.csv", "--model", tiny("t5"), "-o"]
    cli(*command, tmp_path / "whole.csv")
    answer, answered = reread.Reader._answer, []

    def interrupted(reader, question, verdict):
        answered.append(question.id)
        if len(answered) == 40:
            raise KeyboardInterrupt
        return answer(reader, question, verdict)

    monkeypatch.setattr(reread.Reader, "_answer", interrupted)
    assert cli(*command, tmp_path / "broken.csv").code == 130
    assert (
        "other questions or another reader"
        in cli("answer", *command[1:], tmp_path / "broken.csv", "--resume").err
    )
    assert cli(*command, tmp_path / "broken.csv", "--resume").code == 0
    assert len(answered) == 40 + 32
    assert (tmp_path / "broken.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()


def test_a_bank_needs_keys(scripted):
    with pytest.raises(reread.RereadError, match="have no key"):
        reread.audit(scripted(script), [asked("fine", correct=None)])
