import errno
import itertools
import json
import signal
import subprocess
import sys
import time
from dataclasses import replace

import pytest
import torch
from safetensors.torch import load_file

import reread
from reread import RereadError
from reread.cli.demo import SAMPLE
from reread.core.processes import Processes
from reread.core.settings import HardwareConfig
from reread.reader import saved
from reread.tasks import CHOICE
from reread.tasks.base import Headline
from reread.training import checkpoints, loop, report, stages, timing
from reread.training.config import LearningConfig
from reread.training.plan import StageJob


def weights(folder):
    found = {
        f"{path.relative_to(folder)}/{name}": tensor
        for path in folder.glob("model-*/*.safetensors")
        for name, tensor in load_file(path).items()
    }
    assert found
    return found


def readings(folder):
    return [member["reading"] for member in json.loads((folder / "reader.json").read_text())["members"]]


@pytest.fixture
def train(tiny, sample, tmp_path):
    """Train on 16 questions that are their own dev set, unless told otherwise."""

    def run(kind="bert", out="out", questions=None, **settings):
        questions = questions or sample[:16]
        defaults = {
            "backbone": tiny(kind),
            "strategies": "hl",
            "dev": questions,
            "quiet": True,
            "focus": 24,
            "rate": 3e-3,
            "device": "cpu",
        }
        return reread.train(questions, tmp_path / out, **defaults | settings)

    return run


@pytest.mark.parametrize("kind", ["gpt2", "openai-gpt", "bert", "t5"])
def test_each_family_learns_with_all_three_strategies(train, sample, tmp_path, kind):
    questions = (
        sample[:8] if kind != "t5" else [replace(q, options=["yes", "no"], correct=[0]) for q in sample[:8]]
    )
    reader = train(
        kind,
        questions=questions,
        strategies="sa,hl,bf",
        n_q=2,
        epochs=60 if kind == "t5" else 40,
        rate=1e-2 if kind == "t5" else 3e-3,
    )
    assert reread.evaluate(reader, questions)["accuracy"] >= 0.875
    highlight = "separate" if kind == "t5" else "mutual"
    assert [(r["order"], r["highlight"]) for r in readings(tmp_path / "out")] == [
        ("dq$o", highlight),
        ("o$qd", highlight),
    ]
    assert [stage["stage"] for stage in reader.history[-1]["stages"]] == ["practice", "train"] * 2
    assert "the training passages" in (tmp_path / "out" / "README.md").read_text()
    assert not (tmp_path / "out" / "reread-training").exists()


@pytest.mark.parametrize("kind", ["gpt2", "bert", "t5"])
def test_each_family_learns_several_right_answers(train, sample, kind):
    keys = {("red", "blue", "red"): [0, 2], ("blue", ""): [], ("red",): [0]}
    # In the mean state of a tiny random encoder, a whole story would drown the option's one word.
    short = replace(sample[0], passage="It was a hat.", question="What colour?", multiple=True)
    questions = [replace(short, options=options, correct=key) for options, key in keys.items()]
    assert reread.evaluate(train(kind, questions=questions, epochs=40, rate=1e-2), questions)["em"] == 1


@pytest.mark.parametrize(
    ("kind", "settings", "expected"),
    [
        ("gpt2", {}, ("mutual", 64, 2, 6.25e-5)),
        ("bert", {}, ("mutual", 64, 2, 1e-4)),
        ("bert", {"lora": 2}, ("mutual", 64, 2, 3e-4)),
        ("t5", {}, ("separate", 0, 1, 6.25e-5)),
    ],
)
def test_each_family_trains_with_its_own_defaults(tiny, sample, tmp_path, kind, settings, expected):
    reader = reread.train(sample[:2], tmp_path / "out", backbone=tiny(kind), dev=sample[-2:], **settings)
    *practice, stage = reader.history[-1]["stages"]  # of one member
    assert len(practice) == (kind == "bert")
    assert tuple(stage[name] for name in ("highlight", "focus", "epochs", "rate")) == expected


