"""Which of its two protocols ``openai:`` speaks.

OpenAI's reasoning models take tools only through Responses. But ``openai:`` with a ``base_url`` is
also how any other server is reached, and most of those know Chat Completions best.
"""

from __future__ import annotations

from collections.abc import Sequence
from urllib.parse import urlsplit

from lmm_agent.core.message import Message
from lmm_agent.core.supervision import TextSink
from lmm_agent.core.tool import Tool
from lmm_agent.providers.models.backends.chat import ChatCompletions
from lmm_agent.providers.models.backends.responses import Responses
from lmm_agent.providers.models.config import ModelConfig
from lmm_agent.providers.models.reply import Backend, ModelError, Reply

_ONLY_IN_CHAT = frozenset(
    {"frequency_penalty", "logit_bias", "logprobs", "n", "prediction", "presence_penalty"}
    | {"response_format", "seed", "stop", "web_search_options"}
)
_NO_SUCH_ROUTE = ("404", "405")


def openai_backend(config: ModelConfig) -> Backend:
    """The protocol that ``config`` names, or else the one that its server is likely to want."""
    if config.protocol is not None:
        return Responses(config) if config.protocol == "responses" else ChatCompletions(config)
    host = urlsplit(config.base_url or config.preset.base_url).hostname or ""
    is_openai = f".{host}".endswith(".api.openai.com")
    if is_openai and _ONLY_IN_CHAT.isdisjoint(config.request_fields()):
        return Responses(config)
    return _ChatFirst(config)


class _ChatFirst:
    """Chat Completions, until the server turns it away and takes Responses."""

    def __init__(self, config: ModelConfig) -> None:
        self._responses = Responses(config)
        self._current: Backend = ChatCompletions(config)

    async def complete(
        self, messages: Sequence[Message], tools: Sequence[Tool], live: TextSink | None = None
    ) -> Reply:
        backend = self._current
        try:
            return await backend.complete(messages, tools, live)
        except ModelError as error:
            if backend is self._responses or not _points_to_responses(error):
                raise
            rejection = error
        try:
            reply = await self._responses.complete(messages, tools, live)
        except ModelError as error:
            raise (rejection if error.cause in _NO_SUCH_ROUTE else error) from None
        self._current = self._responses
        return reply


def _points_to_responses(error: ModelError) -> bool:
    return error.cause in _NO_SUCH_ROUTE or (
        error.cause == "400" and "responses" in str(error).lower()
    )
