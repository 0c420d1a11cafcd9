"""Jobs in SQLite. Each change is one transaction, so a server that is killed loses at most its last turn."""

import datetime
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
from reread.core.errors import RereadError, check_version
from reread.core.files import fingerprint
from reread.formats.tables.sheet import Valued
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
_MOMENTS = {kind.__name__: kind for kind in (datetime.datetime, datetime.date, datetime.time)}


class Store:
    """With no folder, it keeps them in memory."""

    def __init__(self, folder: Path | None) -> None:
        self.place = str(folder / FILE) if folder else ":memory:"
        self._turn = threading.Lock()
        with self._reading():
            if folder and not (folder / FILE).exists():
                (folder / FILE).touch(_PRIVATE)
            self._base = sqlite3.connect(self.place, check_same_thread=False)
            check_version(self.place, self._one("PRAGMA user_version") or FORMAT_VERSION, FORMAT_VERSION)
            if (verdict := self._one("PRAGMA integrity_check(1)")) != "ok":
                raise sqlite3.DatabaseError(verdict.splitlines()[-1])
            if self._one("SELECT name FROM sqlite_schema"):
                for job in self.jobs():  # nothing is written until those that will go on are known to open
                    if job.state == "running":
                        self.items(job)
            if folder:
                (folder / FILE).chmod(_PRIVATE)  # SQLite gives its journal the same mode
            self._base.executescript(_SETTINGS + _TABLES)

    def jobs(self) -> list[Job]:
        """Without their items."""
        return [Job(**json.loads(fields)) for (fields,) in self._base.execute("SELECT fields FROM jobs")]

    def add(self, job: Job, source: bytes) -> None:
        size = self._one("PRAGMA page_count") * self._one("PRAGMA page_size") + len(source)
        if self._one("SELECT count(*) FROM jobs") >= limits.JOBS or size > limits.JOBS_BYTES:
            raise RereadError(
                f"The server keeps up to {limits.JOBS:,} jobs and {limits.JOBS_BYTES >> 30} GB. "
                "Delete some first."
            )
        with self._writing():
            self._base.execute("INSERT INTO jobs VALUES (?, ?)", [job.id, _fields(job)])
            self._base.execute("INSERT INTO sources VALUES (?, ?)", [job.id, source])

    def source(self, job: Job) -> bytes:
        return self._one("SELECT data FROM sources WHERE job = ?", job.id) or b""

    def save(self, job: Job, numbers: Iterable[int] = ()) -> None:
        """Its own fields, and these of its items."""
        with self._writing():
            if not self._base.execute(
                "UPDATE jobs SET fields = ? WHERE id = ?", [_fields(job), job.id]
            ).rowcount:
                return  # it has been deleted
            texts: dict[str, str] = {}
            rows = [(job.id, n, json.dumps(_packed(job.items[n], texts), default=str)) for n in numbers]
            self._base.execute("DELETE FROM items WHERE job = ? AND number >= ?", [job.id, len(job.items)])
            self._base.executemany("REPLACE INTO items VALUES (?, ?, ?)", rows)
            shared = ((job.id, digest, json.dumps(text)) for text, digest in texts.items())
            self._base.executemany("INSERT OR IGNORE INTO texts VALUES (?, ?, ?)", shared)

    def items(self, job: Job) -> list[Item]:
        with self._reading():
            with self._turn:
                shared = self._base.execute(
                    "SELECT digest, text FROM texts WHERE job = ?", [job.id]
                ).fetchall()
                rows = self._base.execute(
                    "SELECT fields FROM items WHERE job = ? ORDER BY number", [job.id]
                ).fetchall()
            unpack = partial(_unpacked, texts={digest: json.loads(text) for digest, text in shared})
            return [_item(json.loads(fields, object_hook=unpack)) for (fields,) in rows]

    def delete(self, job: Job) -> None:
        with self._writing():
            self._base.execute("DELETE FROM jobs WHERE id = ?", [job.id])

    def _one(self, query: str, *values: object) -> Any:
        with self._turn:
            return next(iter(self._base.execute(query, values).fetchone() or ()), None)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with self._turn, self._base:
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
                f"{self.place} is damaged or cannot be opened ({error}). It has not been changed. "
                "Move it away, or pass another --jobs."
            ) from error


def _fields(job: Job) -> str:
    return json.dumps({name: getattr(job, name) for name in _STORED})


def _packed(value: Any, texts: dict[str, str]) -> Any:
    """As JSON, with a long text as its digest, and a cell with the value that it shows."""
    if isinstance(value, Valued) and value.value is not None:
        own = value.value
        stored = own.total_seconds() / 86_400 if isinstance(own, datetime.timedelta) else own
        return {"\0cell": [str(value), value.style, type(stored).__name__, stored]}
    if isinstance(value, str) and len(value) >= _SHARED_FROM:
        return {"\0text": texts.get(value) or texts.setdefault(value, fingerprint(value))}
    if isinstance(value, Inspection):
        return value.to_record()
    if isinstance(value, Item | Version):
        value = {name: getattr(value, name) for name in value.__dataclass_fields__}
    if isinstance(value, dict):
        return {name: _packed(own, texts) for name, own in value.items()}
    return [_packed(own, texts) for own in value] if isinstance(value, list | tuple) else value


def _unpacked(value: dict[str, Any], texts: dict[str, str]) -> Any:
    if value.keys() == {"\0cell"}:
        text, style, kind, stored = value["\0cell"]
        cell = Valued(text)
        cell.value = _MOMENTS[kind].fromisoformat(stored) if kind in _MOMENTS else stored
        cell.style, cell.looks = style, bytes(len(text))
        return cell
    return texts[value["\0text"]] if value.keys() == {"\0text"} else value


def _item(stored: dict[str, Any]) -> Item:
    now, *before = (
        Version(**own | {"result": own["result"] and Inspection.from_record(own["result"])})
        for own in (stored["now"], *stored["before"])
    )
    return Item(stored["place"], now, tuple(before), tuple(stored["rank"]))