@pytest.mark.parametrize("kind", ["gpt2", "t5"])
def test_lora_is_merged_into_the_saved_weights(train, tiny, sample, tmp_path, monkeypatch, kind):
    monkeypatch.setattr(report, "compare", lambda *_, **__: {"keep_start": False, "summary": ""})
    logits_of, seen = loop.logits_of, []
    monkeypatch.setattr(loop, "logits_of", lambda *arguments: seen.append(logits_of(*arguments)) or seen[-1])
    reader = train(kind, lora=4, epochs=1, rate=0.05)
    before, after = (
        load_file(f"{tiny(kind)}/model.safetensors"),
        load_file(tmp_path / "out/model-1/model.safetensors"),
    )
    assert before.keys() == after.keys()
    assert 0 < sum(not before[name].equal(after[name]) for name in before) < len(before)
    assert [
        logit * reader.description.temperature for logit in reader.scorer.score(sample[:1])[0].logits
    ] == pytest.approx(seen[-1][0], abs=1e-4)


def test_the_best_checkpoint_is_kept_and_not_the_last(train, monkeypatch):
    scores = iter([0.2, 0.9, 0.4, 0.9, 0.1])  # three epochs, then the end against the start
    monkeypatch.setattr(type(CHOICE), "headline", lambda *_: Headline("accuracy", next(scores)))
    reader = train(epochs=3)
    assert reader.history[-1]["stages"][0]["step kept"] == 4


def test_the_start_is_kept_if_training_does_not_beat_it(train, tiny, sample):
    start = reread.load(tiny("gpt2"))
    agreed = [replace(question, correct=start.answer(question).chosen) for question in sample[16:32]]
    reader = train("gpt2", dev=agreed)
    assert "1.000 before" in reader.history[-1]["summary"] and "did not help" in reader.history[-1]["summary"]
    assert reader.scorer.members[0].read(sample[:1]) == start.scorer.members[0].read(sample[:1])


def test_an_experiment_can_keep_what_was_trained_all_the_same(train, tiny, sample):
    start = reread.load(tiny("gpt2"))
    agreed = [replace(question, correct=start.answer(question).chosen) for question in sample[16:32]]
    reader = train("gpt2", dev=agreed, fall_back=False)
    assert reader.history[-1]["summary"].endswith("Training did not help.")
    assert reader.scorer.members[0].network.trained


def test_a_gain_is_called_noise_or_not(sample):
    right = [[float(index in q.correct) for index in range(4)] for q in sample]
    wrong = [[-logit for logit in logits] for logits in right]
    assert "within noise" in report.compare(CHOICE, sample, wrong[:2] + right[2:], right)["summary"]
    assert "beyond noise" in report.compare(CHOICE, sample, wrong[:12] + right[12:], right)["summary"]


RESUMABLE = {"strategies": "sa,hl,bf", "n_q": 4, "dropout": 0.1, "checkpoint_seconds": 0}


@pytest.mark.parametrize(
    ("where", "call", "error"),
    [
        ((loop, "accumulate_gradients"), 10, KeyboardInterrupt()),  # in the middle of an epoch
        ((torch.optim.AdamW, "step"), 4, KeyboardInterrupt()),
        ((loop, "logits_of"), 1, KeyboardInterrupt()),
        ((checkpoints, "save_file"), 5, OSError(errno.ENOSPC, "No space left on device")),
        ((saved, "write_card"), 1, OSError(errno.ENOSPC, "No space left on device")),
    ],
)
def test_a_resumed_run_ends_with_the_weights_of_an_unbroken_one(
    train, tmp_path, monkeypatch, where, call, error
):
    train(out="unbroken", **RESUMABLE)
    original = getattr(*where)
    calls = itertools.count(1)
    if where[1] == "step":
        call += 4  # the trial for the time estimate takes four steps

    def failing(*arguments, **keywords):
        result = original(*arguments, **keywords)
        if next(calls) == call:
            raise error
        return result

    with monkeypatch.context() as patch, pytest.raises(type(error)):
        patch.setattr(*where, failing)
        train(**RESUMABLE)
    with pytest.raises(RereadError, match="unfinished"):
        reread.load(tmp_path / "out")
    with pytest.raises(RereadError, match="unfinished run"):
        train(**RESUMABLE)
    with pytest.raises(RereadError, match="Cannot resume: rate changed"):
        train(**RESUMABLE, rate=1e-5, resume=True)
    train(**RESUMABLE, resume=True)
    torch.testing.assert_close(weights(tmp_path / "out"), weights(tmp_path / "unbroken"), rtol=0, atol=0)


