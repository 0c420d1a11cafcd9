"""Classification, entailment and similarity: layouts, metrics, training, and the ablations."""

import csv
import json
import random
import warnings

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

import reread
from reread import Example, Question, RereadError
from reread.core.settings import HardwareConfig, ReadingConfig, TaskConfig
from reread.metrics.labels import class_scores, number_scores
from reread.model.layout import DELIMITER, END, START
from reread.model.loading import load_network
from reread.scorers.network import NetworkScorer
from reread.strategies.highlighting import Mark
from reread.tasks.labelling import Classes, Numbers, task_for
from reread.training.config import TransferConfig
from reread.training.transfer import forget

QUICK = {"epochs": 8, "batch": 8, "rate": 3e-3, "new_rate": 3e-3, "quiet": True}


def examples(task, labels=("Tame", "Wild"), count=32, seed=0):
    """The label goes with one word of the text."""
    rng = random.Random(seed)
    found = []
    for number in range(count):
        word = ("hen", "fox", "boat")[number % len(labels)]
        text = " ".join([*rng.choices(["the", "a", "red", "old", "and"], k=4), word])
        second = None if task == "classification" else f"It was the {word}."
        found.append(Example(id=str(number), text=text, second=second, label=labels[number % len(labels)]))
    return found


def member_for(backbone, name, plain=False, **reading):
    network = load_network(backbone, HardwareConfig(device="cpu", plain=plain))
    network.set_task(Classes(name, ("a", "b", "c")))
    network.trained = True
    network.added.labels.weight.data.normal_(generator=torch.Generator().manual_seed(0))
    return NetworkScorer(network, ReadingConfig(**reading))


def test_the_papers_input_transformations(tiny):
    def ids(name, example):
        return [s.ids for s in member_for(tiny("gpt2"), name).layout.encode(example).sequences]

    encode = member_for(tiny("gpt2"), "entailment").layout.tokenizer.encode
    a, b, pair = encode("a hen"), encode("the fox"), Example(text="a hen", second="the fox")
    assert ids("classification", Example(text="a hen")) == [[START, *a, END]]
    assert ids("entailment", pair) == [[START, *a, DELIMITER, *b, END]]
    assert ids("similarity", pair) == [[START, *a, DELIMITER, *b, END], [START, *b, DELIMITER, *a, END]]


@pytest.mark.parametrize("window", [0, 7])
def test_a_pair_is_marked_by_what_the_other_text_has(tiny, window):
    layout = member_for(tiny("gpt2"), "similarity", highlight="mutual", window=window).layout
    one, other = (
        {"Hen": Mark.MATCH, "in": Mark.PLAIN, "boat": Mark.MISSING},
        {"hen": Mark.MATCH, "fox": Mark.MISSING},
    )
    sequences = layout.encode(Example(text=" ".join(one), second=" ".join(other))).sequences
    for sequence, texts in zip(sequences, [(one, other), (other, one)], strict=True):
        middle = sequence.ids.index(DELIMITER)
        first, second = (
            [m for word, m in marks.items() for _ in layout.tokenizer.encode(word)] for marks in texts
        )
        kept = first[: middle - 1], second[: len(sequence.ids) - middle - 2]
        assert sequence.marks == [Mark.NONE, *kept[0], Mark.NONE, *kept[1], Mark.NONE]


@pytest.mark.parametrize("lengths", [(50, 2), (2, 50), (50, 50)])
def test_cutting_keeps_some_of_both_texts_and_the_end(tiny, lengths):
    layout = member_for(tiny("gpt2"), "entailment", window=20).layout
    encoded = layout.encode(Example(text="the " * lengths[0], second="a " * lengths[1]))
    (ids,) = [sequence.ids for sequence in encoded.sequences]
    assert (len(ids), ids[-1], encoded.shortened) == (20, END, True)
    assert min(ids.index(DELIMITER) - 1, 18 - ids.index(DELIMITER)) == min(*lengths, 8)


@pytest.mark.parametrize("kind", ["gpt2", "bert", "t5"])
def test_similarity_is_symmetric_and_the_fast_path_is_the_plain_one(tiny, kind):
    pairs = [Example(text="a hen", second="the old fox"), Example(text="the old fox", second="a hen")]
    fast, plain = ([r for _, r in member_for(tiny(kind), "similarity", p).read(pairs)] for p in (False, True))
    assert fast[0] == pytest.approx(fast[1], abs=1e-4)
    assert fast[0] == pytest.approx(plain[0], abs=1e-4)
    assert len(set(fast[0])) == 3


