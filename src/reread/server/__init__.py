"""`reread serve`: one reader behind HTTP, with a page."""

import ipaddress
import socket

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
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise RereadError(f"Cannot listen on {host}, port {port}: {error}. Try another --port.") from error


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
