"""JSON to and from a model server. Nothing is sent to any other address: no proxy, and no redirect."""

import json
from typing import Any

import urllib3

from reread.core.errors import Remedy, RereadError, ServerError, excerpt
from reread.engines.http.api_keys import KEY_VARIABLE, key_for

_MAX_WAIT = 300  # seconds


class _Retry(urllib3.Retry):
    """Retries that heed Retry-After only up to a limit. urllib3 has a setting for that only from 2.6.3."""

    def parse_retry_after(self, retry_after: str) -> float:
        return min(super().parse_retry_after(retry_after), _MAX_WAIT)


_RETRIES = _Retry(
    total=6,
    backoff_factor=0.5,  # half a minute in all, unless Retry-After asks for more
    status_forcelist={429, *range(500, 600)},
    allowed_methods=None,
    raise_on_status=False,
)
_TIMEOUT = urllib3.Timeout(connect=10, read=600)


class Refused(ServerError):
    """The server will not take this request, however often it is sent."""


class Connection:
    """A pool of connections to one server, which retries a request while the server is busy."""

    def __init__(self, url: str, max_connections: int) -> None:
        try:
            parts = urllib3.util.parse_url(url)
        except urllib3.exceptions.LocationParseError:
            parts = urllib3.util.Url()
        # The address is stored with results, so it is not repeated here, and may hold no secret.
        if not parts.host or parts.auth or parts.query:
            raise RereadError(
                f"Give a server's address as http://HOST:PORT/v1. Its key, if any, goes in {KEY_VARIABLE}."
            )
        self.path = (parts.path or "").rstrip("/").removesuffix("/chat/completions") or "/v1"
        self.url = parts._replace(path=self.path, fragment=None).url
        self._key = key_for(self.url)
        self._headers = {"Content-Type": "application/json"}
        if self._key.secret:
            self._headers["Authorization"] = f"Bearer {self._key.secret}"
        self._pool = urllib3.connection_from_url(self.url, maxsize=max_connections, timeout=_TIMEOUT)
        self._retries = _RETRIES.new(connect=0)  # a server that was never there is not waited for

    def call(self, path: str, body: object = None) -> Any:
        """GET a path, or POST `body` to it, and return the JSON of the reply."""
        method = "GET" if body is None else "POST"
        data = None if body is None else json.dumps(body).encode()
        try:
            response = self._pool.urlopen(method, path, data, self._headers, self._retries, redirect=False)
        except urllib3.exceptions.HTTPError as error:
            cause = getattr(error, "reason", error)
            reason = self._quoted(str(cause.__cause__ or cause))
            raise ServerError(f"{self.url} does not answer ({reason}). Is it running?") from None
        self._retries = _RETRIES
        if response.status != 200:
            raise self._failure(response.status, response.data)
        try:
            return response.json()
        except ValueError:
            raise Refused(
                f"{self.url} does not reply in JSON. Is that its OpenAI-compatible address?"
            ) from None

    def _failure(self, status: int, body: bytes) -> ServerError:
        if status in (401, 403):
            if self._key.secret:
                return ServerError(f"{self.url} refuses the key in {self._key.variable}.")
            return ServerError(f"{self.url} needs a key: set {self._key.variable}.")
        if 300 <= status < 400:
            return ServerError(
                f"{self.url} redirects, and reread does not follow. Give the address that it leads to."
            )
        detail = f"status {status}: {self._quoted(body.decode(errors='replace'))}"
        if status in _RETRIES.status_forcelist:
            remedy = Remedy("If it is overloaded, lower {requests}.")
            return ServerError(f"{self.url} keeps failing ({detail}).", remedy)
        return Refused(f"{self.url} refuses the request ({detail}).")

    def _quoted(self, text: str) -> str:
        """A server's words, made safe to show. It may repeat the key, or send what a terminal would obey."""
        if self._key.secret:
            text = text.replace(self._key.secret, "***")
        return excerpt(text, 300)
