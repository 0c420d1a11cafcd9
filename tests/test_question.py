import pytest

from reread import Question, RereadError
from reread.core import limits
from reread.core.choosing import choose, probabilities


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"options": ["a"]}, "2 to 26 options"),
        ({"options": ["a"] * 27}, "2 to 26 options"),
        ({"options": "ab"}, "must be a list"),
        ({"options": ["a", None]}, "must be text"),
        ({"correct": [2]}, "from 0 to 1"),
        ({"correct": [-1]}, "from 0 to 1"),
        ({"correct": [True]}, "from 0 to 1"),
        ({"correct": 1}, "must be a list"),
        ({"passage": "x" * (limits.PASSAGE_CHARACTERS + 1)}, "the limit is"),
        ({"question": "\ud800"}, "broken character"),
    ],
)
def test_a_bad_question_says_what_is_wrong(fields, message):
    with pytest.raises(RereadError, match=message):
        Question(**{"options": ["a", "b"], **fields})


def test_any_key_but_a_single_one_makes_a_question_multiple():
    assert [Question(options=["a", "b"], correct=key).multiple for key in ([], [1], [0, 1], None)] == [
        True,
        False,
        True,
        False,
    ]
    assert Question(options=[""], multiple=True).options == ("",)


def test_reordering_keeps_the_key_on_its_option():
    question = Question(options=["a", "b", "c"], correct=[0]).reordered([2, 0, 1])
    assert (question.options, question.correct) == (("c", "a", "b"), (1,))


@pytest.mark.parametrize(
    "option",
    [
        "Both A and B",
        "All of the above.",
        "none of these",
        "A, B and C",
        "A & C",
        "Neither",
        "a and b",
        "All the answers above",
        "Only (A)",
    ],
)
def test_options_that_name_others_pin_the_order(option):
    assert not Question(options=["x", "y", option]).can_reorder


@pytest.mark.parametrize(
    "option", ["A dog and a cat", "Both dogs", "above the door", "Vitamin C", "He ate all of them"]
)
def test_ordinary_options_do_not(option):
    assert Question(options=["x", "y", option]).can_reorder


def test_a_tie_is_no_choice_and_among_equal_options_it_favours_no_position():
    assert choose(Question(options=list("wxyz")), [1.0, 1.0, 0.0, 0.0]) == ()
    questions = [Question(id=f"q{n}", options=list("xxxx")) for n in range(400)]
    chosen = [choose(question, [0.0] * 4)[0] for question in questions]
    assert all(70 < chosen.count(place) < 130 for place in range(4))
    assert chosen == [choose(question, [0.0] * 4)[0] for question in questions]


def test_probabilities_survive_huge_logits():
    assert probabilities(Question(options=["a", "b"]), [1e4, -1e4]) == (1.0, 0.0)
    assert probabilities(Question(options=["a", "b", "c"], multiple=True), [1e4, -1e4, 0]) == (1.0, 0.0, 0.5)
