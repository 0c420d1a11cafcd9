"""A class against `reread serve` on this machine: is each answered rightly, and at the command's rate?"""

import asyncio
import re
import subprocess
import sys
import tempfile
import time
from statistics import median

import httpx
import records

import reread
from reread.cli.demo import SAMPLE

CLIENTS, ROUNDS = 32, 3


async def one_round(http: httpx.AsyncClient, questions: list[reread.Question]) -> list[object]:
    replies = await asyncio.gather(*(http.post("/answer", json=own.to_record()) for own in questions))
    return [reply.json() for reply in replies]


async def load(address: str, clients: int, rounds: int) -> list[tuple[str, str]]:
    """The command and the server take turns, so that a change in the machine's pace falls on both."""
    sample, reader = reread.read_questions(SAMPLE / "test.csv"), reread.load()
    questions = [sample[number % len(sample)] for number in range(clients)]
    seconds, same, waits = {"command": 0.0, "server": 0.0}, [], []
    async with httpx.AsyncClient(base_url=address, timeout=600, trust_env=False) as http:
        await one_round(http, questions[:4])
        list(reader.answer_all(questions[:4]))
        for _ in range(rounds):
            started = time.perf_counter()
            expected = [answer.to_record() for answer in reader.answer_all(questions)]
            seconds["command"] += (between := time.perf_counter()) - started
            same += map(dict.__eq__, expected, await one_round(http, questions))
            seconds["server"] += time.perf_counter() - between
        for _ in range(50):
            started = time.perf_counter()
            await http.get("/health")
            waits.append(time.perf_counter() - started)
    return [
        (f"{clients} clients", "Measured"),
        ("requests that got the command's answer", records.share(same)),
        ("questions a second", f"{len(same) / seconds['server']:.1f}"),
        ("of the command's rate", f"{seconds['command'] / seconds['server']:.0%}"),
        ("a request on a kept connection, median", f"{1000 * median(waits):.1f} ms"),
    ]


def serve(_threads: int) -> None:
    with tempfile.TemporaryDirectory() as jobs:
        command = [sys.executable, "-m", "reread", "serve", "--port", "0", "--jobs", jobs]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                address = next(
                    own[0] for line in server.stderr if (own := re.search(r"http://[\d.:]+", line))
                )
                table = asyncio.run(load(address, CLIENTS, ROUNDS))
            finally:
                server.terminate()
    records.store_table("server/load", table, clients=CLIENTS, rounds=ROUNDS)


if __name__ == "__main__":
    records.main({"load": serve}, __doc__)
