"""OpenAI's Responses API, with nothing stored on the server.

An output item that is no text and no call, such as encrypted reasoning, is kept as
``Unknown({"item": ...})`` and sent back in its place.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from lmm_agent.core.answer import Usage
from lmm_agent.core.call import ToolCall
from lmm_agent.core.content import ContentPart, InlineData, Reasoning, Text, ToolOutput, Unknown
from lmm_agent.core.message import Message
from lmm_agent.core.plain import plain_data
from lmm_agent.core.supervision import TextSink
from lmm_agent.core.tool import Tool
from lmm_agent.providers.models.backends.chat import data_url
from lmm_agent.providers.models.backends.endpoint import Endpoint, bearer
from lmm_agent.providers.models.backends.folding import ResponsesFold
from lmm_agent.providers.models.config import ModelConfig
from lmm_agent.providers.models.markup import read_arguments, to_json
from lmm_agent.providers.models.reply import Reply, unsendable
from lmm_agent.providers.models.transcript import alternating, output_text, tool_spec

_NESTED = {"reasoning_effort": ("reasoning", "effort"), "verbosity": ("text", "verbosity")}


class Responses:
    def __init__(self, config: ModelConfig) -> None:
        self._config = config
        self._endpoint = Endpoint(config, "/responses", ResponsesFold)

    async def complete(
        self, messages: Sequence[Message], tools: Sequence[Tool], live: TextSink | None = None
    ) -> Reply:
        return await self._endpoint.ask(
            self._body(messages, tools), bearer(self._config), _read, live
        )

    def _body(self, messages: Sequence[Message], tools: Sequence[Tool]) -> dict[str, Any]:
        system, turns = alternating(messages)
        items = [item for turn in turns for part in turn.parts for item in _write(turn.role, part)]
        body: dict[str, Any] = {"model": self._config.model, "input": items, "store": False}
        if system:
            body["instructions"] = system
        if tools:  # a strict schema, the default here, would make every optional argument required
            body["tools"] = [{"type": "function", **tool_spec(t), "strict": False} for t in tools]
        return body | _renamed(self._config.request_fields())


def _renamed(fields: dict[str, Any]) -> dict[str, Any]:
    """Settings may have the names that Chat Completions gives them."""
    for name in ("max_completion_tokens", "max_tokens"):
        if name in fields:
            fields.setdefault("max_output_tokens", fields.pop(name))
    for name, (group, member) in _NESTED.items():
        if name in fields:
            fields[group] = {member: fields.pop(name), **fields.get(group, {})}
    return fields


def _write(role: str, part: ContentPart) -> Iterator[Any]:
    match part:
        case Text():
            yield {"role": role, "content": part.text}
        case ToolCall():
            arguments = to_json(plain_data(part.arguments))
            call = {"call_id": part.id, "name": part.name, "arguments": arguments}
            yield {"type": "function_call", **call}
        case ToolOutput():
            output = output_text(part)
            yield {"type": "function_call_output", "call_id": part.call_id, "output": output}
        case InlineData() if part.mime_type.startswith("image/"):
            image = {"type": "input_image", "image_url": data_url(part), "detail": "auto"}
            yield {"role": role, "content": [image]}
        case Unknown({"item": item}):
            yield item
        case Reasoning() | Unknown({"fields": _}):  # from before a change of protocol
            pass
        case _:
            raise unsendable(part)


def _read(data: Any) -> Reply:
    parts: list[ContentPart] = []
    fault = refusal = ""
    for item in data["output"]:
        if item["type"] == "function_call":
            try:
                arguments = read_arguments(item["arguments"])
                parts.append(ToolCall(str(item["name"]), arguments, id=item.get("call_id")))
            except ValueError as error:
                fault = f"the arguments for {item['name']} are not valid JSON ({error})"
        elif item["type"] == "message":
            refusal += "".join(block.get("refusal", "") for block in item["content"])
            parts.append(_read_message(item))
        # Nothing is stored, so the server would not know reasoning by its id alone.
        elif item["type"] != "reasoning" or item.get("encrypted_content") or item.get("content"):
            parts.append(Unknown({"item": item}))
    reason = "refusal" if refusal else _finish_reason(data)
    usage = _usage(data.get("usage") or {})
    return Reply(parts, finish_reason=reason, usage=usage, fault=fault, refusal=refusal)


def _read_message(item: Any) -> ContentPart:
    """Commentary is what the model says of its work on the way, and no part of its answer."""
    text = "".join(block["text"] for block in item["content"] if block["type"] == "output_text")
    if item.get("phase") == "commentary":
        return Unknown({"item": {"role": "assistant", "content": text, "phase": "commentary"}})
    return Text(text)


def _finish_reason(data: Any) -> str:
    status = str(data.get("status") or "")
    if status != "completed":
        return str((data.get("incomplete_details") or {}).get("reason") or status)
    has_only_commented = any(item.get("phase") == "commentary" for item in data["output"][-1:])
    return "commentary" if has_only_commented else status


def _usage(counts: Any) -> Usage:
    return Usage(
        input_tokens=int(counts.get("input_tokens") or 0),
        output_tokens=int(counts.get("output_tokens") or 0),
        cached_tokens=int((counts.get("input_tokens_details") or {}).get("cached_tokens") or 0),
    )
