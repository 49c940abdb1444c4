"""What a request must pass before an agent hears of it."""

from __future__ import annotations

import hmac
import ipaddress
import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from hashlib import sha256
from http import HTTPStatus
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

import anyio

from lmm_agent.concurrency.threads import run_async
from lmm_agent.core.errors import LmmError

if TYPE_CHECKING:
    from starlette.requests import Request

MAX_BODY_BYTES = 4 << 20
BODY_SECONDS = 10.0
SIGN_IN_SECONDS = 10.0

SignIn = Callable[["Request"], str | Awaitable[str | None] | None]
"""Who sent a request, by the app's own login, or ``None`` if nobody is signed in."""

_log = logging.getLogger(__name__)


class Caller(NamedTuple):
    """Who sent a request. One who ``is_new`` has no login and brought no key."""

    name: str
    is_new: bool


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

    def __init__(self, token: str | None, concurrency: int, sign_in: SignIn | None = None) -> None:
        self._sign_in = sign_in
        self._token = token and _digest(token)
        self._concurrency = concurrency
        self._running = 0

    def admit(self, request: Request) -> None:
        """Refuse a web page, and whoever lacks the token."""
        if "origin" in request.headers and not (self._sign_in and _is_own_page(request)):
            raise RejectedError(HTTPStatus.FORBIDDEN, "Web pages may not use this server.")
        if self._token:
            scheme, _, given = request.headers.get("authorization", "").partition(" ")
            if not (
                hmac.compare_digest(_digest(given), self._token) and scheme.lower() == "bearer"
            ):
                reason = 'The token is missing or wrong. Send "Authorization: Bearer TOKEN".'
                raise RejectedError(HTTPStatus.UNAUTHORIZED, reason)
        # A page can point its own host name at this machine, but cannot know a token.
        elif self._sign_in is None and not (
            _is_local_peer(request) and is_loopback(_host_asked_for(request))
        ):
            reason = "Without a token, this server answers only to localhost."
            raise RejectedError(HTTPStatus.FORBIDDEN, reason)

    async def signed_in(self, request: Request) -> str | None:
        """The caller's name, or ``None`` if there is no login. It is never the local user's."""
        if self._sign_in is None:
            return None
        try:
            name = await run_async(partial(self._sign_in, request), timeout=SIGN_IN_SECONDS)
            if not (name is None or isinstance(name, str)):  # str(False) would be somebody
                raise TypeError(f"caller must return a str or None, not {type(name).__name__}")
        except Exception as error:
            if getattr(error, "status_code", None) in (401, 403):  # a framework's HTTPException
                name = None
            else:
                _log.exception("The caller function failed on a request.")
                reason = "Signing in failed. The server's log says why."
                raise RejectedError(HTTPStatus.INTERNAL_SERVER_ERROR, reason) from None
        if not name:
            raise RejectedError(HTTPStatus.UNAUTHORIZED, "Sign in first.")
        return str(name)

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


def _is_own_page(request: Request) -> bool:
    """A login may be a cookie, which a browser also sends for another site's page."""
    return request.headers["origin"].partition("://")[2] == request.headers.get("host")


def _host_asked_for(request: Request) -> str:
    try:
        return urlsplit(f"//{request.headers.get('host', '')}").hostname or ""
    except ValueError:
        return ""


def _is_local_peer(request: Request) -> bool:
    """The app may be mounted in a server that listens on any address. A Unix socket has no peer."""
    return request.client is None or is_loopback(request.client.host)
