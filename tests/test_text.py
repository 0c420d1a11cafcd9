import subprocess
import sys
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st
from textblob.en import parser, spelling

from reread.formats.sources import decode
from reread.selection.ranking import Passage
from reread.text import lexicon
from reread.text.sentences import (
    MAX_SENTENCE_CHARS,
    can_end_a_paragraph,
    count_stops,
    ends_a_sentence,
    split_sentences,
)
from reread.text.symbols import spell
from reread.text.words import CONTENT_TAGS, keywords, looks_english, words


def texts(text):
    return [" ".join(sentence.text.split()) for sentence in split_sentences(text)]


@given(
    st.text(
        st.sampled_from([*"aB .!?\"'\n\r\t(é😀。", "Mr. ", "\u2028"]).filter(lambda s: len(s) == 1),
        max_size=200,
    )
    | st.text()
)
def test_sentences_hold_all_the_text_at_their_offsets(text):
    sentences = split_sentences(text)
    assert all(text[sentence.start : sentence.end] == sentence.text for sentence in sentences)
    assert "".join("".join(sentence.text.split()) for sentence in sentences) == "".join(text.split())


def test_hard_wrapped_text_splits_like_the_original(sample):
    passage = sample[0].passage
    assert texts("\r\n".join(textwrap.wrap(passage, 70))) == texts(passage)


def test_headings_and_turns_are_sentences_of_their_own():
    assert texts("A Title\nMr. Li left. He ran\nM: why\nW: who knows") == [
        "A Title",
        "Mr. Li left.",
        "He ran",
        "M: why",
        "W: who knows",
    ]


@pytest.mark.parametrize("text", ["word " * 1000, "x" * 5000])
def test_text_without_full_stops_is_cut_into_pieces(text):
    assert max(len(sentence.text) for sentence in split_sentences(text)) <= MAX_SENTENCE_CHARS


def test_contractions_are_split_and_punctuation_is_no_word():
    assert [
        word.text for word in words("Tom’s dog didn't eat _ $ 3.5 pies!")
    ] == "tom 's dog did n't eat 3.5 pies".split()


def test_cached_tags_equal_the_taggers_own(sample):
    for sentence in (s for question in sample[::4] for s in split_sentences(question.passage)):
        tagged = parser.find_tags([sentence.text[word.start : word.end] for word in sentence.words])
        assert [word.content for word in sentence.words] == [tag in CONTENT_TAGS for _, tag in tagged]


def test_keywords_leave_out_the_words_of_an_exam():
    assert keywords("According to the passage, which is the red bird?") == {"red", "bird"}


def test_content_words_agree_with_gold_tags(data):
    agree = []
    for block in (
        (data / "ud-pud" / "en_pud-ud-test.conllu").read_text(encoding="utf-8").strip().split("\n\n")
    ):
        rows = [line.split("\t") for line in block.splitlines() if line.split("\t")[0].isdigit()]
        gold = {row[1].lower(): row[4] in CONTENT_TAGS for row in rows}
        agree += [
            word.content == gold[word.text]
            for word in words(" ".join(r[1] for r in rows))
            if word.text in gold
        ]
    assert len(agree) > 15_000
    assert sum(agree) / len(agree) > 0.97


def test_symbols_are_spelled():
    assert [spell(symbol).strip() for symbol in "≤÷πñ½中"] == [
        "less than or equal to",
        "divided by",
        "pi",
        "n",
        "1/2",
        "中",
    ]


def test_other_languages_are_noticed(sample):
    assert looks_english(sample[0].passage)
    assert looks_english("2 + 2?")
    assert not looks_english(
        "El perro corre por el parque cada mañana con su dueño y luego vuelve feliz. " * 3
    )
    assert not looks_english("De hond is in het park, waar hij elke ochtend met zijn baasje gaat wandelen.")
    assert not looks_english("Pourquoi le garçon ne veut-il pas aller à la piscine avec sa sœur ?")
    assert looks_english("Which pair? quartz feldspar granite basalt marble slate gravel copper")
    assert not looks_english("小狗每天早上和主人一起在公园里跑步然后高高兴兴地回家吃饭")


def test_the_lexicon_gives_what_textblobs_public_api_does(sample):
    tokens = [*" ".join(question.passage for question in sample).split(), "Zorbing", "zorbed", "12.5"]
    tokens += ["Cleveland", "cleveland", "n't", "'s", "zorbs", "zorbly", "well-zorbed", "3/4", "%", "Über"]
    for sequence in (tokens, *([token] for token in tokens)):  # a first token is tagged differently
        assert lexicon.tags(sequence) == [tag for _, tag in parser.find_tags(sequence)]
    for token in tokens:
        assert lexicon.is_word(token) == (token in parser.lexicon)
        assert lexicon.uses_in_a_million(token) == spelling.get(token.lower(), 0)
    assert lexicon.uses_in_a_million("House") > 0


def test_tagging_does_not_import_nltk():
    program = "import sys; from reread.text import lexicon; lexicon.tags(['a']); print('nltk' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("text", ["", "Zoë", "a,b\n“café”,½ × 4\n"])
def test_bytes_become_the_text_that_was_saved(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("मुर्गी टोकरी में सो रही थी।", "मुर्गी टोकरी में सो रही थी"),
        ("கோழி கூடையில் தூங்கியது.", "கோழி கூடையில் தூங்கியது"),
        ("แมวกินปลาที่บ้าน", "แมว กิน ปลา ที่ บ้าน"),
        ("A cafe\u0301 in Orle\u0301ans", "a café in orléans"),
    ],
)
def test_a_combining_mark_does_not_end_a_word(sentence, expected):
    found = split_sentences(sentence)[0].words
    assert [word.text for word in found] == expected.split()
    assert " ".join(sentence[word.start : word.end] for word in found).count(" ") == expected.count(" ")


def test_fragments_of_words_are_no_overlap():
    ranking = Passage("कुत्ता किला में था। किताब मेज़ पर थी।").rank(keywords("किताब"))
    assert list(ranking.overlap) == [1]


def test_an_opening_quotation_mark_stays_with_its_sentence():
    text = '"It is a new tool," explains Team Leader Jennifer Ngo-Anh. "If we can do it, we save fuel.'
    assert [sentence.text[:3] for sentence in split_sentences(text)] == ['"It', '"If']


@pytest.mark.parametrize(
    "text", ["It rained.", "“Did it?” ", "(It did!)", "«Il pleut.»", "「雨です。」", "बारिश हुई।"]
)
def test_a_sentence_ends_at_its_language_s_stop_before_any_quotes(text):
    assert ends_a_sentence(text)
    assert can_end_a_paragraph(text)
    assert count_stops(f"{text} {text} And 2.5 more") == 2


@pytest.mark.parametrize("text", ["", "Rivers", "About 2.5", "“Rain”", "As follows:"])
def test_a_heading_or_a_lead_in_ends_no_sentence(text):
    assert not ends_a_sentence(text)
    assert can_end_a_paragraph(text) == (text == "As follows:")
