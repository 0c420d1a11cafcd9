import re
from collections import Counter

import pytest

from reread import RereadError
from reread.core.settings import ORDERS, PracticeConfig
from reread.strategies.back_and_forth import average_logits, reverse
from reread.strategies.highlighting import Mark, highlight, wanted_words
from reread.strategies.self_assessment import practice_questions
from reread.text.sentences import cut_into_passages
from reread.text.words import words


@pytest.mark.parametrize(
    ("variant", "expected"),
    [
        ("paper", {"tom": Mark.MATCH, "was": Mark.MATCH, "red": Mark.MATCH}),
        ("question", {"tom": Mark.MATCH, "was": Mark.MATCH}),
        ("option", {"tom": Mark.MATCH, "red": Mark.MATCH}),
        ("separate", {"tom": Mark.MATCH, "red": Mark.OPTION}),
        ("none", {}),
    ],
)
def test_highlights_need_a_content_tag_and_an_occurrence(variant, expected):
    wanted = wanted_words(variant, "Where was Tom?", ["in the red car of Tom"])
    marks = {word.text: highlight(word, wanted) for word in words("Tom was in the red house.")}
    assert {word: mark for word, mark in marks.items() if mark != Mark.PLAIN} == expected


def test_every_order_of_the_paper_is_there_with_its_reverse():
    assert {"dq$o", "o$qd", "qd$o", "o$dq", "d$qo"} <= set(ORDERS) == set(map(reverse, ORDERS))


def test_logits_are_averaged():
    assert average_logits([[1, 2], [3, 6], [2, 1]]) == [2, 3]


@pytest.fixture(scope="module")
def passages(sample):
    return [question.passage for question in sample]


@pytest.mark.parametrize("distractors", ["fresh", "edits"])
def test_the_key_alone_restores_the_passage(passages, distractors):
    settings = PracticeConfig(n_q=6, n_s=2, n_c=3, n_t=2, distractors=distractors)
    questions = practice_questions(passages, settings)
    assert len(questions) == 6 * len(set(passages))
    for question in questions:
        restores = []
        for option in question.options:
            spans = option.split(", ")
            assert len(spans) == question.question.count("_") <= 3
            assert all(len(span.split()) <= 2 for span in spans)
            filled = question.question.replace("_", "{}").format(*spans)
            restores.append(all(part in question.passage for part in re.split(r"(?<=\.) ", filled)))
        assert [index for index, right in enumerate(restores) if right] == list(question.correct)
        assert len({option.lower() for option in question.options}) == 4


def share_of_keys(questions, measure):
    return sum(
        max(q.options, key=lambda o: measure(o, q)) == q.options[q.correct[0]] for q in questions
    ) / len(questions)


def likeness(option, question):
    return sum(
        len(set(option.split(", ")) & set(other.split(", "))) for other in question.options if other != option
    )


def test_the_key_cannot_be_told_without_reading(passages):
    questions = practice_questions(passages, PracticeConfig(n_q=30))
    assert max(Counter(question.correct for question in questions).values()) < 0.31 * len(questions)
    assert share_of_keys(questions, lambda option, _: len(option)) < 0.31
    assert share_of_keys(questions, likeness) < 0.31
    assert share_of_keys(practice_questions(passages, PracticeConfig(distractors="edits")), likeness) > 0.4


def test_a_seed_repeats_its_questions(passages):
    first, again, other = (practice_questions(passages[:1], PracticeConfig(), seed) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("text", ["", "One sentence only.", "a a. a a.", "... !!!"])
def test_too_little_text_gets_a_message(text):
    with pytest.raises(RereadError, match="at least two sentences"):
        practice_questions([text], PracticeConfig())


def test_a_shortfall_is_explained(caplog):
    assert len(practice_questions(["Tom ran. Ann sat."], PracticeConfig(n_q=50))) < 50
    assert "of 50 practice questions" in caplog.text


def test_a_long_text_is_cut_without_loss(passages):
    text = " ".join(dict.fromkeys(passages))
    assert len(cut_into_passages(text)) > 2
    assert " ".join(cut_into_passages(text)) == text
