"""Writing quizzes, and checking and repairing their drafts."""

import random
import re
from collections import Counter
from dataclasses import replace

import pytest
from blanking_writer import BlankingWriter

import reread
from reread import Question, RereadError
from reread.formats.platforms import gift
from reread.outputs.saving import save_questions
from reread.quizzes import (
    cloze,
    composer_for,
    distractors,
    flaws,
    generators,
    numbers,
    prompts,
    source,
    vocabulary,
)
from reread.quizzes.blanks import BLANK, find_blanks
from reread.quizzes.drafts import Draft
from reread.quizzes.kinds import KINDS
from reread.text.words import comparable

DEFAULT_WRITER = generators._default_writer  # each test has a stand-in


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


@pytest.mark.parametrize("cloze", [False, True])
def test_a_quiz_is_sound_spread_out_and_repeatable(scripted, text, cloze):
    reader = scripted(looks_it_up)
    quiz = reread.quiz(reader, text, 12, cloze=cloze)
    assert (
        quiz
        == reread.quiz(reader, text, 12, cloze=cloze)
        != reread.quiz(reader, text, 12, seed=1, cloze=cloze)
    )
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
    quiz = [
        q for seed in range(3) for q in reread.quiz(scripted(looks_it_up), text, 20, seed=seed, cloze=True)
    ]
    longest = [
        all(len(o) < len(q.options[q.correct[0]]) for i, o in enumerate(q.options) if (i,) != q.correct)
        for q in quiz
    ]
    assert len(quiz) > 40 and sum(longest) < 0.35 * len(quiz)


def test_a_number_that_is_the_key_takes_every_rank(scripted):
    text = " ".join(f"Farm worker Sam counted {37 + 11 * n} of them on visit{n} here." for n in range(60))
    quiz = reread.quiz(scripted(looks_it_up), text, 40, cloze=True)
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
    (question,) = reread.quiz(
        scripted(looks_it_up), f"We were all told that it was sold {key}.", 1, cloze=True
    )
    assert all(re.fullmatch(shape, option) for option in question.options)
    assert len(set(question.options)) == 4


RUSSIAN = "Совы охотятся ночью и едят мышей, которых глотают целиком. " * 20


@pytest.mark.parametrize(
    ("content", "flags", "said"),
    [
        (" ", [], "no text in it"),
        ("The hen slept in a basket by the door.", [], "only 9 words"),
        ("Hi.", ["--cloze"], "only 1 word"),
        ("The Owls Of The North\n\n" * 10, [], "only headings"),
        (RUSSIAN, [], "give --model a chat model"),
        (RUSSIAN, ["--cloze", "--model", "any"], "only in English"),
        ("", ["--writer", "any", "--cloze"], "not both"),
        ("", ["--kinds", "reason", "--cloze"], "not both"),
        ("", ["--kinds", "reason,infrence"], "inference"),
        ("", ["--versions", 2], ".docx"),
        ("", ["--page-size", "a3"], "letter"),
        ("", ["-n", 5000], "up to 1,000"),
    ],
)
def test_what_cannot_give_a_quiz_is_refused_before_any_model_is_loaded(
    cli, tmp_path, monkeypatch, content, flags, said
):
    (tmp_path / "text.txt").write_text(content, "utf-8")
    monkeypatch.setattr(reread, "load", None)
    assert said in cli("quiz", tmp_path / "text.txt", *flags).err


def test_another_language_needs_a_chat_model_which_is_given_no_english_opening(scripted):
    reader = scripted(looks_it_up)
    with pytest.raises(RereadError, match="does not look like English"):
        reread.quiz(reader, RUSSIAN)
    reader.generator = BlankingWriter()
    assert reread.quiz(reader, RUSSIAN, 1, kinds="purpose")
    assert {request.start for request in reader.generator.requests} == {"Question:", "Wrong:"}


def test_a_shortfall_gives_its_true_cause(scripted, text, caplog):
    reader = scripted(looks_it_up)
    headings = "The Owls Of The North And How They Hunt\n\n" * 10
    assert len(reread.quiz(reader, f"{headings}{OWLS}", 50)) == 2
    assert "Made 2 of 50 questions. The text has only 2 sentences to ask about" in caplog.text
    with pytest.raises(RereadError, match=r"No sentence in the text suits.*8 words or more"):
        reread.quiz(reader, "Why do the owls of the north hunt at night? " * 10)
    with pytest.raises(RereadError, match=r"Too many drafts failed.*does not plainly back"):
        reread.quiz(scripted(lambda question: [-5.0] * len(question.options)), text, 2)


