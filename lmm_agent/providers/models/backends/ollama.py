"""Ollama's own chat API, the only one of its APIs in which the context window can be set.

Left to itself, Ollama uses a window of 4,096 tokens and drops what does not fit, the question
included, without a word. So each request names a window that holds it and forbids any cut.
"""

from __future__ import annotations

import json
import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from lmm_agent.core.answer import Usage
from lmm_agent.core.call import ToolCall
from lmm_agent.core.content import ContentPart, InlineData, Reasoning, Text, ToolOutput
from lmm_agent.core.message import Message
from lmm_agent.core.plain import plain_data
from lmm_agent.core.supervision import TextSink
from lmm_agent.core.tool import Tool
from lmm_agent.providers.models.backends import failures
from lmm_agent.providers.models.backends.chat import chat_body
from lmm_agent.providers.models.backends.endpoint import Endpoint, bearer
from lmm_agent.providers.models.backends.folding import OllamaFold
from lmm_agent.providers.models.config import ModelConfig
from lmm_agent.providers.models.markup import read_arguments
from lmm_agent.providers.models.reply import ModelError, Reply, unsendable
from lmm_agent.providers.models.transcript import output_text

_FIRST_WINDOW = 8_192
_WINDOW_OF_ANY_MODEL = 2_048
_LARGEST_WINDOW = 1 << 20  # for a model that does not state its own
_REPLY_TOKENS = 4_096
_IMAGE_TOKENS = 2_048
_MOST_OVERESTIMATE = 4

_BESIDE_OPTIONS = ("format", "keep_alive", "logprobs", "shift", "think", "top_logprobs", "truncate")
_PROSE = re.compile(r"[A-Za-z ]+")
_OVERFLOW = re.compile(r"exceed.*context|longer than.*context", re.IGNORECASE)


class Ollama:
    """The window doubles as needed and never shrinks, since each change reloads the model."""

    def __init__(self, config: ModelConfig) -> None:
        self._config = config
        self._chat = Endpoint(config, "/api/chat", OllamaFold)
        self._show = Endpoint(config, "/api/show")
        self._fields = _placed(config.request_fields())
        self._fixed_window: int | None = self._fields["options"].get("num_ctx")
        self._window = self._fixed_window or _FIRST_WINDOW
        self._trained_window: int | None = None

    async def complete(
        self, messages: Sequence[Message], tools: Sequence[Tool], live: TextSink | None = None
    ) -> Reply:
        body = self._body(messages, tools)
        size = _estimated_tokens(body)
        wanted = size + max(self._fields["options"].get("num_predict", _REPLY_TOKENS), 0)
        while True:
            window = await self._window_for(size, wanted)
            if size > _MOST_OVERESTIMATE * window:
                raise failures.overflow(self._config, window)
            if reply := await self._ask_within(window, body, live):
                return reply
            size = max(size, window)
            if await self._window_for(size, wanted := window + 1) == window:
                raise failures.overflow(self._config, window)

    def _body(self, messages: Sequence[Message], tools: Sequence[Tool]) -> dict[str, Any]:
        body = chat_body(self._config.model, messages, tools, _write)
        return body | {"truncate": False, "shift": False} | self._fields

    async def _ask_within(
        self, window: int, body: dict[str, Any], live: TextSink | None
    ) -> Reply | None:
        """``None`` if the window was too small. Older servers cut anyway, and then fill it."""
        sized = {**body, "options": {**body["options"], "num_ctx": window}}
        try:
            reply = await self._chat.ask(sized, bearer(self._config), _read, live)
        except ModelError as error:
            if _OVERFLOW.search(str(error)):
                return None
            raise
        read, written = reply.usage.input_tokens, reply.usage.output_tokens
        if read + written < window:
            return reply
        # A reply that ran on until it filled the window would only fill a larger one too.
        return replace(reply, finish_reason="length") if written > read else None

    async def _window_for(self, size: int, wanted: int) -> int:
        if size > _WINDOW_OF_ANY_MODEL and self._trained_window is None:
            self._trained_window = await self._look_up_window()
        most = self._trained_window or _LARGEST_WINDOW
        while self._fixed_window is None and self._window < min(wanted, most):
            self._window *= 2
        return min(self._window, most)

    async def _look_up_window(self) -> int:
        try:
            asked = {"model": self._config.model}
            return await self._show.ask(asked, bearer(self._config), _read_window)
        except ModelError as error:
            if error.cause != "404":  # if the model is missing, the next request says so
                raise
            return _LARGEST_WINDOW


