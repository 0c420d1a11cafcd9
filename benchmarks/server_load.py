"""Many clients against `reread serve` on this machine: is every reply right, and does memory stay flat?

python benchmarks/server_load.py [--clients 32] [--seconds 60]    (Linux only)
"""

import argparse
import asyncio
import re
import subprocess
import sys
import time
from collections import Counter
from itertools import count
from pathlib import Path

import httpx
import records

import reread
from reread.cli.demo import SAMPLE


async def load(address: str, process: int, clients: int, seconds: float) -> dict:
    asked = [question.to_record() for question in reread.read_questions(SAMPLE / "test.csv")]
    outcomes, numbers, health, memory = Counter(), count(), [], []
    async with httpx.AsyncClient(base_url=address, timeout=120, trust_env=False) as http:
        alone = [(await http.post("/answer", json=record)).json() for record in asked]
        end = time.monotonic() + seconds

        async def client() -> None:
            while time.monotonic() < end:
                number = next(numbers)
                own = {"id": f"request-{number}"}
                response = await http.post("/answer", json=asked[number % len(asked)] | own)
                if response.status_code == 503 and "Retry-After" in response.headers:
                    outcomes["503"] += 1
                    await asyncio.sleep(0.25)  # sooner than it was told to, to keep the queue full
                else:
                    outcomes["right" if response.json() == alone[number % len(asked)] | own else "wrong"] += 1

        async def watch() -> None:
            while (started := time.monotonic()) < end:
                (await http.get("/health")).raise_for_status()
                health.append(time.monotonic() - started)
                memory.append(
                    int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{process}/status").read_text())[1])
                )
                await asyncio.sleep(1)

        await asyncio.gather(watch(), *(client() for _ in range(clients)))
    return {
        **{name: outcomes[name] for name in ("right", "503", "wrong")},
        "slowest health, ms": round(1000 * max(health)),
        "MB, every ten seconds": [kilobytes >> 10 for kilobytes in memory[::10] + memory[-1:]],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=60)
    given = parser.parse_args()
    command = [sys.executable, "-m", "reread", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(
                found[0] for line in server.stderr if (found := re.search(r"http://[\d.:]+", line))
            )
            result = vars(given) | asyncio.run(load(address, server.pid, given.clients, given.seconds))
        finally:
            server.terminate()
    records.store("server/load", {"command": "python benchmarks/server_load.py", "result": result})
    print(result)


if __name__ == "__main__":
    main()
