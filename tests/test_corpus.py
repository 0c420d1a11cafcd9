import os
import shutil
import textwrap
from pathlib import Path

import pytest

import reread
from reread import Question, RereadError
from reread.selection import corpus, corpus_text
from reread.selection.corpus import build_index, open_corpus

FACTS = '"Magnets attract iron"\r\n\r\nBees make honey\r\nThe café sells ice\r\nCows give milk\r\n'
QUESTION = Question(id="q", question="What does a bee make?", options=["milk", "honey"], correct=[1])


@pytest.fixture
def facts(tmp_path):
    (tmp_path / "facts.txt").write_bytes(FACTS.encode())
    return tmp_path / "facts.txt"


def found(index, query):
    return [sentence.text for sentence in index.rank(query).sentences]


def test_a_query_matches_by_stem_and_is_never_parsed(facts):
    index = open_corpus(facts)
    assert found(index, "Which magnet attracts?") == ["Magnets attract iron"]
    assert found(index, 'text:"bees AND -(honey* [') == ["Bees make honey"]
    assert found(index, "the which of") == []


def test_fifty_sentences_at_most(tmp_path):
    (tmp_path / "many.txt").write_text("".join(f"bee number {n}\n" for n in range(80)))
    assert len(found(open_corpus(tmp_path / "many.txt"), "bee")) == 50


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_offsets_index_the_source(tmp_path, encoding):
    (tmp_path / "facts.txt").write_bytes(FACTS.encode(encoding))
    sentences = open_corpus(tmp_path / "facts.txt").rank("iron honey cafe milk").sentences
    assert len(sentences) == 4 and all(FACTS[s.start : s.end] == s.text for s in sentences)


def test_running_text_is_split_into_sentences_across_blocks(tmp_path, sample, monkeypatch):
    monkeypatch.setattr(corpus_text.prose, "BLOCK", 150)
    text = "\n".join(textwrap.wrap(sample[0].passage, 70))
    (tmp_path / "books").mkdir()
    (tmp_path / "books" / "clock.txt").write_text(text)
    index = open_corpus(tmp_path / "books")
    (sentence,) = index.rank("pigeons").sentences
    assert index.size == 6 and sentence.source == "clock.txt"
    assert (
        text[sentence.start : sentence.end].split()
        == "She discovered that pigeons had built a nest between two wheels.".split()
    )


def test_each_option_reads_its_own_document(member, facts):
    layout = member("gpt2", corpus=open_corpus(facts)).layout
    milk, honey = (
        layout.tokenizer._backend.decode([i for i in s.ids if i >= 0])
        for s in layout.encode(QUESTION).sequences
    )
    assert "Cows" in milk and "Cows" not in honey and "Bees make honey" in honey


@pytest.mark.parametrize("kind", ["gpt2", "bert", "t5"])
def test_training_and_answering_name_the_source(tiny, facts, tmp_path, kind):
    reader = reread.train(
        [QUESTION], tmp_path / "out", dev=[QUESTION], backbone=tiny(kind), corpus=facts, quiet=True
    )
    assert {item.source for item in reader.answer(QUESTION).evidence} == {"facts.txt"}


def test_text_is_indexed_once_and_again_when_it_changes(facts):
    first = open_corpus(facts)
    assert open_corpus(facts).folder == first.folder
    facts.write_text("Owls hoot\n")
    assert found(open_corpus(facts), "owl") == ["Owls hoot"]


def test_an_interrupted_build_never_looks_whole(facts, tmp_path, monkeypatch):
    build_index(facts, tmp_path / "old")

    def interrupted(_):
        yield 0, "Owls hoot"
        raise KeyboardInterrupt

    monkeypatch.setattr(corpus, "corpus_sentences", interrupted)
    for name in ("new", "old"):
        with pytest.raises(KeyboardInterrupt):
            build_index(facts, tmp_path / name, overwrite=True)
    assert open_corpus(tmp_path / "old").size == 4
    assert not (tmp_path / "new" / "reread-index.json").exists()
    (tmp_path / "new" / ".reread-incoming").mkdir(parents=True)  # as a killed build leaves it
    with pytest.raises(RereadError, match="did not finish"):
        open_corpus(tmp_path / "new")


def test_the_index_command(cli, facts, tmp_path):
    assert "Indexed 4 sentences" in cli("index", facts, "--out", tmp_path / "index").out
    assert "already holds a saved index" in cli("index", facts, "--out", tmp_path / "index").err
    facts.write_text("\n")
    assert "no sentences" in cli("index", facts, "--out", tmp_path / "empty").err


def test_a_read_only_index_is_opened_and_left_untouched(tmp_path, monkeypatch):
    index = shutil.copytree(Path(__file__).parent / "stored/1/index", tmp_path / "index")
    files = set(index.rglob("*"))
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write anywhere
    assert open_corpus(index).rank("Which cow gives milk?").sentences
    assert set(index.rglob("*")) == files


def test_a_reader_does_not_answer_without_the_corpus_that_it_learnt_with(facts, tiny, tmp_path):
    bare = reread.Question(question="What hoots?", options=["owls", "cats"], correct=[0])
    reread.train(
        [bare], tmp_path / "reader", dev=[bare], backbone=tiny("gpt2"), corpus=facts, steps=1, quiet=True
    )
    reader = reread.load(tmp_path / "reader")
    with pytest.raises(RereadError, match=f"trained to look in the corpus {facts.name}.* `corpus`"):
        reader.answer(bare)
    assert reader.answer(passage="Owls hoot.", options=bare.options).chosen
    assert reread.load(tmp_path / "reader", corpus=facts).answer(bare).chosen
