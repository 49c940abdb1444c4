"""The routes, as an ASGI app."""

from __future__ import annotations

import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from http import HTTPStatus
from typing import TYPE_CHECKING

from lmm_agent.agents.agent import LmmAgent
from lmm_agent.core.askable import Askable
from lmm_agent.core.errors import UsageError
from lmm_agent.core.extras import require_extra
from lmm_agent.serve.http import wire
from lmm_agent.serve.http.ask_routes import AskRoutes
from lmm_agent.serve.http.bounded import BoundedRunner
from lmm_agent.serve.http.completions import Completions, error_body
from lmm_agent.serve.http.directory import AgentDirectory
from lmm_agent.serve.http.gate import Caller, Gate, RejectedError, SignIn
from lmm_agent.serve.http.mcp import Mcp
from lmm_agent.serve.http.openapi import description

if TYPE_CHECKING:
    from starlette.applications import Starlette
    from starlette.requests import Request
    from starlette.responses import Response
    from starlette.types import Receive, Scope, Send

CONCURRENCY = 100
TIMEOUT_SECONDS = 120.0

_NO_RETRY = {"x-should-retry": "false"}  # or OpenAI's clients would have the effects again
_HEADERS = {
    HTTPStatus.UNAUTHORIZED: {"www-authenticate": "Bearer"},
    HTTPStatus.TOO_MANY_REQUESTS: {"retry-after": "1"},
    HTTPStatus.INTERNAL_SERVER_ERROR: _NO_RETRY,
    HTTPStatus.GATEWAY_TIMEOUT: _NO_RETRY,
}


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
    require_extra("server", "starlette", "sse_starlette", "cbor2", needed_by="Serving over HTTP")
    from starlette.applications import Starlette
    from starlette.routing import Route

    wire.check_token(token)
    if concurrency < 1 or not timeout > 0:
        raise UsageError("concurrency and timeout must be above 0.")
    if not (caller is None or callable(caller)):
        raise UsageError(f"caller must be a function from the request to a name, not {caller!r}.")
    directory, gate = AgentDirectory(agents), Gate(token, concurrency, caller)
    runner = BoundedRunner(directory, timeout)
    own, completions, mcp = AskRoutes(runner), Completions(runner), Mcp(runner)

    async def health(request: Request) -> Response:
        return wire.reply({"status": "ok"})

    async def openapi(request: Request, caller: Caller) -> Response:
        root = request.scope.get("root_path", "")
        return wire.reply(description(list(directory.agents), root, has_token=token is not None))

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        """The agents' scheduled jobs fire while the server runs."""
        async with AsyncExitStack() as stack:
            for agent in agents:
                if isinstance(agent, LmmAgent):
                    await stack.enter_async_context(agent.running())
            yield

    guarded = [
        ("GET", "/agents", own.agents),
        ("POST", "/ask", own.ask),
        ("POST", "/rpc", own.rpc),
        ("GET", "/v1/models", completions.models),
        ("GET", "/v1/models/{model:path}", completions.model),
        ("POST", "/v1/chat/completions", completions.complete),
        ("POST", "/mcp", mcp.post),
        ("POST", "/mcp/{agent:path}", mcp.post),
        ("GET", "/openapi.json", openapi),
    ]
    routes = [
        Route(path, _Guarded(gate, handler, path.startswith("/v1/")), methods=[method])
        for method, path, handler in guarded
    ]
    return Starlette(routes=[Route("/health", health), *routes], lifespan=lifespan)


@dataclass(frozen=True, slots=True)
class _Guarded:
    """A route behind the gate, as an ASGI app, so that a stream keeps its turn until it ends."""

    gate: Gate
    handler: Callable[[Request, Caller], Awaitable[Response]]
    speaks_openai: bool

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        from starlette.requests import ClientDisconnect, Request

        request = Request(scope, receive)
        try:
            self.gate.admit(request)
            with self.gate.turn():
                response = await self._respond(request)
                if response.media_type == wire.EVENTS:
                    return await response(scope, receive, send)
        except (RejectedError, UsageError, ClientDisconnect) as error:
            status = error.status if isinstance(error, RejectedError) else HTTPStatus.BAD_REQUEST
            body = error_body(status, str(error)) if self.speaks_openai else {"error": str(error)}
            response = wire.reply(body, status)
            response.headers.update(_HEADERS.get(status, {}))
        return await response(scope, receive, send)

    async def _respond(self, request: Request) -> Response:
        if name := await self.gate.signed_in(request):
            return await self.handler(request, Caller(name, is_new=False))
        # A caller who brings no key is a new one, and is told the key to come back with.
        brought = request.headers.get(wire.CALLER_KEY)
        key = brought or secrets.token_urlsafe(24)
        response = await self.handler(request, Caller(wire.caller_of(key), is_new=not brought))
        response.headers[wire.CALLER_KEY] = key
        return response
