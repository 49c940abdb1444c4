"""A call to a tool, and what came of it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from lmm_agent.core.answer import Answer, Evidence, Step
from lmm_agent.core.resource import Resource


@dataclass(frozen=True, slots=True)
class ToolCall:
    """The tool to run, by name, and its keyword arguments. A model gives a call an ``id``."""

    name: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    _: KW_ONLY
    id: str | None = field(default=None, repr=False)

    def __str__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.arguments.items())
        return f"{self.name}({arguments})"


@dataclass(frozen=True, slots=True)
class NotMine:
    """What a tool returns to pass a request on to the next bid.

    A refusal ends the run instead. ``reason`` is what the caller reads if no other tool answers,
    and ``related`` are the passages that came closest.
    """

    reason: str
    _: KW_ONLY
    related: tuple[Evidence, ...] = field(default=(), repr=False)
    trace: tuple[Step, ...] = field(default=(), repr=False)


@dataclass(frozen=True, slots=True)
class ToolResult:
    """What a call returned, or in ``error`` why it failed. ``None`` and ``0`` are values too.

    ``blocked`` says that the call did not run, because a hook or ``approve`` forbade it. ``error``
    then holds the reason, and a provider must not seek the same effect by another way.
    ``artifacts`` are those that the tool attached through its context.
    """

    call: ToolCall
    value: Any = None
    _: KW_ONLY
    error: str | None = None
    blocked: bool = False
    artifacts: tuple[Resource, ...] = field(default=(), repr=False)

    def all_artifacts(self) -> tuple[Resource, ...]:
        """Those that were attached, and those that were returned: alone, listed or in an answer."""
        value = self.value.artifacts if isinstance(self.value, Answer) else self.value
        items = value if isinstance(value, list | tuple) else (value,)
        are_files = all(isinstance(item, Resource) for item in items)
        return (*self.artifacts, *items) if are_files else self.artifacts