def test_so_does_a_killed_one(tiny, cli, tmp_path):
    flags = ["train", SAMPLE / "train.csv", "--backbone", tiny("bert")]
    flags += "--epochs 4 --dropout 0.1 --lora 2 --threads 1 --device cpu --checkpoint-seconds 0 --out".split()
    with subprocess.Popen([sys.executable, "-m", "reread", *map(str, flags), tmp_path / "killed"]) as process:
        while process.poll() is None and not list(tmp_path.glob("killed/reread-training/*/best.safetensors")):
            time.sleep(0.005)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert "resuming at step" in cli(*flags, tmp_path / "killed", "--resume").err
    assert cli(*flags, tmp_path / "unbroken").code == 0
    torch.testing.assert_close(weights(tmp_path / "killed"), weights(tmp_path / "unbroken"), rtol=0, atol=0)


@pytest.mark.parametrize("kind", ["gpt2", "bert", "t5"])
def test_accumulation_and_checkpointing_equal_the_large_batch(member, sample, kind):
    batch = [*sample[:5], replace(sample[5], options=["a", "b"], correct=[0])]

    def gradients(**hardware):
        reader = member(kind, highlight="separate")
        learning = LearningConfig(lm_weight=2 if kind == "gpt2" else 0, embedding_dropout=0)
        job = StageJob(0, stages.Stage("", "", batch), reader.reading, learning, seed=0)
        parameters = dict(reader.network.train().named_parameters())
        trainer = loop.make_trainer(reader.network, parameters, job, Processes(HardwareConfig(**hardware)))
        loss = loop.accumulate_gradients(trainer, batch)
        return loss, {name: p.grad for name, p in reader.network.named_parameters()}

    torch.testing.assert_close(gradients(max_tokens=50), gradients(max_tokens=10**6), atol=1e-5, rtol=1e-4)


def test_running_out_of_memory_names_the_setting(train, monkeypatch):
    monkeypatch.setattr(loop, "task_loss", lambda *_: torch.empty(2**60, dtype=torch.uint8))
    with pytest.raises(RereadError, match=r"Out of memory\. Pass `max_tokens="):
        train()


def test_a_loss_that_is_not_finite_stops_the_run_and_leaves_the_checkpoint(train, tmp_path, monkeypatch):
    norms = itertools.chain([1.0] * 5, [float("nan")])
    monkeypatch.setattr(loop, "clip_gradients", lambda _: next(norms))
    with pytest.raises(RereadError, match="not finite at step 4"):
        train(checkpoint_seconds=0)
    (latest,) = tmp_path.glob("out/reread-training/*/latest.safetensors")
    assert checkpoints.notes(latest)["step"] == 3


def test_a_damaged_plan_is_named(train, tmp_path):
    (tmp_path / "out/reread-training").mkdir(parents=True)
    (tmp_path / "out/reread-training/plan.json").write_text('{"format_version": 1}')
    with pytest.raises(RereadError, match=r"plan\.json is damaged"):
        train(resume=True)


@pytest.mark.parametrize(("dropout", "advice"), [(0, "try `strategies='hl'`"), (0.1, "try `dropout=0`.")])
def test_a_run_at_chance_says_so_and_what_to_try(train, caplog, dropout, advice):
    train(rate=0, new_rate=0, batch=1, dropout=dropout)
    assert "after 32 steps the loss is 1.39, and guessing gives 1.39" in caplog.text
    assert advice in caplog.text