def test_a_third_go_beyond_recall_even_if_those_mostly_fail(scripted, text):
    class PoorAtInference(BlankingWriter):
        def _draft(self, request):
            fails = not re.search("detail in:|reason that", request.text) and len(request.text) % 3
            return "" if fails else super()._draft(request)

    for seed in range(3):
        quiz = reread.quiz(scripted(looks_it_up), text, 9, seed=seed, writer=PoorAtInference())
        assert len(quiz) == 9 and sum(KINDS[question.meta["kind"]].is_inferred for question in quiz) >= 3


def test_only_the_chosen_kinds_are_asked_for(scripted, text):
    writer = BlankingWriter()
    quiz = reread.quiz(scripted(looks_it_up), text, 6, kinds="Main idea, reason", writer=writer)
    assert {question.meta["kind"] for question in quiz} == {"main-idea", "reason"}
    starts = {request.start.partition(' "')[0] for request in writer.requests}
    assert starts == {"Wrong:", "Question: Why", "Question: What is the paragraph that begins"}


def test_the_passage_is_the_whole_text_unless_that_is_a_book(scripted, text, monkeypatch):
    assert len(text.split()) > 700
    assert {question.passage for question in reread.quiz(scripted(looks_it_up), text, 3)} == {text}
    monkeypatch.setattr(source, "_LONGEST_PASSAGE", 700)
    for question in reread.quiz(scripted(looks_it_up), text, 3):
        assert len(question.passage.split()) < 400 and question.meta["feedback"] in question.passage


def test_the_default_writers_download_is_announced_first(monkeypatch, caplog):
    monkeypatch.setattr(generators.hub, "downloaded", lambda _: None)
    monkeypatch.setattr(generators.hub, "locate", lambda _: None)
    monkeypatch.setattr(generators, "open_generator", lambda *_: caplog.text)
    assert "SmolLM2-1.7B-Instruct, 3.4 GB, once" in DEFAULT_WRITER.__wrapped__(1)


def test_flan_t5_cannot_be_the_writer(scripted, tiny, text):
    for writer in (tiny("t5"), scripted(looks_it_up)):
        with pytest.raises(RereadError, match="cannot write questions"):
            reread.quiz(scripted(looks_it_up), text, writer=writer)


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


OWLS = (
    "Owls hunt at night because the mice come out then. By day the birds sleep in barns, high up. "
    "Farmers like them. They eat mice. Mice eat grain. Grain is dear. So owls save money. Barns need owls. "
    "Owls need barns."
)
STEM = "Where do owls sleep?"
WRONG = ["in ponds", "in cars", "in snow"]


class Scripted:
    """It drafts the one question, and gives each list of `wrong` answers in turn."""

    def __init__(self, *wrong, draft=f"Question: {STEM}\nRight: in barns."):
        self.drafts = iter([draft])
        self.wrong = iter(wrong)

    def write(self, requests):
        return [
            "\n".join(f"Wrong: {text}." for text in next(self.wrong, ()))
            if asked.avoid
            else next(self.drafts, "")
            for asked in requests
        ]


def judge(*, read="in barns", blind=(), backed=("in barns",), only_first=False, all_blind=False):
    """It picks `read` with the text, and without it the first of `blind` that is offered, or all."""

    def script(question):
        if "Does the article say" in question.question:
            return [9.0 if any(f'is "{option}"' in question.question for option in backed) else 0.0, 4.0, 0.0]
        if question.multiple:
            return [9.0 if option in backed else -9.0 for option in question.options]
        if all_blind and not question.passage:
            return [9.0 if option in blind else 0.0 for option in question.options]
        liked = read if question.passage else next((text for text in blind if text in question.options), None)
        if only_first and question.passage:
            liked = question.options[0]
        return [9.0 if option == liked else 0.0 for option in question.options]

    return script


def composed(reader, writer):
    """The options of the question, or the fault of its draft. Every other draft is malformed."""
    composer = composer_for(reader, OWLS, 0, writer=writer)
    for question in composer.compose(1):
        return set(question.options) - {"in barns"}
    return next((fault for fault in composer.rejected if fault != "malformed"), "malformed")


@pytest.mark.parametrize(
    ("script", "wrong", "outcome"),
    [
        (judge(), WRONG, set(WRONG)),
        (judge(read="in cars"), WRONG, "unsure"),
        (judge(only_first=True), WRONG, "unsure"),
        (judge(backed=()), WRONG, "unsupported"),
        (judge(backed=("in barns", "in snow")), WRONG, "options"),
        (judge(blind=["in barns"]), WRONG, "obvious"),
        (judge(), ["In ponds", "In cars", "In snow"], set(WRONG)),
        (judge(blind=["in cars", "in barns"], all_blind=True), WRONG, "obvious"),
        (judge(), ["not in ponds", "not in cars", "never in snow"], "cue"),
        (judge(), ["in 2 ponds", "in 3 cars", "in 4 sheds"], "cue"),
        (judge(), ["in deep green ponds", "in broken old cars", "in drifts of soft snow"], "cue"),
        (judge(), ["in ponds", "In ponds!", "in old barns", "All of the above", "in snow"], "options"),
    ],
)
def test_the_checker_names_each_fault(scripted, script, wrong, outcome):
    assert composed(scripted(script), Scripted(wrong)) == outcome


