"""Whether `reread serve` gives many clients at once the command's answers, at the command's rate."""

import asyncio
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from statistics import median

import httpx

import reread
from benchmarks.common import records
from benchmarks.common.figures import share
from reread.cli.demo import SAMPLE

CLIENTS = 32
ROUNDS = 3


async def one_round(http: httpx.AsyncClient, questions: list[reread.Question]) -> list[object]:
    replies = await asyncio.gather(
        *(http.post("/answer", json=question.to_record()) for question in questions)
    )
    return [reply.json() for reply in replies]


async def load(address: str, clients: int, rounds: int) -> list[tuple[str, str]]:
    """Time the command and the server in turns, so that a change in the machine's pace falls on both."""
    sample = reread.read_questions(SAMPLE / "test.csv")
    reader = reread.load()
    questions = [sample[number % len(sample)] for number in range(clients)]
    seconds = {"command": 0.0, "server": 0.0}
    same = []
    waits = []
    async with httpx.AsyncClient(base_url=address, timeout=600, trust_env=False) as http:
        await one_round(http, questions[:4])
        list(reader.answer_all(questions[:4]))
        for _ in range(rounds):
            started = time.perf_counter()
            expected = [answer.to_record() for answer in reader.answer_all(questions)]
            seconds["command"] += time.perf_counter() - started
            started = time.perf_counter()
            replies = await one_round(http, questions)
            seconds["server"] += time.perf_counter() - started
            same += [reply == answer for reply, answer in zip(replies, expected, strict=True)]
        for _ in range(50):
            started = time.perf_counter()
            await http.get("/health")
            waits.append(time.perf_counter() - started)
    return [
        (f"{clients} clients", "Measured"),
        ("requests that got the command's answer", share(same)),
        ("questions a second", f"{len(same) / seconds['server']:.1f}"),
        ("of the command's rate", f"{seconds['command'] / seconds['server']:.0%}"),
        ("a request on a kept connection, median", f"{1000 * median(waits):.1f} ms"),
    ]


def announced_address(log: Iterable[str]) -> str:
    for line in log:
        if address := re.search(r"http://[\d.:]+", line):
            return address[0]
    raise RuntimeError("The server stopped before it gave its address.")


def serve(_threads: int) -> None:
    with tempfile.TemporaryDirectory() as jobs:
        command = [sys.executable, "-m", "reread", "serve", "--port", "0", "--jobs", jobs]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                table = asyncio.run(load(announced_address(server.stderr), CLIENTS, ROUNDS))
            finally:
                server.terminate()
    records.store_table("server/load", table, clients=CLIENTS, rounds=ROUNDS)


ROWS = {"server/load": serve}
