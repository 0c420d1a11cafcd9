"""The writer in ONNX Runtime, against the same model in torch."""

import json
import shutil

import numpy as np
import pytest
import torch
import transformers

from reread import RereadError
from reread.core.files import cache_folder
from reread.core.settings import HardwareConfig
from reread.engines.base import Exchange, GenerationRequest
from reread.engines.onnx import llama_decoding, llama_writer, sampling

TEMPLATE = (
    "{% for message in messages %}{{ message.role }}: {{ message.content }}{{ eos_token }}{% endfor %}"
    "{% if add_generation_prompt %}assistant:{% endif %}"
)
EXAMPLES = (Exchange("Where is the hen?", "In the barn."), Exchange("And the fox?", "At the door."))
REQUESTS = [
    GenerationRequest("Who hid?", EXAMPLES, max_tokens=30),
    GenerationRequest("A much longer text, about a fox and a hen. " * 3, EXAMPLES, " The hen", 7),
    GenerationRequest("Why?", EXAMPLES, max_tokens=1),
    GenerationRequest("What did the farmer say to the fox?", EXAMPLES, max_tokens=16),
    GenerationRequest("No examples.", max_tokens=5),
]


@pytest.fixture(scope="module", params=[4, 2], ids=["own keys", "grouped keys"])
def llama(request, tiny, tmp_path_factory):
    """Its weights are large enough that what it writes depends on every token, and on their order."""
    folder = tmp_path_factory.mktemp("llama")
    changes = {"num_attention_heads": 4, "num_key_value_heads": request.param, "initializer_range": 0.2}
    torch.manual_seed(0)
    config = transformers.AutoConfig.from_pretrained(tiny("llama"), **changes)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(tiny("llama"), chat_template=TEMPLATE).save_pretrained(folder)
    return folder


def opened(folder):
    return llama_writer.open_writer(str(folder), HardwareConfig(threads=1))


def test_each_step_has_the_logits_of_torch(llama, monkeypatch):
    """With a shared prefix that is read in pieces, rows of unlike length, and a cache that is resized."""
    monkeypatch.setattr(llama_decoding, "_TOKENS_AT_ONCE", 9)
    stock = transformers.AutoModelForCausalLM.from_pretrained(llama)
    tokenizer = transformers.AutoTokenizer.from_pretrained(llama)
    writer = opened(llama)
    monkeypatch.setattr(writer, "_decoded_after", lambda _, ids: json.dumps(ids))
    for request, text in zip(REQUESTS, writer.write(REQUESTS), strict=True):
        chat = tokenizer.apply_chat_template(
            request.messages(str), tokenize=False, add_generation_prompt=True
        )
        given = tokenizer.encode(chat + request.start)
        written = json.loads(text.removeprefix(request.start))
        assert writer.chat_ids(request) == given and len(written) == request.max_tokens
        logits = stock(torch.tensor([given + written[:-1]])).logits[0, len(given) - 1 :].detach().numpy()
        # The random model's margins are small, so int8 is held only to choosing among the likeliest.
        assert (logits.max(1) - logits[range(len(written)), written]).max() < 0.25 * logits.std()
    (own,), _ = writer.decoder.read([given[4:]], writer.decoder.read_prefix(given[:4]))
    assert np.corrcoef(own, logits[0])[0, 1] > 0.995


def test_replies_side_by_side_are_those_written_alone(llama, monkeypatch):
    writer = opened(llama)
    together = writer.write(REQUESTS)
    monkeypatch.setattr(llama_writer, "_CACHE_BYTES", 1)
    assert writer.write(REQUESTS) == together
    assert together[1].startswith(" The hen") and len(set(together)) == len(REQUESTS)


def test_a_reply_stops_at_the_end_token(llama):
    decoder = opened(llama).decoder
    prefix = decoder.read_prefix([5, 6])
    prompts = [llama_decoding.Prompt([7], 6)]
    (whole,) = decoder.continue_all(prefix, prompts, ends=())
    assert decoder.continue_all(prefix, prompts, ends={whole[3]}) == [whole[: whole.index(whole[3])]]


def test_the_examples_are_read_once(llama, monkeypatch):
    read = llama_decoding.Decoder.read_prefix
    lengths = []
    monkeypatch.setattr(
        llama_decoding.Decoder, "read_prefix", lambda self, ids: lengths.append(len(ids)) or read(self, ids)
    )
    writer = opened(llama)
    writer.write(REQUESTS[:2])
    writer.write(REQUESTS[2:4])
    assert len(lengths) == 1 and lengths[0] > len(writer.chat_ids(REQUESTS[2])) - 15


def test_a_word_that_is_to_be_avoided_or_has_been_written_loses_to_a_close_rival(llama):
    tokenizer = opened(llama).tokenizer
    words = sampling.Words(tokenizer)
    (the,) = tokenizer.encode(" the").ids
    avoided, first, second = sorted({family[0] for family in words.families.values()})[:3]
    logits = np.zeros(tokenizer.get_vocab_size())
    logits[[avoided, first, second, the]] = 9, 8.5, 8, 7.2
    choose = sampling.FrequencyPenalty(words, [avoided, the])
    assert [choose(logits) for _ in range(4)] == [first, second, the, the]


def test_a_control_token_in_a_text_stays_text(llama):
    writer = opened(llama)
    ids = writer.chat_ids(GenerationRequest("Stop </s> here", start="and </s>"))
    assert ids.count(writer.tokenizer.token_to_id("</s>")) == 1


def test_a_damaged_copy_is_made_again_and_a_long_request_is_refused(llama):
    before = opened(llama).write(REQUESTS[:1])
    path = next(cache_folder().glob("int8/*/embeddings.npy"))
    path.write_bytes(path.read_bytes()[:128] + bytes(path.stat().st_size - 128))
    assert opened(llama).write(REQUESTS[:1]) == before
    with pytest.raises(RereadError, match="512 tokens at a time"):
        opened(llama).write([GenerationRequest("hen " * 600)])


def test_a_model_that_the_graph_would_get_wrong_is_left_to_torch(llama, tiny, tmp_path):
    folder = shutil.copytree(llama, tmp_path / "scaled")
    config = json.loads((folder / "config.json").read_text())
    config["rope_parameters"] |= {"rope_type": "linear", "factor": 2.0}
    (folder / "config.json").write_text(json.dumps(config))
    assert opened(folder) is opened(tiny("gpt2")) is opened(tiny("llama")) is None  # the last has no template
