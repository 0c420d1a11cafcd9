"""Each fast path against the plain one, and what must hold in every family."""

from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional

from reread.core.settings import HardwareConfig
from reread.model import lm_loss
from reread.model.layout import DELIMITER, END, Tokens
from reread.model.loading import load_network
from reread.model.prefix_tree import pack
from reread.model.task_loss import task_loss
from reread.tasks import CHOICE

KINDS = ["gpt2", "openai-gpt", "llama", "bert", "roberta", "modernbert", "t5", "mt5"]


@pytest.fixture(scope="module")
def mixed(sample):
    """Shared and separate passages, 2 to 26 options, a repeated one, an empty one, and several right."""
    return [
        *sample[:5],
        replace(sample[0], options=["yes", "no"], correct=[1]),
        replace(sample[1], options=["same", "same", ""], correct=[0]),
        replace(sample[9], options=[f"item {n}" for n in range(26)], correct=[25]),
        replace(sample[2], correct=[0, 2]),
        replace(sample[3], passage="", question="", options=["only"], correct=[], multiple=True),
    ]


def outcome(member, questions):
    """Logits, loss and gradients, flattened."""
    network = member.network
    logits, lm = network([member.layout.encode(question) for question in questions], lm=True)
    loss = sum(task_loss(CHOICE, *pair) for pair in zip(questions, logits, strict=True)) + 2 * lm / sum(
        map(len, logits)
    )
    loss.backward()
    gradients = {n: torch.zeros_like(p) if p.grad is None else p.grad for n, p in network.named_parameters()}
    return {"logits": torch.cat(logits), "loss": loss, **gradients}


@pytest.mark.parametrize("kind", ["gpt2", "llama", "t5"])
@pytest.mark.parametrize(
    "reading", [{}, {"highlight": "paper"}, {"order": "o$qd", "highlight": "mutual", "focus": 40}]
)
def test_the_fast_path_gives_the_plain_logits_loss_and_gradients(member, mixed, kind, reading):
    fast, plain = (outcome(member(kind, plain=plain, **reading), mixed) for plain in (False, True))
    assert plain["added.specials" if kind != "t5" else "backbone.shared.weight"].abs().sum() > 0
    torch.testing.assert_close(fast, plain, atol=1e-4, rtol=1e-4)


def test_the_tree_is_really_used_where_the_backbone_takes_it(member, sample):
    def saving(kind):
        fast, plain = member(kind), member(kind, plain=True)
        encoded = [fast.layout.encode(question) for question in sample[:4]]
        return plain.network.cost(encoded) / fast.network.cost(encoded)

    assert saving("gpt2") > 5 and saving("llama") > 5
    assert saving("openai-gpt") == 1


@pytest.mark.parametrize("kind", ["gpt2", "openai-gpt"])
def test_the_plain_path_is_equation_1_on_the_stock_model(member, sample, kind):
    reader = member(kind, plain=True, highlight="paper")
    network, encoded = reader.network, reader.layout.encode(sample[0])
    added, logits, lm = network.added, [], 0
    for sequence in encoded.sequences:
        table = network.backbone.get_input_embeddings().weight
        rows = [table[id_] if id_ >= 0 else added.scale * added.specials[-id_ - 1] for id_ in sequence.ids]
        rows = [
            r + added.scale * added.highlights[m - 1] if m else r
            for r, m in zip(rows, sequence.marks, strict=True)
        ]
        inputs = torch.stack(rows)[None]
        logits.append(network.backbone.base_model(inputs_embeds=inputs)[0][0, -1] @ added.head + added.bias)
        targets = torch.tensor([id_ if id_ >= 0 else -100 for id_ in sequence.ids[1:]])
        predicted = network.backbone(inputs_embeds=inputs).logits[0, :-1]
        lm += functional.cross_entropy(predicted, targets, reduction="sum") / len(targets)
    scores = network([encoded], lm=True)
    torch.testing.assert_close((scores.logits[0], scores.lm_loss), (torch.stack(logits), lm))


