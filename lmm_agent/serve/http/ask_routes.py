"""The server's own protocols: JSON, server-sent events, and CBOR in anda's envelope."""

from __future__ import annotations

import json
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from lmm_agent.core.answer import Answer
from lmm_agent.core.errors import UsageError
from lmm_agent.core.plain import plain_data
from lmm_agent.serve.http import wire
from lmm_agent.serve.http.answers import answer_to_data
from lmm_agent.serve.http.bounded import BoundedRunner, Event
from lmm_agent.serve.http.directory import Asked
from lmm_agent.serve.http.gate import Caller, RejectedError, read_body

if TYPE_CHECKING:
    from starlette.requests import Request
    from starlette.responses import Response


@dataclass(frozen=True, slots=True)
class AskRoutes:
    runner: BoundedRunner

    async def agents(self, request: Request, caller: Caller) -> Response:
        return wire.reply(self.runner.directory.listing())

    async def ask(self, request: Request, caller: Caller) -> Response:
        fields = wire.read_json(await read_body(request, wire.JSON))
        asked = self.runner.directory.read(fields, caller.name)
        if wire.EVENTS in request.headers.get("accept", "").lower():
            return self.runner.events(self._events(asked))
        answer = await self.runner.answer(asked)
        return wire.reply(await self.runner.written(asked, answer, _as_json))

    async def rpc(self, request: Request, caller: Caller) -> Response:
        """Once the envelope is open, a failure is an ``Err`` inside a reply of status 200."""
        method, arguments = wire.read_call(await read_body(request, wire.CBOR))
        try:
            reply: dict[str, Any] = {"Ok": await self._do(method, arguments, caller)}
        except (RejectedError, UsageError) as error:
            reply = {"Err": str(error)}
        return wire.reply(wire.write_cbor(reply), media_type=wire.CBOR)

    async def _do(self, method: str, arguments: list[Any], caller: Caller) -> bytes:
        match method, arguments:
            case "agents", []:
                return wire.write_cbor(self.runner.directory.listing())
            case "ask", [fields]:
                asked = self.runner.directory.read(fields, caller.name)
                answer = await self.runner.answer(asked)
                return await self.runner.written(asked, answer, _as_cbor)
        raise UsageError("The methods are ask, with one argument, and agents, with none.")

    async def _events(self, asked: Asked) -> AsyncGenerator[Event, None]:
        try:
            async with aclosing(self.runner.stream(asked)) as items:
                async for item in items:
                    if isinstance(item, Answer):
                        body = await self.runner.written(asked, item, _as_json)
                        yield {"event": "answer", "data": body.decode()}
                    else:
                        name = "text" if isinstance(item, str) else "step"
                        yield {"event": name, "data": json.dumps(plain_data(item))}
        except RejectedError as error:
            yield {"event": "error", "data": json.dumps({"error": str(error)})}


def _as_json(answer: Answer) -> bytes:
    return wire.write_json(answer.to_dict())


def _as_cbor(answer: Answer) -> bytes:
    return wire.write_cbor(answer_to_data(answer))
