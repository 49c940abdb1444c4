"""Gets values to tools as the objects that they are, through the same loop as any other call."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from typing import Any

from lmm_agent.core.answer import Answer
from lmm_agent.core.call import ToolCall, ToolResult
from lmm_agent.core.outcome import conclude
from lmm_agent.core.provider import Decider, Provider, Turn, revise
from lmm_agent.core.request import Request
from lmm_agent.core.tool import Tool
from lmm_agent.core.toolset import ToolSet


@dataclass(frozen=True, slots=True)
class GoalRequest:
    """What a goal asks: a ``call`` to make, or ``text`` and the ``objects`` that go with it.

    ``exact`` are the decimals and times in the text, of which a reading may lose a part.
    """

    text: str
    objects: tuple[Any, ...] = ()
    call: ToolCall | None = None
    exact: tuple[Decimal | datetime, ...] = ()

    def decided_by(self, provider: Provider) -> Provider:
        """Who decides this question, if ``provider`` decides those that are all text."""
        if self.call is not None:
            return _Direct(self.call)
        provider = _WithExact(provider, self.exact) if self.exact else provider
        return _WithObjects(provider, self.objects) if self.objects else provider


@dataclass(frozen=True, slots=True)
class _Direct:
    """Makes one call, and reads no English."""

    call: ToolCall

    def begin(self, request: Request, tools: Mapping[str, Tool]) -> Decider:
        return self

    async def decide(self, results: Sequence[ToolResult]) -> Turn | Answer:
        return conclude(results[0], 1.0) if results else Turn([self.call])


@dataclass(frozen=True, slots=True)
class _WithObjects:
    """``provider`` reads the text for tools that lack the parameters which the objects fill."""

    provider: Provider
    objects: tuple[Any, ...]

    def begin(self, request: Request, tools: Mapping[str, Tool]) -> Decider:
        given = {name: _placed(self.objects, tool) for name, tool in tools.items()}
        shown = ToolSet(_without(tool, given[name]) for name, tool in tools.items())
        # With no conversation, since a call left waiting there would lack its objects.
        decider = self.provider.begin(replace(request, conversation=None), shown)
        return _Adding(decider, given, " and the ".join(type(o).__name__ for o in self.objects))


@dataclass(frozen=True, slots=True)
class _Adding:
    decider: Decider
    given: Mapping[str, Mapping[str, Any]]
    kinds: str

    async def decide(self, results: Sequence[ToolResult]) -> Turn | Answer:
        decision = await self.decider.decide(results)
        if isinstance(decision, Turn):
            if all(self.given.get(call.name) for call in decision.calls):
                return replace(decision, calls=list(map(self._whole, decision.calls)))
        elif results or any(
            self.given.get(s.data["tool"]) for s in decision.trace if s.kind == "ask"
        ):
            return decision
        reason = (
            f"No tool for this goal has one parameter that takes the {self.kinds} from before it. "
            "Name a field, as in {0.name}, or give the goal a ToolCall."
        )
        return Answer.refusal(reason, trace=decision.trace)

    def revise(self, reason: str) -> bool:
        return revise(self.decider, reason)

    def _whole(self, call: ToolCall) -> ToolCall:
        return replace(call, arguments={**call.arguments, **self.given[call.name]})


@dataclass(frozen=True, slots=True)
class _WithExact:
    """An argument that ``provider`` read from the text of a value gives way to that value."""

    provider: Provider
    values: tuple[Decimal | datetime, ...]

    def begin(self, request: Request, tools: Mapping[str, Tool]) -> Decider:
        return _Restoring(self.provider.begin(request, tools), self.values)


@dataclass(frozen=True, slots=True)
class _Restoring:
    decider: Decider
    values: tuple[Decimal | datetime, ...]

    async def decide(self, results: Sequence[ToolResult]) -> Turn | Answer:
        decision = await self.decider.decide(results)
        if isinstance(decision, Answer):
            return decision
        return replace(decision, calls=list(map(self._exact, decision.calls)))

    def revise(self, reason: str) -> bool:
        return revise(self.decider, reason)

    def _exact(self, call: ToolCall) -> ToolCall:
        arguments = dict(call.arguments)
        for name, read in call.arguments.items():
            if len(meant := {value for value in self.values if _reads_as(value, read)}) == 1:
                arguments[name] = _like(read, *meant)
        return replace(call, arguments=arguments)


def as_worded(value: object) -> object:
    """A time as English has it: with no fraction of a second, and no zone."""
    return value.replace(microsecond=0, tzinfo=None) if isinstance(value, datetime) else value


def _reads_as(value: Decimal | datetime, read: object) -> bool:
    if isinstance(value, Decimal):
        return isinstance(read, float) and read == float(value)
    with suppress(ValueError):
        return as_worded(datetime.fromisoformat(str(read))) == as_worded(value)
    return False


def _like(read: object, value: Decimal | datetime) -> object:
    return value.isoformat() if isinstance(read, str) and isinstance(value, datetime) else value


def _placed(objects: Sequence[Any], tool: Tool) -> dict[str, Any]:
    """Each object under the only parameter of its shape, or nothing if one has no such place."""
    free = dict(tool.parameters.get("properties", {})) if tool.bidder is None else {}
    placed = {}
    for value in objects:
        shape = "array" if isinstance(value, Sequence | Set) else "object"
        names = [name for name, schema in free.items() if shape in _types(schema)]
        names = names or [name for name, schema in free.items() if not _types(schema)]
        if len(names) != 1:
            return {}
        placed[names[0]] = value
        del free[names[0]]
    return placed


def _types(schema: Any) -> set[str]:
    if not isinstance(schema, Mapping):
        return set()
    own = schema.get("type", [])
    options = (*schema.get("anyOf", ()), *schema.get("oneOf", ()))
    return set([own] if isinstance(own, str) else own).union(*map(_types, options))


def _without(tool: Tool, names: Mapping[str, Any]) -> Tool:
    if not names:
        return tool
    schema = dict(tool.parameters)
    schema["properties"] = {n: s for n, s in schema["properties"].items() if n not in names}
    schema["required"] = [name for name in schema.get("required", ()) if name not in names]
    return replace(tool, parameters=schema)
