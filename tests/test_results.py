import subprocess
import sys
from pathlib import Path


def test_the_results_page_shows_what_the_records_hold():
    script = Path(__file__).parents[1] / "benchmarks" / "results_page.py"
    done = subprocess.run([sys.executable, script, "--check"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
