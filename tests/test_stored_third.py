"""Files of the formats that are new in the third release, made with the second's reader and bank.

Never regenerate these: a new format gets a new folder.
"""

import json
import shutil
from pathlib import Path

import httpx
import pytest
from test_stored_second import STORED, assert_as_released

import reread
from reread.server.store import Store


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    for folder in (STORED, STORED.with_name("3")):
        shutil.copytree(folder, tmp_path / "stored", dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path / "stored")


def assert_released_answers(text):
    assert_as_released((json.loads(line)["probabilities"] for line in text.splitlines()), "prompted")


def test_unfinished_answers_resume(cli):
    command = ["answer", "bank.csv", "--model", "prompted", "-o", "stopped.jsonl"]
    assert "is unfinished" in cli(*command).err
    assert cli(*command, "--resume").code == 0
    assert_released_answers(Path("stopped.jsonl").read_text())


def test_a_job_has_its_result_and_knows_its_reader(serve):
    reader, store = reread.load("prompted"), Store(Path("jobs"))
    (job,) = store.jobs()
    assert job.reader == reader.origin.digest
    with serve(reader, store=store) as address:
        assert_released_answers(httpx.get(f"{address}/jobs/{job.id}/result", trust_env=False).text)
