"""Writing files and folders so that a crash or a full disk never leaves half of one."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import platformdirs

from reread.core.errors import RereadError, check_version

INCOMING = ".reread-incoming"
ADDED_WEIGHTS = "reread.safetensors"  # beside a backbone's own

Fields = Mapping[str, Any]  # a JSON object, or keyword arguments
StrPath = str | os.PathLike[str]


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` once it is whole and on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.partial")
    try:
        yield scratch
        _sync(scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def atomic_folder(folder: Path, manifest: str) -> Iterator[Path]:
    """Yield a scratch folder, whose entries move into `folder` once all are on disk.

    The manifest moves last, so a folder that has one is whole. Entries with other names are left alone.
    """
    scratch = folder / INCOMING
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    try:
        yield scratch
        for path in scratch.rglob("*"):
            if path.is_file():
                _sync(path)
        (folder / manifest).unlink(missing_ok=True)
        for entry in sorted(scratch.iterdir(), key=lambda entry: entry.name == manifest):
            if entry.is_dir():
                shutil.rmtree(folder / entry.name, ignore_errors=True)
            entry.replace(folder / entry.name)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def check_free(folder: Path, manifest: str, what: str, *, overwrite: bool, ours: str = INCOMING) -> None:
    """Refuse to write over a saved `what` unasked, or into a folder of other things at all.

    An entry named `ours` shows that an unfinished run of reread's owns the folder.
    """
    if folder.exists() and not folder.is_dir():
        raise RereadError(f"{folder} is a file. Give a folder for the {what}.")
    if (folder / manifest).exists():
        if not overwrite:
            raise RereadError(f"{folder} already holds a saved {what}. Choose another, or pass --overwrite.")
    elif (entries := {entry.name for entry in folder.glob("*")}) and entries.isdisjoint({ours, INCOMING}):
        raise RereadError(f"{folder} holds other files. Give a new or empty folder for the {what}.")


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with atomic_file(path) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)


def write_json(path: Path, value: object) -> None:
    write_lines(path, [json.dumps(value, indent=2, ensure_ascii=False)])


def read_manifest(path: Path, version: int) -> dict[str, Any]:
    """A JSON object that reread wrote, in a format that this release can open."""
    try:
        manifest = json.loads(path.read_text(encoding="utf-8-sig"))
        found = manifest.get("format_version")
    except (ValueError, AttributeError) as error:
        raise RereadError(f"{path} is damaged: {error}") from error
    check_version(str(path), found, version)
    return manifest


def fingerprint(*values: object) -> str:
    """A short digest of JSON-like values, the same in every process."""
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()[:16]


def cache_folder() -> Path:
    return Path(os.environ.get("REREAD_CACHE") or platformdirs.user_cache_dir("reread", appauthor=False))


def _sync(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())
