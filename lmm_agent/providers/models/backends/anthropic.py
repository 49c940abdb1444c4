"""Anthropic's Messages API, which MiniMax speaks too."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Sequence
from typing import Any

from lmm_agent.core.answer import Usage
from lmm_agent.core.call import ToolCall
from lmm_agent.core.content import ContentPart, InlineData, Reasoning, Text, ToolOutput, Unknown
from lmm_agent.core.message import Message
from lmm_agent.core.plain import plain_data
from lmm_agent.core.supervision import TextSink
from lmm_agent.core.tool import Tool
from lmm_agent.providers.models.backends.endpoint import Endpoint
from lmm_agent.providers.models.backends.folding import MessagesFold
from lmm_agent.providers.models.config import ModelConfig
from lmm_agent.providers.models.reply import Reply, unsendable
from lmm_agent.providers.models.transcript import alternating, output_text, tool_spec

_VERSION = "2023-06-01"


class Messages:
    def __init__(self, config: ModelConfig) -> None:
        self._config = config
        self._endpoint = Endpoint(config, "/v1/messages", MessagesFold)

    async def complete(
        self, messages: Sequence[Message], tools: Sequence[Tool], live: TextSink | None = None
    ) -> Reply:
        return await self._endpoint.ask(self._body(messages, tools), self._headers(), _read, live)

    def _body(self, messages: Sequence[Message], tools: Sequence[Tool]) -> dict[str, Any]:
        system, turns = alternating(messages)
        sent = [{"role": turn.role, "content": list(map(_write, turn.parts))} for turn in turns]
        body: dict[str, Any] = {"model": self._config.model, "messages": sent}
        if system:
            body["system"] = system
        if tools:
            body["tools"] = list(map(_tool, tools))
        return body | self._config.request_fields()

    def _headers(self) -> dict[str, str]:
        headers = {"anthropic-version": _VERSION}
        if key := self._config.key():
            headers["x-api-key"] = key
        return headers


def _tool(tool: Tool) -> dict[str, Any]:
    spec = tool_spec(tool)
    spec["input_schema"] = spec.pop("parameters")
    return spec


def _write(part: ContentPart) -> Any:
    match part:
        case Text():
            return {"type": "text", "text": part.text}
        case Reasoning():
            return {"type": "thinking", "thinking": part.text, "signature": part.signature or ""}
        case ToolCall():
            arguments = plain_data(part.arguments)
            return {"type": "tool_use", "id": part.id, "name": part.name, "input": arguments}
        case ToolOutput():
            return {
                "type": "tool_result",
                "tool_use_id": part.call_id,
                "content": output_text(part),
                "is_error": part.is_error,
            }
        case InlineData() if part.mime_type.startswith("image/"):
            data = b64encode(part.data).decode()
            source = {"type": "base64", "media_type": part.mime_type, "data": data}
            return {"type": "image", "source": source}
        case Unknown():
            return part.data
    raise unsendable(part)


def _read(data: Any) -> Reply:
    counts = data.get("usage") or {}
    fresh, written, cached = (
        int(counts.get(f"{kind}input_tokens") or 0)
        for kind in ("", "cache_creation_", "cache_read_")
    )
    usage = Usage(
        input_tokens=fresh + written + cached,
        output_tokens=int(counts.get("output_tokens") or 0),
        cached_tokens=cached,
    )
    blocks = data["content"]
    is_sound = all(isinstance(b.get("input"), dict) for b in blocks if b["type"] == "tool_use")
    return Reply(
        list(map(_read_block, blocks)),
        finish_reason=str(data.get("stop_reason") or ""),
        usage=usage,
        fault="" if is_sound else "the input of a tool call is not a JSON object",
    )


def _read_block(block: Any) -> ContentPart:
    match block:
        case {"type": "text", "text": str(text)}:
            return Text(text)
        case {"type": "thinking", "thinking": str(text)}:
            return Reasoning(text, signature=block.get("signature"))
        case {"type": "tool_use", "input": dict(arguments)}:
            return ToolCall(str(block["name"]), arguments, id=block.get("id"))
    return Unknown(block)
