"""Pre-training: the corpus on disk, the presets, and the folder that comes out."""

import math

import pytest
import torch
import transformers
from safetensors.torch import load_file

import reread
from reread import RereadError
from reread.core.settings import HardwareConfig
from reread.formats import prose
from reread.formats.sources import single_file
from reread.model.device import has_bfloat16
from reread.model.loading import load_network
from reread.training import loop, new_model, stages
from reread.training.config import PRESETS, TrainingConfig

TINY = {"vocabulary": 400, "layers": 1, "width": 32, "heads": 2, "units": 32, "window": 64}
QUICK = {"steps": 12, "batch": 4, "evaluations": 2, "quiet": True}


@pytest.fixture(scope="module")
def texts(tmp_path_factory, sample):
    folder = tmp_path_factory.mktemp("texts")
    passages = list(dict.fromkeys(question.passage for question in sample))
    for name, part in (("a.txt", passages[:8]), ("b.txt", passages[8:])):
        (folder / name).write_text("\n\n".join(part))
    return folder


def test_the_papers_preset_has_the_papers_size():
    paper = TrainingConfig(**PRESETS["paper"])
    with torch.device("meta"):
        model = new_model.random_model(paper, paper.vocabulary, paper.window, seed=0)
    assert (model.config.model_type, model.num_parameters()) == ("openai-gpt", 116_534_784)


def test_a_book_loses_its_licence_and_its_line_breaks(tmp_path):
    lines = [
        "The Project Gutenberg eBook",
        "*** START OF THIS PROJECT GUTENBERG EBOOK HENS ***",
        "",
        "CHAPTER I",
        "",
        "The hen went down to the river in the morning, where",
        "Sam was waiting.",
        "",
        "End of Project Gutenberg's Hens",
        "*** END OF THIS PROJECT GUTENBERG EBOOK HENS ***",
        "Terms of use",
    ]
    (tmp_path / "hens.txt").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    assert list(prose.paragraphs(single_file(tmp_path / "hens.txt"))) == ["CHAPTER I", " ".join(lines[5:7])]


def test_spans_hold_the_text_once_and_dev_is_apart(tiny, texts, tmp_path):
    stage = stages.text_stage("", texts, tiny("gpt2"), TrainingConfig(window=16, hold_out=0.1), tmp_path)
    places = [*stage.items.picked, *stage.dev.picked]
    assert sorted(places) == list(range(len(places)))
    assert len(stage.dev) == round(len(places) / 10)
    spans = sorted(zip(places, [*stage.items, *stage.dev], strict=True))
    text = transformers.AutoTokenizer.from_pretrained(tiny("gpt2")).decode(
        [i for _, s in spans for i in s.ids]
    )
    whole = " ".join((texts / name).read_text() for name in ("a.txt", "b.txt"))
    assert text.split()[:-1] == whole.split()[: len(text.split()) - 1]
    assert len(text) > 0.98 * len(whole)


@pytest.mark.parametrize("architecture", ["gpt", "gpt2", "lstm"])
def test_the_result_is_a_stock_folder_with_the_reported_perplexity(texts, sample, tmp_path, architecture):
    out = tmp_path / "model"
    record = reread.pretrain(texts, out, architecture=architecture, snapshots=True, **TINY, **QUICK)
    assert record["after"]["perplexity"] < 0.9 * record["before"]["perplexity"]
    model = transformers.AutoModelForCausalLM.from_pretrained(out).eval()
    stage = stages.text_stage("", texts, str(out), TrainingConfig(), tmp_path)
    ids = torch.tensor([span.ids for span in stage.dev])
    loss = torch.nn.functional.cross_entropy(model(ids).logits[:, :-1].transpose(1, 2), ids[:, 1:])
    assert math.exp(loss.item()) == pytest.approx(record["after"]["perplexity"], rel=1e-4)
    assert sorted(path.name for path in (out / "snapshots").iterdir()) == ["step-12", "step-6"]
    reader = reread.train(sample[:16], tmp_path / "reader", backbone=out, steps=1, lm_weight=1, quiet=True)
    assert len(reader.answer(sample[0]).probabilities) == 4


