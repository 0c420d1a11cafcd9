"""The four heuristics, against log-probabilities from the stock model."""

import math

import pytest
import torch
import transformers
from sklearn.metrics import matthews_corrcoef

import reread
from reread import Example, Question, RereadError


@pytest.fixture(scope="module")
def likelihood(tiny):
    model = transformers.AutoModelForCausalLM.from_pretrained(tiny("gpt2")).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny("gpt2"))
    start = reread.load(tiny("gpt2")).scorer.members[0].network.embed([[-1]], [[0]])[0]

    @torch.no_grad()
    def mean(given, scored):
        ids, count = torch.tensor(tokenizer.encode(given + scored)), len(tokenizer.encode(scored))
        logits = model(inputs_embeds=torch.cat([start, model.transformer.wte(ids)])[None]).logits[0, :-1]
        return logits.log_softmax(1)[range(len(ids)), ids][-count:].mean().item()

    return mean


def log_odds(probabilities):
    first, second = probabilities
    return pytest.approx(math.log(second / first), abs=1e-4)


def test_sentiment(tiny, likelihood):
    found = reread.load(tiny("gpt2"), zero_shot="sentiment").answer(Example(text="A fine hen."))
    negative, positive = (likelihood(" A fine hen. very", word) for word in (" negative", " positive"))
    assert positive - negative == log_odds(found.probabilities.values())


def test_acceptability(tiny, likelihood):
    found = reread.load(tiny("gpt2"), zero_shot="acceptability", threshold=-7).answer(
        Example(text="Hen a is.")
    )
    assert likelihood("", " Hen a is.") + 7 == log_odds(found.probabilities.values())


def test_multiple_choice(tiny, likelihood):
    question = Question(passage="It hid.", question="Where?", options=["the barn", "a boat"])
    found = reread.load(tiny("gpt2"), zero_shot="multiple-choice").answer(question)
    first, second = (likelihood(" It hid. Where?", f" {option}") for option in question.options)
    assert second - first == log_odds(found.probabilities)


def test_winograd_scores_what_follows_the_pronoun(tiny, likelihood):
    question = Question(question="The hen ran as _, too, was old.", options=["the hen", "the red fox"])
    found = reread.load(tiny("gpt2"), zero_shot="winograd").answer(question)
    first, second = (
        likelihood(f" The hen ran as {option}", ", too, was old.") for option in question.options
    )
    assert second - first == log_odds(found.probabilities)


def test_a_fitted_threshold_is_the_best_there_is(tiny, likelihood, sample):
    texts = list(dict.fromkeys(question.question for question in sample))[:20]
    keys, scores = [n % 3 > 0 for n in range(20)], [likelihood("", f" {text}") for text in texts]
    examples = [
        Example(text=text, label="yes" if key else "0") for text, key in zip(texts, keys, strict=True)
    ]
    reader = reread.load(tiny("gpt2"), zero_shot="acceptability", threshold=examples)
    best = max(matthews_corrcoef(keys, [score > cut for score in scores]) for cut in scores)
    assert reread.evaluate(reader, examples)["matthews"] == pytest.approx(best)


@pytest.mark.parametrize(
    ("kind", "heuristic", "item", "message"),
    [
        ("bert", "sentiment", None, "needs a causal model"),
        ("gpt2", "acceptability", None, "threshold"),
        ("gpt2", "winograd", Question(question="It was old.", options=["a", "b"], correct=[0]), "has no _"),
        ("gpt2", "sentiment", Example(text="So so.", label="neutral"), "write negative and positive"),
    ],
)
def test_refusals(tiny, kind, heuristic, item, message):
    with pytest.raises(RereadError, match=message):
        reread.evaluate(reread.load(tiny(kind), zero_shot=heuristic), [item])
