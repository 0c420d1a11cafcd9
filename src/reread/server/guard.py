"""What every request has to pass before a route sees it."""

import hmac
import re

from fastapi import HTTPException
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from reread.core import limits
from reread.server import is_loopback

_OPEN = ("/", "/docs", "/openapi.json")  # they hold nothing of anyone's, and the page asks for the token
_UPLOADS = ("/jobs", "/work/check", "/work/quiz")
_HOST = re.compile(r"(?:\[([^\]]+)\]|([^:]+))(?::\d+)?")
_HEADERS = [
    (b"x-content-type-options", b"nosniff"),
    (b"x-frame-options", b"DENY"),
    (b"cache-control", b"no-store"),
]


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self.app, self.token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        limit = limits.UPLOAD_BYTES if scope["path"] in _UPLOADS else limits.REQUEST_BYTES
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            if (received := received + len(message.get("body", b""))) > limit:
                raise _too_large(limit)  # a body in chunks does not say its size beforehand
            return message

        async def send_with_headers(message: Message) -> None:
            await send(
                {**message, "headers": [*message["headers"], *_HEADERS]} if "headers" in message else message
            )

        app = self.app
        if refusal := self._refusal(scope["path"], Headers(scope=scope), limit):
            app = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
        return await app(scope, receive_within_limit, send_with_headers)

    def _refusal(self, path: str, headers: Headers, limit: int) -> HTTPException | None:
        host = headers.get("host", "")
        # With no token, this is what stops a web page from reaching the server under a name of its own.
        if not self.token and not ((name := _HOST.fullmatch(host)) and is_loopback(name[1] or name[2])):
            return HTTPException(400, "The Host header has to be localhost or 127.0.0.1.")
        if not self.token and headers.get("origin", f"//{host}").partition("//")[2] != host:
            return HTTPException(403, "Pages from other sites may not use this server.")
        given = headers.get("authorization", "").removeprefix("Bearer ")
        if self.token and path not in _OPEN and not hmac.compare_digest(given.encode(), self.token.encode()):
            said = (
                "That token is wrong." if given else "Send this server's token: Authorization: Bearer TOKEN."
            )
            return HTTPException(401, said, {"WWW-Authenticate": "Bearer"})
        length = headers.get("content-length", "")
        return _too_large(limit) if length.isdecimal() and int(length) > limit else None


def _too_large(limit: int) -> HTTPException:
    return HTTPException(
        413, f"The body is over the limit of {limit >> 20} MB. Send less, or use the command."
    )
