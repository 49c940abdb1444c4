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
from typing import Any

import anyio
import httpx2
from anyio.abc import TaskStatus
from anyio.from_thread import start_blocking_portal
from mcp import Client, ConnectionClosedError, MCPError, StdioServerParameters, stdio_client, types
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


class Connection:
    """Making one opens it, and blocks for at most ``seconds``. ``tools`` is the server's list."""

    def __init__(self, label: str, transport: Callable[[], Transport], seconds: float) -> None:
        self._label = label
        self.tools: list[types.Tool] = []
        with ExitStack() as stack:
            self._portal = stack.enter_context(start_blocking_portal())
            stack.callback(self._portal.call, self._portal.stop, True)
            try:
                self._client: Client = self._portal.start_task(self._hold, transport, seconds)[1]
            except Exception as error:
                cause = _first(error)
                late = isinstance(cause, TimeoutError)
                reason = f"it did not answer in {seconds:g} s" if late else _reason(cause)
                raise McpError(f"Cannot connect to the MCP server {label}: {reason}.") from None
            self._stack = stack.pop_all()
        atexit.register(self.close)

    async def call(self, name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        """Call a tool from any event loop. If this is cancelled, the server is told."""
        try:
            pending = self._portal.start_task_soon(self._client.call_tool, name, arguments)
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

    async def _hold(
        self, transport: Callable[[], Transport], seconds: float, *, task_status: TaskStatus[Client]
    ) -> None:
        with anyio.fail_after(seconds) as opening:
            async with Client(transport()) as client:
                page = await client.list_tools()
                self.tools += page.tools
                while page.next_cursor:
                    page = await client.list_tools(cursor=page.next_cursor)
                    self.tools += page.tools
                opening.deadline = float("inf")
                task_status.started(client)
                await anyio.sleep_forever()


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def _reason(error: BaseException) -> str:
    return str(error).rstrip(".") or type(error).__name__
