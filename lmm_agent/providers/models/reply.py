"""What any backend gives back, and how it fails."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from enum import Enum
from typing import Protocol

from lmm_agent.core.answer import Usage
from lmm_agent.core.call import ToolCall
from lmm_agent.core.content import ContentPart, Text
from lmm_agent.core.errors import LmmError
from lmm_agent.core.message import Message
from lmm_agent.core.supervision import TextSink
from lmm_agent.core.tool import Tool


class Finish(Enum):
    """How a reply ended. A reason that is not listed here, or none at all, is ``FAILED``."""

    DONE = ("stop", "end_turn", "stop_sequence", "completed", "eos", "eos_token")
    CALLING = ("tool_calls", "tool_use", "function_call")
    PAUSED = ("pause_turn", "commentary")
    CUT_OFF = ("length", "max_tokens", "max_output_tokens", "model_context_window_exceeded")
    DECLINED = (
        "refusal",
        "content_filter",
        "content_filtered",
        "guardrail_intervened",
        "sensitive",
    )
    FAILED = ()


class ModelError(LmmError):
    """A model gave no reply. The message never holds a key.

    ``retry_after`` is the least number of seconds before another try, or ``None`` if no other try
    can succeed. ``cause`` names the kind of failure in a word or a status code.
    """

    def __init__(self, message: str, cause: str, retry_after: float | None = None) -> None:
        super().__init__(message, cause, retry_after)
        self.cause = cause
        self.retry_after = retry_after

    def __str__(self) -> str:
        return str(self.args[0])


@dataclass(frozen=True, slots=True)
class Reply:
    """A whole reply. ``finish_reason`` is in the provider's words.

    ``fault`` says why it is unusable, if it is. ``refusal`` holds the words in which it declined.
    """

    parts: Sequence[ContentPart]
    _: KW_ONLY
    finish_reason: str
    usage: Usage
    fault: str = ""
    refusal: str = ""

    @property
    def finish(self) -> Finish:
        reason = self.finish_reason.lower()
        return next((finish for finish in Finish if reason in finish.value), Finish.FAILED)

    @property
    def has_calls(self) -> bool:
        return any(isinstance(part, ToolCall) for part in self.parts)

    @property
    def has_text(self) -> bool:
        return any(isinstance(part, Text) and part.text.strip() for part in self.parts)


class Backend(Protocol):
    """One protocol for asking a model. All runs share it, from any thread."""

    async def complete(
        self, messages: Sequence[Message], tools: Sequence[Tool], live: TextSink | None = None
    ) -> Reply:
        """Ask once, or raise ``ModelError``. ``live`` gets the words as they are written."""


def unsendable(part: ContentPart) -> ModelError:
    """The error for a part of a conversation that a protocol has no place for."""
    message = f"The conversation holds a {type(part).__name__} that this model cannot be sent."
    return ModelError(message, "content")
