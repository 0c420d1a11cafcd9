"""Published figures: each has a record of its command, its result, its time and its hardware.

A benchmark runs the rows that it is asked for, and prints each result beside the stored one.
"""

import argparse
import fnmatch
import json
import os
import platform
import resource
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from importlib.metadata import version
from pathlib import Path

ROOT = Path(__file__).parents[1]
RECORDS = ROOT / "results"
DATA = Path(os.environ.get("REREAD_DATA", ROOT.parent / "shared" / "data"))
MODELS = Path(os.environ.get("REREAD_MODELS", ROOT / "build" / "models"))

Row = Sequence[str]

_HEADLINES = ("accuracy", "f1", "f1a", "matthews", "pearson", "perplexity", "difference", "p", "n")
_FINISHED = ("reader.json", "pretraining.json")

options = argparse.Namespace(store=False, resume=False, row="")
_fresh: dict[str, dict] = {}  # measured by this process, so that an ensemble is of the members just trained


def main(rows: Mapping[str, Callable[[int], None]], description: str | None) -> None:
    """Run the rows that the command line names. Each takes the number of threads."""
    parser = argparse.ArgumentParser(description=description, epilog=f"Rows: {', '.join(rows)}.")
    parser.add_argument("patterns", nargs="*", default=["*"], metavar="ROW", help="may have *; default: all")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--store", action="store_true", help="replace the stored records")
    parser.add_argument("--resume", action="store_true", help="keep the records and replies that there are")
    parser.parse_args(namespace=options)
    if unknown := [pattern for pattern in options.patterns if not fnmatch.filter(rows, pattern)]:
        parser.error(f"{unknown[0]} is none of: {', '.join(rows)}")
    os.environ["OMP_NUM_THREADS"] = str(options.threads)  # for the processes that a row starts
    for row in [row for pattern in options.patterns for row in fnmatch.filter(rows, pattern)]:
        options.row = row
        rows[row](options.threads)


def exists(name: str) -> bool:
    return name in _fresh or _path(name).exists()


def is_kept(name: str) -> bool:
    """Whether the stored record stands in for a new run."""
    return options.resume and exists(name)


def load(name: str) -> dict:
    return _fresh.get(name) or json.loads(_path(name).read_text())


def measure(name: str, command: str, threads: int, extra: Callable[[], dict] = dict) -> None:
    """Run a `reread` command, in which $D and $M are the folders of data and of models.

    `threads` is 0 for a command that loads no model. `extra` adds to the record, once the command has run.
    """
    if name in _fresh:
        return
    if is_kept(name):
        print(f"{name}\n  stored: {summary(load(name))}", flush=True)
        return
    if (out := _output(command)) and is_trained(out):
        shutil.rmtree(place(out))  # or the command would only repeat what it found the last time
    store(name, _run(command, threads) | extra())


def provide(name: str, command: str, threads: int) -> None:
    """Train a model that another row starts from, unless it is on this machine."""
    if not is_trained(_output(command) or ""):
        store(name, _run(command, threads))


def is_trained(folder: str) -> bool:
    return any(Path(place(folder), name).exists() for name in _FINISHED)


def place(written: str) -> str:
    return written.replace("$D", str(DATA)).replace("$M", str(MODELS))


def store(name: str, record: dict) -> None:
    """Print a result beside the stored one, which only --store replaces."""
    command = f"python benchmarks/{Path(sys.argv[0]).name} {options.row}".strip()
    software = ", ".join(f"{package} {version(package)}" for package in ("torch", "transformers"))
    made = {"date": date.today().isoformat(), "hardware": _processor(), "software": software}
    _fresh[name] = record = {"command": command} | record | made
    print(f"{name}\n     now: {summary(record)}", flush=True)
    if (path := _path(name)).exists():
        print(f"  stored: {summary(json.loads(path.read_text()))}", flush=True)
    if options.store or not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        lines = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in record.items())
        path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def store_table(name: str, table: Sequence[Row], **raw: object) -> None:
    """For a script that makes its own figures. `raw` has its circumstances and its scores."""
    store(name, {"table": table} | raw)


def summary(record: dict) -> str:
    when = f"({record['date']}, {record['hardware']})"
    if "table" in record:
        return f"{when}\n\n{markdown(record['table'])}"
    scores = record["result"].get("after", record["result"])
    shown = {name: scores[name] for name in _HEADLINES if name in scores} or scores
    figures = (
        f"{name} {own:.4g}" if isinstance(own, float) else f"{name} {own}" for name, own in shown.items()
    )
    return f"{scores.get('summary') or ', '.join(figures)} {when}"


def share(hits: Sequence[bool]) -> str:
    return f"{100 * sum(hits) / len(hits):.1f}% ({sum(hits)}/{len(hits)})"


def markdown(table: Iterable[Row]) -> str:
    head, *rows = table
    return "".join(f"| {' | '.join(row)} |\n" for row in (head, ["---"] * len(head), *rows))


def _path(name: str) -> Path:
    return RECORDS / f"{name}.json"


def _output(command: str) -> str | None:
    words = shlex.split(command)
    return words[words.index("--out") + 1] if "--out" in words else None


def _run(command: str, threads: int) -> dict:
    command = " ".join(command.split())
    print(command, file=sys.stderr, flush=True)
    words = [*map(place, shlex.split(command)), "--json", *(["--threads", str(threads)] if threads else [])]
    environment = os.environ | {"REREAD_DATA": str(DATA)}  # for recipes
    started, used = time.monotonic(), _processor_seconds()
    output = subprocess.run(
        [sys.executable, "-m", *words], stdout=subprocess.PIPE, check=True, cwd=ROOT, env=environment
    )
    return {
        "command": command,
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
    import torch  # not before, or it would count as the memory of whatever is measured

    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    name = next((line.partition(": ")[2] for line in lines if line.startswith("model name")), None)
    vectors = torch.backends.cpu.get_cpu_capability()
    return f"{name or platform.processor()}, {os.cpu_count()} cores, {vectors}"
