"""The keys of model servers. A key is sent to the one host that it is for."""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from reread.core.errors import RereadError
from reread.core.hub import is_url

KEY_VARIABLE = "REREAD_API_KEY"
KEYS_VARIABLE = "REREAD_API_KEYS"  # "ADDRESS=KEY ADDRESS=KEY". Where it is set, the other is not used


class ApiKey(NamedTuple):
    secret: str  # empty if there is none
    variable: str  # the environment variable that holds it, or would


def key_for(url: str) -> ApiKey:
    """The key that the environment has for a server."""
    listed = os.environ.get(KEYS_VARIABLE, "").split()
    if not listed:
        return _checked(ApiKey(os.environ.get(KEY_VARIABLE, "").strip(), KEY_VARIABLE))
    by_host = {}
    for entry in listed:
        address, _, secret = entry.partition("=")
        if not (is_url(address) and secret):  # the entry is not shown, since it may be a bare key
            raise RereadError(f"Write {KEYS_VARIABLE} as http://HOST:PORT=KEY, with a space between two.")
        by_host[_host(address)] = secret
    return _checked(ApiKey(by_host.get(_host(url), ""), KEYS_VARIABLE))


def check_one_host(models: Iterable[str]) -> None:
    """Refuse to send one key to several servers. Call this before any of them is contacted."""
    hosts = list(dict.fromkeys(_host(model) for model in models if is_url(model)))
    if len(hosts) < 2:
        return
    key = key_for(hosts[0])
    if key.secret and key.variable == KEY_VARIABLE:
        example = " ".join(f"{host}=KEY" for host in hosts)
        raise RereadError(
            f"{KEY_VARIABLE} does not say which of {len(hosts)} servers it is for, so it was sent to none. "
            f'Give each that needs one its own key: {KEYS_VARIABLE}="{example}".'
        )


def _host(url: str) -> str:
    """The scheme, host and port of an address, as the connection will read them."""
    import urllib3

    try:
        parts = urllib3.util.parse_url(url)
    except urllib3.exceptions.LocationParseError:
        raise RereadError("Give a server's address as http://HOST:PORT/v1.") from None
    default_port = 443 if parts.scheme == "https" else 80
    return f"{parts.scheme}://{parts.host}:{parts.port or default_port}"


def _checked(key: ApiKey) -> ApiKey:
    if not re.fullmatch("[ -~]*", key.secret):
        raise RereadError(f"{key.variable} has a character that no key has.")
    return key
