"""What holds for every output: no input is replaced, and an old file stays whole until the new one is."""

import errno
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import reread
from reread import RereadError
from reread.cli.demo import SAMPLE
from reread.core import writing
from reread.reader.journal import Journal
from reread.scorers.ensemble import Ensemble

TEST = SAMPLE / "test.csv"
on_posix = pytest.mark.skipif(os.name != "posix", reason="this needs modes, links or a pseudo-terminal")


@pytest.fixture
def commands(tiny):
    """Each command that has -o, but for `quiz`, which is slow."""
    reading = ["--limit", 2, "--model", tiny("gpt2")]
    return [[name, TEST, *reading] for name in ("answer", "eval", "audit")] + [
        [name, TEST, "--limit", 2] for name in ("convert", "practice")
    ]


def interrupt(*_):
    raise KeyboardInterrupt


@on_posix
@pytest.mark.parametrize(
    ("command", "flag"),
    [
        ("answer", "--corpus"),
        ("eval", "--corpus"),
        ("audit", "--corpus"),
        ("quiz", "--corpus"),
        ("eval", "--threshold"),
    ],
)
def test_no_input_is_replaced_by_any_path(cli, tiny, tmp_path, command, flag):
    (given := tmp_path / "facts.csv").write_text("Owls hoot.\n")
    (tmp_path / "soft.csv").symlink_to(given)
    (tmp_path / "hard.csv").hardlink_to(given)
    (tmp_path / "via").symlink_to(tmp_path)
    for name in ("facts.csv", "soft.csv", "hard.csv", "via/facts.csv", "new/../facts.csv"):
        result = cli(
            command, TEST, "--model", tiny("gpt2"), flag, given, "-o", tmp_path / name, "--overwrite"
        )
        assert result.code == 2 and "is the input" in result.err
    assert given.read_text() == "Owls hoot.\n"


def test_no_input_is_replaced_by_a_journal_or_a_folder(cli, tiny, tmp_path):
    records = tmp_path / "a.csv.partial.jsonl"
    cli("convert", TEST, "-o", records)
    assert "is the input" in cli("answer", records, "--model", tiny("gpt2"), "-o", tmp_path / "a.csv").err
    scratch = shutil.copy(TEST, tmp_path / ".a.csv.partial")
    assert "is the input" in cli("convert", scratch, "-o", tmp_path / "a.csv").err
    reread.load(tiny("gpt2")).save(folder := tmp_path / "reader")
    inside = shutil.copy(TEST, folder / "model-1")
    assert "holds the input" in cli("train", inside, "--out", folder, "--overwrite").err
    assert "is the input" in cli("pretrain", folder, "--out", folder, "--overwrite").err


def test_a_bank_in_the_input_folder_is_not_taken_for_old_answers(cli, tiny, tmp_path):
    (bank := tmp_path / "bank.jsonl").write_text('{"options": ["a", "b"], "probabilities": [0.5, 0.5]}\n')
    assert "one of the files in" in cli("answer", tmp_path, "--model", tiny("gpt2"), "-o", bank).err


@on_posix
@pytest.mark.parametrize(
    ("typed", "flags", "is_replaced"),
    [("n", [], False), ("", [], False), ("y", [], True), ("n", ["--overwrite"], True)],
)
def test_a_person_at_a_terminal_is_asked(tmp_path, typed, flags, is_replaced):
    (out := tmp_path / "out.csv").write_text("old")
    keyboard, terminal = os.openpty()
    os.write(keyboard, f"{typed}\n".encode())
    command = [sys.executable, "-m", "reread", "convert", TEST, "-o", out, *flags]
    code = subprocess.run(command, stdin=terminal, stderr=terminal, timeout=120).returncode
    assert (b"Replace it?" in os.read(keyboard, 10_000)) == (not flags)
    assert (code == 0, out.read_text() != "old") == (is_replaced, is_replaced)


@on_posix
@pytest.mark.parametrize("suffix", [".jsonl", ".xlsx"])
def test_a_script_replaces_a_file_which_keeps_its_mode_and_its_link(cli, commands, tmp_path, suffix):
    real, link = tmp_path / f"real{suffix}", tmp_path / f"link{suffix}"
    link.symlink_to(real)
    for command in commands:
        real.write_text("old")
        real.chmod(0o640)
        assert cli(*command, "-o", link).code == 0
        assert link.is_symlink() and real.read_bytes() != b"old" and real.stat().st_mode & 0o777 == 0o640
        assert sorted(tmp_path.iterdir()) == [link, real]