def test_a_saved_reader_is_not_overwritten_unasked(train):
    train(epochs=1)
    with pytest.raises(RereadError, match="already holds a saved reader"):
        train(epochs=2)
    with pytest.raises(RereadError, match="already holds a saved reader"):
        train(epochs=2, resume=True)
    assert train(epochs=2, overwrite=True).history[-1]["stages"][0]["steps"] == 4


def test_a_folder_of_the_users_own_is_never_written_into(train, tmp_path):
    (tmp_path / "out" / "training").mkdir(parents=True)
    with pytest.raises(RereadError, match="holds other files"):
        train(overwrite=True)


@pytest.mark.parametrize(("minutes", "steps"), [(10, 9), (0.1, 1)])
def test_minutes_cut_the_steps_to_fit(train, monkeypatch, capsys, minutes, steps):
    monkeypatch.setattr(timing, "job_paces", lambda *_: [timing.Pace(step=60, question=0.01)])
    assert train(epochs=50, minutes=minutes, quiet=False).history[-1]["stages"][0]["steps"] == steps
    assert f"with {steps} of the 100 steps to fit the time limit" in capsys.readouterr().err


def test_shared_passages_are_warned_of(train, sample, caplog):
    reader = train(epochs=1)
    assert "4 dev passages are in the training data" in caplog.text
    reread.evaluate(reader, sample[12:20])
    assert "trained on 1 of these 2 passages" in caplog.text


def test_practice_comes_from_training_passages_only(train, sample, monkeypatch):
    made, original = [], stages.practice_questions
    monkeypatch.setattr(stages, "practice_questions", lambda p, *rest: made.extend(p) or original(p, *rest))
    train(dev=None, strategies="sa", n_q=1, epochs=1)
    assert len(set(made)) == 3


def test_a_dev_set_is_held_out_by_passage_or_else_by_question(sample):
    training, dev = stages.hold_out(sample, seed=0)
    assert len(training) + len(dev) == len(sample) and len(dev) == 12
    assert not {q.passage for q in training} & {q.passage for q in dev}
    assert len(stages.hold_out([replace(q, passage="") for q in sample], seed=0)[1]) == 10
    with pytest.raises(RereadError, match="single passage"):
        stages.hold_out(sample[:4], seed=0)


@pytest.mark.parametrize("together", [False, True])
def test_batches_shuffle_questions_and_options_but_keep_keys(sample, together):
    key_first = [q.reordered([*q.correct, *(i for i in range(4) if i not in q.correct)]) for q in sample]
    pinned = replace(sample[0], id="pinned", options=["a", "b", "c", "All of the above"])
    epoch = [
        q
        for batch in itertools.islice(loop.batches(CHOICE, [*key_first, pinned], 5, 0, together), 13)
        for q in batch
    ]
    keys = {question.id: question.options[question.correct[0]] for question in [*sample, pinned]}
    assert {question.id: question.options[question.correct[0]] for question in epoch} == keys
    assert [question.id for question in epoch] != list(keys)
    assert len({question.correct for question in epoch}) == 4
    assert pinned in epoch


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"epoch": 2}, "Did you mean 'epochs'"),
        ({"strategies": "hl,xy"}, "Unknown strategy 'xy'"),
        ({"batch": 0}, "batch must be more than 0"),
        ({"focus": -1}, "focus must be 0 or more"),
        ({"rate": "fast"}, "rate must be a number"),
        ({"lm_weight": 2}, "needs a causal backbone"),
        ({"device": "tpu"}, "no device 'tpu'"),
    ],
)
def test_a_bad_setting_is_named(train, settings, message):
    with pytest.raises(RereadError, match=message):
        train(**settings)


def test_the_rate_rises_and_falls():
    assert [loop.schedule(step, 5, 2, "linear") for step in range(1, 6)] == [0.5, 1, 0.75, 0.5, 0.25]
    cosine = [loop.schedule(step, 4, 2, "cosine") for step in range(1, 5)]
    assert cosine == pytest.approx([0.5, 1, 0.75, 0.25])
