"""HTTP requests that are bounded in time and size, and go only where the guard allows."""

from __future__ import annotations

import ssl
import zlib
from base64 import b64encode
from collections.abc import Mapping
from contextlib import aclosing, closing, nullcontext, suppress
from dataclasses import dataclass, field
from email.message import Message
from enum import Enum, auto
from functools import cache, partial

import anyio
import httpx

from lmm_agent.core.errors import NetworkError
from lmm_agent.core.limits import MAX_FILE_BYTES
from lmm_agent.net import events
from lmm_agent.net.deadline import Deadline
from lmm_agent.net.events import OnEvent
from lmm_agent.net.guard import Address, Reach, Resolver, checked_addresses, reach, system_resolver
from lmm_agent.net.redaction import redact_url

_DEFAULT_PORTS = {"http": 80, "https": 443}
_DEFAULT_HEADERS = {"User-Agent": "lmm-agent", "Accept": "*/*", "Accept-Encoding": "gzip"}
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32
_FAILURES = (NetworkError, httpx.HTTPError, httpx.InvalidURL, UnicodeError)


class Failure(Enum):
    """Why there was no response, for a caller that must decide whether to try again."""

    REJECTED = auto()
    """By the guard or a limit, or as invalid. Another try would end the same way."""
    UNREACHABLE = auto()
    """No connection was made, so the server has seen nothing."""
    INTERRUPTED = auto()
    """By a timeout or a broken connection. The server may have acted on the request."""


class FetchError(NetworkError):
    """A request that gave no response. ``url`` holds no credentials."""

    def __init__(self, url: str, reason: str, failure: Failure = Failure.REJECTED) -> None:
        super().__init__(url, reason, failure)
        self.url = url
        self.reason = reason
        self.failure = failure

    def __str__(self) -> str:
        return f"Cannot fetch {self.url}: {self.reason}"


@dataclass(frozen=True, slots=True, kw_only=True)
class Response:
    """A complete response. ``url`` is where the redirects ended, without credentials."""

    url: str
    status: int
    headers: Mapping[str, str] = field(repr=False)
    content: bytes = field(repr=False)

    @property
    def media_type(self) -> str:
        """Such as ``text/html``, or empty if the server did not say."""
        return self.headers.get("content-type", "").partition(";")[0].strip().lower()

    @property
    def charset(self) -> str | None:
        message = Message()
        message["content-type"] = self.headers.get("content-type", "")
        return message.get_content_charset()


