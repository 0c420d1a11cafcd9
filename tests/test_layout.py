import re
from dataclasses import replace

import pytest

from reread import Question, RereadError
from reread.core.settings import ORDERS
from reread.model.layout import DELIMITER, END, START
from reread.selection.ranking import Passage
from reread.strategies.highlighting import Mark

QUESTION = Question(
    passage="Tom has a xylophone. Ann has a drum.\nThe sky is grey.",
    question="What does Tom have?",
    options=["a drum", "a xylophone"],
    correct=[1],
)
FILLER = "The grass grew and the wind blew over it. "


def decode(layout, ids):
    names = {START: "[", DELIMITER: " $", END: " ]"}
    return "".join(names.get(id_) or layout.tokenizer._backend.decode([id_], False) for id_ in ids)


def marked(layout, tokens, mark):
    return decode(layout, [id_ for id_, found in zip(tokens.ids, tokens.marks, strict=True) if found == mark])


@pytest.mark.parametrize("order", ORDERS)
def test_the_gold_sequence_is_the_papers_in_every_order(member, order):
    layout = member("gpt2", order=order).layout
    gold = layout.encode(QUESTION).sequences[1]
    parts = {"d": " ".join(QUESTION.passage.split()), "q": QUESTION.question, "$": "$", "o": "a xylophone"}
    assert decode(layout, gold.ids) == f"[ {' '.join(parts[name] for name in order)} ]"
    assert gold.options == (1,)


@pytest.mark.parametrize("order", ORDERS)
def test_a_prompt_letters_the_gold_option_as_it_scores_it(member, order):
    layout = member("t5", order=order).layout
    (prompt,) = layout.encode(QUESTION).sequences
    text = decode(layout, prompt.ids)
    assert f"{'AB'[prompt.options.index(1)]}: a xylophone" in text
    assert prompt.options == ((1, 0) if order.startswith("o") else (0, 1))
    blocks = {"d": "Article:", "q": "Question:", "o": "Options:"}
    assert "".join(sorted(blocks, key=lambda name: text.index(blocks[name]))) == order.replace("$", "")


def test_options_that_name_others_are_not_reversed(member):
    question = replace(QUESTION, options=["a drum", "a xylophone", "Both A and B"])
    assert member("t5", order="o$qd").layout.encode(question).sequences[0].options == (0, 1, 2)


def test_highlights_reach_every_token_of_a_word_and_nothing_outside_the_passage(member):
    layout = member("gpt2", highlight="separate").layout
    drum, xylophone = layout.encode(QUESTION).sequences
    assert len(layout.tokenizer.encode("xylophone")) > 1
    assert marked(layout, xylophone, Mark.OPTION).strip() == "xylophone"
    assert marked(layout, drum, Mark.OPTION).strip() == "drum"
    assert marked(layout, drum, Mark.MATCH).strip() == "Tom"
    assert marked(layout, drum, Mark.NONE) == "[ What does Tom have? $ a drum ]"


@pytest.mark.parametrize("order", ORDERS)
def test_mutual_highlights_say_where_the_passage_has_the_words_of_the_question_and_the_option(member, order):
    options = ["a red  drum, grey", "the xylophone of Tom", ""]
    question = replace(QUESTION, question="Is the xylophone with Tom?", options=options)
    layout, separate = (member("gpt2", highlight=h, order=order).layout for h in ("mutual", "separate"))
    drum, xylophone, empty = layout.encode(question).sequences

    def words(tokens):
        texts = (marked(layout, tokens, mark) for mark in (Mark.BEST, Mark.NEAR, Mark.FAR, Mark.MISSING))
        return [sorted(re.findall(r"Tom|drum|xylophone|red|grey|\S", text)) for text in texts]

    assert words(drum) == [["Tom", "xylophone"], ["drum"], ["grey"], ["red"]]
    assert words(xylophone) == words(empty) == [["Tom", "xylophone"], [], [], []]
    alone = separate.encode(question).sequences[0]
    assert drum.ids == alone.ids
    assert [Mark.NONE if mark >= Mark.BEST else mark for mark in drum.marks] == alone.marks


