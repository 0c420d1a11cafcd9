"""Safe writing. Every file and folder that reread writes goes through `atomic_file` or `atomic_folder`.

The old one stays whole until the new one is, the new one keeps its permissions, and one process writes at
a time.
"""

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from reread.core.errors import Remedy, RereadError

INCOMING = ".reread-incoming"  # in a folder: its new entries, until all of them are whole
_OUTGOING = ".reread-outgoing"  # and its old ones, while the new ones move in
_FOLDER_LOCK = ".reread-lock"

_held_locks: ContextVar[frozenset[Path]] = ContextVar("held_locks", default=frozenset())


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a scratch file, which takes the place of `path` once it is whole and on disk."""
    with claim_file(path):
        target = real_path(path)  # a link stays a link
        scratch, _ = files_beside(target)
        try:
            create_like(scratch, target)
            yield scratch
            _sync(scratch)
            _copy_permissions(target, scratch)  # some libraries write a new file in the scratch's place
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)


@contextmanager
def atomic_folder(folder: Path, manifest: str) -> Iterator[Path]:
    """Yield a scratch folder, whose entries move into `folder` once all are on disk.

    The manifest moves last, so a folder that has one is whole. Entries with other names are left alone.
    """
    with claim_folder(folder):
        restore(folder)
        scratch = folder / INCOMING
        for left_over in (folder / _OUTGOING, scratch):
            shutil.rmtree(left_over, ignore_errors=True)
        scratch.mkdir(0o700)
        try:
            yield scratch
            for path in scratch.rglob("*"):
                if path.is_file():
                    _sync(path)
                _copy_permissions(folder / path.relative_to(scratch), path)
            _swap(folder, manifest)
        finally:
            restore(folder)
            shutil.rmtree(scratch, ignore_errors=True)


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with atomic_file(path) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)


def write_json(path: Path, value: object) -> None:
    write_lines(path, [json.dumps(value, indent=2, ensure_ascii=False)])


def files_beside(path: Path) -> tuple[Path, Path]:
    """The scratch file and the lock file with which a file is written."""
    target = real_path(path)
    return target.with_name(f".{target.name}.partial"), target.with_name(f".{target.name}.lock")


def create_like(path: Path, model: Path) -> None:
    """Make an empty file that is as private as `model`, where that exists."""
    path.unlink(missing_ok=True)  # it may be a link to something else
    path.touch(0o600 if model.exists() else 0o666, exist_ok=False)
    _copy_permissions(model, path)


@contextmanager
def claim_file(path: Path) -> Iterator[None]:
    """Keep other processes from writing a file. A command claims its output before it starts its work."""
    target = real_path(path)
    if target.exists() and not target.is_file():
        raise RereadError(f"{path} is a folder or a device. Give the name of a file.")
    if target.exists() and not os.access(target, os.W_OK):
        raise RereadError(f"{path} is read-only. Write to another file.")
    _, lock_file = files_beside(target)
    with _locked(lock_file, path):
        yield


@contextmanager
def claim_folder(folder: Path) -> Iterator[None]:
    """Keep other processes from writing a folder."""
    if folder.exists() and not folder.is_dir():
        raise RereadError(f"{folder} is a file. Give a folder.")
    with _locked(real_path(folder) / _FOLDER_LOCK, folder):
        yield


def check_free(folder: Path, manifest: str, what: str, *, overwrite: bool, ours: str = INCOMING) -> None:
    """Refuse to write over a saved `what` unasked, or into a folder of other things at all.

    An entry named `ours` shows that an unfinished run of reread's owns the folder.
    """
    restore(folder)
    entries = {entry.name for entry in folder.glob("*")} - {_FOLDER_LOCK}
    if manifest in entries:
        if not overwrite:
            remedy = Remedy("Choose another, or pass {overwrite}.", overwrite=True)
            raise RereadError(f"{folder} already holds a saved {what}.", remedy)
    elif entries and entries.isdisjoint({ours, INCOMING}):
        raise RereadError(f"{folder} holds other files. Give a new or empty folder for the {what}.")


def check_apart(replaced: Iterable[Path], inputs: Iterable[object]) -> None:
    """Refuse to replace a file or folder that is an input, or holds one, by whatever path or link."""
    existing = [path for path in map(real_path, replaced) if path.exists()]
    for given in input_paths(inputs):
        real = real_path(given)
        for path in existing:
            if any(path.samefile(place) for place in (real, *real.parents) if place.exists()):
                relation = "is the input" if path.samefile(given) else f"holds the input {given}"
                raise RereadError(f"{path} {relation}. Write somewhere else, so that nothing in it is lost.")


def real_path(path: Path) -> Path:
    """With its links followed, and ".." taken out even after a folder that does not exist yet."""
    return Path(os.path.realpath(path))


def input_paths(inputs: Iterable[object]) -> list[Path]:
    """Those that are on disk. Others may be a model's name, a number, or data that is in memory."""
    paths = (os.path.expanduser(given) for given in inputs if isinstance(given, str | os.PathLike))  # noqa: PTH111
    return [Path(path) for path in paths if os.path.exists(path)]  # noqa: PTH110 (it takes any text)


def restore(folder: Path) -> None:
    """If a folder's entries were being replaced and that was cut short, put the old ones back."""
    incoming = folder / INCOMING
    outgoing = folder / _OUTGOING
    if not (outgoing.is_dir() and any(incoming.glob("*"))):
        return
    with claim_folder(folder):
        for entry in list(outgoing.iterdir()):
            shutil.rmtree(folder / entry.name, ignore_errors=True)
            entry.replace(folder / entry.name)
        outgoing.rmdir()


def _swap(folder: Path, manifest: str) -> None:
    incoming = folder / INCOMING
    outgoing = folder / _OUTGOING
    names = sorted((entry.name for entry in incoming.iterdir()), key=lambda name: name == manifest)
    outgoing.mkdir(0o700)
    for name in reversed(names):
        with suppress(FileNotFoundError):
            (folder / name).replace(outgoing / name)
    for name in names:
        (incoming / name).replace(folder / name)
    shutil.rmtree(outgoing, ignore_errors=True)


@contextmanager
def _locked(lock_file: Path, output: Path) -> Iterator[None]:
    """It leaves nothing behind: no lock file, and no folder that was made only for that."""
    from filelock import FileLock, Timeout

    if lock_file in _held_locks.get():
        yield
        return
    with ExitStack() as undo:
        for folder in reversed(lock_file.parents):
            if not folder.exists():
                folder.mkdir(exist_ok=True)
                undo.callback(_remove_if_empty, folder)
        try:
            undo.enter_context(FileLock(lock_file, timeout=0))
        except Timeout:
            raise RereadError(
                f"Another process is writing {output}. Wait for it, or write elsewhere."
            ) from None
        except OSError as error:
            raise OSError(error.errno, f"Could not write {output}: {error.strerror}.") from None
        undo.callback(_remove_lock_file, lock_file)
        token = _held_locks.set(_held_locks.get() | {lock_file})
        undo.callback(_held_locks.reset, token)
        yield


def _remove_lock_file(path: Path) -> None:
    with suppress(OSError):  # Windows removes it on release, and not before
        path.unlink()


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _copy_permissions(old: Path, new: Path) -> None:
    if not old.exists() or old.is_dir() != new.is_dir():
        return
    if hasattr(os, "chown"):
        status = old.stat()
        with suppress(OSError):  # the group needs its membership, and the owner needs root
            os.chown(new, -1, status.st_gid)
            os.chown(new, status.st_uid, -1)
    with suppress(PermissionError):  # a memory stick has no modes
        shutil.copymode(old, new)


def _sync(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())
