from dataclasses import replace

import pytest

import reread
from reread import Reader, skimming
from reread.files import cache_folder
from reread.model import int8


def logits(member, questions):
    return [logit for _, row in member.read(questions) for logit in row]


def test_int8_follows_fp32_with_highlights(member, sample):
    questions = [*sample[:4], replace(sample[4], multiple=True)]
    fast = member("t5", highlight="separate")
    exact, unmarked = logits(fast, questions), logits(member("t5"), questions)
    assert fast.network.use_int8() is None
    error = max(abs(a - b) for a, b in zip(logits(fast, questions), exact, strict=True))
    assert 0 < error < 0.1 * max(abs(a - b) for a, b in zip(unmarked, exact, strict=True))


def test_the_conversion_is_cached_and_redone_when_the_weights_change_or_it_is_damaged(member, monkeypatch):
    convert, calls = int8._convert, []
    monkeypatch.setattr(int8, "_convert", lambda encoder: calls.append(1) or convert(encoder))
    network = member("t5").network
    network.use_int8()
    member("t5").network.use_int8()
    assert len(calls) == 1
    next(cache_folder().glob("int8/*.onnx")).write_bytes(b"torn")
    network.use_int8()
    assert len(calls) == 2
    network.backbone.encoder.block[1].layer[0].SelfAttention.q.weight.data[0, 0] += 1
    network.use_int8()
    assert len(calls) == 3


def test_other_families_only_skim_and_say_so(tiny, sample, caplog):
    assert reread.load(tiny("gpt2"), fast=True, device="cpu").answer(sample[0]).chosen
    assert "only skims: int8 is for the Flan-T5 family" in caplog.text


@pytest.fixture
def long(sample):
    return [replace(question, passage=question.passage * 6) for question in sample]


def test_sure_skims_stand_and_the_rest_are_reread(member, long, monkeypatch):
    whole, skim = (
        list(Reader([member("t5", focus=focus)]).answer_all(long[:12])) for focus in (0, skimming.BUDGET)
    )
    monkeypatch.setattr(skimming, "SURE", sorted(max(answer.probabilities) for answer in skim)[6] - 1e-6)
    fast = list(Reader([member("t5")], skim=True).answer_all(long[:12]))
    assert sum(answer.skimmed for answer in fast) == 6
    for own, from_skim, from_whole in zip(fast, skim, whole, strict=True):
        assert own.probabilities == pytest.approx(
            (from_skim if own.skimmed else from_whole).probabilities, abs=1e-4
        )


def test_skimming_stops_while_it_does_not_pay_and_starts_again(member, long, monkeypatch):
    skimmer = skimming.Skimmer([member("t5")])
    monkeypatch.setattr(skimming, "SURE", 2)
    skimmer.read(long[:8])
    monkeypatch.setattr(skimming, "SURE", 0)
    counts = [sum(verdict.skimmed for verdict in skimmer.read(long[:16])) for _ in range(8)]
    assert counts[0] == 2 and counts[-1] == 16


def test_a_short_passage_is_not_skimmed(member, sample, monkeypatch):
    monkeypatch.setattr(skimming, "SURE", 0)
    assert not Reader([member("t5")], skim=True).answer(replace(sample[0], passage="Pigeons nest.")).skimmed


@pytest.mark.pretrained
def test_flan_in_int8_stays_close(sample):
    readers = [
        reread.load("google/flan-t5-small", device="cpu", focus=60, fast=fast) for fast in (False, True)
    ]
    exact, fast = (
        [p for answer in reader.answer_all(sample[:8]) for p in answer.probabilities] for reader in readers
    )
    assert fast != exact and fast == pytest.approx(exact, abs=0.1)
