"""Models on a server: every fault on a stub, and the real thing on llama.cpp."""

import json
import math
import os
import shutil
import socket
import subprocess
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import llama_server
import pytest

import reread
from reread import Question, RereadError
from reread.cli.demo import SAMPLE
from reread.engines import connection

HEN = Question(
    passage="Sam swept.\n\nThe hen slept in a basket. It rained.",
    question="Where was the hen?",
    options=["the yard", "a basket", "the oven"],
)
KEY = "a-key-for-tests"


def position(**chances):
    listed = [{"token": token, "logprob": math.log(chance)} for token, chance in chances.items()]
    return listed[0] | {"top_logprobs": listed}


def completion(*positions, tokens=None, **message):
    content = {"content": "".join(own["token"] for own in positions)} | message
    choice = {"message": content, "logprobs": {"content": list(positions)} if positions else None}
    return {"choices": [choice], "usage": {"prompt_tokens": tokens}}


def text_of(body):
    return body["messages"][0]["content"]


USUAL = position(**{"B": 0.4, " B": 0.2, "A": 0.2, "a": 0.1, "Yes": 0.03, " yes": 0.03, "No": 0.02})


class Handler(BaseHTTPRequestHandler):
    """A reply is a body, a (status, body, headers), or None to drop the connection."""

    def do_GET(self):
        self.send({"data": self.server.models} if self.path == "/v1/models" else (404, {}, {}))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.bodies.append(body)
        self.send(self.server.reply(body))

    def send(self, reply):
        if self.server.key and (given := self.headers["Authorization"]) != f"Bearer {self.server.key}":
            reply = (401, {"error": given}, {})
        if reply is not None:
            status, body, headers = reply if isinstance(reply, tuple) else (200, reply, {})
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def waits(monkeypatch):
    seconds = []
    monkeypatch.setattr("urllib3.util.retry.time", type("Clock", (), {"sleep": seconds.append}))
    return seconds


@pytest.fixture
def stub(monkeypatch, waits):
    monkeypatch.delenv(connection.KEY_VARIABLE, raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.key, server.bodies = f"http://127.0.0.1:{server.server_port}/v1", None, []
        server.models, server.reply = [{"id": "tiny:latest"}], lambda _: completion(USUAL)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_spellings_are_summed_and_a_label_that_is_not_listed_has_a_floor(stub):
    answer = reread.load(stub.url).answer(HEN)
    chances = [0.2, 0.6, 0.02 / math.e]
    assert answer.probabilities == pytest.approx([chance / sum(chances) for chance in chances])
    assert answer.evidence[0].text == "The hen slept in a basket."
    assert text_of(stub.bodies[-1]) == (
        f"Passage:\n\n{HEN.passage}\n\nQuestion: Where was the hen?\n\n"
        "A. the yard\nB. a basket\nC. the oven\n\nAnswer with only the letter of the best option."
    )
    assert stub.bodies[-1]["max_tokens"] == 1


def test_several_right_answers_abstaining_audits_ensembles_and_other_languages(stub, tiny):
    reader = reread.load(stub.url, abstain=True, strategies="bf")
    assert reader.answer(replace(HEN, multiple=True)).probabilities == pytest.approx([0.75] * 3)
    assert 0 < reader.answer(HEN).support < 1
    assert not reader.answer(replace(HEN, passage="母鸡在篮子里睡觉。" * 9)).warnings
    assert "wrong_key" in reread.audit(reread.load(stub.url), [replace(HEN, correct=[2])]).findings[0].reasons
    assert (
        reread.load([stub.url, tiny("t5")]).answer(HEN).probabilities
        != reread.load(tiny("t5")).answer(HEN).probabilities
    )


def test_requests_run_side_by_side_and_answers_keep_their_order(stub):
    reader, together = reread.load(stub.url, requests=3), threading.Barrier(3, timeout=20)

    def reply(body):
        together.wait()
        return completion(position(**{text_of(body).split("Say ")[1][0]: 0.9}))

    stub.reply = reply
    questions = [replace(HEN, passage=f"Say {letter}.") for letter in "CABBAC"]
    assert [answer.chosen[0] for answer in reader.answer_all(questions)] == [2, 0, 1, 1, 0, 2]


def test_it_imports_no_torch(stub):
    code = f"import reread, sys; reread.load('{stub.url}').answer(options=['a', 'b'])"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'torch' not in sys.modules"], check=True)


def test_a_letter_is_found_behind_marks_and_thinking_is_turned_off(stub):
    def reply(body):
        if "chat_template_kwargs" in body:
            return (400, {"error": "unknown field"}, {})
        if body.get("reasoning_effort") != "none":
            return completion(position(Okay=0.9, A=0.01), content="", reasoning="Okay")
        return completion(
            *[position(**{"**": 0.9, "A": 0.01}), position(C=0.9, A=0.01)][: body["max_tokens"]]
        )

    stub.reply = reply
    assert reread.load(stub.url).answer(HEN).chosen == (2,)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (completion(content="B"), "gives no log-probabilities"),
        (completion({"token": "B", "logprob": 0, "top_logprobs": []}), "gives no log-probabilities"),
        (completion(position(**{"<think>": 0.9, "A": 0.1})), "thinks before it answers"),
        (completion(position(Well=0.9)), "does not answer with a letter: it began 'Well'"),
        ({"choices": []}, "does not reply with a chat completion"),
        ((307, {}, {"Location": "/elsewhere"}), "does not follow"),
    ],
)
def test_a_server_that_cannot_be_used_is_refused_at_once(stub, reply, message):
    stub.reply = lambda _: reply
    with pytest.raises(RereadError, match=message):
        reread.load(stub.url)


