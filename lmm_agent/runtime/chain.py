"""A call chain: the agents that one piece of work has passed through, and what they share."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class Chain:
    """``names`` are the agents called so far, outermost first. Every link has one ``context``."""

    context: dict[str, Any] = field(default_factory=dict)
    names: tuple[str, ...] = ()

    @contextmanager
    def followed(self) -> Iterator[None]:
        """Make this the chain of the block, and of the tasks and tools that it starts."""
        token = current_chain.set(self)
        try:
            yield
        finally:
            current_chain.reset(token)


current_chain: ContextVar[Chain | None] = ContextVar("current_chain", default=None)