def test_a_word_in_a_sentence_that_is_not_read_is_missing(member):
    layout = member("gpt2", highlight="mutual", focus=1).layout
    drum = layout.encode(QUESTION).sequences[0]
    assert marked(layout, drum, Mark.MISSING).split() == ["drum"]


def test_a_prompt_marks_the_words_of_any_option(member):
    layout = member("t5", highlight="separate").layout
    assert marked(layout, layout.encode(QUESTION).sequences[0], Mark.OPTION).split() == ["xylophone", "drum"]


def test_without_highlighting_no_vector_is_added(member):
    assert set(member("gpt2").layout.encode(QUESTION).sequences[0].marks) == {Mark.NONE}


def test_a_sentence_gains_from_the_words_of_its_neighbours_but_needs_one_of_its_own():
    passage = Passage("Ann ate cake. It rained. It snowed. Tom sat. He ate cake. Night fell.")
    ranking = passage.rank(frozenset({"tom", "ate", "cake"}))
    assert list(ranking.overlap) == list(ranking.best_first[:3]) == [4, 3, 0]


def test_focus_gives_each_option_its_best_sentences_in_order(member):
    passage = f"Ann has a drum. {FILLER * 9}Tom has a xylophone."
    layout = member("gpt2", focus=24).layout
    encoded = layout.encode(replace(QUESTION, passage=passage))
    assert decode(layout, encoded.sequences[1].ids).startswith("[ Ann has a drum. Tom has a xylophone. What")
    tight = member("gpt2", focus=14).layout.encode(replace(QUESTION, passage=passage, question="Which?"))
    assert [decode(layout, tokens.ids).split()[1] for tokens in tight.sequences] == ["Ann", "Tom"]
    assert not encoded.shortened


@pytest.mark.parametrize("kind", ["gpt2", "roberta", "t5"])
@pytest.mark.parametrize("filler", [FILLER, "grass and wind and "], ids=["sentences", "no full stops"])
def test_the_end_of_a_long_passage_is_read(member, kind, filler):
    reader = member(kind, window=128)
    question = replace(QUESTION, passage=filler * 2000 + "Tom has a xylophone.")
    ((encoded, _),) = reader.read([question])
    assert encoded.shortened
    assert all(len(sequence.ids) <= 128 for sequence in encoded.sequences)
    text = decode(reader.layout, encoded.sequences[-1].ids)
    assert "Tom has a xylophone" in text and QUESTION.question in text and text.endswith((" ]", "</s>"))
    assert all(
        question.passage[item.start : item.end] == item.text for item in encoded.excerpts[-1].sentences
    )


@pytest.mark.parametrize("kind", ["gpt2", "openai-gpt", "bert", "roberta"])
def test_a_full_window_fits_the_backbones_positions(member, kind):
    reader = member(kind, window=10_000)
    ((encoded, _),) = reader.read([replace(QUESTION, passage="He ran. " * 2000)])
    assert reader.network.longest - 5 <= len(encoded.sequences[0].ids) <= reader.network.longest


def test_one_options_length_does_not_change_what_its_rivals_see(member):
    layout = member("gpt2", window=100).layout
    question = replace(QUESTION, passage=FILLER * 50)
    longer = replace(question, options=["a drum " * 20, "a xylophone"])
    assert layout.encode(question).sequences[1] == layout.encode(longer).sequences[1]


@pytest.mark.parametrize("kind", ["gpt2", "t5"])
def test_an_option_longer_than_the_window_is_an_error(member, kind):
    with pytest.raises(RereadError, match=r"Question q7 and .* window is 100"):
        member(kind, window=100).layout.encode(replace(QUESTION, id="q7", options=["a", "drum " * 200]))


def test_typed_special_tokens_stay_text(member):
    layout = member("gpt2").layout
    ids = layout.encode(replace(QUESTION, passage="Type </s> or <pad> or $ here.")).sequences[0].ids
    assert not {0, 1} & set(ids) and ids.count(DELIMITER) == 1
    assert "Type </s> or <pad> or $ here." in decode(layout, ids)
