"""Records of `reread` commands, in which $D and $M stand for the folders of data and of models."""

import json
import resource
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.common import records

_FINISHED_MARKERS = ("reader.json", "pretraining.json")


def measure(name: str, command: str, threads: int, extra: Callable[[], dict] = dict) -> None:
    """Run a command, and store what it prints.

    `threads` is 0 for a command that loads no model. `extra` adds to the record, once the command has run.
    """
    if name in records.fresh:
        return
    if records.is_kept(name):
        print(f"{name}\n  stored: {records.summary(records.load(name))}", flush=True)
        return
    if model := _finished_model(command):
        shutil.rmtree(model)  # or the command would only repeat what it found the last time
    records.store(name, _run(command, threads) | extra())


def provide(name: str, command: str, threads: int) -> None:
    """Train a model that another row starts from, unless it is on this machine."""
    if not _finished_model(command):
        records.store(name, _run(command, threads))


def expand(text: str) -> str:
    return text.replace("$D", str(records.DATA)).replace("$M", str(records.MODELS))


def _finished_model(command: str) -> Path | None:
    """The folder after `--out`, if it already holds a trained model."""
    words = shlex.split(command)
    if "--out" not in words:
        return None
    folder = Path(expand(words[words.index("--out") + 1]))
    return folder if any((folder / name).exists() for name in _FINISHED_MARKERS) else None


def _run(command: str, threads: int) -> dict:
    command = " ".join(command.split())
    print(command, file=sys.stderr, flush=True)
    words = [*map(expand, shlex.split(command)), "--json"]
    if threads:
        words += ["--threads", str(threads)]
    started = time.monotonic()
    used_before = _processor_seconds()
    output = subprocess.check_output([sys.executable, "-m", *words], cwd=records.ROOT)
    return {
        "command": command,
        "result": json.loads(output),
        "threads": threads,
        "seconds": round(time.monotonic() - started),
        # On a busy machine this says more than the time on the clock.
        "processor seconds": round(_processor_seconds() - used_before),
    }


def _processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
