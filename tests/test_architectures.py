"""Architectures that do something of their own: each is scored as its `forward` does, or refused."""

from dataclasses import replace

import pytest
import torch
import transformers

import reread
from reread import RereadError
from reread.core.settings import HardwareConfig, ReadingConfig
from reread.model.layout import START
from reread.model.loading import load_network
from reread.scorers.network import NetworkScorer

IDS = {"vocab_size": 1200, "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 1}
SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64, **IDS}
TEXT = SIZES | {"num_key_value_heads": 2, "head_dim": 16, "initializer_range": 0.3}
VISION = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
GEMMA4 = TEXT | {"vocab_size_per_layer_input": 1200, "hidden_size_per_layer_input": 8, "global_head_dim": 16}
BART = IDS | {"d_model": 32, "init_std": 0.3}
BART |= {
    f"{side}_{n}": size for side in ("encoder", "decoder") for n, size in (("layers", 1), ("ffn_dim", 32))
}

CAUSAL = {
    "granite": TEXT | {"logits_scaling": 8.0, "embedding_multiplier": 12.0},
    "gemma2": TEXT | {"final_logit_softcapping": 2.0},
    "cohere": TEXT | {"logit_scale": 0.25},
    "mistral": TEXT | {"sliding_window": 16},
    "llama4_text": TEXT | {"attention_chunk_size": 16, "intermediate_size_mlp": 32, "num_local_experts": 2},
    "opt": SIZES | {"word_embed_proj_dim": 16, "ffn_dim": 32, "do_layer_norm_before": False, "init_std": 0.3},
    "mamba": IDS | {"hidden_size": 32, "num_hidden_layers": 1, "state_size": 4},
    "gemma3": {"text_config": TEXT, "vision_config": VISION | {"image_size": 28, "patch_size": 14}},
    "gemma4": {"text_config": GEMMA4} | {f"{kind}_token_id": 0 for kind in ("image", "video", "audio")},
    "gemma4_text": GEMMA4,
}
ENCODER_DECODERS = {
    "mbart": BART | {"scale_embedding": True},
    "t5gemma": {"encoder": TEXT, "decoder": TEXT, **IDS},
}


@pytest.fixture
def build(tiny, tmp_path):
    def save(kind, settings, auto=transformers.AutoModelForSeq2SeqLM):
        torch.manual_seed(0)
        model = auto.from_config(transformers.AutoConfig.for_model(kind, **settings)).eval()
        model.save_pretrained(tmp_path / kind)
        transformers.AutoTokenizer.from_pretrained(tiny("gpt2"), bos_token="</s>").save_pretrained(
            tmp_path / kind
        )
        return tmp_path / kind, model

    return save


@pytest.mark.parametrize("kind", CAUSAL)
def test_likelihoods_and_the_lm_loss_are_the_models_own(build, sample, kind):
    folder, model = build(kind, CAUSAL[kind], transformers.AutoModelForCausalLM)
    scorer = NetworkScorer(load_network(folder, HardwareConfig(device="cpu")), ReadingConfig())
    ((encoded, logits),) = scorer.read(sample[:1])
    assert not encoded.shortened
    losses = []
    for sequence, logit in zip(encoded.sequences, logits, strict=True):
        ids = torch.tensor([1 if id_ == START else id_ for id_ in sequence.ids])
        each = model(input_ids=ids[None]).logits[0, :-1].log_softmax(-1).gather(1, ids[1:, None])
        assert logit == pytest.approx(each[sequence.likelihood_from - 1 :].mean().item(), abs=1e-3)
        losses.append(-each.mean().item())
    assert scorer.network([encoded], lm=True).lm_loss.item() == pytest.approx(sum(losses), abs=1e-3)


@pytest.mark.parametrize("kind", ENCODER_DECODERS)
def test_letters_are_the_models_own(build, sample, kind):
    folder, model = build(kind, ENCODER_DECODERS[kind])
    (scorer,) = reread.load(folder).scorer.members
    tokenizer, (prompt,) = scorer.engine.vocabulary, scorer.prompter.prompts(sample[0])
    logits = model(input_ids=torch.tensor([tokenizer.prompt(prompt).ids]), labels=torch.tensor([[1]])).logits
    expected = logits[0, 0, tokenizer.label_ids("ABCD")].tolist()
    assert scorer.score(sample[:1])[0].logits == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("kind", ["gemma2", "opt", "mamba", "gemma3", "gemma4", *ENCODER_DECODERS])
def test_each_trains_with_lora_and_opens_again(build, sample, tmp_path, kind):
    auto = transformers.AutoModelForCausalLM if kind in CAUSAL else transformers.AutoModelForSeq2SeqLM
    folder, _ = build(kind, (CAUSAL | ENCODER_DECODERS)[kind], auto)
    few = [replace(question, passage=question.passage[:60]) for question in sample[:2]]
    settings = {"steps": 1, "lora": 2, "lm_weight": float(kind in CAUSAL), "fall_back": False, "quiet": True}
    reader = reread.train(few, tmp_path / "out", dev=few, backbone=folder, **settings)
    assert len(set(reader.answer(few[0]).probabilities)) == 4


def test_gemmas_highlights_are_as_large_as_its_words(build):
    network = load_network(
        build("gemma2", CAUSAL["gemma2"], transformers.AutoModelForCausalLM)[0], HardwareConfig()
    )
    words, marked = (network.embed([range(2, 500)], [[mark] * 498]) for mark in (0, 2))
    assert (marked - words).std().item() == pytest.approx(words.std().item(), rel=0.3)


def test_a_model_that_treats_embeddings_otherwise_is_refused(build):
    with pytest.raises(RereadError, match="pegasus model: it scores embeddings otherwise"):
        reread.load(build("pegasus", BART | {"scale_embedding": True})[0])


def test_a_multiple_choice_head_is_not_dropped_in_silence(build, sample, tmp_path, caplog):
    folder, _ = build("bert", SIZES, transformers.AutoModelForMultipleChoice)
    with pytest.raises(RereadError, match="its own multiple-choice head"):
        reread.load(folder)
    reread.train(sample[:2], tmp_path / "out", dev=sample[:2], backbone=folder, steps=1, quiet=True)
    assert "has a multiple-choice head. It is left out" in caplog.text
