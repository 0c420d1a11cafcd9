"""JSON to and from a model server. Nothing is sent to any other address: no proxy, and no redirect."""

import json
from typing import Any

import urllib3

from reread.core.errors import RereadError, ServerError, excerpt
from reread.engines.http.api_keys import KEY_VARIABLE, key_for

_PATIENT = urllib3.Retry(
    total=6,
    backoff_factor=0.5,  # half a minute in all, unless Retry-After asks for more
    retry_after_max=300,
    status_forcelist={429, *range(500, 600)},
    allowed_methods=None,
    raise_on_status=False,
)
_TIMEOUT = urllib3.Timeout(connect=10, read=600)


class Refused(ServerError):
    """The server will not take this request, however often it is sent."""


class Connection:
    def __init__(self, url: str, at_once: int) -> None:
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
        self._key, self._variable = key_for(self.url)
        self._headers = {"Content-Type": "application/json"}
        self._headers |= {"Authorization": f"Bearer {self._key}"} if self._key else {}
        self._pool = urllib3.connection_from_url(self.url, maxsize=at_once, timeout=_TIMEOUT)
        self._retries = _PATIENT.new(connect=0)  # a server that was never there is not waited for

    def call(self, path: str, body: object = None) -> Any:
        method, sent = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        try:
            response = self._pool.urlopen(method, path, sent, self._headers, self._retries, redirect=False)
        except urllib3.exceptions.HTTPError as error:
            cause = getattr(error, "reason", error)
            raise ServerError(
                f"{self.url} does not answer ({self._said(cause.__cause__ or cause)}). Is it running?"
            ) from None
        self._retries = _PATIENT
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
            fault = (
                f"refuses the key in {self._variable}" if self._key else f"needs a key: set {self._variable}"
            )
            return ServerError(f"{self.url} {fault}.")
        if 300 <= status < 400:
            return ServerError(
                f"{self.url} redirects, and reread does not follow. Give the address that it leads to."
            )
        said = f"status {status}: {self._said(body.decode(errors='replace'))}"
        if status in _PATIENT.status_forcelist:
            return ServerError(f"{self.url} keeps failing ({said}). If it is overloaded, lower --requests.")
        return Refused(f"{self.url} refuses the request ({said}).")

    def _said(self, words: object) -> str:
        """A server may repeat the key, or send what a terminal would obey."""
        return excerpt(str(words).replace(self._key, "***") if self._key else str(words), 300)