def test_untrained_scores_are_mean_log_probabilities(member, sample):
    reader = member("gpt2", trained=False)
    ((encoded, logits),) = reader.read(sample[:1])
    for sequence, option, logit in zip(encoded.sequences, sample[0].options, logits, strict=True):
        count = len(reader.network.tokenizer.encode(option))
        predicted = reader.network.backbone(
            inputs_embeds=reader.network.embed([sequence.ids], [sequence.marks])
        )
        loss = functional.cross_entropy(
            predicted.logits[0, -count - 1 : -1], torch.tensor(sequence.ids[-count:])
        )
        assert logit == pytest.approx(-loss.item(), abs=1e-4)


@given(st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=6), min_size=1, max_size=12))
def test_a_node_sees_exactly_its_own_sequence(rows):
    (tree,) = pack([Tokens(row, [0] * len(row), (0,)) for row in rows])
    visible = tree.visible(len(tree.ids) + 2)
    assert len(tree.ids) == len({tuple(row[:end]) for row in rows for end in range(1, len(row) + 1)})
    for number, row in enumerate(rows):
        for depth, node in enumerate(tree.paths[number]):
            assert [tree.ids[seen] for seen in visible[node].nonzero()[:, 0]] == row[: depth + 1]
            assert tree.positions[node] == depth


def test_the_chunked_loss_equals_the_plain_one_across_chunks():
    torch.manual_seed(0)
    projection, states = torch.nn.Linear(8, 50), torch.randn(1100, 8, requires_grad=True)
    targets, weights, inputs = (
        torch.randint(50, (1100,)),
        torch.rand(1100),
        [states, *projection.parameters()],
    )
    fast = 3 * lm_loss.weighted_loss(states, projection, targets, weights)
    plain = 3 * (functional.cross_entropy(projection(states), targets, reduction="none") * weights).sum()
    torch.testing.assert_close(fast, plain)
    torch.testing.assert_close(
        torch.autograd.grad(fast, inputs), torch.autograd.grad(plain, inputs), atol=1e-4, rtol=1e-4
    )


@pytest.mark.parametrize("kind", KINDS)
def test_a_question_scores_the_same_alone_and_in_company(member, mixed, kind):
    reader = member(kind, highlight="separate")
    for question, (_, together) in zip(mixed, reader.read(mixed), strict=True):
        assert len(together) == len(question.options)
        assert reader.read([question])[0][1] == pytest.approx(together, abs=1e-4)


@pytest.mark.parametrize("kind", ["gpt2", "bert"])
def test_editing_one_option_leaves_the_others_scores(member, sample, kind):
    edited = replace(sample[0], options=["the pigeons in the tower", *sample[0].options[1:]])
    (_, before), (_, after) = member(kind, highlight="mutual", focus=32).read([sample[0], edited])
    assert after[1:] == pytest.approx(before[1:], abs=1e-5)
    assert after[0] != pytest.approx(before[0], abs=1e-5)


@pytest.mark.parametrize("kind", KINDS)
def test_dropout_follows_its_settings(member, sample, kind):
    reader = member(kind)

    def varies(inside, on_embeddings):
        reader.network.train().set_dropout(inside, on_embeddings)
        return reader.read(sample[:1])[0][1] != reader.read(sample[:1])[0][1]

    assert [varies(0.0, 0.0), varies(0.1, 0.0), varies(0.0, 0.1)] == [False, True, True]


@pytest.mark.parametrize("kind", ["gpt2", "openai-gpt", "llama"])
def test_a_language_model_first_reads_its_delimiter_and_end_as_line_breaks(tiny, kind):
    network = load_network(tiny(kind), HardwareConfig(device="cpu"))
    (line_break,) = network.stock_tokenizer.encode("\n")
    specials, line_breaks = network.embed([[DELIMITER, END], [line_break, line_break]], [[0, 0], [0, 0]])
    torch.testing.assert_close(specials, line_breaks)
