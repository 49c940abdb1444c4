"""The handle on an MCP server that a program holds."""

from __future__ import annotations

import os
import shlex
import threading
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, Self

import anyio

from lmm_agent.core.errors import UsageError
from lmm_agent.core.tool import DEFAULT_TIMEOUT, Tool
from lmm_agent.net.redaction import redact_url
from lmm_agent.toolkit.mcp.sdk import McpError, require_sdk, sendable
from lmm_agent.toolkit.mcp.translation import local_names, result_schema, value_of

if TYPE_CHECKING:
    from mcp import types

    from lmm_agent.toolkit.mcp.connection import McpConnection, Transport


class McpServer:
    """An MCP server whose tools an agent can use. Open it with ``with`` or ``async with``.

    ``server`` is a streamable-HTTP URL, which takes ``headers``, or else a command, which takes
    ``env`` and ``cwd`` and is run without a shell. ``prefix`` goes before each tool's name.
    ``timeout`` is the seconds for a call, and ``connect_timeout`` for the server to start.
    """

    def __init__(
        self,
        server: str | Sequence[str | os.PathLike[str]],
        *,
        env: Mapping[str, str] | None = None,
        cwd: str | os.PathLike[str] | None = None,
        headers: Mapping[str, str] | None = None,
        prefix: str = "",
        timeout: float = DEFAULT_TIMEOUT,
        connect_timeout: float = 60.0,
    ) -> None:
        require_sdk()
        from lmm_agent.toolkit.mcp.connection import over_http, over_stdio

        for name, seconds in (("timeout", timeout), ("connect_timeout", connect_timeout)):
            if not (isinstance(seconds, int | float) and seconds > 0):
                raise UsageError(f"{name} must be seconds above 0, not {seconds!r}.")
        self._transport: Callable[[], Transport]
        if isinstance(server, str) and server.lower().startswith(("http://", "https://")):
            if env or cwd:
                raise UsageError("env and cwd are for a command. A URL takes headers.")
            self._label = redact_url(server)
            self._transport = partial(over_http, server, dict(headers or {}))
        else:
            if headers:
                raise UsageError("headers are for a URL. A command takes env and cwd.")
            words = _words(server)
            self._label = PurePath(words[0]).name  # its arguments may hold a key
            folder = None if cwd is None else os.fspath(cwd)
            self._transport = partial(over_stdio, words, dict(env or {}), folder)
        self._prefix, self._timeout, self._connect_timeout = prefix, timeout, connect_timeout
        self._connection: McpConnection | None = None
        self._closed = False
        self._lock = threading.Lock()

    def tools(self, *names: str) -> list[Tool]:
        """The tools with these names on the server, or all of them. Connects if it has to."""
        listed = {remote.name: remote for remote in self._connect().tools}
        if unknown := [name for name in names if name not in listed]:
            raise UsageError(
                f'The MCP server {self._label} has no tool "{unknown[0]}". '
                f"Its tools are: {', '.join(listed) or 'none'}."
            )
        local = local_names(list(listed), self._prefix)
        return [self._tool(listed[name], local[name]) for name in dict.fromkeys(names or listed)]

    def close(self) -> None:
        """End the session, and the server's process if there is one. ``with`` opens it anew."""
        with self._lock:
            connection, self._connection, self._closed = self._connection, None, True
        if connection is not None:
            connection.close()

    def __enter__(self) -> Self:
        self._closed = False
        self._connect()
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return await anyio.to_thread.run_sync(self.__enter__)

    async def __aexit__(self, *exc_info: object) -> None:
        with anyio.CancelScope(shield=True):
            await anyio.to_thread.run_sync(self.close)

    def __repr__(self) -> str:
        return f"McpServer({self._label!r})"

    def __getstate__(self) -> dict[str, Any]:
        """A copy makes a connection of its own, at its first call."""
        return {**vars(self), "_connection": None, "_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock())

    def _connect(self) -> McpConnection:
        from lmm_agent.toolkit.mcp.connection import McpConnection

        with self._lock:
            if self._closed:
                raise McpError(
                    f"The MCP server {self._label} is closed. Use its tools inside the with block."
                )
            if self._connection is None:
                self._connection = McpConnection(
                    self._label, self._transport, self._connect_timeout
                )
            return self._connection

    def _tool(self, remote: types.Tool, name: str) -> Tool:
        hints = remote.annotations
        read_only = bool(hints and hints.read_only_hint)
        is_destructive = not hints or hints.destructive_hint is not False  # the protocol's default
        return Tool.from_schema(
            name,
            remote.description or remote.title or "",
            remote.input_schema,
            partial(self._call, remote.name),
            read_only=read_only,
            confirm=is_destructive and not read_only,
            timeout=self._timeout,
            returns=result_schema(remote.output_schema),
        )

    async def _call(self, name: str, /, **arguments: Any) -> Any:
        connection = self._connection or await anyio.to_thread.run_sync(self._connect)
        return value_of(await connection.call(name, sendable(arguments)))


def _words(command: str | Sequence[str | os.PathLike[str]]) -> list[str]:
    try:
        words = (
            shlex.split(command) if isinstance(command, str) else [os.fspath(w) for w in command]
        )
    except (TypeError, ValueError):
        words = []
    if not words:
        raise UsageError('An MCP server is an http(s) URL, or a command: ["python", "server.py"].')
    return words
