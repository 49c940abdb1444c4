"""Carries out a plan, wave by wave. A result is only ever passed on as a value, and never read."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from lmm_agent.calling.call_plan import Argument, CallPlan, Intent, ResultOf
from lmm_agent.calling.responses import capital, describe, filled_in, say
from lmm_agent.calling.slots import Slot
from lmm_agent.core.answer import Answer
from lmm_agent.core.call import NotMine, ToolCall, ToolResult
from lmm_agent.core.outcome import conclude, failure
from lmm_agent.core.readable import fields_of, inline, readable


class Execution:
    """The state of one plan's calls."""

    def __init__(self, plan: CallPlan) -> None:
        self._plan = plan
        self._results: dict[int, ToolResult] = {}
        self._starved: dict[int, str] = {}
        self._wave: list[int] = []

    def advance(self, results: Sequence[ToolResult]) -> list[ToolCall]:
        """Record the last wave's results, and give the calls that can be made now."""
        self._results.update(zip(self._wave, results, strict=True))
        succeeded = {index for index, result in self._results.items() if not failure(result)}
        self._wave, calls = [], []
        for index, intent in enumerate(self._plan.intents):
            if (
                index not in self._results
                and index not in self._starved
                and intent.after <= succeeded
            ):
                try:
                    calls.append(intent.call(self._awaited(intent)))
                    self._wave.append(index)
                except LookupError as error:
                    self._starved[index] = str(error)
        return calls

    def sequels(self) -> Iterator[tuple[ToolCall, CallPlan]]:
        """Each call of this wave that needs approval, as a plan with what waits only for it."""
        done = {index for index, result in self._results.items() if not failure(result)}
        for first in (i for i in self._wave if self._plan.intents[i].profile.tool.confirm):
            places = {first: 0}
            for index, intent in enumerate(self._plan.intents):
                if intent.after - done and intent.after - done <= places.keys():
                    places[index] = len(places)
            if len(places) > 1:
                with suppress(LookupError):  # an earlier result is empty, so they could not run
                    intents = tuple(self._renumbered(index, places) for index in places)
                    yield intents[0].call(), CallPlan(intents, self._plan.confidence)

    def _renumbered(self, index: int, places: Mapping[int, int]) -> Intent:
        def known(argument: Argument) -> Argument:
            if not isinstance(source := argument.value, ResultOf):
                return argument
            if source.index in places:
                return replace(argument, value=ResultOf(places[source.index]))
            return replace(argument, value=_handed_on(self._results[source.index], argument.slot))

        intent = self._plan.intents[index]
        after = frozenset(places[earlier] for earlier in intent.after if earlier in places)
        return replace(intent, arguments=tuple(map(known, intent.arguments)), after=after)

    def answer(self) -> Answer:
        """The outcome. The value is that of the last call, or a list if several end the plan."""
        plan = self._plan
        note = f" (Not used: {plan.ignored}.)" if plan.ignored else ""
        if len(plan.intents) == 1:
            answer = self._conclude(0)
            return replace(answer, text=answer.text + note) if note and answer.answered else answer
        text = "\n".join(map(self._report, range(len(plan.intents)))) + note
        if len(self._results) < len(plan.intents) or any(map(failure, self._results.values())):
            return Answer(answered=False, text=text, kind="error")
        awaited = {index for intent in plan.intents for index in intent.after}
        values = [_plain(self._results[i].value) for i in sorted(self._results) if i not in awaited]
        value = values[0] if len(values) == 1 else values
        return Answer(
            answered=True, text=text, value=value, kind="tool", confidence=plan.confidence
        )

    def made(self) -> list[tuple[Intent, Mapping[str, Any], object]]:
        """The calls that end the plan and succeeded, each with its arguments and its result."""
        awaited = {index for intent in self._plan.intents for index in intent.after}
        return [
            (self._as_made(index), result.call.arguments, result.value)
            for index, result in sorted(self._results.items())
            if index not in awaited and not failure(result)
        ]

    def _as_made(self, index: int) -> Intent:
        intent = self._plan.intents[index]
        values = self._awaited(intent)
        arguments = (replace(a, value=values.get(a.slot, a.value)) for a in intent.arguments)
        return replace(intent, arguments=tuple(arguments), after=frozenset(), is_agreed=False)

    def _conclude(self, index: int) -> Answer:
        result = self._results[index]
        answer = conclude(result, self._plan.confidence)
        if not answer.answered or isinstance(result.value, Answer):
            return answer
        if own := self._own_reply(index):
            return replace(answer, text=own)
        is_silent = result.value is None
        return (
            replace(answer, text=say("done", deed=describe(self._as_made(index))))
            if is_silent
            else answer
        )

    def _own_reply(self, index: int) -> str:
        if not (template := self._plan.intents[index].profile.tool.reply):
            return ""
        result = self._results[index]
        fields = {**result.call.arguments, **(fields_of(result.value) or {})}
        return filled_in(template, {**fields, "result": readable(result.value)})

    def _report(self, index: int) -> str:
        if (result := self._results.get(index)) is None:
            cause = self._starved.get(index, "a step before it did not succeed")
            return say("not_done", deed=describe(self._plan.intents[index]), reason=cause)
        deed = capital(describe(self._as_made(index)))
        if problem := failure(result):
            return f"{deed} {'was not run' if result.blocked else 'failed'}: {problem}"
        return (
            self._own_reply(index)
            or f"{deed}: {'done' if result.value is None else inline(result.value)}"
        )

    def _awaited(self, intent: Intent) -> dict[Slot, Any]:
        return {
            argument.slot: _handed_on(self._results[argument.value.index], argument.slot)
            for argument in intent.arguments
            if isinstance(argument.value, ResultOf)
        }


def _plain(value: Any) -> Any:
    return value.value if isinstance(value, Answer) else value


def _handed_on(result: ToolResult, slot: Slot) -> Any:
    """The result, or its field of the slot's name. Raises ``LookupError`` if it is empty."""
    value = _plain(result.value)
    if not isinstance(value, str | int | float | list | tuple | NotMine) and slot.type != "object":
        fields = value if isinstance(value, Mapping) else getattr(value, "__dict__", {})
        names = [
            slot.path[-1],
            *([slot.role] if slot.role in ("id", "email", "path", "url") else []),
        ]
        value = next((fields[name] for name in names if name in fields), value)
        value = getattr(value, names[0], value) if not fields else value
    if value is None or (value == "" and slot.role != "message"):
        raise LookupError(f"{result.call.name} gave nothing to use as {slot.name}")
    is_prose = slot.type == "string" and slot.role in ("message", "subject") and not slot.is_list
    return str(value) if is_prose else value
