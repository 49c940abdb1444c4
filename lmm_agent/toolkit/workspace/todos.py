"""The tools that keep a to-do list."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial
from typing import Annotated

from pydantic import Field

from lmm_agent.core.callers import PerCaller
from lmm_agent.declaring.functions import tool
from lmm_agent.toolkit.workspace.dictation import Dictation
from lmm_agent.toolkit.workspace.limits import MAX_TODO_CHARS, MAX_TODOS

_Item = Annotated[str, Field(min_length=1, max_length=MAX_TODO_CHARS)]
_Items = Annotated[list[_Item], Field(max_length=MAX_TODOS)]
_SETTING = [f"set {whose} {name} list to" for whose in ("the", "my") for name in ("todo", "to-do")]


def _items(text: str, quoted: bool) -> list[str]:
    """Commas part the items, and so does the last "and"."""
    *items, last = text.rstrip(".").split(",")
    items += f" {last}".rsplit(" and ", 1)
    return [text] if quoted else [item.strip() for item in items if item.strip()]


@dataclass(slots=True)
class Todos:
    """Each caller has a list apart."""

    lines: PerCaller[list[str]] = field(default_factory=partial(PerCaller, list))

    @tool(read_only=True, examples=["show the todo list", "what is on my to-do list"])
    async def todo_read(self) -> str:
        """Show the to-do list."""
        return "\n".join(self.lines.get()) or "The to-do list is empty."

    @tool(
        examples=["set the todo list to sand, prime and paint"],
        bidder=Dictation(_SETTING, "pending", _items),
    )
    async def todo_write(
        self, pending: _Items, started: _Items | None = None, done: _Items | None = None
    ) -> str:
        """Replace the whole to-do list.

        Args:
            pending: The items still to do.
            started: The items in progress.
            done: The items that are finished.
        """
        groups = (("x", done), (">", started), (" ", pending))
        self.lines.get()[:] = (
            f"[{mark}] {' '.join(item.split())}" for mark, items in groups for item in items or ()
        )
        return await self.todo_read()
