"""What a request must pass before an agent hears of it."""

from __future__ import annotations

import hmac
import ipaddress
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from http import HTTPStatus
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import anyio

from lmm_agent.core.errors import LmmError

if TYPE_CHECKING:
    from starlette.requests import Request

MAX_BODY_BYTES = 4 << 20
BODY_SECONDS = 10.0


class RejectedError(LmmError):
    """A request that gets ``status`` and a reason in place of an answer."""

    def __init__(self, status: HTTPStatus, reason: str) -> None:
        super().__init__(reason)
        self.status = status


def is_loopback(host: str) -> bool:
    """Whether a host name or address can only mean this machine."""
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Gate:
    """Belongs to one event loop, as its count of running requests has no lock."""

    def __init__(self, token: str | None, concurrency: int) -> None:
        self._token = token and _digest(token)
        self._concurrency = concurrency
        self._running = 0

    def admit(self, request: Request) -> None:
        """Refuse a web page, and whoever lacks the token."""
        if "origin" in request.headers:
            raise RejectedError(HTTPStatus.FORBIDDEN, "Web pages may not use this server.")
        if self._token:
            scheme, _, given = request.headers.get("authorization", "").partition(" ")
            if not (
                hmac.compare_digest(_digest(given), self._token) and scheme.lower() == "bearer"
            ):
                reason = 'The token is missing or wrong. Send "Authorization: Bearer TOKEN".'
                raise RejectedError(HTTPStatus.UNAUTHORIZED, reason)
        # A page can point its own host name at this machine, but cannot know a token.
        elif not (_is_local_peer(request) and is_loopback(_host_asked_for(request))):
            reason = "Without a token, this server answers only to localhost."
            raise RejectedError(HTTPStatus.FORBIDDEN, reason)

    @contextmanager
    def turn(self) -> Iterator[None]:
        """A place among the running requests. There is no queue: a full server says so at once."""
        if self._running >= self._concurrency:
            reason = f"The server is busy with {self._concurrency} requests. Nothing was run."
            raise RejectedError(HTTPStatus.TOO_MANY_REQUESTS, reason)
        self._running += 1
        try:
            yield
        finally:
            self._running -= 1


async def read_body(request: Request, media_type: str) -> bytes:
    """The body, if it is of that type, small enough and sent promptly."""
    # A page can send a form or plain text anywhere without asking, but not these types.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != media_type:
        raise RejectedError(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, f"Send Content-Type: {media_type}.")
    announced = request.headers.get("content-length", "")
    _check_size(int(announced[:20]) if announced.isdecimal() else 0)
    body = bytearray()
    with anyio.move_on_after(BODY_SECONDS):
        async for chunk in request.stream():
            body += chunk
            _check_size(len(body))
        return bytes(body)
    reason = f"The body did not arrive within {BODY_SECONDS:g} seconds."
    raise RejectedError(HTTPStatus.REQUEST_TIMEOUT, reason)


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise RejectedError(HTTPStatus(413), f"The limit of a body is {MAX_BODY_BYTES:,} bytes.")


def _digest(token: str) -> bytes:
    """Digests are compared, so that not even the token's length shows in the time taken."""
    return sha256(token.strip().encode(errors="replace")).digest()


def _host_asked_for(request: Request) -> str:
    try:
        return urlsplit(f"//{request.headers.get('host', '')}").hostname or ""
    except ValueError:
        return ""


def _is_local_peer(request: Request) -> bool:
    """The app may be mounted in a server that listens on any address. A Unix socket has no peer."""
    return request.client is None or is_loopback(request.client.host)
