"""The benchmarks, and the parts of the manual that are generated."""

import importlib
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from reread.cli import app
from reread.cli.demo import SAMPLE

ROOT = Path(__file__).parents[1]
BENCHMARKS = ROOT / "benchmarks"
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.fixture
def benchmark(monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    return importlib.import_module


@pytest.mark.parametrize("name", sorted(path.stem for path in BENCHMARKS.glob("*.py")))
def test_every_benchmark_imports(benchmark, name):
    assert Path(benchmark(name).__file__).parent == BENCHMARKS


def test_the_manual_shows_what_the_records_and_the_help_hold(benchmark):
    assert list(benchmark("manual").outdated()) == [], "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_table_of_figures_is_typed(benchmark, page):
    typed = benchmark("manual").GENERATED.sub("", page.read_text("utf-8"))
    cells = [cell.strip() for line in typed.splitlines() if line.startswith("|") for cell in line.split("|")]
    assert [
        cell for cell in cells if re.match(r"[-+]?\d+(\.\d+)? ?(%|s\b|MB$|\(\d)|[-+]?\d+\.\d+$", cell)
    ] == (
        ["512 MB"] if page.name == "data.md" else []  # a limit
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        file = page.parent / (target or page.name)
        assert file.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", file.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_that_is_shown_has_such_flags(page):
    commands = typer.main.get_command(app).commands
    for line in re.findall(r"(?m)^(?:\$ )?reread (.*)", _code(page)):
        name, *words = shlex.split(line, comments=True)
        known = {
            spelling for flag in commands[name].params for spelling in (*flag.opts, *flag.secondary_opts)
        }
        assert {word for word in words if word.startswith("-")} <= known, line


def _code(page):
    blocks = re.findall(r"(?s)```(?:sh|console)\n(.*?)```", page.read_text("utf-8"))
    return "".join(blocks).replace("\\\n", " ")


@pytest.fixture
def run(benchmark, monkeypatch, tmp_path, capsys):
    """A benchmark of one row, as a new process would run it."""
    records = benchmark("records")
    monkeypatch.setattr(records, "RECORDS", tmp_path / "results")
    monkeypatch.setattr(records, "MODELS", tmp_path / "models")
    monkeypatch.setenv("OMP_NUM_THREADS", "2")

    def run(row, *flags):
        monkeypatch.setattr(records, "_fresh", {})
        monkeypatch.setattr(records, "options", type(records.options)())
        monkeypatch.setattr(sys, "argv", ["trial.py", "row", *flags])
        records.main({"row": lambda threads: row(records, threads)}, None)
        return capsys.readouterr().out, json.loads((tmp_path / "results/row.json").read_text())

    return run


def test_a_rerun_stands_beside_the_record_and_replaces_it_only_when_asked(run):
    def scoring(right):
        return lambda records, _: records.store_table("row", [["Right"], [right]])

    run(scoring("61%"))
    printed, stored = run(scoring("62%"))
    assert re.search(r"(?s)now:.*62%.*stored:.*61%", printed) and stored["table"][1] == ["61%"]
    assert run(scoring("62%"), "--store")[1]["table"][1] == ["62%"]


def test_the_processes_that_a_row_starts_have_its_threads(run):
    def counting(records, _):
        code = "from reread.core import hardware; print(hardware.cpu_threads(hardware.HardwareConfig()))"
        threads = subprocess.check_output([sys.executable, "-c", code], text=True)
        records.store_table("row", [["Threads"], [threads.strip()]])

    assert run(counting, "--threads", "3")[1]["table"][1] == ["3"]


def test_a_rerun_trains_again_and_resume_does_not(run, tiny, tmp_path):
    def training(records, threads):
        data = f"'{SAMPLE / 'train.csv'}' --limit 16 --steps 1 --backbone '{tiny('bert')}'"
        records.measure("row", f"reread train {data} --out $M/row --resume", threads)

    weights = tmp_path / "models/row/model-1/model.safetensors"
    run(training)
    first = weights.stat().st_mtime_ns
    assert re.fullmatch(r"row\s+stored: accuracy .*\n", run(training, "--resume")[0])
    assert weights.stat().st_mtime_ns == first
    now, stored = re.findall(r"(?:now|stored): (accuracy [\d.]+)", run(training)[0])
    assert now == stored and weights.stat().st_mtime_ns > first
