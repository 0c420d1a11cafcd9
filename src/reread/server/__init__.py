"""`reread serve`: one reader behind HTTP, with a page."""

import ipaddress
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import platformdirs

from reread.core import progress
from reread.core.errors import RereadError

_SHORTEST_TOKEN = 16


def listen(host: str, port: int, token: str | None) -> socket.socket:
    """Take the port. This comes before the model is loaded, so that a mistake costs no wait."""
    if token is not None and not (len(token) >= _SHORTEST_TOKEN and token.isascii() and token.isprintable()):
        raise RereadError(f"A token needs at least {_SHORTEST_TOKEN} characters, all of them plain ASCII.")
    if token is None and not is_loopback(host):
        raise RereadError(
            f"Other machines may reach {host}, so set a token in REREAD_TOKEN, or with --token."
        )
    try:
        listening = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        raise RereadError(f"Cannot listen on {host}, port {port}: {error}. Try another --port.") from error
    # Connections inherit it. Without it, a reply's body waits 40 ms for its headers to be acknowledged.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening


@contextmanager
def jobs_folder(given: Path | None) -> Iterator[Path]:
    """One server to a folder. If the usual one is taken, it is the next."""
    from filelock import FileLock, Timeout

    home = platformdirs.user_data_path("reread", appauthor=False)
    usual = (home / f"jobs-{number}".removesuffix("-1") for number in count(1))
    for folder in [given.expanduser()] if given else usual:
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)
            lock = FileLock(folder / "jobs.lock").acquire(timeout=0)
        except Timeout:
            continue
        except OSError as error:
            raise RereadError(
                f"Jobs cannot be kept in {folder} ({error.strerror}). Give another folder with --jobs."
            ) from error
        with lock:
            progress.say(f"Jobs are kept in {folder}.")
            yield folder
        return
    raise RereadError(f"Another server keeps its jobs in {given}. Pass another --jobs.")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def run(app: object, listening: socket.socket) -> None:
    import uvicorn

    host, port = listening.getsockname()[:2]
    progress.say(f"Serving at http://{f'[{host}]' if ':' in host else host}:{port}/. Ctrl-C stops it.")
    config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=5)  # type: ignore[arg-type]
    uvicorn.Server(config).run([listening])
