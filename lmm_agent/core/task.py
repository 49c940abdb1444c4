"""A piece of work, and how far an agent has got with it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from enum import StrEnum, auto
from typing import Any

from lmm_agent.core.answer import Answer
from lmm_agent.core.errors import UsageError


class Status(StrEnum):
    """What an agent is doing, or how its last piece of work ended."""

    IDLE = auto()
    ACTIVE = auto()
    THINKING = auto()
    IN_UNIT_TESTING = auto()
    COMPLETED = auto()
    FAILED = auto()


@dataclass(frozen=True, slots=True)
class Task:
    """Work for an agent. ``id`` and ``data`` are the caller's own and reach it unchanged."""

    description: str
    _: KW_ONLY
    id: str | None = None
    data: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        if not isinstance(self.description, str):
            raise UsageError(
                f"A task is described by a str, not {type(self.description).__name__}. "
                "Put other values in Task(description, data={...})."
            )

    @classmethod
    def of(cls, task: Task | str) -> Task:
        """The task itself, or the task that a string describes."""
        return task if isinstance(task, Task) else cls(task)


def status_of(value: object) -> Status:
    """How work that returned ``value`` ended. Only a refusal is a failure; ``None`` is not."""
    return Status.FAILED if isinstance(value, Answer) and not value.answered else Status.COMPLETED
