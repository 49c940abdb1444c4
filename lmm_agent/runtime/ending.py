"""How a task or a tool call ended."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from lmm_agent.core.journal import Unpicklable
from lmm_agent.core.task import Status

__all__ = ["Ending", "Sources", "Unpicklable"]

Sources = Mapping[str, str | None]
"""The data that some work read: a digest for each name, or ``None`` where there can be none."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Ending:
    """A value or an error. ``uncertain`` names the tool calls that began and did not end.

    ``may_recover`` says that a tool raised which is safe to call again.
    """

    status: Status = Status.FAILED
    value: Any = None
    error: BaseException | None = None
    tries: int = 1
    uncertain: tuple[str, ...] = ()
    sources: Sources = field(default_factory=dict)
    may_recover: bool = False
