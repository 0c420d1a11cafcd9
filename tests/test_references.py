"""Options that name other options keep their meaning, wherever they are written or read."""

import random

import pytest

import reread
from reread import Question, read_questions
from reread.core.question import without_letters
from reread.prompts.chat import message
from reread.tasks import CHOICE

PLAIN = ["honey", "wax", "royal jelly, or milk"]


def asked(option, stem="What do bees make?", plain=PLAIN):
    return Question(question=stem, options=[*plain, option], correct=[len(plain)])


@pytest.mark.parametrize(
    ("option", "in_words"),
    [
        ("Both A and B", "Both honey and wax"),
        ("a, b and c", 'honey, wax and "royal jelly, or milk"'),
        ("a and b only", "honey and wax only"),
        ("(a) & (b)", "honey & wax"),
        ("B but not A.", "wax but not honey."),
        ("Both 1 and 2 are correct", "Both honey and wax are correct"),
        ("only b", "only wax"),
        ("the first two", "honey and wax"),
        ("Only the first two options", "Only honey and wax"),
        ("the first and second", "honey and wax"),
        ("None of the above", "None of the other options"),
    ],
)
def test_it_is_never_shuffled_and_gets_words_where_it_would_be(option, in_words):
    question = asked(option)
    assert not question.can_reorder
    assert {drawn.options for drawn in CHOICE.epoch([question] * 20, random.Random(0), False)} == {
        question.options
    }
    assert without_letters(question) == question
    assert without_letters(question, keeps_order=False).options == (*PLAIN, in_words)


@pytest.mark.parametrize(
    "option", ["a cat and a dog", "the first two years", "a true answer", "C", "2", "1.5"]
)
def test_an_ordinary_option_is_shuffled(option):
    assert asked(option).can_reorder


@pytest.mark.parametrize(
    "question",
    [
        asked("Vitamins A and C"),
        asked("A and B", plain=["A", "B", "O"]),
        asked("Both A and B", plain=["A only", "B only"]),
        asked("a and b", stem="Which hold? a. It flies. b. It stings."),
        asked("a + b", plain=["2a", "ab"]),
        asked("1 and 2", stem="What are the roots?"),
        asked("the first two", plain=["none", "all three"]),
    ],
)
def test_letters_that_may_be_about_something_else_stay(question):
    assert without_letters(question, keeps_order=False) == question


def test_above_means_only_those_above():
    question = Question(options=["honey", "wax", "All of the above", "silk"])
    assert without_letters(question, keeps_order=False).options[2] == "All of these: honey; wax"


@pytest.fixture
def gapped(tmp_path):
    (tmp_path / "bank.csv").write_text(
        "question,A,B,C,D,answer\nWhat do bees make?,honey,,wax,Both A and C,D\n"
    )
    return tmp_path / "bank.csv"


@pytest.mark.parametrize("suffix", [".gift", ".xml", ".zip", ".docx", ".csv", ".xlsx"])
def test_where_the_letters_close_up_it_names_the_same_options(gapped, cli, suffix):
    records = gapped.with_name("bank.jsonl")
    cli("convert", gapped, "-o", records)
    for source in (gapped, records):
        out = gapped.with_name(f"out{suffix}")
        assert cli("convert", source, "-o", out).code == 0
        (question,) = read_questions(out)
        assert (question.options, question.correct) == (("honey", "wax", "Both honey and wax"), (2,))


def test_a_model_is_asked_about_the_same_options_in_both_directions(gapped, tiny):
    for member in reread.load(tiny("t5"), strategies="bf").scorer.members:
        text = message(member.prompter.prompts(read_questions(gapped)[0])[0])
        assert text.index("honey") < text.index("wax") < text.index("Both honey and wax")


def test_gift_warns_where_it_cannot_tell(tmp_path, cli):
    (tmp_path / "bank.csv").write_text("question,A,B,C,answer\nWhich?,Iron,Zinc,Vitamins A and B,C\n")
    assert "cannot turn shuffling off" in cli("convert", tmp_path / "bank.csv", "-o", tmp_path / "a.gift").err


@pytest.mark.parametrize(
    "option",
    "Each of the above|More than one of the above|Same as above|A through C|options a to c|A as well as B"
    "|a and b together|1st and 2nd|Options I and II|A y B son correctas"
    "|Cả A và B|A和B都对|Все вышеперечисленное".split("|"),
)
def test_other_wordings_keep_their_order(option):
    assert not asked(option).can_reorder


@pytest.mark.parametrize(
    ("first", "last", "written"),
    [
        ("vitamin C", "Both A and C", "Both vitamin C and wax"),
        ("honey", "A + C", "honey + wax"),
        ("honey", "Vitamins A and E", "Vitamins A and E"),
        ("honey", "A and C are both made by bees", None),
        ("honey", "A y C", None),
    ],
)
def test_letters_that_close_up_are_rewritten_or_refused(gapped, cli, first, last, written):
    gapped.write_text(f"question,A,B,C,D,answer\nWhich?,{first},,wax,{last},D\n")
    for suffix in (".xml", ".csv"):
        out = gapped.with_name(f"out{suffix}")
        result = cli("convert", gapped, "-o", out)
        if written:
            assert read_questions(out)[0].options[-1] == written
        else:
            assert "Close the gap" in result.err and not out.exists()
