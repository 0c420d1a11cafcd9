"""Jobs in SQLite. Each change is one transaction, so a server that is killed loses at most its last turn."""

import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from reread.auditing.inspection import Inspection
from reread.core import limits
from reread.core.errors import Remedy, RereadError, check_version
from reread.core.files import Fields, fingerprint
from reread.formats.tables.sheet import CELL_VALUES, Cell, from_value_record, value_records
from reread.server.job import Item, Job, Version

FORMAT_VERSION = 2
FILE = "jobs.sqlite"

_PRIVATE = 0o600
_SETTINGS = f"""
PRAGMA auto_vacuum = FULL;
PRAGMA secure_delete = ON;
PRAGMA foreign_keys = ON;
PRAGMA user_version = {FORMAT_VERSION};
"""
_TABLES = """
CREATE TABLE IF NOT EXISTS jobs (id TEXT PRIMARY KEY, fields TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS sources (
    job TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE, data BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS items (
    job TEXT REFERENCES jobs ON DELETE CASCADE, number INTEGER, fields TEXT NOT NULL,
    PRIMARY KEY (job, number));
CREATE TABLE IF NOT EXISTS texts (
    job TEXT REFERENCES jobs ON DELETE CASCADE, digest TEXT, text TEXT NOT NULL, PRIMARY KEY (job, digest));
"""
_STORED = "id kind name owner created state settings reading messages reader is_fetched in_first_turn".split()
_SHARED_FROM = 200  # characters. A passage is stored once, however many questions it has


class Store:
    """The jobs of one server, in a file in a folder. With no folder, it keeps them in memory."""

    def __init__(self, folder: Path | None) -> None:
        self.place = str(folder / FILE) if folder else ":memory:"
        self._lock = threading.Lock()
        with self._reading():
            if folder and not (folder / FILE).exists():
                (folder / FILE).touch(_PRIVATE)
            self._database = sqlite3.connect(self.place, check_same_thread=False)
            check_version(self.place, self._scalar("PRAGMA user_version") or FORMAT_VERSION, FORMAT_VERSION)
            verdict = self._scalar("PRAGMA integrity_check(1)")
            if verdict != "ok":
                raise sqlite3.DatabaseError(verdict.splitlines()[-1])
            if self._scalar("SELECT name FROM sqlite_schema"):
                for job in self.jobs():  # nothing is written until those that will go on are known to open
                    if job.state == "running":
                        self.items(job)
            if folder:
                (folder / FILE).chmod(_PRIVATE)  # SQLite gives its journal the same mode
            self._database.executescript(_SETTINGS + _TABLES)

    def jobs(self) -> list[Job]:
        """Every job, without its items."""
        return [Job(**json.loads(fields)) for (fields,) in self._database.execute("SELECT fields FROM jobs")]

    def add(self, job: Job, source: bytes) -> None:
        size = self._scalar("PRAGMA page_count") * self._scalar("PRAGMA page_size") + len(source)
        if self._scalar("SELECT count(*) FROM jobs") >= limits.JOBS or size > limits.JOBS_BYTES:
            raise RereadError(
                f"The server keeps up to {limits.JOBS:,} jobs and {limits.JOBS_BYTES >> 30} GB. "
                "Delete some first."
            )
        with self._writing():
            self._database.execute("INSERT INTO jobs VALUES (?, ?)", [job.id, _fields(job)])
            self._database.execute("INSERT INTO sources VALUES (?, ?)", [job.id, source])

    def source(self, job: Job) -> bytes:
        return self._scalar("SELECT data FROM sources WHERE job = ?", job.id) or b""

    def save(self, job: Job, numbers: Iterable[int] = ()) -> None:
        """Store a job's fields, and its items that have these numbers."""
        with self._writing():
            updated = self._database.execute(
                "UPDATE jobs SET fields = ? WHERE id = ?", [_fields(job), job.id]
            )
            if not updated.rowcount:
                return  # it has been deleted
            digests: dict[str, str] = {}
            rows = [(job.id, n, json.dumps(_packed(job.items[n], digests), default=str)) for n in numbers]
            self._database.execute(
                "DELETE FROM items WHERE job = ? AND number >= ?", [job.id, len(job.items)]
            )
            self._database.executemany("REPLACE INTO items VALUES (?, ?, ?)", rows)
            shared = ((job.id, digest, json.dumps(text)) for text, digest in digests.items())
            self._database.executemany("INSERT OR IGNORE INTO texts VALUES (?, ?, ?)", shared)

    def items(self, job: Job) -> list[Item]:
        with self._reading():
            with self._lock:
                shared = self._database.execute(
                    "SELECT digest, text FROM texts WHERE job = ?", [job.id]
                ).fetchall()
                rows = self._database.execute(
                    "SELECT fields FROM items WHERE job = ? ORDER BY number", [job.id]
                ).fetchall()
            unpack = partial(_unpacked, texts={digest: json.loads(text) for digest, text in shared})
            return [_item(json.loads(fields, object_hook=unpack)) for (fields,) in rows]

    def delete(self, job: Job) -> None:
        with self._writing():
            self._database.execute("DELETE FROM jobs WHERE id = ?", [job.id])

    def _scalar(self, query: str, *values: object) -> Any:
        with self._lock:
            row = self._database.execute(query, values).fetchone()
        return row[0] if row else None

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with self._lock, self._database:
                yield
        except sqlite3.DatabaseError as error:
            raise RereadError(f"The server could not save this ({error}). Is its disk full?") from error

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """SQLite finds damage to its structure, and the parsing finds it within a value."""
        try:
            yield
        except RereadError:
            raise
        except (sqlite3.Error, OSError, ValueError, LookupError, TypeError) as error:
            raise RereadError(
                f"{self.place} is damaged or cannot be opened ({error}). It has not been changed.",
                Remedy("Move it away, or pass another {jobs}."),
            ) from error


