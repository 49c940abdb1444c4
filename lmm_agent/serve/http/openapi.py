"""The routes, described in OpenAPI 3.1."""

from __future__ import annotations

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from lmm_agent.serve.http.wire import CALLER_KEY, CBOR, EVENTS, JSON, SHORTEST_CALLER_KEY

_Json = dict[str, Any]
_TEXT, _WHOLE, _TRUTH, _MAP = ({"type": n} for n in ("string", "integer", "boolean", "object"))
_KEY = {
    "name": CALLER_KEY,
    "in": "header",
    "description": "A secret of the caller's own, by which their memory is kept apart.",
    "schema": {**_TEXT, "minLength": SHORTEST_CALLER_KEY},
}


def description(personas: Sequence[str], root: str, *, has_token: bool) -> _Json:
    """``root`` is the path at which the app is mounted."""
    return {
        "openapi": "3.1.0",
        "info": {"title": ", ".join(personas), "version": version("lmm-agent")},
        "servers": [{"url": root or "/"}],
        "security": [{"token": []}] if has_token else [],
        "paths": _paths(),
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "schemas": _schemas({**_TEXT, "enum": list(personas)}),
        },
    }


def _paths() -> _Json:
    agents = _list(_object({"persona": _TEXT, "behavior": _TEXT}))
    health = _operation("health", "Whether the server is up.", {JSON: _object({"status": _TEXT})})
    ask = "Ask in English. A refusal has answered false, and says why."
    chat = "Ask as OpenAI's Chat Completions do."
    asks: dict[str, tuple[str, str, _Json, _Json]] = {
        "/ask": ("ask", ask, {JSON: _ref("Answer"), EVENTS: _TEXT}, {JSON: _ref("Question")}),
        "/rpc": ("rpc", "The methods ask and agents, in CBOR.", {CBOR: {}}, {CBOR: {}}),
        "/v1/chat/completions": ("chat", chat, {JSON: _MAP, EVENTS: _TEXT}, {JSON: _ref("Chat")}),
        "/mcp": ("mcp", "MCP over streamable HTTP.", {JSON: _MAP}, {JSON: _MAP}),
    }
    return {
        "/health": {"get": {**health, "security": []}},
        "/agents": {"get": _operation("agents", "The agents on offer.", {JSON: agents})},
        "/v1/models": {"get": _operation("models", "The agents, as models.", {JSON: _MAP})},
        **{path: {"post": _operation(*parts)} for path, parts in asks.items()},
    }


def _schemas(persona: _Json) -> _Json:
    place = {"type": ["integer", "null"]}
    span = {"source": _TEXT, "quote": _TEXT, "start": _WHOLE, "end": _WHOLE}
    question = {"question": _TEXT, "agent": persona, "conversation": _TEXT, "metadata": _MAP}
    table = _object({"header": _list(_TEXT), "rows": _list(_list({}))})
    message = _object({"role": _TEXT, "content": {"type": ["string", "array", "null"]}}, "role")
    answer = {
        "answered": _TRUTH,
        "text": _TEXT,
        "value": {},
        "table": {"anyOf": [table, {"type": "null"}]},
        "kind": _TEXT,
        "confidence": {"type": "number"},
        "evidence": _list(_ref("Evidence")),
        "related": _list(_ref("Evidence")),
        "artifacts": _list(_MAP),
        "trace": _list(_object({"kind": _TEXT, "summary": _TEXT, "data": _MAP})),
    }
    return {
        "Question": _object({**question, "resources": _list(_MAP)}, "question"),
        "Answer": _object(answer, *answer),
        "Evidence": _object({**span, "page": place, "line": place, "section": _TEXT}, *span),
        "Chat": _object(
            {"model": persona, "messages": _list(message), "stream": _TRUTH}, "messages"
        ),
        "Error": _object({"error": {"type": ["string", "object"]}}, "error"),
    }


def _operation(name: str, summary: str, reply: _Json, body: _Json | None = None) -> _Json:
    def content(schemas: _Json) -> _Json:
        return {"content": {kind: {"schema": schema} for kind, schema in schemas.items()}}

    responses = {
        "200": {"description": "The reply.", **content(reply)},
        "default": {"description": "Why there is none.", **content({JSON: _ref("Error")})},
    }
    asked = {"parameters": [_KEY], "requestBody": {"required": True, **content(body or {})}}
    return {
        "operationId": name,
        "summary": summary,
        **(asked if body else {}),
        "responses": responses,
    }


def _object(properties: _Json, *required: str) -> _Json:
    return {**_MAP, "properties": properties, "required": list(required)}


def _list(items: _Json) -> _Json:
    return {"type": "array", "items": items}


def _ref(name: str) -> _Json:
    return {"$ref": f"#/components/schemas/{name}"}
