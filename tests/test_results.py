import importlib
import subprocess
import sys
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"


def test_the_results_page_shows_what_the_records_hold():
    done = subprocess.run(
        [sys.executable, BENCHMARKS / "results_page.py", "--check"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("name", sorted(path.stem for path in BENCHMARKS.glob("*.py")))
def test_every_benchmark_imports(name, monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    assert Path(importlib.import_module(name).__file__).parent == BENCHMARKS
