"""What a provider may ask of the run that it serves."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from typing import Any, Protocol

from lmm_agent.core.answer import Step
from lmm_agent.core.hooks import Block, Retry
from lmm_agent.core.message import Message


class TextSink(Protocol):
    """Takes the words of an answer while they are being written."""

    async def write(self, text: str) -> None: ...

    async def retract(self) -> None:
        """What was written so far, if anything, is not the answer after all."""


class Supervisor(Protocol):
    """The hooks of one run, and what its caller wants. What a hook does is added to ``steps``."""

    @property
    def sink(self) -> TextSink | None:
        """Where words go as they come, if anyone is listening."""

    @property
    def output_schema(self) -> Mapping[str, Any] | None:
        """The JSON schema of the value that the caller asked for."""

    @property
    def has_blocked(self) -> bool:
        """Whether a hook or an approver has said no to anything, also within a tool."""

    async def before_model(
        self, messages: Sequence[Message], steps: list[Step]
    ) -> Sequence[Message] | Block: ...

    async def after_model(self, reply: Message, steps: list[Step]) -> Message | Block | Retry: ...


current_supervisor: ContextVar[Supervisor | None] = ContextVar("current_supervisor", default=None)