@pytest.mark.parametrize("classes", ["01", "ab", "abc"])
@given(data=st.data())
def test_class_metrics_match_scikit_learn(classes, data):
    label = st.sampled_from(classes)
    keys, guesses = zip(*data.draw(st.lists(st.tuples(label, label), min_size=1, max_size=20)), strict=True)
    record = class_scores(keys, guesses, list(classes))
    average = {"pos_label": "1"} if classes == "01" else {"average": "macro"}
    with warnings.catch_warnings(action="ignore"):
        assert record["accuracy"] == pytest.approx(metrics.accuracy_score(keys, guesses))
        assert record["f1"] == pytest.approx(metrics.f1_score(keys, guesses, zero_division=0, **average))
        assert record["matthews"] == pytest.approx(metrics.matthews_corrcoef(keys, guesses))


def test_pearson_matches_scipy():
    rng = random.Random(0)
    keys = [rng.uniform(0, 5) for _ in range(40)]
    guesses = [key + rng.gauss(0, 2) for key in keys]
    record, expected = number_scores(keys, guesses), stats.pearsonr(keys, guesses)
    assert record["pearson"] == pytest.approx(expected.statistic)
    assert record["interval"] == pytest.approx(expected.confidence_interval())
    assert record["rmse"] == pytest.approx(metrics.root_mean_squared_error(keys, guesses))
    assert number_scores(keys, [1.0] * 40)["pearson"] == 0


@pytest.mark.parametrize(
    ("goal", "labels", "expected"),
    [
        ({"task": "classification"}, ["Spam", "spam ", "Spam", "ham", "Ｓｐａｍ."], ("Spam", "ham")),
        ({"task": "classification"}, ["1", 1, "1.0", "2", "3"], ("1", "2", "3")),
        ({"task": "similarity"}, ["0", "1"], ("0", "1")),
        ({"task": "similarity"}, ["0", "１,５", 3], 1.5),
        ({"task": "similarity", "predict": "class"}, ["0", "1", "2"], ("0", "1", "2")),
        ({"task": "classification", "predict": "number"}, ["0", "1"], 0.5),
    ],
)
def test_the_labels_decide_between_a_class_and_a_number(goal, labels, expected):
    task = task_for(TaskConfig(**goal), [Example(text="", label=label) for label in labels])
    assert (task.mean if isinstance(task, Numbers) else task.labels) == expected


@pytest.mark.parametrize(
    ("kind", "task"), [("gpt2", "classification"), ("bert", "entailment"), ("t5", "similarity")]
)
def test_a_task_is_learnt_saved_and_loaded(tiny, tmp_path, kind, task):
    trained = reread.train(examples(task), tmp_path / "r", backbone=tiny(kind), task=task, **QUICK)
    trained.save(tmp_path / "copy")
    reader, unseen = reread.load(tmp_path / "copy"), examples(task, seed=1)
    assert reader.task == task
    assert reread.evaluate(reader, unseen)["accuracy"] > 0.9
    assert json.loads((tmp_path / "r" / "reader.json").read_text())["task"] == {
        "name": task,
        "labels": ["Tame", "Wild"],
    }
    assert reader.answer(unseen[1]) == trained.answer(unseen[1])
    assert list(reader.answer(unseen[1]).probabilities) == ["Tame", "Wild"]
    assert reader.history[-1]["stages"][0]["lm_weight"] == 0


def test_similarity_predicts_a_number_on_the_users_scale(tiny, tmp_path):
    data = examples("similarity", (100, 250, 400), count=48)
    reader = reread.train(data, tmp_path / "r", backbone=tiny("gpt2"), task="similarity", **QUICK)
    record = reread.evaluate(reader, examples("similarity", (100, 250, 400), seed=1))
    assert record["pearson"] > 0.9
    assert record["rmse"] < 60


@pytest.fixture(scope="module")
def classifier(tiny, tmp_path_factory):
    home = tmp_path_factory.mktemp("classifier")
    with (home / "animals.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [("Review", "Class"), *((e.text, e.label) for e in examples("classification"))]
        )
    reread.train(home / "animals.csv", home / "r", backbone=tiny("gpt2"), task="classification", **QUICK)
    return home / "animals.csv", home / "r"


