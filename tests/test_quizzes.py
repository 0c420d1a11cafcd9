"""Writing quizzes, checking their drafts, and exporting them to Moodle."""

import json
import re
from collections import Counter
from dataclasses import replace

import pytest
import torch
import transformers

import reread
from reread import Question, RereadError
from reread.auditing import vetting
from reread.engines.base import GenerationRequest
from reread.formats.platforms import gift
from reread.outputs.saving import save_questions
from reread.quizzes import cloze, wording
from reread.quizzes.answers import find_answers
from reread.quizzes.blanks import BLANK, find_blanks
from reread.quizzes.drafts import Part
from reread.text.words import comparable


def looks_it_up(question):
    """It finds the option that completes a sentence of the passage, and takes all words to be of one kind."""
    if BLANK not in question.question:
        return [-index for index in range(len(question.options))]
    if claim := re.fullmatch(
        r'Does the article say that the answer to "(.*)" is "(.*)"\?', question.question
    ):
        return [*looks_it_up(replace(question, question=claim[1], options=[claim[2]], multiple=True)), 0, 0]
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


def test_gift_needs_a_key():
    with pytest.raises(RereadError, match="needs a key"):
        gift.write([Question(options=["a", "b"])])


OWLS = "Owls hunt at night because the mice come out then. They sleep in barns."
SOUND = Question(
    passage=OWLS,
    question="Where do owls sleep?",
    options=["in barns", "in ponds", "in cars", "in snow"],
    correct=[0],
)


def judge(*, read="in barns", blind=None, backed=("in barns",), only_first=False):
    def script(question):
        if "Does the article say" in question.question:
            return [9.0 if any(f'is "{option}"' in question.question for option in backed) else 0.0, 4.0, 0.0]
        liked = read if question.passage else blind
        if only_first and question.passage:
            liked = question.options[0]
        return [9.0 if option == liked else 0.0 for option in question.options]

    return script


@pytest.mark.parametrize(
    ("script", "changes", "fault"),
    [
        (judge(), {}, None),
        (judge(read="in cars"), {}, "unsure"),
        (judge(only_first=True), {}, "unsure"),
        (judge(blind="in barns"), {}, "obvious"),
        (judge(backed=()), {}, "unsupported"),
        (judge(backed=("in barns", "in snow")), {}, "two_right"),
        (judge(), {"options": ["in the big old barns", "in ice", "in cars", "in snow"]}, "cue"),
        (judge(), {"options": ["In barns", "in ponds", "in cars", "in snow"]}, "cue"),
        (judge(), {"options": ["in barns", "in ponds", "in ponds.", "in snow"]}, "cue"),
        (judge(), {"question": "Where do barn owls sleep?"}, "cue"),
    ],
)
def test_the_checker_names_each_fault(scripted, script, changes, fault):
    assert vetting.vet(scripted(script), replace(SOUND, **changes), []).fault == fault


def test_a_question_may_not_give_away_another_and_what_passes_raises_no_flag(scripted, text):
    giver = Question(passage=OWLS, question="Who sleeps in barns?", options=["owls", "mice"], correct=[1])
    assert vetting.overlaps(SOUND, [giver]) and vetting.overlaps(giver, [SOUND])
    reader = scripted(looks_it_up)
    quiz = reread.quiz(reader, text, 10, cloze=True)
    assert not any(finding.reasons for finding in reread.audit(reader, quiz).findings)
    assert all(
        q.options[q.correct[0]] in q.meta["feedback"] and q.meta["feedback"] in " ".join(q.passage.split())
        for q in quiz
    )


def test_a_long_text_gives_its_true_reason_and_is_not_analysed_whole(scripted, text, monkeypatch):
    analysed = []
    monkeypatch.setattr(
        cloze, "find_blanks", lambda passage: analysed.append(passage) or find_blanks(passage)
    )
    with pytest.raises(RereadError, match=r"stopped after 8 drafts.*not answered surely"):
        reread.quiz(scripted(lambda question: [-5.0] * len(question.options)), f"{text}\n\n" * 100, 2)
    assert len(analysed) < 40


