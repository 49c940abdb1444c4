"""Needle, a very small model that turns one request into tool calls and writes no prose."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from lmm_agent.core.answer import Usage
from lmm_agent.core.call import ToolCall
from lmm_agent.core.message import Message
from lmm_agent.core.supervision import TextSink
from lmm_agent.core.tool import Tool
from lmm_agent.providers.models.backends.endpoint import Endpoint, bearer
from lmm_agent.providers.models.config import ModelConfig
from lmm_agent.providers.models.markup import calls_in_json, to_json
from lmm_agent.providers.models.reply import Reply
from lmm_agent.providers.models.transcript import tool_spec


class Needle:
    def __init__(self, config: ModelConfig) -> None:
        self._config = config
        self._endpoint = Endpoint(config, "/generate")

    async def complete(
        self, messages: Sequence[Message], tools: Sequence[Tool], live: TextSink | None = None
    ) -> Reply:
        # Only the latest request: shown an earlier one, it would make that one's calls again.
        query = next((m.text for m in reversed(messages) if m.role == "user"), "")
        body = {"query": query, "tools": to_json(list(map(tool_spec, tools)))}
        return await self._endpoint.ask(
            body | self._config.request_fields(), bearer(self._config), _read
        )


def _read(data: Any) -> Reply:
    """The server counts no tokens."""
    try:
        calls = [ToolCall(*call) for call in calls_in_json(json.loads(data["result"]))]
    except ValueError as error:
        fault = f"its calls are not valid JSON ({error})"
        return Reply((), finish_reason="stop", usage=Usage(), fault=fault)
    if not calls:
        return Reply(
            (), finish_reason="refusal", usage=Usage(), refusal="No tool fits the request."
        )
    return Reply(calls, finish_reason="tool_calls", usage=Usage())
