"""Carries out a plan, wave by wave. A result is only ever passed on as a value, and never read."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from lmm_agent.calling.plan import Intent, Plan, ResultOf
from lmm_agent.calling.slots import Slot
from lmm_agent.core.answer import Answer
from lmm_agent.core.call import NotMine, ToolCall, ToolResult
from lmm_agent.core.outcome import conclude, failure


class Run:
    """The state of one plan's calls."""

    def __init__(self, plan: Plan) -> None:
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
                    calls.append(ToolCall(intent.profile.tool.name, self._arguments(intent)))
                    self._wave.append(index)
                except LookupError as error:
                    self._starved[index] = str(error)
        return calls

    def answer(self) -> Answer:
        """The outcome. The value is that of the last call, or a list if several end the plan."""
        plan = self._plan
        note = f" (Not used: {plan.ignored}.)" if plan.ignored else ""
        if len(plan.intents) == 1:
            answer = conclude(self._results[0], plan.confidence)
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

    def _report(self, index: int) -> str:
        if (result := self._results.get(index)) is None:
            cause = self._starved.get(index, "a step before it did not succeed")
            return f"{self._plan.intents[index].profile.tool.name} was not run: {cause}."
        if problem := failure(result):
            return f"{result.call} {'was not run' if result.blocked else 'failed'}: {problem}"
        return f"{result.call}: {'done' if result.value is None else result.value}"

    def _arguments(self, intent: Intent) -> dict[str, Any]:
        arguments: dict[str, Any] = {}
        for argument in intent.arguments:
            value, holder = argument.value, arguments
            if isinstance(value, ResultOf):
                value = _handed_on(self._results[value.index], argument.slot)
            for name in argument.slot.path[:-1]:
                holder = holder.setdefault(name, {})
            holder[argument.slot.path[-1]] = value
        return arguments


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