def _fields(job: Job) -> str:
    return json.dumps({name: getattr(job, name) for name in _STORED})


def _packed(value: object, digests: dict[str, str]) -> object:
    """A value as JSON, with each long text as its digest. Those are added to `digests`, by their texts."""
    if isinstance(value, str) and len(value) >= _SHARED_FROM:
        if value not in digests:
            digests[value] = fingerprint(value)
        return {"\0text": digests[value]}
    if isinstance(value, Inspection):
        return value.to_record()
    if isinstance(value, Item | Version):
        value = {name: getattr(value, name) for name in value.__dataclass_fields__}
    if isinstance(value, dict):
        return {name: _packed(part, digests) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return [_packed(part, digests) for part in value]
    return value


def _unpacked(value: dict[str, Any], texts: dict[str, str]) -> object:
    if value.keys() == {"\0text"}:
        return texts[value["\0text"]]
    if value.keys() == {"\0cell"}:  # format 1 had a number or a date in its text's place
        text, number_format, kind, stored = value["\0cell"]
        return from_value_record(text, {"text": text, "type": kind, "value": stored, "format": number_format})
    return value


def _item(stored: Fields) -> Item:
    before = tuple(map(_version, stored["before"]))
    return Item(stored["place"], _version(stored["now"]), before, tuple(stored["rank"]))


def _version(stored: dict[str, Any]) -> Version:
    _move_cell_values(stored["fields"].get("meta", {}))
    if stored["result"]:
        stored["result"] = Inspection.from_record(stored["result"])
    return Version(**stored)


def _move_cell_values(meta: dict[str, Any]) -> None:
    """Put the cells of format 1 as they are kept now: their texts in place, and their values apart."""
    for texts in (meta.get("columns"), meta.get("unread")):
        if not isinstance(texts, dict):
            continue
        cells = {name: cell for name, cell in texts.items() if isinstance(cell, Cell)}
        if cells:
            texts |= {name: cell.text for name, cell in cells.items()}
            meta.setdefault(CELL_VALUES, {}).update(value_records(cells.items()))
