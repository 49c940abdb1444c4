"""One step of a plan."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from lmm_agent.core.call import ToolCall
from lmm_agent.core.errors import UsageError

OPERATION = re.compile(r"(?<!many )\b(?:times|multiplied by|divided by|plus|minus) (?=[$£€]?\d)")
"""Where a calculation with the answer to the words before it may begin."""

PLACEHOLDER = re.compile(r"\{(task|[0-9]{0,3})\}")
REFERENCE = re.compile(r"\{(item|[0-9]{0,3})((?:\.\w+|\[\w+\])*)\}")
"""A result or the item in hand, and the way to a part of it: ``{0}``, ``{item.lines[0].sku}``."""


@dataclass(frozen=True, slots=True, eq=False, init=False)
class Goal:
    """A request to put to the agent once the goals in ``after`` are done, highest priority first.

    ``after`` holds goals or their descriptions. In ``description``, ``{0}``, ``{1}`` and so on
    stand for their results, ``{0.path}`` for a part of one, ``{}`` and "the result" for that of the
    only one, and ``{task}`` for the task in hand.

    A ``ToolCall``, in place of the description or beside it as ``call``, is made as it stands, with
    the same placeholders in its arguments. With ``for_each="{0}"`` the goal is pursued once for
    each ``{item}`` of that result. ``when`` gets the results, or else the item, and if it returns
    false the goal or the item is skipped. One that is ``completed`` counts as done, with no result.

    A goal never changes and holds no progress, so many runs may share it.
    """

    description: str
    priority: float
    after: Sequence[Goal | str] = field(repr=False)
    call: ToolCall | None = field(repr=False)
    when: Callable[..., object] | None = field(repr=False)
    for_each: str | None = field(repr=False)
    completed: bool = field(repr=False)

    def __init__(
        self,
        description: str | ToolCall,
        *,
        priority: float = 0,
        after: Sequence[Goal | str] | Goal = (),
        call: ToolCall | None = None,
        when: Callable[..., object] | None = None,
        for_each: str | None = None,
        completed: bool = False,
    ) -> None:
        if isinstance(description, ToolCall) and call is None:
            call = description
            description = str(call)
        earlier = tuple(after) if isinstance(after, list | tuple) else (after,) if after else ()
        values = (description, priority, earlier, call, when, for_each, completed)
        for name, value in zip(Goal.__dataclass_fields__, values, strict=True):
            object.__setattr__(self, name, value)
        self._check_options()
        self._check_references()

    def __str__(self) -> str:
        return f'"{self.description}"'

    def refers(self, mark: re.Match[str]) -> bool:
        """Whether a match of ``REFERENCE`` stands for something here, and is not just text."""
        return self.for_each is not None if mark[1] == "item" else bool(self.after)

    def _check_options(self) -> None:
        if not isinstance(self.description, str) or not self.description.strip():
            raise UsageError(
                f"A goal is described in words or is a ToolCall, not {self.description!r}."
            )
        if not isinstance(self.priority, int | float) or math.isnan(self.priority):
            raise UsageError(f"The priority of {self} must be a number, not {self.priority!r}.")
        if not all(isinstance(goal, Goal | str) for goal in self.after):
            raise UsageError(
                f"after takes a list of goals or their descriptions, not {self.after!r}."
            )
        call = self.call
        if not (
            call is None or (isinstance(call, ToolCall) and isinstance(call.arguments, Mapping))
        ):
            raise UsageError(f'The call of {self} must be a ToolCall("name", {{...}}).')
        if not (self.when is None or callable(self.when)):
            raise UsageError(f"when must be a function of the results, not {self.when!r}.")
        if self.for_each is not None:
            mark = REFERENCE.fullmatch(self.for_each) if isinstance(self.for_each, str) else None
            if mark is None or mark[1] == "item" or not self.after:
                raise UsageError(
                    'for_each names the result of a goal in after, such as "{0}" or "{0.files}", '
                    f"not {self.for_each!r}."
                )

    def _check_references(self) -> None:
        worded = self.description if self.call is None else self.call.arguments
        count = len(self.after)
        for text in _texts([worded, self.for_each]):
            for mark in filter(self.refers, REFERENCE.finditer(text)):
                if not (int(mark[1]) < count if mark[1].isdigit() else mark[1] or count == 1):
                    choices = ", ".join(f"{{{index}}}" for index in range(count))
                    raise UsageError(f"In {self}, {mark[0]} names no single result. Use {choices}.")


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | tuple | Mapping):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(item)
