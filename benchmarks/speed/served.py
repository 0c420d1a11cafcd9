"""SmolLM2 on llama.cpp's server, against the same model in torch and against a bare client."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import groupby

import urllib3

import reread
from benchmarks.common import inputs, readers, records
from benchmarks.common.figures import share
from benchmarks.common.timing import in_turn, timed
from reread.prompts.chat import message

sys.path.append(str(records.ROOT / "tests"))
import llama_server

ROUND = 40  # questions
FLAGS = ("--parallel", "4", "--ctx-size", "8192", "--cache-ram", "0")  # or a second reading would be free


def bare(url: str, texts: list[list[str]]) -> None:
    """Send the same requests, made ahead of time, a passage's one after another."""
    pool = urllib3.PoolManager(maxsize=4)
    settings = {"max_tokens": 1, "temperature": 0, "logprobs": True, "top_logprobs": 20}

    def send(on_one_passage: list[str]) -> None:
        for text in on_one_passage:
            body = settings | {"messages": [{"role": "user", "content": text}]}
            pool.request("POST", f"{url}/chat/completions", json=body).json()["choices"]

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(send, texts))


def race(url: str, questions: list[reread.Question]) -> tuple[list[reread.Answer], dict[str, float]]:
    """reread's answers from the server, and the seconds that it and the bare client took."""
    reader = reread.load(url)
    prompter = reader.scorer.members[0].prompter
    answers = []
    seconds = {"reread": 0.0, "bare": 0.0}
    for turn, start in enumerate(range(0, len(questions), ROUND)):
        asked = questions[start : start + ROUND]
        texts = [
            [message(prompter.prompts(question)[0]) for question in on_one_passage]
            for _, on_one_passage in groupby(asked, lambda question: question.passage)
        ]
        for client in in_turn(seconds, turn):
            if client == "reread":
                taken, answered = timed(readers.answer_all, reader, asked)
                answers += answered
            else:
                taken, _ = timed(bare, url, texts)
            seconds[client] += taken
    return answers, seconds


def compare(size: str, _threads: int) -> None:
    name = f"HuggingFaceTB/SmolLM2-{size}-Instruct"
    program = os.environ.get("REREAD_LLAMA_SERVER", "llama-server")
    questions = inputs.questions(inputs.MC500_DEV)
    model = llama_server.write_gguf(name, records.MODELS / f"smollm2-{size}.gguf")
    with llama_server.running(program, model, *FLAGS) as url:
        served, seconds = race(url, questions)
    pairs = list(zip(served, reread.load(name, scoring="letters").answer_all(questions), strict=True))
    agreement = share([remote.chosen == local.chosen for remote, local in pairs])
    rates = {client: round(len(questions) / taken, 2) for client, taken in seconds.items()}
    details = {
        "n": len(questions),
        "same choice as torch": agreement,
        "largest gap in a probability": max(
            abs(p - q)
            for remote, local in pairs
            for p, q in zip(remote.probabilities, local.probabilities, strict=True)
        ),
        "right": share(readers.are_right(questions, served)),
        "choices": [sum(answer.chosen == (option,) for answer in served) for option in range(4)],
        "questions a second": rates,
    }
    of_bare_rate = f"{seconds['bare'] / seconds['reread']:.0%}"
    table = [
        ("Model", "Same choice as in torch", "Questions a second", "Of a bare client's rate"),
        (f"SmolLM2-{size}-Instruct", agreement, str(rates["reread"]), of_bare_rate),
    ]
    records.store_table(f"served/{size}", table, **details)


ROWS = {"served/360M": partial(compare, "360M")}
