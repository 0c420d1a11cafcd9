"""Writing quizzes, and exporting questions to Moodle."""

import html
import json
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

import reread
from reread import Question, RereadError
from reread.formats.exams import gift
from reread.quizzes.blanks import BLANK, find_blanks
from reread.text.words import comparable


def looks_it_up(question):
    """It finds the option that completes a sentence of the passage, and takes all words to be of one kind."""
    if BLANK not in question.question:
        return [-index for index in range(len(question.options))]
    after = question.question.rpartition("(n) ")[2]
    return [
        5 if after.replace(BLANK, o) in " ".join(question.passage.split()) else -5 for o in question.options
    ]


@pytest.fixture(scope="module")
def text(sample):
    return "\n\n".join(dict.fromkeys(question.passage for question in sample))


def test_a_quiz_is_sound_spread_out_and_repeatable(scripted, text):
    reader = scripted(looks_it_up)
    quiz = reread.quiz(reader, text, 12)
    assert quiz == reread.quiz(reader, text, 12) != reread.quiz(reader, text, 12, seed=1)
    assert Counter(question.correct[0] for question in quiz) == dict.fromkeys(range(4), 3)
    places = []
    for question in quiz:
        assert question.question.count(BLANK) == 1
        assert len(set(map(comparable, question.options))) == 4
        assert [logit > 0 for logit in looks_it_up(question)] == [i in question.correct for i in range(4)]
        places.append(
            text.index(
                question.question.rpartition("(n) ")[2].replace(BLANK, question.options[question.correct[0]])
            )
        )
    assert places == sorted(places)
    assert {4 * place // len(text) for place in places} == {0, 1, 2, 3}


def test_the_key_is_the_longest_option_no_more_often_than_the_others(scripted, text):
    quiz = [q for seed in range(3) for q in reread.quiz(scripted(looks_it_up), text, 20, seed=seed)]
    longest = [
        all(len(o) < len(q.options[q.correct[0]]) for i, o in enumerate(q.options) if (i,) != q.correct)
        for q in quiz
    ]
    assert len(quiz) > 40 and sum(longest) < 0.35 * len(quiz)


def test_a_number_that_is_the_key_takes_every_rank(scripted):
    text = " ".join(f"Farm worker Sam counted {37 + 11 * n} of them on visit{n} here." for n in range(60))
    quiz = reread.quiz(scripted(looks_it_up), text, 40)
    numeric = [q for q in quiz if q.options[0].isdigit()]
    ranks = Counter(sorted(q.options, key=int).index(q.options[q.correct[0]]) for q in numeric)
    assert len(numeric) > 30
    assert len(ranks) == 4
    assert max(ranks.values()) < len(numeric) / 2


def test_blanks_are_whole_phrases_that_the_sentence_does_not_give_away():
    text = (
        "In 1889 the engineer Gustave Eiffel finished an iron tower in Paris. "
        "The bridge was the longest bridge that anyone had seen. "
        '"Bring me the ladder at once, if you please," said the old man.'
    )
    blanks = {blank.text: blank for blank in find_blanks(text) if blank.worth}
    assert list(blanks) == ["1889", "Gustave Eiffel", "iron tower", "Paris"]
    assert blanks["iron tower"].stem.endswith("finished a(n) _____ in Paris.")


def test_part_of_a_name_is_no_blank_and_a_people_is_not_a_person():
    text = "Judith Martin met Edward T. Hall, who told Cooper what Anglo-Americans like. So did Rex Rex."
    names = {blank.text: blank.form for blank in find_blanks(text) if "name" in blank.form}
    assert names == {"Cooper": "name", "Anglo-Americans": "names"}


@pytest.mark.parametrize(
    ("key", "shape"),
    [
        ("in March", "[A-Z][a-y]+"),
        ("in 1998", "19..|20[01]."),
        ("for 1,500", r"[\d,]+00"),
        ("for 2.5", r"\d\.\d"),
    ],
)
def test_dates_and_numbers_get_wrong_options_of_their_own_shape(scripted, key, shape):
    (question,) = reread.quiz(scripted(looks_it_up), f"We were all told that it was sold {key}.", 1)
    assert all(re.fullmatch(shape, option) for option in question.options)
    assert len(set(question.options)) == 4


@pytest.mark.parametrize("short", ["", "Hi.", "The hen slept in a basket by the door."])
def test_too_little_text_gets_a_reason(scripted, short):
    with pytest.raises(RereadError, match="No question could be made"):
        reread.quiz(scripted(looks_it_up), short)


def test_a_shortfall_says_why_and_nothing_unconfirmed_is_kept(scripted, text, caplog):
    assert len(reread.quiz(scripted(looks_it_up), text[:1500], 50)) < 50
    assert "of 50 questions" in caplog.text
    with pytest.raises(RereadError, match="not answered surely"):
        reread.quiz(scripted(lambda question: [-5.0] * len(question.options)), text, 2)


def test_the_command_writes_what_the_others_read(cli, scripted, text, tmp_path, monkeypatch):
    reader = scripted(looks_it_up)
    monkeypatch.setattr(reread, "load", lambda: reader)
    (tmp_path / "text.txt").write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    command = ["quiz", tmp_path / "text.txt", "-n", 3]
    assert cli(*command).out.count("(key)") == 3
    records = cli(*command, "--json", "-o", tmp_path / "quiz.csv").records
    assert [question.to_record() for question in reread.read_questions(tmp_path / "quiz.csv")] == records


AWKWARD = ["a ~ b = c # d", "{x}: \\n \\", "// not a comment", "%50%", "one\n\ntwo", "[html]<b> & -> ::"]


def test_an_independent_parser_reads_the_gift_that_was_meant(needs):
    here = Path(__file__).parent / "node"
    needs(shutil.which("node") and (here / "node_modules").is_dir(), "Node.js, and `npm ci` in tests/node")
    questions = [
        Question(id=text, passage=text, question=text, options=AWKWARD, correct=[index])
        for index, text in enumerate(AWKWARD)
    ]
    questions.append(Question(question="Which?", options=list("abcd"), correct=[0, 1, 3]))
    script = "console.log(JSON.stringify(require('gift-pegjs').parse(require('fs').readFileSync(0, 'utf8'))))"
    output = subprocess.check_output(
        ["node", "-e", script], input=gift.write(questions).decode(), text=True, cwd=here
    )
    *parsed, _no_passage, several = json.loads(output)

    def shown(field):
        return html.unescape(field["text"].replace("<br>", "\n"))

    assert [item["type"] for item in parsed] == ["Description", "MC"] * len(AWKWARD)
    for index, (passage, question) in enumerate(zip(parsed[::2], parsed[1::2], strict=True)):
        assert shown(passage["stem"]) == shown(question["stem"]) == AWKWARD[index]
        assert [shown(choice["text"]) for choice in question["choices"]] == AWKWARD
        assert [choice["isCorrect"] for choice in question["choices"]] == [i == index for i in range(6)]
    assert [choice["weight"] for choice in several["choices"]] == [33.33333, 33.33333, -100, 33.33333]


def test_gift_needs_a_key():
    with pytest.raises(RereadError, match="needs a key"):
        gift.write([Question(options=["a", "b"])])
