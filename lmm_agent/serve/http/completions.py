"""OpenAI's Chat Completions protocol, in which each agent is a model."""

from __future__ import annotations

import json
import os
import re
import time
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from functools import partial
from http import HTTPStatus
from typing import TYPE_CHECKING, Any

from lmm_agent.agents.streaming import RETRACT
from lmm_agent.core.answer import Answer, Evidence
from lmm_agent.core.errors import UsageError
from lmm_agent.core.message import Message
from lmm_agent.core.plain import plain_data
from lmm_agent.display.excerpts import CLOSEST, distinct_places, excerpt
from lmm_agent.serve.http import wire
from lmm_agent.serve.http.bounded import BoundedRunner, Event
from lmm_agent.serve.http.chats import Chat, Chats
from lmm_agent.serve.http.directory import Asked
from lmm_agent.serve.http.gate import Caller, RejectedError, read_body

if TYPE_CHECKING:
    from starlette.requests import Request
    from starlette.responses import Response

_TAKEN_BACK = "\n\n(The text above is not the answer.)\n\n"
_SHOWN_PASSAGES = 3
_CODES = {401: "invalid_api_key", 404: "model_not_found", 429: "rate_limit_exceeded"}


def error_body(status: HTTPStatus, reason: str) -> dict[str, Any]:
    """A failure as OpenAI's clients read it."""
    kind = "server_error" if status >= HTTPStatus.INTERNAL_SERVER_ERROR else "invalid_request_error"
    return {"error": {"message": reason, "type": kind, "param": None, "code": _CODES.get(status)}}


@dataclass(frozen=True, slots=True)
class _Turn:
    asked: Asked
    chat: Chat
    head: dict[str, Any]


class Completions:
    def __init__(self, runner: BoundedRunner) -> None:
        self._runner = runner
        self._chats = Chats()
        self._started = int(time.time())

    async def models(self, request: Request, caller: Caller) -> Response:
        listed = list(map(self._model, self._runner.directory.agents))
        return wire.reply({"object": "list", "data": listed})

    async def model(self, request: Request, caller: Caller) -> Response:
        agent = self._runner.directory.agent(request.path_params["model"])
        return wire.reply(self._model(agent.persona))

    async def complete(self, request: Request, caller: Caller) -> Response:
        fields = _checked(wire.read_json(await read_body(request, wire.JSON)))
        turn = await self._begin(fields, caller)
        if fields.get("stream"):
            has_usage = bool((fields.get("stream_options") or {}).get("include_usage"))
            return self._runner.events(self._chunks(turn, has_usage=has_usage))
        answer = await self._runner.answer(turn.asked)
        content = answer.text + _sources(answer)
        await self._keep(turn, answer, content)
        message = {"role": "assistant", "content": content, "refusal": None}
        choice = {"index": 0, "message": message, "finish_reason": _finish(answer)}
        whole = {"choices": [choice], "usage": _usage(answer), "lmm_agent": _details(answer)}
        data = {**turn.head, "object": "chat.completion", **whole}
        bare = replace(answer, table=None)
        return wire.reply(
            await self._runner.written(turn.asked, bare, lambda _: wire.write_json(data))
        )

    async def _keep(self, turn: _Turn, answer: Answer, content: str) -> None:
        keep = partial(self._chats.keep, turn.chat, answer, content)
        await self._runner.bounded(turn.asked.agent.persona, keep)

    def _model(self, persona: str) -> dict[str, Any]:
        return {"id": persona, "object": "model", "created": self._started, "owned_by": "lmm-agent"}

    async def _begin(self, fields: dict[str, Any], caller: Caller) -> _Turn:
        agent, said = (
            self._runner.directory.agent(fields.get("model")),
            _messages(fields["messages"]),
        )
        chat = await self._runner.bounded(
            agent.persona, partial(self._chats.resume, agent, caller, said)
        )
        given = {"question": said[-1].text, "agent": agent.persona}
        asked = self._runner.directory.read(
            {**given, "metadata": fields.get("metadata")}, chat.caller
        )
        asked = replace(asked, request=replace(asked.request, conversation=chat.conversation))
        head = {"id": f"chatcmpl-{os.urandom(12).hex()}", "created": int(time.time())}
        return _Turn(asked, chat, {**head, "model": agent.persona})

    async def _chunks(self, turn: _Turn, *, has_usage: bool) -> AsyncGenerator[Event, None]:
        def chunk(delta: dict[str, str], finish: str | None = None, **more: Any) -> Event:
            choices = [{"index": 0, "delta": delta, "finish_reason": finish}]
            data = {**turn.head, "object": "chat.completion.chunk", "choices": choices, **more}
            return {"data": json.dumps(data)}

        sent: list[str] = []
        yield chunk({"role": "assistant", "content": ""})
        try:
            async with aclosing(self._runner.stream(turn.asked)) as items:
                async for item in items:
                    if text := _text_of(item):
                        sent.append(text)
                        yield chunk({"content": text})
                    if isinstance(item, Answer):
                        await self._keep(turn, item, "".join(sent))
                        yield chunk({}, _finish(item), lmm_agent=_details(item))
                        if has_usage:
                            yield chunk({}, choices=[], usage=_usage(item))
        except RejectedError as error:
            yield {"data": json.dumps(error_body(error.status, str(error)))}
        yield {"data": "[DONE]"}


