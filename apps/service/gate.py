"""What a request has to pass before any of its body is read."""

import hmac
import ipaddress
from dataclasses import dataclass
from urllib.parse import urlsplit

import anyio
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_FORM_BYTES = 20_000  # for the question and the form's own markup, beside the file
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}
_ADVICE = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}


@dataclass(frozen=True)
class Limits:
    upload_bytes: int = 25_000_000
    upload_seconds: float = 120  # a stalled upload gives up its place after this
    workers: int = 2
    queue: int = 32  # requests that are uploading, waiting or being answered


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


class Gate:
    """Only a POST does work or reveals anything, so the page, the schema and the health check stay open."""

    def __init__(self, app: ASGIApp, limits: Limits, token: str | None) -> None:
        self._app, self._limits, self._token = app, limits, token
        self._held = 0  # touched on the event loop only

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if scope["type"] != "http" or scope["method"] != "POST":
            return await self._app(scope, receive, send_guarded)
        if refusal := self._refusal(Headers(scope=scope)):
            status, why = refusal
            return await JSONResponse({"error": why}, status, _ADVICE.get(status))(scope, receive, send_guarded)
        self._held += 1
        try:
            await self._app(scope, self._bounded(receive), send_guarded)
        finally:
            self._held -= 1

    def _refusal(self, headers: Headers) -> tuple[int, str] | None:
        if self._token:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(given.encode("latin-1"), self._token.encode()):
                return 401, "this service needs its token, as Authorization: Bearer TOKEN"
        elif not _is_local(headers):
            return 403, "without a token, this service answers only its own page and programs on this machine"
        length = headers.get("content-length", "")
        if length.isdecimal() and int(length) > self._limits.upload_bytes + _FORM_BYTES:
            return self._too_large()
        if self._held >= self._limits.queue:
            return 429, "the queue is full; try again shortly"
        return None

    def _too_large(self) -> tuple[int, str]:
        return 413, f"the upload is over the limit of {self._limits.upload_bytes:,} bytes"

    def _bounded(self, receive: Receive) -> Receive:
        """Holds a body to its size and time even when it declares no length."""
        deadline, size, complete = anyio.current_time() + self._limits.upload_seconds, 0, False

        async def receive_bounded() -> Message:
            nonlocal size, complete
            if complete:  # only a disconnection can follow
                return await receive()
            try:
                with anyio.fail_after(deadline - anyio.current_time()):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(408, "the upload took too long") from None
            size, complete = size + len(message.get("body", b"")), not message.get("more_body")
            if size > self._limits.upload_bytes + _FORM_BYTES:
                raise HTTPException(*self._too_large())
            return message

        return receive_bounded


def _is_local(headers: Headers) -> bool:
    """Another site can make a browser post to loopback, but it cannot forge Host or Origin."""
    host = headers.get("host", "")
    try:
        origin = urlsplit(headers.get("origin", f"//{host}")).netloc
        return is_loopback(urlsplit(f"//{host}").hostname) and origin == host
    except ValueError:
        return False