@pytest.mark.skipif(not has_bfloat16(torch.device("cpu")), reason="this CPU has no bf16 instructions")
@pytest.mark.parametrize("architecture", ["gpt2", "lstm"])
def test_bf16_reaches_the_perplexity_of_fp32(texts, tmp_path, architecture):
    settings = {"architecture": architecture, "device": "cpu", **TINY, **QUICK}
    rounded, exact = (
        reread.pretrain(texts, tmp_path / str(on), bfloat16=on, **settings)["after"]["perplexity"]
        for on in (True, False)
    )
    assert rounded != exact and rounded == pytest.approx(exact, rel=0.02)


def test_an_interrupted_run_ends_as_an_unbroken_one(texts, tmp_path, monkeypatch):
    whole = reread.pretrain(texts, tmp_path / "whole", **TINY, **QUICK)
    accumulate = loop.accumulate_gradients
    calls = iter(range(100))

    def interrupted(*arguments):
        if next(calls) == 10:
            raise KeyboardInterrupt
        return accumulate(*arguments)

    monkeypatch.setattr(loop, "accumulate_gradients", interrupted)
    with pytest.raises(KeyboardInterrupt):
        reread.pretrain(texts, tmp_path / "broken", **TINY, **QUICK)
    with pytest.raises(RereadError, match="unfinished run"):
        reread.pretrain(texts, tmp_path / "broken", **TINY, **QUICK)
    resumed = reread.pretrain(texts, tmp_path / "broken", resume=True, **TINY, **QUICK)
    assert resumed["stages"] == whole["stages"]
    first, second = (load_file(tmp_path / name / "model.safetensors") for name in ("whole", "broken"))
    assert all(torch.equal(first[name], second[name]) for name in first)


def test_overwriting_leaves_no_snapshot_of_the_earlier_run(texts, tmp_path):
    for steps in (4, 2):
        reread.pretrain(texts, tmp_path, snapshots=True, overwrite=True, **TINY, **QUICK | {"steps": steps})
    assert sorted(path.name for path in (tmp_path / "snapshots").iterdir()) == ["step-1", "step-2"]


def test_an_existing_model_is_continued_with_its_own_tokenizer(tiny, texts, tmp_path, cli):
    flags = ["--backbone", tiny("llama"), "--window", 32, "--rate", 3e-3, "--out", tmp_path / "m", "--json"]
    (record,) = cli("pretrain", texts, *flags).records
    assert record["after"]["perplexity"] < record["before"]["perplexity"]
    old, new = (load_network(place, HardwareConfig()).tokenizer for place in (tiny("llama"), tmp_path / "m"))
    assert old.encode("the hen") == new.encode("the hen")
    assert "already holds a saved model" in cli("pretrain", texts, *flags).err


def test_a_recipe_goes_from_text_to_a_task(tiny, texts, tmp_path):
    (tmp_path / "d.csv").write_text("text,label\n" + "".join(f"hen {n},{n % 2}\n" for n in range(20)))
    (tmp_path / "r.toml").write_text(
        f"steps = 2\n[[stage]]\ntext = '{texts}'\nwindow = 32\n"
        "[[stage]]\ndata = 'd.csv'\ntask = 'classification'"
    )
    reader = reread.train(tmp_path / "r.toml", tmp_path / "out", backbone=tiny("gpt2"), quiet=True)
    assert [stage["task"] for stage in reader.history[-1]["stages"]] == [
        "language modelling",
        "classification",
    ]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"backbone": "t5"}, "Only a causal model"),
        ({"backbone": "gpt2", "layers": 2}, "`layers` is for a new model"),
        ({"preset": "papr"}, "Did you mean 'paper'"),
        ({"width": 30}, "multiple of heads"),
        (TINY | {"window": 100_000}, "Add more, or lower `window`"),
    ],
)
def test_refusals(tiny, texts, tmp_path, settings, message):
    backbone = {"backbone": tiny(settings["backbone"])} if "backbone" in settings else {}
    with pytest.raises(RereadError, match=message):
        reread.pretrain(texts, tmp_path, **settings | backbone)