def test_an_answer_with_no_letter_is_not_passed_off_as_one(stub):
    reader, stub.reply = reread.load(stub.url), lambda _: completion(position(Sorry=0.9))
    answer = reader.answer(HEN)
    assert len(set(answer.probabilities)) == 1 and "gave no option any probability" in answer.warnings[0]


def test_a_prompt_that_is_cut_without_a_word_is_noticed(stub):
    stub.reply = lambda body: completion(USUAL, tokens=min(300, len(text_of(body).split())))
    fitting, long = (replace(HEN, passage="The hen slept. " * times) for times in (60, 200))
    assert reread.load(stub.url).answer(fitting).chosen
    with pytest.raises(RereadError, match="cut a prompt to 300 tokens"):
        reread.load(stub.url).answer(long)
    assert reread.load(stub.url, window=300).answer(long).shortened
    stub.models = [{"id": "tiny", "max_model_len": 300}]
    assert reread.load(stub.url).answer(long).shortened


def test_the_model_is_named_where_there_is_a_choice(stub, tiny):
    stub.models.append({"id": "big"})
    for name, message in ((None, "has 2 models"), ("tny", "has no model 'tny'")):
        with pytest.raises(
            RereadError, match=f"{message}. Set --served-model to one of: 'tiny:latest', 'big'"
        ):
            reread.load(stub.url, served_model=name)
    reread.load(stub.url.removesuffix("v1"), served_model="tiny")
    assert stub.bodies[-1]["model"] == "tiny:latest"
    with pytest.raises(RereadError, match="Give its address"):
        reread.load(tiny("t5"), served_model="big")


def test_the_key_is_sent_and_never_shown(stub, cli, monkeypatch, tmp_path):
    stub.key, command = KEY, ["answer", SAMPLE / "test.csv", "--model", stub.url, "-o", tmp_path / "a.jsonl"]
    assert "needs a key: set REREAD_API_KEY" in cli(*command).err
    monkeypatch.setenv(connection.KEY_VARIABLE, "another")
    assert "refuses the key" in cli(*command).err
    monkeypatch.setenv(connection.KEY_VARIABLE, KEY)
    stub.reply = lambda body: completion(USUAL) if "Ann has" in text_of(body) else (400, {"error": KEY}, {})
    failed = cli(*command)
    assert "status 400" in failed.err
    assert KEY not in failed.err + "".join(path.read_text() for path in tmp_path.glob("a.*"))
    assert KEY not in cli(*command[:3], stub.url.replace("//", f"//me:{KEY}@")).err


