"""Seeing why: highlights, the two directions, question types, calibration and plots."""

import math
import random
from xml.etree import ElementTree

import pytest

import reread
from reread import Answer, Evidence, Question
from reread.metrics.calibration import calibration_error, reliability
from reread.metrics.plots import Panel, plot
from reread.metrics.question_types import question_type
from reread.outputs.explanation import disagreement, explain
from reread.tasks import CHOICE
from reread.training.temperature import fit_temperature

HEN = Question(
    passage="🐔 Sam swept the yard. The hen slept in a basket.",
    question="Where was the hen?",
    options=["the yard", "a basket"],
)


def test_spans_point_at_the_words_and_the_evidence(scripted):
    card = explain(HEN, scripted(lambda _: [0, 1]).answer(HEN))

    def texts(spans):
        return [card["passage"][start:end] for start, end in spans]

    assert texts(card["words"]) == ["hen"]
    assert [texts(option["words"]) for option in card["options"]] == [["yard"], ["basket"]]
    assert texts(card["options"][1]["evidence"]) == ["The hen slept in a basket."]


def test_evidence_from_a_corpus_is_shown_with_its_source():
    evidence = (Evidence(1, "Hens like a basket.", 900, 919, "facts.txt"),)
    answer = Answer(id="", chosen=(1,), probabilities=(0.1, 0.9), evidence=evidence)
    card = explain(Question(question=HEN.question, options=HEN.options), answer)
    assert (card["passage"], card["options"][1]["evidence"]) == ("Hens like a basket. (facts.txt)", [(0, 19)])


def test_each_direction_has_its_own_probabilities(tiny):
    one, both = (reread.load(tiny("t5"), strategies=name).answer(HEN) for name in ("none", "bf"))
    assert (one.forward, disagreement(HEN, one)) == ((), None)
    assert both.forward == pytest.approx(one.probabilities)
    assert both.backward != pytest.approx(both.forward)
    assert Answer.from_record(both.to_record()) == both
    split = Answer(id="", chosen=(0,), probabilities=(0.6, 0.4), forward=(0.9, 0.1), backward=(0.3, 0.7))
    assert disagreement(HEN, split).endswith("forwards it chose A (90%), and backwards B (70%).")


def test_why_shows_the_passage_and_every_options_evidence(cli, tiny):
    flags = [
        "--passage",
        HEN.passage,
        "--question",
        HEN.question,
        "--option",
        "the yard",
        "--option",
        "a basket",
    ]
    out = cli("answer", *flags, "--model", tiny("t5"), "--why").out
    assert out.startswith("🐔 Sam swept")
    assert "%  🐔 Sam swept the {yard}." in out and "%  The [hen] slept in a {basket}." in out
    assert "Evidence, by shared words" in out


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Where did Sam find the hen?", "detail"),
        ("What can we infer from the last paragraph?", "inference"),
        ("The passage is mainly about _ .", "main idea"),
        ("Which would be the best title?", "main idea"),
        ("What is the author's attitude to hens?", "attitude"),
        ('The word "coop" probably means _ .', "vocabulary"),
    ],
)
def test_question_types(question, expected):
    assert question_type(question) == expected


def test_reliability():
    bins = reliability([0.55, 0.95, 1.0, 0.99], [True, True, False, True])
    assert bins == [(0.55, 1, 1), pytest.approx((0.98, 2 / 3, 3))]
    assert calibration_error(bins) == pytest.approx((0.45 + 3 * (0.98 - 2 / 3)) / 4)


def test_the_temperature_undoes_overconfidence_and_a_few_questions_move_it_little():
    rng = random.Random(0)
    margins = [rng.gauss(0, 2) for _ in range(1000)]
    dev = [
        Question(options=["a", "b"], correct=[int(rng.random() < 1 / (1 + math.exp(-m)))]) for m in margins
    ]
    assert fit_temperature(CHOICE, dev, [[0, 3 * margin] for margin in margins]) == pytest.approx(3, rel=0.15)
    assert fit_temperature(CHOICE, [Question(options=["a", "b"], correct=[1])] * 4, [[0.0, 1.0]] * 4) > 0.5


def test_training_leaves_a_temperature_that_is_used_and_a_curve(tiny, sample, tmp_path):
    reader = reread.train(sample[:24], tmp_path / "r", backbone=tiny("bert"), new_rate=0.1, quiet=True)
    reader.save(tmp_path / "copy")
    temperature, (_, logits) = reader.history[-1]["temperature"], reader.scorer.members[0].read([HEN])[0]
    first, second = reread.load(tmp_path / "copy").answer(HEN).probabilities
    assert temperature != 1
    assert math.log(first / second) == pytest.approx((logits[0] - logits[1]) / temperature)
    titles = [node.text for node in ElementTree.parse(tmp_path / "r" / "learning-curve.svg").iter()]
    assert {"train: training loss", "train: dev accuracy"} <= set(titles)


@pytest.mark.parametrize("points", [[(1, 0.5)], [(0, 0), (0, 0)], [(1, -3e-7), (5000, 4e5)]])
def test_a_plot_keeps_names_as_text_and_is_the_same_each_time(points):
    panel = Panel("<b>& $x$", "steps", {"a": points}, {"b": points})
    texts = {node.text for node in ElementTree.fromstring(plot([panel])).iterfind(".//*")}
    assert {"<b>& $x$", "steps", "a", "b"} <= texts
    assert plot([panel]) == plot([panel])
