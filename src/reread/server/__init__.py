"""The server: one reader behind an HTTP API, with a page for the browser.

This module takes the port and the folder of jobs. It imports without the `serve` extra; app.py needs it.
"""

import ipaddress
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs

from reread.core import progress
from reread.core.errors import Remedy, RereadError

if TYPE_CHECKING:
    from fastapi import FastAPI

_MIN_TOKEN_CHARS = 16


def listen(host: str, port: int, token: str | None) -> socket.socket:
    """Take the port. This comes before the model is loaded, so that a mistake costs no wait."""
    if token is None:
        if not is_loopback(host):
            raise RereadError(
                f"Other machines may reach {host}, so set a token.",
                Remedy("Put it in REREAD_TOKEN, or pass {token}."),
            )
    elif len(token) < _MIN_TOKEN_CHARS or not (token.isascii() and token.isprintable()):
        raise RereadError(f"A token needs at least {_MIN_TOKEN_CHARS} characters, all of them plain ASCII.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listening = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise RereadError(
            f"Cannot listen on {host}, port {port}: {error}.", Remedy("Try another {port}.")
        ) from error
    # Connections inherit it. Without it, a reply's body waits 40 ms for its headers to be acknowledged.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening


@contextmanager
def jobs_folder(given: Path | None) -> Iterator[Path]:
    """Lock a folder for this server's jobs: the given one, or else the first default one that is free."""
    from filelock import FileLock, Timeout

    candidates = [given.expanduser()] if given else _default_folders()
    for folder in candidates:
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)
            lock = FileLock(folder / "jobs.lock").acquire(timeout=0)
        except Timeout:
            continue
        except OSError as error:
            raise RereadError(
                f"Jobs cannot be kept in {folder} ({error.strerror}).",
                Remedy("Give another folder with {jobs}."),
            ) from error
        with lock:
            progress.say(f"Jobs are kept in {folder}.")
            yield folder
        return
    raise RereadError(f"Another server keeps its jobs in {given}.", Remedy("Pass another {jobs}."))


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def run(app: "FastAPI", listening: socket.socket) -> None:
    """Serve the app until the process is interrupted."""
    import uvicorn

    host, port = listening.getsockname()[:2]
    if ":" in host:
        host = f"[{host}]"
    progress.say(f"Serving at http://{host}:{port}/. Ctrl-C stops it.")
    config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=5)
    uvicorn.Server(config).run([listening])


def _default_folders() -> Iterator[Path]:
    home = platformdirs.user_data_path("reread", appauthor=False)
    yield home / "jobs"
    for number in count(2):
        yield home / f"jobs-{number}"
