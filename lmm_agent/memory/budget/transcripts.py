"""The size of a transcript, and the units in which it may be cut."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lmm_agent.core.call import ToolCall
from lmm_agent.core.content import ContentPart, Text, ToolOutput, parts_to_data
from lmm_agent.core.message import Message

_BYTES_PER_TOKEN = 4
_TOKENS_PER_MESSAGE = 4  # for its role, and the marks around it


class ToolExchange(NamedTuple):
    """A tool call and its output, with the positions of the messages that hold them."""

    call: ToolCall
    called_in: int
    output: ToolOutput
    answered_in: int


def estimate_tokens(message: Message) -> int:
    """A token for every four bytes of UTF-8, which is close for English and for code."""
    content = message.content
    text = content if isinstance(content, str) else _as_text(content)
    return _TOKENS_PER_MESSAGE + len(text.encode(errors="replace")) // _BYTES_PER_TOKEN


def exchanges(messages: Sequence[Message]) -> Iterator[ToolExchange]:
    """Each output with its call: the one with its id or, without ids, the next with its name."""
    waiting: dict[str, list[tuple[ToolCall, int]]] = {}
    for at, message in enumerate(messages):
        for part in message.parts:
            if isinstance(part, ToolCall):
                waiting.setdefault(part.id or part.name, []).append((part, at))
            elif isinstance(part, ToolOutput) and (calls := waiting.get(part.call_id or part.name)):
                yield ToolExchange(*calls.pop(0), part, at)


def units(messages: Sequence[Message]) -> list[range]:
    """Runs of messages that stay or go together: one message, or calls through their outputs."""
    answered_by = {exchange.called_in: exchange.answered_in for exchange in exchanges(messages)}
    found: list[range] = []
    start = end = 0
    for at in range(len(messages)):
        end = max(end, answered_by.get(at, at))
        if at == end:
            found.append(range(start, at + 1))
            start = at + 1
    return found


def _as_text(parts: Sequence[ContentPart]) -> str:
    return "".join(
        part.text
        if isinstance(part, Text)
        else json.dumps(parts_to_data([part]), ensure_ascii=False)
        for part in parts
    )
