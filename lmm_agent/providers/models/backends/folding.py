"""Streamed replies, folded into the JSON that each protocol gives when it does not stream.

One reader then serves both. A stream that ends early folds into a reply with no finish reason.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Protocol


class Fold(Protocol):
    """Takes the events of one reply, in order."""

    def add(self, event: Any) -> str:
        """Take an event, and return the words of the answer that it brings."""

    def whole(self) -> Any: ...


class ChatFold:
    def __init__(self) -> None:
        self._choice: dict[str, Any] = {}
        self._message: dict[str, Any] = {}
        self._calls: list[dict[str, Any]] = []
        self._usage = None

    def add(self, event: Any) -> str:
        self._usage = event.get("usage") or self._usage
        choice: Any = next((c for c in event.get("choices") or () if not c.get("index")), {})
        self._choice |= {name: value for name, value in choice.items() if value}
        delta = dict(choice.get("delta") or {})
        for piece in delta.pop("tool_calls", None) or ():
            _merge(self._call_of(piece), piece)
        content = delta.get("content")
        if content and type(content) is not type(self._message.get("content") or content):
            self._message["content"] = _blocks(self._message["content"])
            delta["content"] = _blocks(content)
        _merge(self._message, delta)
        return "".join(b["text"] for b in _blocks(content) if b["type"] == "text")

    def _call_of(self, piece: Mapping[str, Any]) -> Any:
        """Some servers number every call 0, or none, and tell them apart by id."""
        for call in reversed(self._calls):
            if call.get("index") == piece.get("index"):
                if not piece.get("id") or piece["id"] == call.get("id"):
                    return call
                break
        self._calls.append({})
        return self._calls[-1]

    def whole(self) -> Any:
        message = {**self._message, "tool_calls": self._calls}
        if isinstance(message.get("content"), list):
            message["content"] = _joined(message["content"])
        return {"choices": [{**self._choice, "message": message}], "usage": self._usage}


class ResponsesFold:
    """The last event holds the whole response."""

    def __init__(self) -> None:
        self._response: Any = None
        self._is_commentary = False

    def add(self, event: Any) -> str:
        match event["type"]:
            case "response.completed" | "response.incomplete" | "response.failed":
                self._response = event["response"]
            case "error":
                self._response = {"error": event}
            case "response.output_item.added":
                self._is_commentary = event["item"].get("phase") == "commentary"
            case "response.output_text.delta" if not self._is_commentary:
                return str(event["delta"])
        return ""

    def whole(self) -> Any:
        return self._response


class MessagesFold:
    def __init__(self) -> None:
        self._message: dict[str, Any] = {"usage": {}}
        self._blocks: dict[int, dict[str, Any]] = {}

    def add(self, event: Any) -> str:
        match event["type"]:
            case "message_start":
                self._message["usage"] = event["message"].get("usage") or {}
            case "message_delta":
                counts = event.get("usage") or {}
                self._message["usage"] |= {k: n for k, n in counts.items() if n is not None}
                self._message |= event["delta"]
            case "content_block_start":
                block = self._blocks[event["index"]] = event["content_block"]
                return str(block.get("text", ""))
            case "content_block_delta":
                _merge(self._blocks[event["index"]], event["delta"])
                return str(event["delta"].get("text", ""))
        return ""

    def whole(self) -> Any:
        for block in self._blocks.values():
            if written := block.pop("partial_json", ""):
                block["input"] = _arguments(written)
        return {**self._message, "content": list(self._blocks.values())}


class OllamaFold:
    def __init__(self) -> None:
        self._last: dict[str, Any] = {}
        self._message: dict[str, Any] = {}

    def add(self, event: Any) -> str:
        self._last, message = event, event.get("message") or {}
        _merge(self._message, message)
        return str(message.get("content") or "")

    def whole(self) -> Any:
        return {**self._last, "message": self._message}


class ConverseFold:
    def __init__(self) -> None:
        self._rest: dict[str, Any] = {}
        self._blocks: dict[int, dict[str, Any]] = {}

    def add(self, event: Any) -> str:
        self._rest |= event.get("messageStop", {}) | event.get("metadata", {})
        if not (part := event.get("contentBlockStart") or event.get("contentBlockDelta")):
            return ""
        piece = part.get("start") or part.get("delta") or {}
        _merge(self._blocks.setdefault(part["contentBlockIndex"], {}), piece)
        return str(piece.get("text", ""))

    def whole(self) -> Any:
        for block in self._blocks.values():
            if call := block.get("toolUse"):
                call["input"] = _arguments(call.get("input") or "{}")
            if "text" in block.get("reasoningContent", ()):
                block["reasoningContent"] = {"reasoningText": block["reasoningContent"]}
        return {**self._rest, "output": {"message": {"content": list(self._blocks.values())}}}


_GIVEN_WHOLE = frozenset({"id", "index", "name", "role", "type"})


def _merge(whole: dict[str, Any], piece: Mapping[str, Any]) -> None:
    """Text and lists grow piece by piece. What names a thing is given once, or repeated."""
    for name, value in piece.items():
        before = whole.get(name)
        if before in (None, ""):
            whole[name] = value
        elif isinstance(before, dict) and isinstance(value, Mapping):
            _merge(before, value)
        elif name not in _GIVEN_WHOLE and isinstance(value, str | bytes | list) and value:
            whole[name] = before + value


def _blocks(content: Any) -> list[Any]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def _joined(blocks: list[Any]) -> list[Any]:
    joined: list[Any] = []
    for block in blocks:
        if joined and joined[-1]["type"] == block["type"]:
            _merge(joined[-1], block)
        else:
            joined.append(block)
    return joined


def _arguments(written: str) -> Any:
    """Text that is not JSON stays text, which the reader finds fault with."""
    with suppress(ValueError):
        return json.loads(written)
    return written
