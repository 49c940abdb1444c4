"""The calls that a request comes to, some of them waiting on others or on the caller."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any

from lmm_agent.calling.anaphora import Referent
from lmm_agent.calling.chaining import Prerequisite
from lmm_agent.calling.hypotheses import Hypothesis
from lmm_agent.calling.slot_filling import Option
from lmm_agent.calling.slots import Slot
from lmm_agent.calling.tool_profile import ToolProfile
from lmm_agent.core.answer import Step
from lmm_agent.core.call import ToolCall

_GAPS = attrgetter("gaps")


@dataclass(frozen=True, slots=True)
class ResultOf:
    """Stands for what an earlier call returns, by that call's place in the plan."""

    index: int


@dataclass(frozen=True, slots=True)
class Argument:
    """A slot's value, the words that gave it (``said``), and why they were taken for it."""

    slot: Slot
    value: Any
    said: str
    why: str


@dataclass(frozen=True, slots=True)
class OpenSlot:
    """A slot to ask about. ``doubt`` says what is wrong with any value that was ``said``."""

    slot: Slot
    doubt: str = ""
    said: str = ""


@dataclass(frozen=True, slots=True)
class Intent:
    """One call. It runs once the calls at the places in ``after`` have succeeded."""

    profile: ToolProfile
    arguments: tuple[Argument, ...]
    gaps: tuple[OpenSlot, ...] = ()
    after: frozenset[int] = frozenset()
    is_agreed: bool = False

    @property
    def known(self) -> dict[str, Any]:
        """By the name of their slots, the values that wait for no other call."""
        return {a.slot.name: a.value for a in self.arguments if not isinstance(a.value, ResultOf)}

    def call(self, results: Mapping[Slot, Any] | None = None) -> ToolCall:
        """The call, with these values for those that wait for another, or else without them."""
        given = {a.slot: a.value for a in self.arguments if not isinstance(a.value, ResultOf)}
        given |= results or {}
        arguments: dict[str, Any] = {}
        for slot in (a.slot for a in self.arguments if a.slot in given):
            holder = arguments
            for name in slot.path[:-1]:
                holder = holder.setdefault(name, {})
            holder[slot.path[-1]] = given[slot]
        return ToolCall(self.profile.tool.name, arguments)

    def given(self, *arguments: Argument) -> Intent:
        """The call with these values, in place of gaps or of earlier ones."""
        slots = {argument.slot for argument in arguments}
        kept = (argument for argument in self.arguments if argument.slot not in slots)
        gaps = tuple(gap for gap in self.gaps if gap.slot not in slots)
        return replace(self, arguments=(*kept, *arguments), gaps=gaps, is_agreed=False)


@dataclass(frozen=True, slots=True)
class ListChoice:
    """Picks the things of a call from a list: the one with these ``words``, or all but those.

    If it ``may_miss``, the call is meant even though the words pick out nothing.
    """

    words: str
    is_all: bool = False
    may_miss: bool = False


@dataclass(frozen=True, slots=True)
class CallPlan:
    """Calls in the order of the request. ``ignored`` quotes what the answer must own up to.

    With a ``doubt``, which says why, they are proposed and not run. They hang on the clause
    ``condition``, if there is one.
    """

    intents: tuple[Intent, ...]
    confidence: float
    ignored: str = ""
    doubt: str = ""
    condition: str = ""
    selection: ListChoice | None = None

    @property
    def is_complete(self) -> bool:
        return not any(map(_GAPS, self.intents))

    @property
    def acts(self) -> bool:
        return any(intent.profile.acts for intent in self.intents)

    @property
    def open_intent(self) -> Intent:
        """The first call that lacks a value, or else the last."""
        return next((intent for intent in self.intents if intent.gaps), self.intents[-1])

    def doubted(self, doubt: str) -> CallPlan:
        """The plan with this doubt too, if it is one."""
        return self if self.doubt or not doubt else replace(self, doubt=doubt)

    def steps(self) -> list[Step]:
        """Why each argument has its value."""
        return [
            _explain(intent.profile.tool.name, argument)
            for intent in self.intents
            for argument in intent.arguments
        ]


def add_intents(intents: list[Intent], hypothesis: Hypothesis, after: frozenset[int]) -> range:
    """Append a call for each row, after those that supply it, and give the rows' places."""
    supplied = [
        _add_prerequisite(intents, prerequisite, after) for prerequisite in hypothesis.prerequisites
    ]
    start = len(intents)
    for row in hypothesis.rows:
        intents += for_each_referent(_intent(hypothesis.profile, row, supplied, after))
    return range(start, len(intents))


def for_each_referent(intent: Intent) -> list[Intent]:
    """The call with a value for its "it", or a call for each of its "them"."""
    for argument in intent.arguments:
        if isinstance(argument.value, Referent):
            values = argument.value.values_for(argument.slot)
            return [intent.given(replace(argument, value=value)) for value in values]
    return [intent]


def _add_prerequisite(
    intents: list[Intent], prerequisite: Prerequisite, after: frozenset[int]
) -> Argument:
    further = (
        [_add_prerequisite(intents, prerequisite.further, after)] if prerequisite.further else []
    )
    intents += for_each_referent(
        _intent(prerequisite.supplier, prerequisite.chosen, further, after)
    )[:1]
    why = f"{prerequisite.supplier.tool.name} can look it up"
    return Argument(prerequisite.slot, ResultOf(len(intents) - 1), "", why)


def _intent(
    profile: ToolProfile, row: Sequence[Option], supplied: Sequence[Argument], after: frozenset[int]
) -> Intent:
    """A required slot with no value gets the default that its schema states, or else a gap."""
    arguments = [Argument(o.slot, o.value, o.candidate.text, o.why) for o in row if not o.doubt]
    arguments += supplied
    gaps = [OpenSlot(o.slot, o.doubt, o.candidate.text) for o in row if o.doubt]
    filled = {option.slot for option in row} | {argument.slot for argument in supplied}
    for slot in (slot for slot in profile.slots if slot.required and slot not in filled):
        if (default := slot.stated_default) is None:
            gaps.append(OpenSlot(slot))
        else:
            arguments.append(Argument(slot, default, "", "it is the stated default"))
    awaited = {a.value.index for a in arguments if isinstance(a.value, ResultOf)}
    return Intent(profile, tuple(arguments), tuple(gaps), after | awaited)


def _explain(tool: str, argument: Argument) -> Step:
    name, value = argument.slot.name, argument.value
    shown = f"the result of call {value.index + 1}" if isinstance(value, ResultOf) else repr(value)
    source = f' from "{argument.said}"' if argument.said else ""
    data = {"tool": tool, "parameter": name, "value": value, "text": argument.said}
    return Step("argument", f"{tool}.{name} is {shown}{source}: {argument.why}", data)
