"""What a pickle asks for, as inert values."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Call:
    """What a pickle would have done, with all the values that go into it already made."""

    module: str
    name: str
    arguments: tuple[Any, ...] = ()
    keywords: Any = None
    state: Any = None
    items: tuple[Any, ...] = ()


@dataclass(frozen=True, slots=True)
class Name:
    """A class or a function that a pickle names and does not call."""

    module: str
    name: str