def test_the_commands_know_a_readers_task(classifier, cli, tmp_path):
    data, reader = classifier
    assert cli("answer", "--text", "a red and old fox", "--model", reader).out.startswith("Wild (")
    (scored,) = cli("eval", data, "--model", reader, "--json", "-o", tmp_path / "p.jsonl").records
    assert (scored["n"], scored["matthews"]) == (32, 1)
    again = cli("eval", data, "--task", "classification", "--predictions", tmp_path / "p.jsonl", "--json")
    assert again.records == [scored]
    assert cli("answer", data, "--model", reader, "-o", tmp_path / "p.csv").code == 0
    rows = list(csv.DictReader((tmp_path / "p.csv").read_text("utf-8-sig").splitlines()))
    assert [row["reread_label"] for row in rows] == [row["Class"] for row in rows]
    assert (
        "This reader does classification" in cli("eval", data, "--model", reader, "--task", "entailment").err
    )


def test_a_text_is_not_put_to_a_reader_of_questions(cli):
    assert "--text is for" in cli("answer", "--text", "a hen").err


def test_wrong_items_and_labels_are_refused(classifier, tiny):
    reader = reread.load(classifier[1])
    with pytest.raises(RereadError, match=r"Expected a reread\.Example"):
        reader.answer(Question(options=["a", "b"]))
    with pytest.raises(RereadError, match="has two texts, and classification takes one"):
        reader.answer(Example(text="a", second="b"))
    with pytest.raises(RereadError, match=r"has the label 'Feral', and the classes are \['Tame', 'Wild'\]"):
        reread.evaluate(reader, [Example(text="a", label="Feral")])
    with pytest.raises(RereadError, match="An audit needs a multiple-choice reader"):
        reread.audit(reader, [])
    with pytest.raises(RereadError, match="must have the same task"):
        reread.load([classifier[1], tiny("gpt2")])


def test_a_saved_reader_goes_on_with_its_task_or_takes_up_another(classifier, sample, tmp_path):
    data, start = classifier
    assert reread.train(data, tmp_path / "a", backbone=start, steps=1).history[-1]["before"]["accuracy"] == 1
    chooser = reread.train(sample[:16], tmp_path / "b", backbone=start, task="multiple-choice", steps=1)
    assert len(chooser.answer(sample[0]).probabilities) == 4


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"strategies": "hl"}, "`strategies` is for multiple choice"),
        ({"metric": "pearson"}, "Unknown metric"),
        ({"predict": "number"}, "'Tame', which is not a number"),
        ({"transfer_layers": 3}, "the backbone has 2"),
        ({"transfer_layers": 1, "pretrained": False}, "no layers to transfer"),
    ],
)
def test_settings_that_do_not_fit(tiny, tmp_path, settings, message):
    with pytest.raises(RereadError, match=message):
        reread.train(
            examples("classification"), tmp_path, backbone=tiny("gpt2"), task="classification", **settings
        )


@pytest.mark.parametrize("kind", ["gpt2", "openai-gpt", "bert", "t5"])
@pytest.mark.parametrize(
    "transfer",
    [TransferConfig(transfer_layers=1), TransferConfig(transfer_layers=0), TransferConfig(pretrained=False)],
)
def test_only_the_first_layers_are_transferred(tiny, kind, transfer):
    network = load_network(tiny(kind), HardwareConfig(device="cpu"))
    before = {name: p.clone() for name, p in network.backbone.named_parameters() if p.dim() > 1}
    forget(network, transfer, seed=5)
    for name, old in before.items():
        layer = next((int(part) for part in name.split(".") if part.isdigit()), -1)
        kept = transfer.pretrained and layer < transfer.transfer_layers
        assert torch.equal(network.backbone.get_parameter(name), old) == kept, name


def test_without_pre_training_the_pre_trained_start_is_never_kept(tiny, sample, tmp_path):
    run = reread.train(sample[:16], tmp_path, backbone=tiny("gpt2"), pretrained=False, steps=1).history[-1]
    assert "before" not in run
    assert not run["stages"][0]["freeze_embeddings"]