@pytest.mark.parametrize(
    ("script", "first", "kept"),
    [
        (judge(blind=["in trees", "in barns"]), WRONG, "in trees"),
        (judge(backed=("in barns", "in snow", "in trees")), WRONG, "in caves"),
        (judge(), ["in deep green ponds", "in broken old cars", "in drifts of soft snow"], "in trees"),
    ],
    ids=["guessed", "two right", "stands out"],
)
def test_a_fault_of_the_distractors_is_repaired_with_more(scripted, script, first, kept):
    options = composed(scripted(script), Scripted(first, ["in trees", "in caves"]))
    assert kept in options and len(options) == 3


def test_a_name_with_a_capital_inside_is_found_in_the_text(scripted):
    draft = "Question: Where do the owls of McCoy's farm sleep?\nRight: in barns."
    text = OWLS.replace("Farmers like", "McCoy likes")
    assert reread.quiz(scripted(judge()), text, 1, writer=Scripted(WRONG, draft=draft))


def test_a_stem_with_several_right_answers_is_not_repaired(scripted):
    reader = scripted(judge(backed=("in barns", "in snow", "in cars")))
    assert composed(reader, Scripted(WRONG, ["in trees", "in caves"])) == "options"


@pytest.mark.parametrize(
    ("draft", "fault"),
    [
        (f"Question: {STEM}\nRight: in barns, in sheds, in lofts, in towers and", "malformed"),
        ("Sure!", "malformed"),
        ("Question: Where does Hedwig sleep?\nRight: in barns.", "unsupported"),
        (f"Question: {STEM}\nRight: ...", "malformed"),
        ("Question: Where do they sleep?\nRight: in barns", "unclear"),
        ("Question: Where do owls in barns sleep?\nRight: in barns", "unclear"),
    ],
)
def test_a_poor_stem_is_dropped_and_counted(scripted, draft, fault):
    assert composed(scripted(judge()), Scripted(WRONG, draft=draft)) == fault


def test_a_reply_is_read_through_its_trimmings_and_without_a_line_that_was_cut_off():
    reply = "Here you go:\n**Question:** Who won?\n- Right: A. The U.S.\nWrong 1: Peru.\nWrong: The King of"
    assert prompts.read_reply(reply) == ("Who won?", "The U.S.", ["Peru"])
    two = "Question: Who?\nRight: Ann\nWrong: Bo\nWrong: Cy\nQuestion: Why?\nRight: No\nWrong: Di"
    assert prompts.read_reply(two) == ("Who?", "Ann", ["Bo", "Cy"])


def test_the_word_whose_meaning_is_asked_is_a_hard_one():
    sentence = "She was thin and gaunt, and never smiled now."
    asked = vocabulary.stem(sentence, vocabulary.hard_word(sentence).start)
    assert asked == 'What does "gaunt" mean in "She was thin and gaunt"?'
    assert vocabulary.with_blank(asked) == f'What fits in "She was thin and {BLANK}"?'
    for easy in (
        "Dorothy opened the little window and looked outside.",
        "The moon has a salty ocean under its ice.",
        "The firm began shutting off the power at noon.",
        "She was, alas, gaunt.",
    ):
        assert vocabulary.hard_word(easy) is None
    sentence = "It fell from 660,000 after some juggling of the system."
    assert '"It fell from 660,000 after' in vocabulary.stem(sentence, sentence.index("juggling"))


@pytest.mark.parametrize(
    ("stem", "sound", "unclear"),
    [
        ("Which word best describes Mary?", "Lonely", ["Lonely and cross", "Loneliness"]),
        (
            'What does "gaunt" mean in "She was thin and gaunt"?',
            "Bony",
            ["Not fat", "Thin", "Tall", "Ungaunt"],
        ),
    ],
)
def test_a_key_must_suit_its_kind_of_stem(stem, sound, unclear):
    excerpt = "Mary was tall. She was thin and gaunt."
    assert [key for key in (sound, *unclear) if flaws.is_unclear(Draft(stem, key, excerpt))] == unclear


def test_only_a_story_in_the_first_person_has_a_narrator():
    stem = "Where did the narrator hide?"
    assert flaws.is_unclear(Draft(stem, "In a barn", '"I am cold," she said, and hid in a barn.'))
    assert not flaws.is_unclear(Draft(stem, "In a barn", "I hid in a barn."))