def _checked(fields: Any) -> dict[str, Any]:
    """Settings for sampling mean nothing here. Those that promise a shape cannot be kept."""
    if not isinstance(fields, dict) or not isinstance(fields.get("messages"), list):
        raise UsageError('Send an object with a list of "messages".')
    kinds = {"model": str, "stream": bool, "stream_options": dict, "response_format": dict}
    for name, kind in {**kinds, "metadata": dict}.items():
        if not isinstance(fields.get(name), kind | None):
            raise UsageError(f'"{name}" must be a {kind.__name__}.')
    if fields.get("n") not in (None, 1):
        raise UsageError('There is one answer to a request, so "n" must be 1.')
    if (fields.get("response_format") or {}).get("type", "text") != "text":
        raise UsageError('Replies are text, so leave out "response_format".')
    if fields.get("tool_choice") not in (None, "auto", "none"):
        raise UsageError("An agent calls its own tools, and cannot be made to call a client's.")
    return fields


def _messages(given: list[Any]) -> list[Message]:
    """What the user and the agent said. A client's instructions are not the agent's."""
    if not all(isinstance(m, dict) and isinstance(m.get("role"), str) for m in given):
        raise UsageError('Each message is an object with a "role".')
    said = [m for m in given if m["role"] not in ("system", "developer")]
    if not said or said[-1]["role"] != "user":
        raise UsageError("The last message must be the user's.")
    kept = (m for m in said if m["role"] in ("user", "assistant"))
    return [Message(m["role"], _content(m.get("content"), is_last=m is said[-1])) for m in kept]


def _content(content: Any, *, is_last: bool) -> str:
    if isinstance(content, str | None):
        return content or ""
    if not isinstance(content, list) or not all(isinstance(part, dict) for part in content):
        raise UsageError('"content" is a str or a list of parts.')
    texts = [part["text"] for part in content if isinstance(part.get("text"), str)]
    if is_last and len(texts) < len(content):
        raise UsageError("Only text is read. Ingest a file on the server, and then ask about it.")
    return "\n".join(texts)


def _text_of(item: object) -> str:
    if isinstance(item, Answer):
        return _sources(item)
    return item if isinstance(item, str) else _TAKEN_BACK if item is RETRACT else ""


def _sources(answer: Answer) -> str:
    """What follows the text, in Markdown."""
    if not answer.answered:
        closest = answer.related[:_SHOWN_PASSAGES]
        return _listed(CLOSEST, [f"{_place(e)}: {_code(excerpt(e.quote))}" for e in closest])
    places = () if answer.kind == "memory" else distinct_places(answer.evidence)
    by = f"\n\nAnswered by {_code(answer.model)}" if answer.is_fallback else ""
    return by + _listed("Sources", list(map(_place, places)))


def _listed(heading: str, items: Sequence[str]) -> str:
    return "\n- ".join([f"\n\n{heading}:", *items]) if items else ""


def _place(evidence: Evidence) -> str:
    return _code(evidence.location)


def _code(text: str | None) -> str:
    """A code span, in which nothing is a link, an image or a tag."""
    text = " ".join((text or "").split())
    longest = max(map(len, re.findall("`+", text)), default=0)
    return f"{'`' * (longest + 1)} {text} {'`' * (longest + 1)}" if longest else f"`{text}`"


def _finish(answer: Answer) -> str:
    if any(step.kind == "truncated" for step in answer.trace):
        return "length"
    return "content_filter" if answer.kind == "blocked" else "stop"


def _usage(answer: Answer) -> dict[str, int]:
    read, written = answer.usage.input_tokens, answer.usage.output_tokens
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


def _details(answer: Answer) -> dict[str, Any]:
    names = ("answered", "kind", "confidence", "model", "evidence", "related")
    return {name: plain_data(getattr(answer, name)) for name in names}
