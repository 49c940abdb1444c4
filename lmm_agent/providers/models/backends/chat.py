"""OpenAI's Chat Completions, which most other servers speak too.

What a server adds is kept as ``Unknown`` and sent back in its place: ``{"fields": ...}`` on the
message, ``{"fields": ..., "call": INDEX}`` on a call, and ``{"block": ...}`` in the content.
"""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from lmm_agent.core.answer import Usage
from lmm_agent.core.call import ToolCall
from lmm_agent.core.content import ContentPart, InlineData, Reasoning, Text, ToolOutput, Unknown
from lmm_agent.core.message import Message
from lmm_agent.core.plain import plain_data
from lmm_agent.core.supervision import TextSink
from lmm_agent.core.tool import Tool
from lmm_agent.providers.models.backends import failures
from lmm_agent.providers.models.backends.endpoint import Endpoint, bearer
from lmm_agent.providers.models.backends.folding import ChatFold
from lmm_agent.providers.models.config import ModelConfig
from lmm_agent.providers.models.markup import read_arguments, to_json
from lmm_agent.providers.models.reply import Reply, unsendable
from lmm_agent.providers.models.transcript import alternating, output_text, tool_spec

_MESSAGE_FIELDS = frozenset({"role", "content", "tool_calls", "reasoning_content", "refusal"})
_CALL_FIELDS = frozenset({"id", "type", "function", "index"})
_USUAL_WINDOWS = [2**n for n in range(11, 18)]
_WINDOW_SLACK = 8


class ChatCompletions:
    def __init__(self, config: ModelConfig) -> None:
        self._config = config
        self._endpoint = Endpoint(config, "/chat/completions", ChatFold)

    async def complete(
        self, messages: Sequence[Message], tools: Sequence[Tool], live: TextSink | None = None
    ) -> Reply:
        body = self._body(messages, tools)
        if live and "stream_options" not in self._config.settings:
            body["stream_options"] = {"include_usage": True}
        reply = await self._endpoint.ask(body, bearer(self._config), _read, live)
        if _was_cut(messages, read := reply.usage.input_tokens):
            raise failures.overflow(self._config, read)
        return reply

    def _body(self, messages: Sequence[Message], tools: Sequence[Tool]) -> dict[str, Any]:
        body = chat_body(self._config.model, messages, tools, _write)
        return body | self._config.request_fields()


def chat_body(
    model: str,
    messages: Sequence[Message],
    tools: Sequence[Tool],
    write: Callable[[Message], Iterable[dict[str, Any]]],
) -> dict[str, Any]:
    """The request that Chat Completions and Ollama share. ``write`` gives a turn's form."""
    system, turns = alternating(messages)
    sent = [{"role": "system", "content": system}] if system else []
    sent += (message for turn in turns for message in write(turn))
    body: dict[str, Any] = {"model": model, "messages": sent, "stream": False}
    if tools:
        body["tools"] = [{"type": "function", "function": tool_spec(tool)} for tool in tools]
    return body


def data_url(part: InlineData) -> str:
    return f"data:{part.mime_type};base64,{b64encode(part.data).decode()}"


def _was_cut(messages: Sequence[Message], tokens_read: int) -> bool:
    """A local server may cut a prompt to its window in silence. It then reads as many tokens as a
    window has, which are fewer than the prompt has words."""
    if not any(abs(tokens_read - window) <= _WINDOW_SLACK for window in _USUAL_WINDOWS):
        return False
    outputs = (output_text(p) for m in messages for p in m.parts if isinstance(p, ToolOutput))
    return sum(len(text.split()) for text in (*outputs, *(m.text for m in messages))) > tokens_read


def _write(turn: Message) -> Iterator[dict[str, Any]]:
    message: dict[str, Any] = {}
    blocks = []
    for part in turn.parts:
        match part:
            case ToolOutput():
                yield {"role": "tool", "tool_call_id": part.call_id, "content": output_text(part)}
            case ToolCall():
                function = {"name": part.name, "arguments": to_json(plain_data(part.arguments))}
                call = {"id": part.id, "type": "function", "function": function}
                message.setdefault("tool_calls", []).append(call)
            case Reasoning():
                message["reasoning_content"] = part.text
            case Unknown({"fields": fields, "call": index}):
                for call in message.get("tool_calls", [])[index : index + 1]:
                    call.update(fields)
            case Unknown({"fields": fields}):
                message.update(fields)
            case _:
                blocks.append(_block(part))
    if blocks or message:
        is_plain = all(
            block.keys() == {"type", "text"} and block["type"] == "text" for block in blocks
        )
        content = "\n\n".join(block["text"] for block in blocks) if is_plain else blocks
        yield {"role": turn.role, "content": content, **message}


def _block(part: ContentPart) -> Any:
    match part:
        case Text():
            return {"type": "text", "text": part.text}
        case InlineData() if part.mime_type.startswith("image/"):
            return {"type": "image_url", "image_url": {"url": data_url(part)}}
        case Unknown({"block": block}):
            return block
    raise unsendable(part)


def _read(data: Any) -> Reply:
    choice = data["choices"][0]
    message, fault = choice["message"], ""
    parts: list[ContentPart] = []
    if thought := message.get("reasoning_content"):
        parts.append(Reasoning(thought))
    content = message.get("content") or []
    parts += [Text(content)] if isinstance(content, str) else map(_read_block, content)
    for index, call in enumerate(message.get("tool_calls") or ()):
        name = str(call["function"].get("name") or "")
        try:
            arguments = read_arguments(call["function"].get("arguments"))
        except ValueError as error:
            arguments, fault = {}, f"the arguments for {name} are not valid JSON ({error})"
        parts.append(ToolCall(name, arguments, id=call.get("id")))
        if fields := _beyond(_CALL_FIELDS, call):
            parts.append(Unknown({"fields": fields, "call": index}))
    if fields := _beyond(_MESSAGE_FIELDS, message):
        parts.append(Unknown({"fields": fields}))
    refusal = str(message.get("refusal") or "")
    reason = (
        "refusal" if refusal else "error" if choice.get("error") else choice.get("finish_reason")
    )
    usage = _usage(data.get("usage") or {})
    return Reply(parts, finish_reason=str(reason or ""), usage=usage, fault=fault, refusal=refusal)


def _read_block(block: Any) -> ContentPart:
    return Text(str(block["text"])) if block["type"] == "text" else Unknown({"block": block})


def _beyond(known: frozenset[str], data: Mapping[str, Any]) -> dict[str, Any]:
    return {name: v for name, v in data.items() if name not in known and v not in (None, [])}


def _usage(counts: Mapping[str, Any]) -> Usage:
    return Usage(
        input_tokens=int(counts.get("prompt_tokens") or 0),
        output_tokens=int(counts.get("completion_tokens") or 0),
        cached_tokens=int((counts.get("prompt_tokens_details") or {}).get("cached_tokens") or 0),
    )
