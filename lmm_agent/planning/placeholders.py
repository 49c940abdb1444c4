"""What the placeholders of a goal stand for: results, their parts, and their items."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from datetime import date, time, timedelta
from enum import Enum
from numbers import Number
from pathlib import PurePath
from typing import Any
from uuid import UUID

from lmm_agent.core.answer import Answer
from lmm_agent.core.errors import LmmError
from lmm_agent.core.journal import Unpicklable
from lmm_agent.language.nearest import did_you_mean
from lmm_agent.planning.goal import REFERENCE, Goal

_WITH_TEXT = (str, Number, date, time, timedelta, PurePath, UUID, Enum)
_IN_ARGUMENT = re.compile(rf"{REFERENCE.pattern}|\{{task\}}")


class UnusableResultError(LmmError):
    """A result cannot go where a goal wants it."""


@dataclass(frozen=True, slots=True)
class Bindings:
    """All that a goal may refer to: the answers to those before it, the task and an ``item``."""

    goal: Goal
    answers: Sequence[Answer]
    task: str
    item: Any = None

    def value(self, mark: re.Match[str]) -> Any:
        """What a match of ``REFERENCE`` stands for."""
        value = self.item if mark[1] == "item" else value_of(self.answers[int(mark[1] or 0)])
        for step in re.findall(r"\w+", mark[2]):
            value = _part(_kept(value), step, mark[0])
        return _kept(value)

    def each(self) -> list[Bindings]:
        """A scope for each item of the goal's ``for_each``."""
        mark = REFERENCE.fullmatch(self.goal.for_each or "")
        assert mark is not None
        items = _items(self.value(mark))
        if items is None and not mark[2]:  # one row may be given as a value
            items = _items(self.answers[int(mark[1] or 0)].table)
        if items is None:
            kind = type(self.value(mark)).__name__
            raise UnusableResultError(f"for_each needs a list or a table, and {mark[0]} is {kind}.")
        return [replace(self, item=item) for item in items]

    def filled(self, argument: Any) -> Any:
        """An argument of a call. A placeholder that stands alone becomes the object itself."""
        if type(argument) in (list, tuple):
            return type(argument)(map(self.filled, argument))
        if isinstance(argument, Mapping):
            return {key: self.filled(value) for key, value in argument.items()}
        if type(argument) is not str:
            return argument
        if (mark := REFERENCE.fullmatch(argument)) and self.goal.refers(mark):
            return self.value(mark)
        return _IN_ARGUMENT.sub(self._text, argument)

    def _text(self, mark: re.Match[str]) -> str:
        if mark[0] == "{task}":
            return self.task
        if not self.goal.refers(mark):
            return mark[0]
        if not has_text(value := self.value(mark)):
            raise UnusableResultError(
                f"{mark[0]} is {type(value).__name__}, and cannot be part of a text. "
                "Name a field of it, or let it stand alone."
            )
        return text_of(value)


def value_of(answer: Answer) -> Any:
    """The result of a goal: its value or, with none, its table or its text."""
    if answer.value is not None or answer.kind == "tool":
        return _kept(answer.value)
    return answer.text if answer.table is None else answer.table


def has_text(value: object) -> bool:
    """Whether a value is all there in its text, as a record or a list is not."""
    return isinstance(value, _WITH_TEXT) or hasattr(value, "free_symbols")


def text_of(value: object) -> str:
    return str(value.value if isinstance(value, Enum) else value)


def _kept(value: Any) -> Any:
    if isinstance(value, Unpicklable):
        raise UnusableResultError(f"The result {value.text} was lost when the run was cut off.")
    return value


def _part(value: Any, name: str, mark: str) -> Any:
    """An entry, an element, a column or a public attribute. Never a method."""
    if isinstance(value, Mapping):
        for key in (name, int(name)) if name.isdecimal() else (name,):
            if key in value:
                return value[key]
        names = list(map(str, value))
    elif name.isdecimal() and (items := _items(value)) is not None:
        if int(name) < len(items):
            return items[int(name)]
        raise UnusableResultError(f"{mark} does not exist: there are {len(items)} items.")
    elif name in getattr(value, "header", ()) and (rows := _items(value)) is not None:
        return [row[name] for row in rows]
    else:
        names = [known for known in dir(value) if not known.startswith("_")]
        if name in names and not callable(found := getattr(value, name)):
            return found
    hint = did_you_mean(name, [known for known in names if known != name])
    kind = type(value).__name__
    raise UnusableResultError(
        f'{mark} does not exist: {kind} has no "{name}". {hint or ""}'.strip()
    )


def _items(value: Any) -> list[Any] | None:
    """The items of a collection. Those of a table or a frame are its rows, as dicts."""
    if hasattr(value, "header") and hasattr(value, "rows"):
        return [dict(zip(value.header, row, strict=True)) for row in value.rows]
    if type(value).__name__ == "DataFrame":
        return list(value.to_dicts() if hasattr(value, "to_dicts") else value.to_dict("records"))
    if isinstance(value, Set):
        return sorted(value, key=repr)  # the same order in every process
    is_record = isinstance(value, str | bytes | Mapping) or hasattr(type(value), "model_fields")
    return list(value) if isinstance(value, Iterable) and not is_record else None