def test_distractors_are_first_written_without_the_keys_sentence_and_repaired_with_it():
    draft = Draft(STEM, "in barns", "Owls are shy. They sleep in barns.", lead_up="Owls are shy.")
    writer = BlankingWriter()
    distractors.write_candidates(writer, [draft])
    draft.needs_repair = True
    distractors.write_candidates(writer, [draft])
    first, repair = writer.requests
    assert "Owls are shy." in first.text and "They sleep" not in first.text and "They sleep" in repair.text


@pytest.mark.parametrize(
    ("key", "shape"),
    [("17 nights", r"\d\d nights"), ("In 1803", r"In 1[78]\d\d"), ("About 98%", r"About \d\d%")],
)
def test_a_quantity_gets_its_neighbours_and_needs_no_writer(key, shape):
    draft = Draft("How long?", key, "")
    distractors.write_candidates(writer := BlankingWriter(), [draft])
    assert len({key, *draft.candidates}) == 4 and not writer.requests
    assert all(re.fullmatch(shape, text) for text in draft.candidates)


@pytest.mark.parametrize("key", ["COVID-19", "The 1850s", "From 3 to 5", "A barn"])
def test_a_number_in_a_name_or_a_range_is_no_quantity(key):
    assert not numbers.other_quantities(key, random.Random(0))


def test_the_lead_up_reaches_further_back_to_say_who_is_meant():
    between = "The rain fell on the roof all night, and it ran down into the yard and stood in a big pool."
    story = source.Source(f"That day Mary was alone. {between} She slept.\n\n{between} The roof leaked.")
    assert "Mary" in story.lead_up(2) and story.lead_up(4) == between
    assert (story.paragraph(1), story.paragraph(3)) == (range(3), range(3, 5))


def test_a_question_may_not_give_away_another_and_what_passes_raises_no_flag(scripted, text):
    giver = Question(question="Why do owls sleep in barns?", options=["for warmth", "for fun"], correct=[0])
    assert flaws.overlaps(STEM, "in barns", [giver]) and not flaws.overlaps(STEM, "in lofts", [giver])
    assert flaws.overlaps("Why do mice dig?", "For warmth.", [giver])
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
    with pytest.raises(RereadError, match=r"Too many drafts failed.*does not plainly back"):
        unsure = scripted(lambda question: [-5.0] * len(question.options))
        reread.quiz(unsure, f"{text}\n\n" * 100, 2, cloze=True)
    assert len(analysed) < 40


def test_a_teachers_own_question_gets_distractors_and_keeps_its_own(scripted, caplog):
    own = {"question": STEM, "answer": "in barns", "distractors": ["in a belfry"], "id": "7"}
    reader = scripted(judge(backed=("in barns", "in ponds")))
    (question,) = reread.add_distractors(reader, [own], OWLS, writer=Scripted(WRONG))
    assert set(question.options) == {"in barns", "in a belfry", "in cars", "in snow"} and not caplog.text
    assert (question.id, question.passage, question.options[question.correct[0]]) == ("7", OWLS, "in barns")
    # Her key is hers to decide, so a doubt is only told.
    assert reread.add_distractors(scripted(judge(read="in cars")), [own], OWLS, writer=Scripted(WRONG))
    assert "Question 7: The reader is not sure of the right answer" in caplog.text
    assert reread.add_distractors(scripted(judge(backed=())), [own], OWLS, writer=Scripted(WRONG))
    assert "does not find the right answer in the text" in caplog.text
    with pytest.raises(RereadError, match="The answer is empty"):
        reread.add_distractors(reader, [{"question": STEM}])


def test_a_sheet_of_stems_is_given_with_its_text_or_holds_it(cli, scripted, tmp_path, monkeypatch):
    reader = scripted(judge())
    monkeypatch.setattr(reread, "load", lambda: reader)
    (text := tmp_path / "owls.txt").write_text(OWLS)
    sheet = tmp_path / "mine.csv"
    for rows, arguments in [
        (f"Unit 4;\nQuestion;Correct answer\n{STEM};in barns\n;\n", [text, "--questions", sheet]),
        (f'text,stem,key\n"{OWLS}",Who hunts?,in barns\n,{STEM},in barns', [sheet]),
    ]:
        sheet.write_text(rows)
        record = cli("quiz", *arguments, "--json").records[-1]
        assert (record["passage"], record["question"], len(record["options"])) == (OWLS, STEM, 4)
        assert record["options"][record["correct"][0]] == "in barns"
    for rows, said in [
        (f"question,answer\n{STEM},in barns\nWho hunts?,", "row 3"),
        (f"question,A,B,answer\n{STEM},in barns,in cars,A", "has its options already"),
        ("name,mark\nAnn,7", "no rows under a header such as question, answer"),
    ]:
        sheet.write_text(rows)
        assert said in cli("quiz", sheet).err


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
