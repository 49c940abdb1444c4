"""Whose job it is, if it was asked for in English. It then runs for that caller."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from hashlib import sha256
from typing import Any

from lmm_agent.core.task import Task

# A remote caller can put anything in a task's data, but cannot choose its id.
_PREFIX = "asked-"


@dataclass(frozen=True, slots=True)
class Origin:
    """``when`` is as it was said, and ``conversation`` is the name of the one it was said in.

    The request's ``metadata`` goes along, or scheduling would be a way round a hook that reads it.
    """

    caller: str
    when: str
    is_reminder: bool
    conversation: str | None
    metadata: dict[str, Any]

    def task(self, description: str, moment: str) -> Task:
        """The same job has the same id, so that asking twice adds it once."""
        key = json.dumps([self.caller, description.lower(), moment])
        id_ = _PREFIX + sha256(key.encode()).hexdigest()[:16]
        return Task(description, id=id_, data=asdict(self))


def origin_of(task: Task) -> Origin | None:
    """``None`` for a job that the program added."""
    is_asked = str(task.id).startswith(_PREFIX) and task.data.keys() == set(Origin.__slots__)
    return Origin(**task.data) if is_asked else None
