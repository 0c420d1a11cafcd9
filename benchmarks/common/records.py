"""The records in results/. Each holds a published figure with its command, date, hardware and software."""

import json
import os
import platform
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from importlib.metadata import version
from pathlib import Path

from benchmarks.common.figures import Cells, markdown

ROOT = Path(__file__).parents[2]
RECORDS = ROOT / "results"
DATA = Path(os.environ.get("REREAD_DATA", ROOT.parent / "shared" / "data"))
MODELS = Path(os.environ.get("REREAD_MODELS", ROOT / "build" / "models"))
DEFAULT_THREADS = 2

_MAIN_SCORES = ("accuracy", "f1", "f1a", "matthews", "pearson", "perplexity", "difference", "p", "n")


@dataclass(frozen=True)
class Run:
    """The row that is being measured, with the flags of the command line."""

    row: str = ""
    threads: int = DEFAULT_THREADS
    store: bool = False
    resume: bool = False

    def command(self) -> str:
        if self.threads == DEFAULT_THREADS:
            return f"python -m benchmarks {self.row}"
        return f"python -m benchmarks {self.row} --threads {self.threads}"


run = Run()
# What this process has measured hides what is stored, so that a paired test is of the readers just trained.
fresh: dict[str, dict] = {}


def exists(name: str) -> bool:
    return name in fresh or _path(name).exists()


def is_kept(name: str) -> bool:
    """Whether the stored record stands in for a new run."""
    return run.resume and exists(name)


def load(name: str) -> dict:
    return fresh.get(name) or json.loads(_path(name).read_text())


def store(name: str, measured: dict) -> None:
    """Print a result beside the stored one, which only --store replaces."""
    circumstances = {
        "date": date.today().isoformat(),
        "hardware": _processor(),
        "software": ", ".join(f"{package} {version(package)}" for package in ("torch", "transformers")),
    }
    record = {"command": run.command()} | measured | circumstances
    fresh[name] = record
    print(f"{name}\n     now: {summary(record)}", flush=True)
    path = _path(name)
    if path.exists():
        print(f"  stored: {summary(json.loads(path.read_text()))}", flush=True)
    if run.store or not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        lines = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in record.items())
        path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def store_table(name: str, table: Sequence[Cells], **details: object) -> None:
    """Store a table as the manual will show it. `details` are its settings and its raw scores."""
    store(name, {"table": table} | details)


def summary(record: dict) -> str:
    circumstances = f"({record['date']}, {record['hardware']})"
    if "table" in record:
        return f"{circumstances}\n\n{markdown(record['table'])}"
    scores = record["result"].get("after", record["result"])
    shown = {name: scores[name] for name in _MAIN_SCORES if name in scores} or scores
    figures = (
        f"{name} {value:.4g}" if isinstance(value, float) else f"{name} {value}"
        for name, value in shown.items()
    )
    return f"{scores.get('summary') or ', '.join(figures)} {circumstances}"


def _path(name: str) -> Path:
    return RECORDS / f"{name}.json"


def _processor() -> str:
    import torch  # not before, or it would count as the memory of whatever is measured

    return f"{_processor_name()}, {os.cpu_count()} cores, {torch.backends.cpu.get_cpu_capability()}"


def _processor_name() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    if cpuinfo.exists():
        for line in cpuinfo.read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(": ")[2]
    return platform.processor()
