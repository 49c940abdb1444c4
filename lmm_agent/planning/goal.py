"""One step of a plan."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field

from lmm_agent.core.errors import UsageError

PLACEHOLDER = re.compile(r"\{(task|[0-9]{0,3})\}")


@dataclass(frozen=True, slots=True, eq=False)
class Goal:
    """A request to put to the agent once the goals in ``after`` are done, highest priority first.

    ``after`` holds goals or their descriptions. In ``description``, ``{0}``, ``{1}`` and so on
    stand for their results, ``{}`` and "the result" for that of the only one, and ``{task}`` for
    the task in hand. A goal never changes and holds no progress, so many runs may share it.
    """

    description: str
    _: KW_ONLY
    priority: float = 0
    after: Sequence[Goal | str] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.description, str) or not self.description.strip():
            raise UsageError(f"A goal is described in words, not by {self.description!r}.")
        if not isinstance(self.priority, int | float) or math.isnan(self.priority):
            raise UsageError(f"The priority of {self} must be a number, not {self.priority!r}.")
        given: object = self.after or ()
        after = tuple(given) if isinstance(given, list | tuple) else (given,)
        if not all(isinstance(goal, Goal | str) for goal in after):
            raise UsageError(f"after takes a list of goals or their descriptions, not {given!r}.")
        object.__setattr__(self, "after", after)
        for name in PLACEHOLDER.findall(self.description) if after else ():
            is_known = int(name) < len(after) if name.isdigit() else name or len(after) == 1
            if not is_known:
                choices = ", ".join(f"{{{index}}}" for index in range(len(after)))
                raise UsageError(f"In {self}, {{{name}}} names no single result. Use {choices}.")

    def __str__(self) -> str:
        return f'"{self.description}"'
