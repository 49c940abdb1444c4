"""A live session with a server.

The SDK's session belongs to the task that opened it, while an agent is called from any number of
threads and event loops. So the session has a thread and a loop of its own, and calls go to it.
"""

from __future__ import annotations

import atexit
import sys
from collections.abc import AsyncIterator, Callable, Mapping
from concurrent.futures import CancelledError
from contextlib import AbstractAsyncContextManager, ExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Any

import anyio
import httpx2
from anyio.abc import TaskStatus
from anyio.from_thread import start_blocking_portal
from mcp import (
    Client,
    ConnectionClosedError,
    MCPError,
    SessionNotFoundError,
    StdioServerParameters,
    stdio_client,
    types,
)
from mcp.client.streamable_http import streamable_http_client

from lmm_agent.core.limits import MAX_FILE_BYTES
from lmm_agent.toolkit.mcp.sdk import McpError

Transport = AbstractAsyncContextManager[Any]


def over_stdio(words: list[str], env: Mapping[str, str], cwd: str | None) -> Transport:
    parameters = StdioServerParameters(command=words[0], args=words[1:], env=dict(env), cwd=cwd)
    # In a notebook sys.stderr has no descriptor for a child to inherit.
    return stdio_client(parameters, errlog=sys.__stderr__ or sys.stderr)


@asynccontextmanager
async def over_http(url: str, headers: Mapping[str, str]) -> AsyncIterator[Any]:
    # The callers keep the time. A proxy from the environment is ignored, as in every request.
    async with (
        httpx2.AsyncClient(headers=dict(headers), timeout=None, trust_env=False) as http,
        streamable_http_client(
            url,
            http_client=http,
            max_sse_event_size=MAX_FILE_BYTES,
            keep_open_on_network_error=True,
        ) as streams,
    ):
        yield streams


@dataclass(slots=True)
class _Session:
    """``ending`` closes it, once it is no longer current and its last call is back."""

    client: Client
    tools: list[types.Tool]
    ending: anyio.Event
    calls: int = 0


class McpConnection:
    """Making one opens it, and blocks for at most ``seconds``. ``tools`` is the server's list."""

    def __init__(self, label: str, transport: Callable[[], Transport], seconds: float) -> None:
        self._label, self._transport, self._seconds = label, transport, seconds
        with ExitStack() as stack:
            self._portal = stack.enter_context(start_blocking_portal())
            stack.callback(self._portal.call, self._portal.stop, True)
            self._renewing = self._portal.call(anyio.Lock)
            self._session = self._open()
            self._stack = stack.pop_all()
        self.tools = self._session.tools
        atexit.register(self.close)

    async def call(self, name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        """Call a tool from any event loop. If this is cancelled, the server is told."""
        try:
            pending = self._portal.start_task_soon(self._call, name, arguments)
            try:
                return await anyio.to_thread.run_sync(pending.result, abandon_on_cancel=True)
            finally:
                pending.cancel()
        except (ConnectionClosedError, CancelledError):
            raise McpError(
                f"The connection to the MCP server {self._label} was lost. "
                "The call may or may not have had its effect."
            ) from None
        except (MCPError, RuntimeError, ValueError) as error:  # the last two: a malformed result
            raise McpError(f"The MCP server {self._label} failed: {_reason(error)}.") from None

    def close(self) -> None:
        """End the session and wait for a server that was started to exit."""
        atexit.unregister(self.close)
        self._stack.close()

    async def _call(self, name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        session = self._session
        try:
            return await self._call_in(session, name, arguments)
        except SessionNotFoundError:  # the server turned the call away unread, so it may go again
            async with self._renewing:
                if self._session is session:
                    self._session = await anyio.to_thread.run_sync(self._open)
                    self._retire(session)
        return await self._call_in(self._session, name, arguments)

    async def _call_in(
        self, session: _Session, name: str, arguments: dict[str, Any]
    ) -> types.CallToolResult:
        session.calls += 1
        try:
            return await session.client.call_tool(name, arguments)
        finally:
            session.calls -= 1
            self._retire(session)

    def _retire(self, session: _Session) -> None:
        if session is not self._session and not session.calls:
            session.ending.set()

    def _open(self) -> _Session:
        try:
            session: _Session = self._portal.start_task(self._hold)[1]
        except Exception as error:
            cause = _first(error)
            late = isinstance(cause, TimeoutError)
            reason = f"it did not answer in {self._seconds:g} s" if late else _reason(cause)
            raise McpError(f"Cannot connect to the MCP server {self._label}: {reason}.") from None
        return session

    async def _hold(self, *, task_status: TaskStatus[_Session]) -> None:
        with anyio.fail_after(self._seconds) as opening:
            async with Client(self._transport()) as client:
                session = _Session(client, await _all_tools(client), anyio.Event())
                opening.deadline = float("inf")
                task_status.started(session)
                await session.ending.wait()


async def _all_tools(client: Client) -> list[types.Tool]:
    """A cursor is opaque, so even "" leads on. One that comes again would lead in a circle."""
    tools: dict[str, types.Tool] = {}
    cursor: str | None = None
    followed: set[str | None] = set()
    while cursor not in followed:
        followed.add(cursor)
        page = await client.list_tools(cursor=cursor)
        tools |= {tool.name: tool for tool in page.tools}
        cursor = page.next_cursor
    return list(tools.values())


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def _reason(error: BaseException) -> str:
    return str(error).rstrip(".") or type(error).__name__