def test_answers_are_chosen_before_questions():
    part = Part(
        "Farmers rent hives in order to pollinate their trees. They keep them in the orchards.", 0, ""
    )
    found = {(target.kind, target.words) for target in find_answers(part)}
    assert found >= {("why", "to pollinate their trees"), ("refers", "They"), ("where", "in the orchards")}


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("where did mara find my goat?", "Where did Mara find the writer's goat?"),
        ("Where did she find the goat?", None),
        ("Where did Mara find the goat", None),
        ("Where did Mara found the goat?", None),
        ("Where did john find Mara's goat?", None),
        ("Which farm animal did Mara sell at market?", None),
    ],
)
def test_a_written_question_is_put_right_or_turned_down(written, shown):
    text = "At last Mara could find my goat."
    assert wording.question(written, text, text) == shown


class ChatPen:
    is_chat = True

    def __init__(self, *replies):
        self.replies, self.requests = iter(replies), []

    def write(self, requests):
        self.requests += requests
        return [next(self.replies, "") for _ in requests]


def test_a_chat_writers_malformed_drafts_are_dropped_and_counted(scripted, caplog):
    caplog.set_level("INFO", "reread")
    good = {"question": SOUND.question, "right_answer": "A. in barns", "wrong_answers": SOUND.options[1:]}
    bad = ["Sure!", json.dumps(good | {"wrong_answers": ["x"]}), json.dumps(good | {"right_answer": "..."})]
    writer = scripted(judge())
    writer.generator = ChatPen(*bad, f"```json\n{json.dumps(good)}\n```")
    (question,) = reread.quiz(scripted(judge()), OWLS, 1, writer=writer)
    assert question.options[question.correct[0]] == "in barns" and question.meta["feedback"] in OWLS
    assert "3 were malformed" in caplog.text and OWLS in writer.generator.requests[0].text


@pytest.mark.parametrize("options", [{}, {"exact": True}])
def test_writing_is_the_stock_models_own(tiny, options):
    """The random model's margins are small, so int8 is held only to choosing among the likeliest."""
    stock = transformers.AutoModelForSeq2SeqLM.from_pretrained(tiny("t5"))
    generator, texts = (
        reread.load(tiny("t5"), **options).generator,
        ["The hen hid.", "A much longer text, about a fox and a hen."],
    )
    tokenizer = generator.vocabulary
    tokenizer.decode = list
    for text, ids in zip(
        texts, generator.write([GenerationRequest(prompt, "The hen", 10) for prompt in texts]), strict=True
    ):
        given = torch.tensor([[*tokenizer.encode(text), tokenizer.end]])
        logits = stock(input_ids=given, labels=torch.tensor([ids])).logits[0]
        start = len(tokenizer.encode("The hen"))
        assert ids[:start] == tokenizer.encode("The hen") and len(ids) == 10
        assert (logits.max(1).values - logits[range(10), ids])[start:].max() < 0.1 * logits.std()


def test_a_writer_with_blanks_is_refused_before_any_model_is_loaded(cli, text, tmp_path, monkeypatch):
    (tmp_path / "text.txt").write_text(text)
    monkeypatch.setattr(reread, "load", None)
    assert "not both" in cli("quiz", tmp_path / "text.txt", "--writer", "any", "--cloze").err


@pytest.mark.parametrize("suffix", [".docx", ".gift", ".xml", ".zip"])
def test_the_text_above_a_cloze_quiz_has_the_same_blanks(scripted, sample, tmp_path, suffix):
    text = "\n\n".join(dict.fromkeys(question.passage for question in sample))
    wrapped = text.replace(" the ", " the\n")
    quiz = reread.quiz(scripted(looks_it_up), wrapped, 6, cloze=True)
    save_questions(path := tmp_path / f"quiz{suffix}", quiz, "Quiz")
    for written, handed_out in zip(quiz, reread.read_questions(path), strict=True):
        shown = " ".join(handed_out.passage.split())
        assert written.meta["feedback"] in " ".join(written.passage.split())
        assert written.meta["feedback"] not in shown and written.question in shown
