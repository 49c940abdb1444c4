"""MCP over streamable HTTP. It keeps no sessions, so it also works in a mounted app."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from http import HTTPStatus
from typing import TYPE_CHECKING, Any

from lmm_agent.agents.agent import LmmAgent
from lmm_agent.core.callers import serving
from lmm_agent.core.request import Request as Served
from lmm_agent.serve.http import wire
from lmm_agent.serve.http.bounded import BoundedRunner
from lmm_agent.serve.http.gate import Caller, RejectedError, read_body
from lmm_agent.serve.mcp import mcp_server
from lmm_agent.toolkit.mcp.sdk import require_sdk

if TYPE_CHECKING:
    from starlette.requests import Request
    from starlette.responses import Response
    from starlette.types import Message


@dataclass(frozen=True, slots=True)
class Mcp:
    runner: BoundedRunner

    async def post(self, request: Request, caller: Caller) -> Response:
        require_sdk()
        from mcp import MCPError, types
        from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

        agent = self.runner.directory.agent(request.path_params.get("agent"))
        if not isinstance(agent, LmmAgent):
            raise RejectedError(HTTPStatus.NOT_FOUND, f"{agent.persona} is not a local agent.")

        async def within(job: Callable[[], Awaitable[Any]]) -> Any:
            try:
                with serving(Served("", persona="", behavior="", caller=caller.name)):
                    return await self.runner.bounded(agent.persona, job)
            except RejectedError as error:
                raise MCPError(types.INTERNAL_ERROR, str(error)) from None

        unread = [{"type": "http.request", "body": await read_body(request, wire.JSON)}]
        sent: list[Message] = []

        async def receive() -> Message:
            return unread.pop() if unread else await request.receive()

        async def send(message: Message) -> None:
            sent.append(message)

        server = mcp_server(agent, within, is_remote=True)
        manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
        async with manager.run():
            await manager.handle_request(request.scope, receive, send)
        return _response(sent)


def _response(sent: list[Message]) -> Response:
    body = b"".join(message.get("body", b"") for message in sent)
    if len(body) > wire.MAX_REPLY_BYTES or not sent:
        reason = f"The request ran, but its reply is lost or over {wire.MAX_REPLY_BYTES:,} bytes."
        raise RejectedError(HTTPStatus.INTERNAL_SERVER_ERROR, reason)
    response = wire.reply(body, sent[0]["status"])
    response.raw_headers = list(sent[0]["headers"])
    return response
