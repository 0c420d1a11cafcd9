"""Published figures: each is the stored output of one `reread` command, with its time and hardware."""

import argparse
import fnmatch
import json
import os
import platform
import resource
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from importlib.metadata import version
from pathlib import Path

import torch
from filelock import FileLock, Timeout

ROOT = Path(__file__).parents[1]
RECORDS = ROOT / "results"
DATA = Path(os.environ.get("REREAD_DATA", ROOT.parent / "shared" / "data"))
MODELS = Path(os.environ.get("REREAD_MODELS", ROOT / "build" / "models"))

Row = Sequence[str]


def exists(name: str) -> bool:
    return (RECORDS / f"{name}.json").exists()


def load(name: str) -> dict:
    return json.loads((RECORDS / f"{name}.json").read_text())


def measure(name: str, command: str, threads: int, extra: Callable[[], dict] = dict) -> None:
    """Run a command unless it has a record, or another process is running it. $D and $M are the folders.

    `threads` is 0 for a command that loads no model. `extra` adds to the record, once the command has run.
    """
    command = " ".join(command.split())
    MODELS.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(MODELS / f"{name.replace('/', '-')}.lock", timeout=0):
            if not exists(name):
                print(f"{name}: {command}", file=sys.stderr, flush=True)
                store(name, {"command": command} | _run(command, threads) | extra())
    except Timeout:
        return


def place(written: str) -> str:
    return written.replace("$D", str(DATA)).replace("$M", str(MODELS))


def main(jobs: Mapping[str, Callable[[int], None]], description: str | None) -> None:
    """Do the jobs that the command line names. Each takes the number of threads."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("patterns", nargs="*", default=["*"], help=f"such as {next(iter(jobs))!r}, or with *")
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    for pattern in arguments.patterns:
        if not (names := fnmatch.filter(jobs, pattern)):
            parser.error(f"{pattern} is none of: {', '.join(jobs)}")
        for name in names:
            jobs[name](arguments.threads)


def store(name: str, record: dict) -> None:
    path = RECORDS / f"{name}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    software = ", ".join(f"{package} {version(package)}" for package in ("torch", "transformers"))
    record = record | {"date": date.today().isoformat(), "hardware": _processor(), "software": software}
    lines = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in record.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def store_table(name: str, table: Sequence[Row], circumstances: dict, **raw: object) -> None:
    """For a script that makes its own figures: print and store them, with its command and `raw` scores."""
    print(f"\n{name}: {circumstances}\n\n{markdown(table)}", flush=True)
    store(name, {"command": own_command(), "table": table} | circumstances | raw)


def own_command() -> str:
    words = ["python", f"benchmarks/{Path(sys.argv[0]).name}", *sys.argv[1:]]
    return " ".join(words).replace(str(DATA), "$D")


def share(hits: Sequence[bool]) -> str:
    return f"{100 * sum(hits) / len(hits):.1f}% ({sum(hits)}/{len(hits)})"


def markdown(table: Iterable[Row]) -> str:
    head, *rows = table
    return "".join(f"| {' | '.join(row)} |\n" for row in (head, ["---"] * len(head), *rows))


def _run(command: str, threads: int) -> dict:
    words = [*map(place, shlex.split(command)), "--json", *(["--threads", str(threads)] if threads else [])]
    environment = os.environ | {"REREAD_DATA": str(DATA)}  # for recipes
    started, used = time.monotonic(), _processor_seconds()
    output = subprocess.run(
        [sys.executable, "-m", *words], stdout=subprocess.PIPE, check=True, cwd=ROOT, env=environment
    )
    return {
        "result": json.loads(output.stdout),
        "threads": threads,
        "seconds": round(time.monotonic() - started),
        # On a busy machine this says more than the time on the clock.
        "processor seconds": round(_processor_seconds() - used),
    }


def _processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    name = next((line.partition(": ")[2] for line in lines if line.startswith("model name")), None)
    vectors = torch.backends.cpu.get_cpu_capability()
    return f"{name or platform.processor()}, {os.cpu_count()} cores, {vectors}"
