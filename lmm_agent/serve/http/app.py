"""The routes, as an ASGI app."""

from __future__ import annotations

import logging
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from http import HTTPStatus
from typing import TYPE_CHECKING, Any

import anyio

from lmm_agent.agents.agent import LmmAgent
from lmm_agent.core.answer import Answer
from lmm_agent.core.askable import Askable
from lmm_agent.core.disclosure import withholding_errors
from lmm_agent.core.errors import UsageError
from lmm_agent.core.extras import require_extra
from lmm_agent.serve.http import wire
from lmm_agent.serve.http.answers import answer_to_data
from lmm_agent.serve.http.desk import Desk
from lmm_agent.serve.http.gate import Gate, RejectedError, SignIn, read_body

if TYPE_CHECKING:
    from starlette.applications import Starlette
    from starlette.requests import Request
    from starlette.responses import Response

CONCURRENCY = 100
TIMEOUT_SECONDS = 120.0
MAX_CELLS = 1_000_000

_CELLS_ON_THE_LOOP = 2_000  # about as long to encode as a change of thread takes

_log = logging.getLogger(__name__)
_HEADERS = {
    HTTPStatus.UNAUTHORIZED: {"www-authenticate": "Bearer"},
    HTTPStatus.TOO_MANY_REQUESTS: {"retry-after": "1"},
}

_Handler = Callable[["Request", str], Awaitable[tuple[str, bytes]]]
_Writer = Callable[[Answer], bytes]


def http_app(
    *agents: Askable,
    token: str | None = None,
    caller: SignIn | None = None,
    concurrency: int = CONCURRENCY,
    timeout: float = TIMEOUT_SECONDS,
) -> Starlette:
    """An ASGI app that serves the agents.

    ``caller(request)`` is the app's own login: it gives the name of whoever is signed in, or
    ``None`` to turn them away. With neither it nor a ``token``, only loopback is answered.
    At most ``concurrency`` requests run at once, each for at most ``timeout`` seconds.
    """
    require_extra("server", "starlette", "cbor2", needed_by="Serving over HTTP")
    from starlette.applications import Starlette
    from starlette.responses import JSONResponse
    from starlette.routing import Route

    wire.check_token(token)
    if concurrency < 1 or not timeout > 0:
        raise UsageError("concurrency and timeout must be above 0.")
    if not (caller is None or callable(caller)):
        raise UsageError(f"caller must be a function from the request to a name, not {caller!r}.")
    service = _Service(Desk(agents), Gate(token, concurrency, caller), timeout)

    async def health(request: Request) -> Response:
        return JSONResponse({"status": "ok"})

    routes = [
        Route("/health", health),
        Route("/agents", service.guarded(service.agents)),
        Route("/ask", service.guarded(service.ask), methods=["POST"]),
        Route("/rpc", service.guarded(service.rpc), methods=["POST"]),
    ]
    return Starlette(routes=routes, lifespan=service.lifespan)


