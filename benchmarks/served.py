"""SmolLM2 on llama.cpp's server, against the same model in torch and against a bare client."""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import groupby

import records
import urllib3

import reread
from reread.prompts.chat import message

sys.path.append(str(records.ROOT / "tests"))
import llama_server

ROUND = 40  # questions
FLAGS = ("--parallel", "4", "--ctx-size", "8192", "--cache-ram", "0")  # or a second reading would be free


def bare(url: str, texts: list[list[str]]) -> None:
    """The same requests, made ahead of time, a passage's one after another."""
    pool = urllib3.PoolManager(maxsize=4)
    settings = {"max_tokens": 1, "temperature": 0, "logprobs": True, "top_logprobs": 20}

    def send(own: list[str]) -> None:
        for text in own:
            body = settings | {"messages": [{"role": "user", "content": text}]}
            pool.request("POST", f"{url}/chat/completions", json=body).json()["choices"]

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(send, texts))


def compare(size: str, _threads: int) -> None:
    name, program = (
        f"HuggingFaceTB/SmolLM2-{size}-Instruct",
        os.environ.get("REREAD_LLAMA_SERVER", "llama-server"),
    )
    questions = reread.read_questions(records.DATA / "mctest/mc500.dev.tsv")
    model = llama_server.write_gguf(name, records.MODELS / f"smollm2-{size}.gguf")
    served, seconds = [], {"reread": 0.0, "bare": 0.0}
    with llama_server.running(program, model, *FLAGS) as url:
        reader = reread.load(url)
        prompter = reader.scorer.members[0].prompter
        for turn, start in enumerate(range(0, len(questions), ROUND)):
            asked = questions[start : start + ROUND]
            texts = [
                [message(prompter.prompts(q)[0]) for q in own]
                for _, own in groupby(asked, lambda q: q.passage)
            ]
            for client in list(seconds)[:: (-1) ** turn]:
                started = time.perf_counter()
                served += reader.answer_all(asked) if client == "reread" else bare(url, texts) or []
                seconds[client] += time.perf_counter() - started
    local = list(reread.load(name, scoring="letters").answer_all(questions))
    result = {
        "n": len(questions),
        "same choice as torch": records.share(
            [a.chosen == b.chosen for a, b in zip(served, local, strict=True)]
        ),
        "largest gap in a probability": max(
            abs(p - q)
            for a, b in zip(served, local, strict=True)
            for p, q in zip(a.probabilities, b.probabilities, strict=True)
        ),
        "right": records.share([a.chosen == q.correct for a, q in zip(served, questions, strict=True)]),
        "choices": [sum(a.chosen == (i,) for a in served) for i in range(4)],
        "questions a second": {client: round(len(questions) / own, 2) for client, own in seconds.items()},
    }
    rates = result["questions a second"]
    table = [
        ("Model", "Same choice as in torch", "Questions a second", "Of a bare client's rate"),
        (
            f"SmolLM2-{size}-Instruct",
            result["same choice as torch"],
            str(rates["reread"]),
            f"{seconds['bare'] / seconds['reread']:.0%}",
        ),
    ]
    records.store_table(f"served/{size}", table, **result)


if __name__ == "__main__":
    records.main({"360M": partial(compare, "360M")}, __doc__)