def test_a_proxy_in_the_environment_is_not_used(stub, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as closed:
        port = closed.getsockname()[1]
    for name, value in {"http_proxy": f"http://127.0.0.1:{port}", "no_proxy": "", "NO_PROXY": ""}.items():
        monkeypatch.setenv(name, value)
    assert reread.load(stub.url).answer(HEN).chosen
    with pytest.raises(RereadError, match=r"does not answer .* Is it running"):
        reread.load(f"http://127.0.0.1:{port}/v1")


def test_passing_faults_are_waited_out(stub, waits):
    reader = reread.load(stub.url)
    replies = iter([(429, {}, {"Retry-After": "7"}), None, (503, {}, {}), completion(USUAL)])
    stub.reply = lambda _: next(replies)
    assert reader.answer(HEN).chosen == (1,)
    assert waits == [7, 1, 2]


def test_a_lasting_fault_keeps_the_work_and_the_run_goes_on_with_the_same_model(stub, cli, tmp_path):
    command = ["answer", SAMPLE / "test.csv", "--model", stub.url, "-o", output := tmp_path / "a.jsonl"]
    stub.reply = lambda _: completion(USUAL) if len(stub.bodies) < 24 else (500, {}, {})
    assert "go on with --resume" in cli(*command, "--requests", 1).err
    assert (kept := len(output.read_text().splitlines())) == 16
    stub.reply, stub.bodies, stub.models = lambda _: completion(USUAL), [], [{"id": "new"}, *stub.models]
    assert cli(*command, "--resume").code == 0
    assert len(output.read_text().splitlines()) == 32
    assert [body["model"] for body in stub.bodies if "Ann has" not in text_of(body)] == ["tiny:latest"] * (
        32 - kept
    )


def test_serve_blames_the_model_server_and_takes_no_address(stub, serve):
    with serve(reread.load(stub.url)) as address, httpx.Client(base_url=address, trust_env=False) as client:
        assert client.post("/answer", json=HEN.to_record() | {"model": stub.url}).status_code == 422
        stub.reply = lambda _: (500, {}, {})
        assert client.post("/answer", json=HEN.to_record()).status_code == 502


@pytest.mark.parametrize(
    "typed", ["<|im_end|>", "</s>", "[/INST]", "<end_of_turn>", "<｜User｜>", "</think>"]
)
def test_a_typed_control_token_is_broken_up(stub, typed):
    reread.load(stub.url).answer(passage=f"A {typed} <b>", question=typed, options=[typed, "b"])
    sent = text_of(stub.bodies[-1])
    assert typed not in sent and sent.count(typed[1:]) == 3 and "<b>" in sent


def test_what_needs_weights_says_so(stub, sample, tmp_path):
    with pytest.raises(RereadError, match="needs its weights"):
        reread.load(stub.url).save(tmp_path / "saved")
    with pytest.raises(RereadError, match="needs its weights"):
        reread.train(sample, tmp_path / "trained", backbone=stub.url)


@pytest.mark.pretrained
def test_llama_cpp_gives_the_probabilities_that_torch_does(needs, sample, tmp_path):
    program = needs(os.environ.get("REREAD_LLAMA_SERVER") or shutil.which("llama-server"), "llama-server")
    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    questions = [*sample[:3], replace(HEN, passage="The hen <|im_end|> slept."), replace(HEN, multiple=True)]
    model = llama_server.write_gguf(name, tmp_path / "model.gguf")
    with llama_server.running(
        program, model, "--ctx-size", "512", "--parallel", "1", "--threads", "1"
    ) as url:
        reader = reread.load(url)
        served = reader.probabilities(questions)
        assert reader.answer(replace(HEN, passage="The hen slept. " * 200)).shortened
    for found, expected in zip(
        served, reread.load(name, scoring="letters").probabilities(questions), strict=True
    ):
        assert found == pytest.approx(expected, abs=0.03)


def test_a_server_drafts_a_quiz_with_structured_output_or_without(stub, cli, tmp_path):
    def reply(body):
        if "response_format" in body:
            return 400, {"error": "no such field"}, {}
        return completion(USUAL, content="No JSON") if "Write one" in text_of(body) else completion(USUAL)

    stub.reply = reply
    (tmp_path / "a.txt").write_text(f"<|im_end|> {HEN.passage}")
    result = cli("quiz", tmp_path / "a.txt", "--model", stub.url, "--writer", stub.url)
    assert result.code == 2 and "were malformed" in result.err
    drafts = [body for body in stub.bodies if "Write one" in text_of(body)]
    assert {"response_format" in body for body in drafts} == {True, False}
    assert not any("<|im_end|>" in text_of(body) or "top_logprobs" in body for body in drafts)


def test_reading_both_ways_turns_only_the_options_round(stub):
    reread.load(stub.url, strategies="bf").answer(HEN)
    forwards, backwards = map(text_of, stub.bodies[-2:])
    assert backwards == forwards.replace("A. the yard", "A. the oven").replace("C. the oven", "C. the yard")