class _Service:
    def __init__(self, desk: Desk, gate: Gate, timeout: float) -> None:
        self._desk, self._gate, self._timeout = desk, gate, timeout

    @asynccontextmanager
    async def lifespan(self, app: Starlette) -> AsyncIterator[None]:
        """The agents' scheduled jobs fire while the server runs."""
        async with AsyncExitStack() as stack:
            for agent in self._desk.agents.values():
                if isinstance(agent, LmmAgent):
                    await stack.enter_async_context(agent.running())
            yield

    def guarded(self, handler: _Handler) -> Callable[[Request], Awaitable[Response]]:
        from starlette.requests import ClientDisconnect
        from starlette.responses import Response

        async def endpoint(request: Request) -> Response:
            # A caller who brings no key is a new one, and is told the key to come back with.
            key = request.headers.get(wire.CALLER_KEY) or secrets.token_urlsafe(24)
            try:
                self._gate.admit(request)
                with self._gate.turn():
                    name = await self._gate.signed_in(request)
                    media_type, body = await handler(request, name or wire.caller_of(key))
                headers = {} if name else {wire.CALLER_KEY: key}
                return Response(body, headers=headers, media_type=media_type)
            except (RejectedError, UsageError, ClientDisconnect) as error:
                status = error.status if isinstance(error, RejectedError) else HTTPStatus(400)
                body = wire.write_json({"error": str(error)})
                return Response(body, status, _HEADERS.get(status), wire.JSON)

        return endpoint

    async def agents(self, request: Request, caller: str) -> tuple[str, bytes]:
        return wire.JSON, wire.write_json(self._desk.listing())

    async def ask(self, request: Request, caller: str) -> tuple[str, bytes]:
        fields = wire.read_json(await read_body(request, wire.JSON))
        return wire.JSON, await self._answer(fields, caller, lambda a: wire.write_json(a.to_dict()))

    async def rpc(self, request: Request, caller: str) -> tuple[str, bytes]:
        """Once the envelope is open, a failure is an ``Err`` inside a reply of status 200."""
        method, arguments = wire.read_call(await read_body(request, wire.CBOR))
        try:
            reply: dict[str, Any] = {"Ok": await self._do(method, arguments, caller)}
        except (RejectedError, UsageError) as error:
            reply = {"Err": str(error)}
        return wire.CBOR, wire.write_cbor(reply)

    async def _do(self, method: str, arguments: list[Any], caller: str) -> bytes:
        match method, arguments:
            case "agents", []:
                return wire.write_cbor(self._desk.listing())
            case "ask", [fields]:
                return await self._answer(fields, caller, _as_cbor)
        raise UsageError("The methods are ask, with one argument, and agents, with none.")

    async def _answer(self, fields: Any, caller: str, write: _Writer) -> bytes:
        asked = self._desk.read(fields, caller)
        with anyio.move_on_after(self._timeout):
            try:
                with withholding_errors():
                    return await _written(_discreet(await self._desk.answer(asked)), write)
            except RejectedError:
                raise
            except Exception as error:  # its message may hold what no caller should see
                _log.exception("%s failed on a request.", asked.agent.persona)
                reason = f"The agent failed with {type(error).__name__}. The server's log says why."
                raise RejectedError(HTTPStatus.INTERNAL_SERVER_ERROR, reason) from None
        reason = f"There was no answer within {self._timeout:g} seconds. It may have had an effect."
        raise RejectedError(HTTPStatus.GATEWAY_TIMEOUT, reason)


def _discreet(answer: Answer) -> Answer:
    """If a hook had the last word, the results in the trace would give away what it took out."""
    if not (answer.trace and answer.trace[-1].kind == "hook"):
        return answer
    return replace(answer, trace=tuple(s for s in answer.trace if s.kind in ("model", "hook")))


def _as_cbor(answer: Answer) -> bytes:
    return wire.write_cbor(answer_to_data(answer))


async def _written(answer: Answer, write: _Writer) -> bytes:
    """A large table is written in a thread, so that the other callers are served meanwhile."""
    cells = 0 if answer.table is None else len(answer.table.header) * len(answer.table.rows)
    if cells > MAX_CELLS:
        raise _too_large(f"{cells:,} cells, and the limit is {MAX_CELLS:,}")
    is_small = cells <= _CELLS_ON_THE_LOOP
    body = write(answer) if is_small else await anyio.to_thread.run_sync(write, answer)
    if len(body) > wire.MAX_REPLY_BYTES:
        raise _too_large(f"{len(body):,} bytes, and the limit is {wire.MAX_REPLY_BYTES:,}")
    return body


def _too_large(size: str) -> RejectedError:
    reason = f"The request ran, but its answer has {size}. Ask for less at a time."
    return RejectedError(HTTPStatus.INTERNAL_SERVER_ERROR, reason)
