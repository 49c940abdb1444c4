"""Something that can be asked: an agent in this process, or one that is served elsewhere."""

from __future__ import annotations

from typing import Protocol, runtime_checkable

from lmm_agent.core.answer import Answer


@runtime_checkable
class Askable(Protocol):
    """What a pool, a tool or another agent needs of an agent."""

    @property
    def persona(self) -> str:
        """Who it is."""

    async def ask(self, question: str) -> Answer:
        """Answer a request, or refuse it and say why."""
