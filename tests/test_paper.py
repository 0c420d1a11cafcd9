"""`--paper`: the reader as Sun et al. published it."""

import math
import statistics
from dataclasses import replace

import pytest

import reread
from reread import RereadError
from reread.cli.demo import SAMPLE
from reread.core.settings import PracticeConfig
from reread.strategies.self_assessment import practice_questions
from reread.training import config, timing
from reread.training.recipes import BUNDLED, find_recipe

AS_PUBLISHED = PracticeConfig(paper=True, distractors="edits")
WORDS = [first + second + third for first in "bdfgk" for second in "aeiou" for third in "lmnprstvwz"]


def passage_of(sentence_words, sentences):
    words = iter(WORDS * 9)
    return " ".join(
        " ".join(next(words) for _ in range(sentence_words)).capitalize() + "." for _ in range(sentences)
    )


def test_it_has_their_model_strategies_and_settings_and_a_flag_overrides_them(
    cli, tiny, tmp_path, monkeypatch
):
    monkeypatch.setitem(config.PAPER_RUN, "backbone", tiny("openai-gpt"))
    flags = ["--paper", "--limit", 12, "--focus", 16, "--epochs", 1, "--json"]
    result = cli("train", SAMPLE / "train.csv", "--out", tmp_path / "out", *flags)
    (record,) = result.records
    assert (record["backbone"], record["keep_start"]) == ("openai-gpt", False)
    assert [(stage["stage"], stage["order"]) for stage in record["stages"]] == [
        (name, order) for order in ("dq$o", "o$qd") for name in ("practice", "train")
    ]
    expected = {
        "highlight": "paper",
        "lm_weight": 2,
        "dropout": 0.1,
        "rate": 6.25e-5,
        "focus": 16,
        "epochs": 1,
    }
    assert all(stage.items() >= expected.items() for stage in record["stages"])
    assert result.err.index("Expected time") < result.err.index("dev accuracy")


def test_a_long_passage_is_read_from_its_start(tiny, sample, tmp_path):
    settings = {"backbone": tiny("openai-gpt"), "strategies": "hl", "window": 96, "steps": 1, "quiet": True}
    reader = reread.train(sample[:12], tmp_path / "out", paper=True, **settings)
    question = replace(sample[0], passage=f"{passage_of(3, 40)} {sample[0].passage}")
    (scored,) = reader.scorer.score([question])
    assert scored.shortened
    for excerpt in scored.excerpts:
        assert question.passage.startswith(" ".join(sentence.text for sentence in excerpt.sentences))


@pytest.mark.parametrize("paper", [False, True])
def test_each_option_counts_alike_where_several_may_be_right(tiny, sample, tmp_path, paper):
    """With a bias alone, the gradient says which is commoner by that count: right options, or wrong ones."""
    one_right = replace(sample[0], options=["yes"], correct=[0], multiple=True)
    three_wrong = replace(sample[4], options=["no", "never", "none"], correct=[], multiple=True)
    settings = {"backbone": tiny("gpt2"), "strategies": "none", "steps": 1, "fall_back": False, "quiet": True}
    questions = [one_right, one_right, three_wrong]
    reader = reread.train(questions, tmp_path / "out", dev=questions, paper=paper, **settings)
    bias = reader.scorer.members[0].network.added.bias.item()
    assert math.copysign(1, bias) == (-1 if paper else 1)


def test_a_new_head_starts_at_random_and_one_that_has_learnt_is_kept(tiny, sample, tmp_path):
    def head(name, backbone, **settings):
        settings |= {"strategies": "none", "focus": 16, "steps": 1, "new_rate": 1e-6, "fall_back": False}
        reader = reread.train(sample[:12], tmp_path / name, backbone=backbone, quiet=True, **settings)
        return reader.scorer.members[0].network.added.head.tolist()

    drawn = head("paper", tiny("openai-gpt"), paper=True)
    assert statistics.stdev(drawn) == pytest.approx(0.02, abs=0.01)
    assert head("again", str(tmp_path / "paper"), paper=True, seed=1) == pytest.approx(drawn, abs=1e-5)
    assert head("ours", tiny("openai-gpt")) == pytest.approx([0] * len(drawn), abs=1e-5)


def test_tries_that_are_too_long_or_too_short_are_dropped_and_not_repeated():
    counts = {
        words: len(
            practice_questions(
                [passage_of(words, 600 // words), passage_of(9, 4)],
                AS_PUBLISHED.updated({"n_q": 20, "n_s": 1}),
            )
        )
        for words in (3, 20, 60)
    }
    assert counts[3] <= 1 and counts[60] <= 1  # the second passage has words for one try
    assert 10 < counts[20] <= 21


def test_a_published_question_gives_back_its_sentences(sample):
    for question in practice_questions(
        (question.passage for question in sample), AS_PUBLISHED.updated({"n_s": 1})
    ):
        spans = question.options[question.correct[0]].split(", ")
        filled = question.question
        for span in spans:
            filled = filled.replace("_", span, 1)
        assert filled.replace(" ", "") in question.passage.replace(" ", "")
        assert len(set(question.options)) == 4 and all(span.replace(" ", "").isalpha() for span in spans)


@pytest.mark.parametrize("name", ["table4/mc500", "table4/mc500.toml", "recipes/table4/mc500.toml"])
def test_a_recipe_is_named_without_a_path(name):
    assert find_recipe(name) == BUNDLED / "table4/mc500.toml"


def test_a_users_own_file_comes_before_a_recipe_and_a_doubtful_name_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert find_recipe("sa-hl-bf") == BUNDLED / "table2/sa-hl-bf.toml"
    (tmp_path / "sa-hl-bf").mkdir()
    assert find_recipe("sa-hl-bf") is None
    with pytest.raises(RereadError, match="table3/mc500, table4/mc500"):
        find_recipe("mc500")
    with pytest.raises(RereadError, match="Did you mean 'table4/mc500'"):
        find_recipe("table4/mc50")


def test_a_time_limit_says_how_little_is_seen_and_the_card_has_what_ran(
    tiny, sample, tmp_path, monkeypatch, caplog
):
    monkeypatch.setattr(timing, "fit_to_minutes", lambda *_: (0.25, None))
    settings = {"backbone": tiny("bert"), "strategies": "hl", "epochs": 2, "minutes": 1, "quiet": True}
    reader = reread.train(sample[:32], tmp_path / "out", dev=sample[-4:], **settings)
    assert "it will see only 16 of the 32 questions (50.0%)" in caplog.text
    (stage,) = reader.history[-1]["stages"]
    assert (stage["steps"], stage["epochs"], stage["questions seen"]) == (2, 0.5, 16)
    assert "only 16 of the 32" in (tmp_path / "out/README.md").read_text()