@on_posix
def test_old_answers_outlast_a_full_disk_and_the_journal_is_as_private(cli, tiny, tmp_path, monkeypatch):
    (out := tmp_path / "a.jsonl").write_text("old")
    out.chmod(0o600)
    command, extend = ["answer", TEST, "--model", tiny("gpt2"), "-o", out], Journal.extend

    def until_full(journal, records):
        extend(journal, [next(records)])
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Journal, "extend", until_full)
        assert "--resume" in cli(*command).err
    assert out.read_text() == "old" and Journal(out).path.stat().st_mode & 0o777 == 0o600
    assert cli(*command, "--resume").code == 0 and len(out.read_text().splitlines()) == 32


def test_overwrite_discards_an_unfinished_run_on_every_command(cli, commands, tmp_path, monkeypatch):
    for command in commands:
        with monkeypatch.context() as patch:
            patch.setattr(Ensemble, "score", interrupt)
            cli(*commands[0], "-o", out := tmp_path / "a.jsonl")
        assert "is unfinished" in cli(*command, "-o", out).err
        assert cli(*command, "-o", out, "--overwrite").code == 0
        assert list(tmp_path.iterdir()) == [out]


def test_a_run_does_not_go_on_with_other_weights_under_the_same_name(cli, tiny, tmp_path, monkeypatch):
    folder = shutil.copytree(tiny("gpt2"), tmp_path / "model")
    command = ["answer", TEST, "--model", folder, "-o", tmp_path / "a.jsonl"]
    with monkeypatch.context() as patch:
        patch.setattr(Ensemble, "score", interrupt)
        cli(*command)
    shutil.copytree(tiny("llama"), folder, dirs_exist_ok=True)
    assert "another reader" in cli(*command, "--resume").err


def test_a_second_writer_is_told(cli, commands, tiny, tmp_path):
    out, folder, reader = tmp_path / "a.csv", tmp_path / "folder", reread.load(tiny("gpt2"))
    others = [[*command, "-o", out] for command in commands]
    others += [[name, TEST, "--out", folder] for name in ("train", "pretrain", "index")]
    with writing.claim_file(out), writing.claim_folder(folder), ThreadPoolExecutor(1) as elsewhere:
        for command in others:
            assert "Another process is writing" in elsewhere.submit(cli, *command).result().err
        assert "Another process is writing" in str(elsewhere.submit(reader.save, folder).exception())
    assert not list(tmp_path.iterdir())


def test_writers_that_race_never_mix(tmp_path):
    def write(letter):
        try:
            writing.write_lines(tmp_path / "a.txt", [letter * 100] * 200)
        except RereadError:
            return None
        return set((tmp_path / "a.txt").read_text().split())

    with ThreadPoolExecutor(4) as pool:
        seen = [lines for lines in pool.map(write, "abcd" * 100) if lines is not None]
    assert seen and {len(lines) for lines in seen} == {1}


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="this needs Linux's list of mapped files")
@pytest.mark.parametrize(("kind", "fast"), [("gpt2", False), ("bert", False), ("t5", False), ("t5", True)])
def test_a_reader_is_saved_over_itself_with_no_file_mapped(
    reader_of, member, sample, tmp_path, monkeypatch, kind, fast
):
    reader_of(member(kind)).save(folder := tmp_path / "reader")
    (weights := folder / "model-1/model.safetensors").chmod(0o640)
    reader, replace = reread.load(folder, fast=fast), Path.replace
    before = reader.answer(sample[0])

    def as_on_windows(source, target):
        mapped = Path("/proc/self/maps").read_text()
        if str(source) in mapped or str(target) in mapped:
            raise PermissionError(errno.EACCES, "The file is mapped")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    reader.save(folder, overwrite=True)
    assert reader.answer(sample[0]) == reread.load(folder, fast=fast).answer(sample[0]) == before
    assert weights.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("is_killed", [False, True])
@pytest.mark.parametrize("moves", range(8))
def test_a_save_that_is_cut_short_at_any_move_leaves_the_old_reader(
    tiny, sample, tmp_path, monkeypatch, moves, is_killed
):
    folder = tmp_path / "reader"
    reread.load(tiny("gpt2")).save(folder)
    before, replace, left = reread.load(folder).answer(sample[0]), Path.replace, iter(range(moves, -100, -1))

    def failing(source, target):
        if folder in (source.parent, target.parent) and next(left) == 0:
            shutil.copytree(folder, tmp_path / "killed")  # a killed process clears nothing up
            raise OSError(errno.EIO, "Input/output error")
        return replace(source, target)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="Input/output"):
        patch.setattr(Path, "replace", failing)
        reread.load(tiny("llama")).save(folder, overwrite=True)
    assert reread.load(tmp_path / "killed" if is_killed else folder).answer(sample[0]) == before
