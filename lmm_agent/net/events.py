"""Responses that arrive event by event: server-sent events, or a line of JSON each."""

from __future__ import annotations

from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import aclosing

import httpx

OnEvent = Callable[[str], Awaitable[None]]

_EVENTS, _LINES = "text/event-stream", "application/x-ndjson"

HEADERS = {"Accept": f"{_EVENTS}, {_LINES}, application/json", "Accept-Encoding": "identity"}


def is_stream(response: httpx.Response) -> bool:
    kind = response.headers.get("content-type", "").lower()
    return response.status_code == httpx.codes.OK and kind.startswith((_EVENTS, _LINES))


async def read(
    response: httpx.Response, on_event: OnEvent, check_size: Callable[[int], None]
) -> None:
    """Hand on the data of each event. ``check_size`` is told the bytes so far, and may raise."""
    is_lines = response.headers["content-type"].lower().startswith(_LINES)
    async with aclosing(_bounded(response, check_size)) as chunks:
        async for data in _lines(chunks) if is_lines else _events(chunks):
            await on_event(data)


async def _bounded(
    response: httpx.Response, check_size: Callable[[int], None]
) -> AsyncGenerator[bytes, None]:
    size = 0
    async for chunk in response.aiter_raw():
        check_size(size := size + len(chunk))
        yield chunk


async def _events(chunks: AsyncIterator[bytes]) -> AsyncIterator[str]:
    from httpx_sse import EventSource

    source = EventSource(httpx.Response(200, headers={"content-type": _EVENTS}, content=chunks))
    async for event in source.aiter_sse():
        yield event.data


async def _lines(chunks: AsyncIterator[bytes]) -> AsyncIterator[str]:
    """Not httpx's lines, which also end at separators that JSON allows within a string."""
    rest = b""
    async for chunk in chunks:
        *lines, rest = (rest + chunk).split(b"\n")
        for line in lines:
            yield line.decode(errors="replace")
    yield rest.decode(errors="replace")
