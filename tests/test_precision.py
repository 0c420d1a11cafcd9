import pytest
import torch
from safetensors.torch import load_file

import reread
from reread.cli.demo import SAMPLE
from reread.core.errors import memory_advice
from reread.core.processes import Processes
from reread.core.settings import HardwareConfig
from reread.engines.onnx import t5_engine
from reread.model import device
from reread.training import loop
from reread.training.config import LearningConfig
from reread.training.plan import StageJob
from reread.training.stages import Stage

CPU = torch.device("cpu")


@pytest.fixture
def instructions(monkeypatch):
    """Say whether the CPU has bf16 instructions. A tiny model is quick even where they are emulated."""
    return lambda present: monkeypatch.setattr(device, "has_bfloat16", lambda _: present)


@pytest.mark.parametrize(
    ("present", "hardware", "width", "expected"),
    [
        (True, HardwareConfig(), 384, True),
        (True, HardwareConfig(), 32, False),
        (False, HardwareConfig(), 384, False),
        (True, HardwareConfig(plain=True), 384, False),
        (True, HardwareConfig(bfloat16=False), 384, False),
        (True, HardwareConfig(bfloat16=True), 32, True),
    ],
)
def test_bf16_is_used_where_it_pays_or_is_asked_for(instructions, present, hardware, width, expected):
    instructions(present)
    assert device.trains_in_bfloat16(hardware, CPU, width) is expected


def test_bf16_without_its_instructions_is_refused(instructions, cli, tiny, tmp_path):
    instructions(False)
    data = SAMPLE / "train.csv"
    result = cli("train", data, "--backbone", tiny("bert"), "--out", tmp_path / "out", "--bfloat16")
    assert result.code and "no bfloat16 instructions" in result.err


@pytest.mark.parametrize("kind", ["gpt2", "openai-gpt", "llama", "bert", "modernbert", "t5"])
def test_bf16_gradients_are_the_fp32_ones_but_for_rounding(instructions, member, sample, kind):
    instructions(True)

    def gradient(bfloat16):
        reader = member(kind, highlight="mutual", focus=24)
        learning = LearningConfig(lm_weight=2 if kind == "gpt2" else 0, embedding_dropout=0)
        job = StageJob(0, Stage("", "", sample), reader.reading, learning, seed=0)
        processes = Processes(HardwareConfig(bfloat16=bfloat16))
        trainer = loop.make_trainer(
            reader.network.train(), dict(reader.network.named_parameters()), job, processes
        )
        loop.accumulate_gradients(trainer, sample[:4])
        return torch.cat([p.grad.flatten() for p in reader.network.parameters() if p.grad is not None])

    rounded, exact = gradient(True), gradient(False)
    assert 0 < (rounded - exact).norm() / exact.norm() < 0.05


def test_a_reader_trained_in_bf16_has_fp32_weights_and_says_so(instructions, tiny, sample, tmp_path):
    instructions(True)
    reader = reread.train(
        sample[:16],
        tmp_path / "out",
        backbone=tiny("gpt2"),
        steps=1,
        bfloat16=True,
        fall_back=False,
        quiet=True,
    )
    weights = load_file(tmp_path / "out/model-1/model.safetensors")["transformer.h.0.mlp.c_fc.weight"]
    assert weights.dtype == torch.float32 and not weights.equal(weights.bfloat16().float())
    assert not weights.equal(
        load_file(f"{tiny('gpt2')}/model.safetensors")["transformer.h.0.mlp.c_fc.weight"]
    )
    assert reader.history[-1]["hardware"].endswith("bf16")


def test_an_untrained_t5_answers_in_a_gpus_bf16_unless_exact(monkeypatch, tiny, sample, tmp_path):
    monkeypatch.setattr(t5_engine, "is_cpu", lambda _: False)
    monkeypatch.setattr(device, "answers_in_bfloat16", lambda _: True)
    rounded, exact = (reread.load(tiny("t5"), exact=exact) for exact in (False, True))
    assert (rounded.origin.precision, exact.origin.precision) == ("bf16", "fp32")
    chances = exact.answer(sample[0]).probabilities
    assert chances != rounded.answer(sample[0]).probabilities == pytest.approx(chances, abs=0.05)
    rounded.save(tmp_path / "saved")
    assert reread.load(tmp_path / "saved").answer(sample[0]).probabilities == pytest.approx(chances, abs=1e-6)


@pytest.mark.parametrize(
    "words", ["CUDA out of memory.", "DefaultCPUAllocator: not enough memory: you tried"]
)
def test_each_systems_words_for_a_full_memory_are_understood(words):
    with pytest.raises(reread.RereadError, match="Out of memory"), memory_advice():
        raise RuntimeError(words)