def _placed(fields: dict[str, Any]) -> dict[str, Any]:
    """Settings where this API wants them. They may have their names from Chat Completions."""
    if "reasoning_effort" in fields:
        effort = fields.pop("reasoning_effort")
        fields.setdefault("think", effort != "none" and effort)
    if (shape := fields.pop("response_format", None)) and shape.get("type") != "text":
        fields.setdefault("format", shape.get("json_schema", {}).get("schema", "json"))
    if "max_tokens" in fields:
        fields.setdefault("num_predict", fields.pop("max_tokens"))
    if isinstance(fields.get("stop"), str):
        fields["stop"] = [fields["stop"]]
    beside = {name: fields.pop(name) for name in _BESIDE_OPTIONS if name in fields}
    given = fields.pop("options", {})
    return {**beside, "options": {**fields, **given}}


def _estimated_tokens(body: dict[str, Any]) -> int:
    """On the high side: three letters to a token, and one for each digit, sign or other byte."""
    images = sum(len(message.get("images", ())) for message in body["messages"])
    words = [
        {**message, "images": 0} if "images" in message else message for message in body["messages"]
    ]
    text = json.dumps([words, body.get("tools")], ensure_ascii=False)
    others = _PROSE.sub("", text)
    prose = len(text) - len(others)
    return prose // 3 + len(others.encode(errors="replace")) + images * _IMAGE_TOKENS


def _write(turn: Message) -> Iterator[dict[str, Any]]:
    message: dict[str, Any] = {}
    texts = []
    for part in turn.parts:
        match part:
            case Text():
                texts.append(part.text)
            case ToolOutput():
                call = {"tool_name": part.name, "tool_call_id": part.call_id}
                yield {"role": "tool", "content": output_text(part), **call}
            case ToolCall():
                function = {"name": part.name, "arguments": plain_data(part.arguments)}
                message.setdefault("tool_calls", []).append({"id": part.id, "function": function})
            case Reasoning():
                message["thinking"] = part.text
            case InlineData() if part.mime_type.startswith("image/"):
                message.setdefault("images", []).append(b64encode(part.data).decode())
            case _:
                raise unsendable(part)
    if texts or message:
        yield {"role": turn.role, "content": "\n\n".join(texts), **message}


def _read(data: Any) -> Reply:
    message, fault = data["message"], ""
    parts: list[ContentPart] = [Reasoning(message["thinking"])] if message.get("thinking") else []
    parts.append(Text(str(message.get("content") or "")))
    for call in message.get("tool_calls") or ():
        name = str(call["function"]["name"])
        try:
            arguments = read_arguments(call["function"].get("arguments"))
            parts.append(ToolCall(name, arguments, id=call.get("id")))
        except ValueError as error:
            fault = f"the arguments for {name} are not valid JSON ({error})"
    usage = Usage(
        input_tokens=int(data.get("prompt_eval_count") or 0),
        output_tokens=int(data.get("eval_count") or 0),
    )
    reason = str(data.get("done_reason") or "stop") if data.get("done") else ""
    return Reply(parts, finish_reason=reason, usage=usage, fault=fault)


def _read_window(data: Any) -> int:
    facts = data.get("model_info") or {}
    stated = [int(value) for name, value in facts.items() if name.endswith(".context_length")]
    return max(stated, default=_LARGEST_WINDOW)
