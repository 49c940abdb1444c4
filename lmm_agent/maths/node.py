"""What a request means, and what comes of it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Node:
    """An operation on ``args``, or a leaf with a ``value``, which was ``written`` so.

    An operation is named after its rule in the grammar, and a leaf after its terminal.
    """

    op: str
    args: tuple[Node, ...] = ()
    value: Any = None
    written: str = ""

    def __str__(self) -> str:
        if not self.args:
            return self.written or str(self.value)
        return f"{self.op}({', '.join(map(Node.__str__, self.args))})"

    def walk(self) -> Iterator[Node]:
        """This node and all below it, from left to right."""
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += reversed(node.args)

    def part(self, op: str) -> Node | None:
        """The first operand of a kind."""
        return next((arg for arg in self.args if arg.op == op), None)

    def variables(self) -> list[str]:
        """The names of the variables, in alphabetical order."""
        return sorted({node.value for node in self.walk() if node.op == "VARIABLE"})


@dataclass(frozen=True, slots=True)
class Solution:
    """A value for programs, a sentence for people, and the conventions that they rest on."""

    value: Any
    text: str
    notes: tuple[str, ...] = ()
