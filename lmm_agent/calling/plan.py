"""The calls that a request comes to, some of them waiting on others or on the caller."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from lmm_agent.calling.options import Option
from lmm_agent.calling.profile import Profile
from lmm_agent.calling.reading import Reading
from lmm_agent.calling.slots import Slot
from lmm_agent.calling.supply import Supply
from lmm_agent.core.answer import Step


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
class Gap:
    """A slot to ask about. ``doubt`` says what is wrong with any value that was ``said``."""

    slot: Slot
    doubt: str = ""
    said: str = ""


@dataclass(frozen=True, slots=True)
class Intent:
    """One call. It runs once the calls at the places in ``after`` have succeeded."""

    profile: Profile
    arguments: tuple[Argument, ...]
    gaps: tuple[Gap, ...] = ()
    after: frozenset[int] = frozenset()


@dataclass(frozen=True, slots=True)
class Plan:
    """Calls in the order of the request. ``ignored`` quotes what the answer must own up to."""

    intents: tuple[Intent, ...]
    confidence: float
    ignored: str = ""

    @property
    def is_complete(self) -> bool:
        return not any(intent.gaps for intent in self.intents)

    def steps(self) -> list[Step]:
        """Why each argument has its value."""
        return [
            _explain(intent.profile.tool.name, argument)
            for intent in self.intents
            for argument in intent.arguments
        ]


def add_intents(intents: list[Intent], reading: Reading, after: frozenset[int]) -> range:
    """Append a call for each row, after those that supply it, and give the rows' places."""
    supplied = [_add_supply(intents, supply, after) for supply in reading.supplies]
    intents += (_intent(reading.profile, row, supplied, after) for row in reading.rows)
    return range(len(intents) - len(reading.rows), len(intents))


def _add_supply(intents: list[Intent], supply: Supply, after: frozenset[int]) -> Argument:
    further = [_add_supply(intents, supply.further, after)] if supply.further else []
    intents.append(_intent(supply.supplier, supply.chosen, further, after))
    why = f"{supply.supplier.tool.name} can look it up"
    return Argument(supply.slot, ResultOf(len(intents) - 1), "", why)


def _intent(
    profile: Profile, row: Sequence[Option], supplied: Sequence[Argument], after: frozenset[int]
) -> Intent:
    """A required slot with no value gets the default that its schema states, or else a gap."""
    arguments = [Argument(o.slot, o.value, o.candidate.text, o.why) for o in row if not o.doubt]
    arguments += supplied
    gaps = [Gap(o.slot, o.doubt, o.candidate.text) for o in row if o.doubt]
    filled = {option.slot for option in row} | {argument.slot for argument in supplied}
    for slot in (slot for slot in profile.slots if slot.required and slot not in filled):
        if (default := slot.stated_default) is None:
            gaps.append(Gap(slot))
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
