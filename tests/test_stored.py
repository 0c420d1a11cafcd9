"""Files as each released format stored them. Never regenerate these: a new format gets a new folder."""

import json
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import save_file

import reread
from reread import Question
from reread.selection.corpus import open_corpus
from reread.training import checkpoints

OWLS = Question(
    id="q1",
    passage="Owls hoot.",
    question="What do owls do?",
    options=["=moo", "hoot"],
    correct=[1],
    group="birds",
)
COWS = Question(
    id="q2", passage="Cows moo.", question="Which fly?", options=["cows", ""], correct=[], multiple=True
)


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).parent / "stored" / "1", tmp_path / "stored")


@pytest.mark.parametrize("name", ["questions.jsonl", "questions.csv"])
def test_questions(stored, name):
    assert reread.read_questions(stored / name) == [OWLS, COWS]


def test_an_index(stored):
    (sentence,) = open_corpus(stored / "index").rank("Which cow gives milk?").sentences
    assert (sentence.text, sentence.start, sentence.source) == ("Cows give milk", 19, "facts.txt")


def test_a_recipe(stored, tiny, tmp_path):
    reader = reread.train(stored / "recipe.toml", tmp_path / "out", backbone=tiny("bert"), quiet=True)
    assert [stage["order"] for stage in reader.history[-1]["stages"]] == ["dq$o", "o$qd"]


def test_a_reader(stored, tiny):
    """No weights are kept in the repository, so they are written here as format 1 has them."""
    shutil.copytree(tiny("gpt2"), stored / "model-1")
    (stored / "passages.txt").touch()
    shapes = {"scale": (), "specials": (3, 32), "highlights": (7, 32), "head": (32,), "bias": ()}
    added = {name: torch.zeros(shape) for name, shape in shapes.items()} | {"bias": torch.tensor(2.0)}
    save_file(added, stored / "model-1" / "reread.safetensors", {"trained": "yes"})
    assert reread.load(stored).answer(COWS).probabilities == pytest.approx([0.8808] * 2, abs=1e-4)


def test_a_checkpoint(tmp_path):
    tensors = {
        "weight/w": torch.ones(2),
        "exp_avg/0": torch.full((2,), 3.0),
        "exp_avg_sq/0": torch.ones(2),
        "step/0": torch.tensor(5.0),
    }
    save_file(tensors, tmp_path / "latest", {"notes": '{"step": 5, "format_version": 1}'})
    weight = torch.nn.Parameter(torch.zeros(2))
    checkpoints.restore(tmp_path / "latest", {"w": weight}, optimiser := torch.optim.AdamW([weight]))
    assert checkpoints.notes(tmp_path / "latest")["step"] == 5
    assert weight.tolist() == [1, 1] and optimiser.state[weight]["exp_avg"].tolist() == [3, 3]


def test_examples(stored):
    assert reread.read_examples(stored / "examples.jsonl", "similarity") == [
        reread.Example(id="e1", text="A hen sleeps.", second="It is asleep.", label="yes", group="farm"),
        reread.Example(id="e2", text="Owls hunt.", second="Cows graze.", label=0.5),
    ]


@pytest.mark.parametrize(
    ("task", "bias", "expected"),
    [
        ({"labels": ["no", "yes"]}, [0.0, 4.0], ("yes", {"no": 0.1192, "yes": 0.8808})),
        ({"mean": 3.0, "spread": 0.5}, [4.0], (4.0, {})),
    ],
)
def test_a_reader_of_another_task(stored, tiny, task, bias, expected):
    shutil.copytree(tiny("gpt2"), stored / "model-1")
    (stored / "passages.txt").touch()
    task = {"name": "classification", **task}
    manifest = json.loads((stored / "reader.json").read_text()) | {
        "task": task,
        "temperature": 2.0,
        "files": {},
    }
    (stored / "reader.json").write_text(json.dumps(manifest))
    shapes = {"specials": (3, 32), "highlights": (7, 32), "head": 32, "bias": (), "labels.centre": 32}
    added = {
        name: torch.zeros(shape) for name, shape in (shapes | {"labels.weight": (len(bias), 32)}).items()
    }
    added |= {"scale": torch.ones(()), "labels.spread": torch.ones(32), "labels.bias": torch.tensor(bias)}
    save_file(added, stored / "model-1" / "reread.safetensors", {"trained": "yes", "task": json.dumps(task)})
    found = reread.load(stored).answer(reread.Example(text="A hen."))
    assert (found.label, found.probabilities) == (expected[0], pytest.approx(expected[1], abs=1e-4))
