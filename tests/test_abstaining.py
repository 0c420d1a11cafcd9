"""Support, and choosing nothing where the passage does not say."""

import csv
from dataclasses import replace

import httpx
import pytest

import reread
from reread import Question
from reread.evidence.support import stands_alone
from reread.outputs import terminal
from reread.outputs.saving import save_answers

SAID = Question(
    id="said", passage="The hen is red.", question="Colour?", options=["red", "blue"], correct=[0]
)
UNSAID = replace(SAID, id="unsaid", passage="The hen is old.")


@pytest.fixture
def asked():
    return []


@pytest.fixture
def reader(scripted, asked):
    def script(question):
        asked.append(question)
        if question.options[0] == "Yes":
            return [3, 0, 0] if "red" in question.passage and '"red"' in question.question else [0, 0, 3]
        return [2, 0, 0][: len(question.options)]

    return scripted(script)


def test_it_abstains_only_when_asked_to_and_otherwise_costs_nothing(reader, asked):
    plain = reader.answer(UNSAID)
    assert (plain.chosen, plain.support, len(asked)) == ((0,), None, 1)
    assert not {"support", "abstained"} & plain.to_record().keys()
    said, unsaid = reader.abstaining().answer_all([SAID, UNSAID])
    assert (said.chosen, said.abstained, round(said.support, 2)) == ((0,), False, 0.91)
    assert (unsaid.chosen, unsaid.text, unsaid.abstained, round(unsaid.support, 2)) == ((), "", True, 0.05)
    assert unsaid.probabilities == plain.probabilities
    assert reread.Answer.from_record(unsaid.to_record()) == unsaid
    assert reader.answer(UNSAID) == plain


def test_no_passage_backs_nothing_and_several_choices_need_one_that_is_backed(reader):
    assert reader.abstaining().answer(replace(SAID, passage="")).support == 0
    several = [replace(question, multiple=True) for question in (SAID, UNSAID)]
    assert [answer.chosen for answer in reader.abstaining().answer_all(several)] == [(0,), ()]


@pytest.mark.parametrize(
    ("question", "option", "expected"),
    [
        ("Which of these is not true?", "a", False),
        ("All were there EXCEPT", "a", False),
        ("What isn’t mentioned?", "a", False),
        ("Which statement is false?", "a", False),
        ("Who is the man who doesn't believe it?", "a", True),
        ("Who came?", "Both A and B", False),
        ("Why did Sam not come?", "a", True),
        ("What is in the note?", "a", True),
    ],
)
def test_an_option_that_needs_the_others_is_not_judged_alone(reader, question, option, expected):
    variant = replace(UNSAID, question=question, options=["red", option])
    assert stands_alone(variant) == expected == reader.abstaining().answer(variant).abstained


def test_a_score_has_the_coverage_and_the_accuracy_on_the_rest(reader):
    bank = [SAID, replace(SAID, correct=[1]), UNSAID, UNSAID]
    record = reread.evaluate(reader.abstaining(), bank)
    assert (record["accuracy"], record["coverage"], record["answered"]["accuracy"]) == (0.25, 0.5, 0.5)
    assert "coverage 0.500; on the rest, accuracy 0.500" in terminal.score_lines(record)
    assert terminal.score_lines(reread.evaluate(reader.abstaining(), [UNSAID])).endswith("coverage 0.000")
    assert "coverage" not in reread.evaluate(reader, bank)


def test_every_output_says_so(reader, capsys, tmp_path):
    answer = reader.abstaining().answer(UNSAID)
    terminal.show_answer(UNSAID, answer)
    assert "The passage does not say." in capsys.readouterr().out
    for name in ("a.csv", "a.html"):
        save_answers(tmp_path / name, [UNSAID], [answer], "", scored=True)
        assert "The passage does not say." in (tmp_path / name).read_text()
    (row,) = csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    assert (row["reread_choice"], row["reread_support"]) == ("", "0.0453")


def test_a_request_may_ask_for_it(reader, serve):
    with serve(reader) as address, httpx.Client(base_url=address, trust_env=False) as client:
        assert "support" not in client.post("/answer", json=UNSAID.to_record()).json()
        found = client.post("/answers?abstain=true", json=[SAID.to_record(), UNSAID.to_record()]).json()
    assert [(record["chosen"], record["abstained"]) for record in found] == [([0], False), ([], True)]


def test_an_audit_is_the_same_with_it(reader):
    assert reread.audit(reader.abstaining(), [SAID, UNSAID]) == reread.audit(reader, [SAID, UNSAID])


def test_a_reader_that_cannot_judge_says_so(cli, tiny):
    flags = ["--passage", "It rained.", "--question", "Who?", "--option", "Ann", "--option", "Bo"]
    result = cli("answer", *flags, "--model", tiny("gpt2"), "--abstain", "--json")
    assert result.records[0]["support"] == max(result.records[0]["probabilities"])
    assert "cannot judge an option alone" in result.err