@dataclass(frozen=True, slots=True, kw_only=True)
class HttpClient:
    """The settings of a request. It keeps no state, so threads may share it.

    ``allow_private`` admits loopback and intranet addresses, and is for URLs that the user gave.
    Even then a public address cannot redirect to one. ``timeout`` bounds each wait and
    ``total_timeout`` the whole call, in seconds. ``max_bytes`` bounds the body, packed and
    unpacked. Proxy settings are ignored, since a proxy would look the host up again.
    """

    allow_private: bool = False
    timeout: float = 15.0
    total_timeout: float = 60.0
    max_bytes: int = MAX_FILE_BYTES
    max_redirects: int = 10
    resolver: Resolver = system_resolver
    transport: httpx.BaseTransport | None = None
    async_transport: httpx.AsyncBaseTransport | None = None

    def get(self, url: str, *, headers: Mapping[str, str] | None = None) -> Response:
        """Fetch ``url`` and return the response, whatever its status, or raise ``FetchError``.

        ``headers`` and the URL's own credentials are sent only to the origin of ``url``.
        """
        with Deadline(self.total_timeout) as deadline:
            try:
                return self._follow(httpx.URL(url.strip()), headers or {}, deadline)
            except _FAILURES as error:
                # Not chained: the library's own message may quote a password.
                raise self._error(url, error if deadline.remaining else TimeoutError()) from None

    async def post(
        self,
        url: str,
        content: bytes,
        *,
        headers: Mapping[str, str] | None = None,
        on_event: OnEvent | None = None,
    ) -> Response:
        """Send ``content`` once and return the response, or raise ``FetchError``.

        A redirect is returned and not followed, so the body goes to no other place. If the
        response is a stream, ``on_event`` gets each event as it comes, and the content is empty.
        """
        if on_event:
            headers = {**(headers or {}), **events.HEADERS}
        try:
            with anyio.fail_after(self.total_timeout):
                return await self._post(httpx.URL(url.strip()), content, headers or {}, on_event)
        except (*_FAILURES, TimeoutError) as error:
            raise self._error(url, error) from None

    async def _post(
        self, url: httpx.URL, content: bytes, headers: Mapping[str, str], on_event: OnEvent | None
    ) -> Response:
        _, host, port = _origin(url)
        check = partial(
            checked_addresses, host, port, self.resolver, allow_private=self.allow_private
        )
        *others, last = await anyio.to_thread.run_sync(check, abandon_on_cancel=True)
        sent = _request_headers(url, headers)
        given = self.async_transport
        async with nullcontext(given) if given else _async_transport() as transport:

            async def ask(address: Address) -> Response:
                request = _pinned("POST", url, address, sent, self.timeout, content)
                async with aclosing(await transport.handle_async_request(request)) as response:
                    self._check_announced_size(response)
                    if on_event and events.is_stream(response):
                        await events.read(response, on_event, self._check_size)
                        return self._complete(url, response, b"")
                    body = bytearray()
                    async for chunk in response.aiter_raw():
                        body += chunk
                        self._check_size(len(body))
                    return self._complete(url, response, bytes(body))

            for address in others:
                with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                    return await ask(address)
            return await ask(last)

    def _follow(self, url: httpx.URL, headers: Mapping[str, str], deadline: Deadline) -> Response:
        origin, allow_private = _origin(url), self.allow_private
        for _ in range(self.max_redirects + 1):
            _, host, port = here = _origin(url)
            addresses = checked_addresses(host, port, self.resolver, allow_private=allow_private)
            sent = _request_headers(url, headers if here == origin else {})
            with nullcontext(self.transport) if self.transport else _transport() as transport:
                address, response = self._send(transport, url, addresses, sent, deadline)
                with closing(response):
                    if not response.has_redirect_location:
                        return self._receive(url, response, deadline)
            allow_private = allow_private and reach(address) is Reach.PRIVATE
            url = url.join(response.headers["location"])
        raise NetworkError(f"it redirects more than {self.max_redirects} times")

    def _send(
        self,
        transport: httpx.BaseTransport,
        url: httpx.URL,
        addresses: list[Address],
        headers: httpx.Headers,
        deadline: Deadline,
    ) -> tuple[Address, httpx.Response]:
        """Ask the first address that accepts. The name is never looked up a second time."""

        def ask(address: Address) -> tuple[Address, httpx.Response]:
            timeout = min(self.timeout, _time_left(deadline))
            request = _pinned("GET", url, address, headers, timeout)
            request.extensions["trace"] = deadline.trace
            return address, transport.handle_request(request)

        for address in addresses[:-1]:
            try:
                return ask(address)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                continue
        return ask(addresses[-1])

    def _receive(self, url: httpx.URL, response: httpx.Response, deadline: Deadline) -> Response:
        self._check_announced_size(response)
        body = bytearray()
        for chunk in response.iter_raw():
            body += chunk
            self._check_size(len(body))
        _time_left(deadline)  # A body that the deadline cut short may look complete.
        return self._complete(url, response, bytes(body))

    def _complete(self, url: httpx.URL, response: httpx.Response, body: bytes) -> Response:
        content = self._unpack(body, response.headers.get("content-encoding", "").lower())
        return Response(
            url=redact_url(str(url)),
            status=response.status_code,
            headers=response.headers,
            content=content,
        )

    def _unpack(self, body: bytes, coding: str) -> bytes:
        """Decompress here, because httpx would put no bound on the result."""
        if coding in ("", "identity") or not body:
            return body
        if coding not in ("gzip", "x-gzip", "deflate"):
            raise NetworkError(f'the server compressed it as "{coding}", which was not asked for')
        unpacker = zlib.decompressobj(_GZIP_OR_ZLIB)
        try:
            content = unpacker.decompress(body, self.max_bytes + 1)
        except zlib.error:
            content = b""
        self._check_size(len(content))
        if not unpacker.eof:
            raise NetworkError("the compressed response is damaged")
        return content

    def _check_announced_size(self, response: httpx.Response) -> None:
        announced = response.headers.get("content-length", "")
        self._check_size(int(announced) if announced.isdecimal() else 0)

    def _check_size(self, size: int) -> None:
        if size > self.max_bytes:
            raise NetworkError(f"it is too large: the limit is {self.max_bytes:,} bytes")

    def _error(self, url: str, error: Exception) -> FetchError:
        unreached = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
        failure = Failure.UNREACHABLE if unreached else Failure.INTERRUPTED
        match error:
            case TimeoutError():
                reason = f"it timed out: the whole request may take {self.total_timeout:g} seconds"
            case httpx.TimeoutException():
                reason = f"it timed out: the server was silent for {self.timeout:g} seconds"
            case NetworkError():
                reason, failure = str(error), Failure.REJECTED
            case httpx.InvalidURL() | UnicodeError() | httpx.LocalProtocolError():
                reason = "the URL, a header or the target of a redirect is not valid"
                failure = Failure.REJECTED
            case _:
                reason = f"the connection failed ({str(error) or type(error).__name__})"
        return FetchError(redact_url(url), reason, failure)


def _pinned(
    method: str,
    url: httpx.URL,
    address: Address,
    headers: httpx.Headers,
    timeout: float,
    content: bytes | None = None,
) -> httpx.Request:
    """A request to the address that was checked. TLS still verifies the name in ``url``."""
    extensions = {
        "sni_hostname": url.raw_host.decode("ascii"),
        "timeout": httpx.Timeout(timeout).as_dict(),
    }
    target = url.copy_with(host=str(address), userinfo=b"")
    return httpx.Request(method, target, headers=headers, content=content, extensions=extensions)


def _origin(url: httpx.URL) -> tuple[str, str, int]:
    if url.scheme not in _DEFAULT_PORTS:
        raise NetworkError("only http and https URLs are fetched")
    port = _DEFAULT_PORTS[url.scheme] if url.port is None else url.port
    if not url.raw_host or not 0 < port < 1 << 16:
        raise httpx.InvalidURL("no host, or no such port")
    return url.scheme, url.raw_host.decode("ascii"), port


def _request_headers(url: httpx.URL, given: Mapping[str, str]) -> httpx.Headers:
    headers = httpx.Headers(_DEFAULT_HEADERS)
    if url.userinfo:
        secret = b64encode(f"{url.username}:{url.password}".encode()).decode("ascii")
        headers["Authorization"] = f"Basic {secret}"
    headers.update(given)
    headers["Host"] = url.netloc.decode("ascii")
    return headers


def _time_left(deadline: Deadline) -> float:
    if seconds := deadline.remaining:
        return seconds
    raise httpx.TimeoutException("the deadline passed")


def _transport() -> httpx.HTTPTransport:
    """A new pool for each hop: pools go by address, and two names may share one."""
    return httpx.HTTPTransport(verify=_tls_context())


def _async_transport() -> httpx.AsyncHTTPTransport:
    return httpx.AsyncHTTPTransport(verify=_tls_context())


@cache
def _tls_context() -> ssl.SSLContext:
    return httpx.create_ssl_context()
