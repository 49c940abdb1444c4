"""What a conversation keeps between turns about calls. It is all data that JSON can hold."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from lmm_agent.calling.anaphora import Antecedents, Fields
from lmm_agent.calling.call_plan import Argument, CallPlan, Intent, OpenSlot, ResultOf
from lmm_agent.calling.tool_index import ToolIndex
from lmm_agent.calling.vocabulary import name_words
from lmm_agent.core import pending
from lmm_agent.core.answer import Answer, Tabular
from lmm_agent.core.plain import plain_data
from lmm_agent.core.readable import MOST_SHOWN, fields_of
from lmm_agent.core.request import Conversation
from lmm_agent.language.terms import word_terms

_ASKER, CONTEXT = "calling", "calling.context"

_MOST_FIELDS, _LONGEST_FIELD = 20, 200  # of one record, and characters

Wanted = Literal["value", "consent", "choice"]


@dataclass(frozen=True, slots=True)
class Waiting:
    """The plan that was asked about, and any others that "no" would lead to.

    ``detours`` counts the side questions since, and ``misses`` the replies that were of no use.
    """

    wanted: Wanted
    plans: Sequence[CallPlan]
    detours: int = 0
    misses: int = 0


class DialogueState:
    """One turn's view of the state. What waited is gone unless the turn has it ``wait`` again."""

    def __init__(self, conversation: Conversation | None, catalogue: ToolIndex) -> None:
        self.is_kept = conversation is not None
        self._state = conversation.state if conversation is not None else {}
        self.waiting: Waiting | None = None
        self.last: Intent | None = None
        self.context = _NO_CONTEXT
        self._conversation = conversation
        if conversation is None:
            return
        last, is_aside = conversation.last_answer, pending.is_aside(conversation)
        if waiting := pending.take(conversation, _ASKER):
            self.waiting = _still(_load_waiting(waiting, catalogue), is_aside, last)
        if last is not None and last.kind == "table":
            self._state[CONTEXT] = _of_table(last.table)
        if kept := self._state.get(CONTEXT):
            self.context = Antecedents(
                **{name: value for name, value in kept.items() if name != "last"}
            )
            if kept["is_fresh"]:
                self.last = kept["last"] and _load_intent(kept["last"], catalogue)
                self._state[CONTEXT] = {**kept, "is_fresh": False}

    def wait(self, waiting: Waiting, *, is_aside: bool = False) -> None:
        """Keep a question open for the next turn. If this one ``is_aside``, it is not put again."""
        plans = [saved_plan(plan) for plan in waiting.plans]
        counts = {"detours": waiting.detours, "misses": waiting.misses}
        data = {"wanted": waiting.wanted, "plans": plans, **counts}
        pending.hold(self._conversation, _ASKER, data, is_aside=is_aside)

    def pass_over(self) -> None:
        """Leave what was spoken of as it was: "thanks" changes no subject."""
        if self.context.is_fresh:
            self._state[CONTEXT] = {**self._state[CONTEXT], "is_fresh": True}

    def note(self, made: Sequence[tuple[Intent, Mapping[str, Any], object]]) -> None:
        """Keep what some calls were about: each intent, with its arguments and its result."""
        if not (self.is_kept and made):
            return
        focus = [thing for _, arguments, result in made for thing in _things(arguments, result)]
        focus = [thing for at, thing in enumerate(focus) if thing and thing not in focus[:at]]
        profiles = [intent.profile for intent, _, _ in made]
        topics = {term for p in profiles for term in p.topics if term not in p.verbs}
        is_list = len(focus) > 1
        is_same_kind = not topics.isdisjoint(self.context.topics) or not focus
        listed = focus if is_list else self.context.listed if is_same_kind else ()
        self._state[CONTEXT] = {
            "focus": focus,
            "listed": list(listed),
            "topics": sorted(topics),
            "tools": sorted({profile.tool.name for profile in profiles}),
            "is_fresh": True,
            "was_acted_on": any(profile.acts for profile in profiles),
            "last": _saved_intent(made[0][0]) if len(made) == 1 else None,
        }


_NO_CONTEXT = Antecedents()


def _still(waiting: Waiting | None, is_aside: bool, last: Answer | None) -> Waiting | None:
    """A reply is to the latest question, and what another ability said since was a detour."""
    if waiting is None or last is None:
        return waiting
    if last.kind == "question":
        return None if is_aside else waiting
    return replace(waiting, detours=max(waiting.detours, 1))


def _of_table(table: Tabular | None) -> dict[str, Any] | None:
    """The rows of an answer as things. They are never fresh, so an action on one is proposed."""
    if table is None or not 0 < len(table.rows) <= MOST_SHOWN:
        return None
    names = ["_".join(name_words(heading)) for heading in table.header]
    rows = [_simple(dict(zip(names, row, strict=True))) for row in table.rows]
    topics = word_terms(getattr(table, "name", ""))
    return {"focus": rows, "listed": rows, "topics": topics, "is_fresh": False}


def records_in(result: object) -> list[Fields]:
    """The records of a result that is a list of them, or that has one such list."""
    result = result.value if isinstance(result, Answer) else result
    if (record := fields_of(result)) is not None:
        lists = [value for value in record.values() if isinstance(value, list | tuple)]
        result = lists[0] if len(lists) == 1 else ()
    items = result if isinstance(result, list | tuple) else ()
    records = [fields_of(item) for item in items]
    return [_simple(record) for record in records if record] if all(records) else []


def _things(arguments: Mapping[str, Any], result: object) -> Iterator[Fields]:
    if (records := records_in(result)) and not (arguments and fields_of(result)):
        yield from records[:MOST_SHOWN] if len(records) <= MOST_SHOWN else ()
    else:
        record = fields_of(result.value if isinstance(result, Answer) else result) or {}
        yield {**_simple(record), **_simple(arguments)}


def _simple(record: Mapping[Any, Any]) -> dict[str, Any]:
    """The fields that can name or describe a thing."""
    flat = (item for item in record.items() if not isinstance(item[1], list | tuple | Mapping))
    plain = [(str(name), plain_data(value)) for name, value in flat][:_MOST_FIELDS]
    return {
        n: v for n, v in plain if isinstance(v, int | float | str) and len(str(v)) <= _LONGEST_FIELD
    }


def saved_plan(plan: CallPlan) -> dict[str, Any]:
    """The plan as JSON data, with tools and parameters by name."""
    return {
        "intents": [_saved_intent(intent) for intent in plan.intents],
        "confidence": plan.confidence,
        "ignored": plan.ignored,
        "doubt": plan.doubt,
        "condition": plan.condition,
    }


def _saved_intent(intent: Intent) -> dict[str, Any]:
    def saved(argument: Argument) -> dict[str, Any]:
        value = argument.value
        held = (
            {"result": value.index} if isinstance(value, ResultOf) else {"value": plain_data(value)}
        )
        return {**held, "said": argument.said, "why": argument.why}

    return {
        "tool": intent.profile.tool.name,
        "arguments": {argument.slot.name: saved(argument) for argument in intent.arguments},
        "gaps": {gap.slot.name: [gap.doubt, gap.said] for gap in intent.gaps},
        "after": sorted(intent.after),
        "is_agreed": intent.is_agreed,
    }


def load_plan(data: Mapping[str, Any], catalogue: ToolIndex) -> CallPlan | None:
    """A saved plan, or ``None`` if a tool or a parameter has gone since."""
    intents = [_load_intent(intent, catalogue) for intent in data["intents"]]
    return None if None in intents else CallPlan(**{**data, "intents": tuple(intents)})


def _load_waiting(data: Mapping[str, Any], catalogue: ToolIndex) -> Waiting | None:
    plans = [plan for saved in data["plans"] if (plan := load_plan(saved, catalogue))]
    is_whole = len(plans) == len(data["plans"])
    return Waiting(data["wanted"], plans, data["detours"], data["misses"]) if is_whole else None


def _load_intent(data: Mapping[str, Any], catalogue: ToolIndex) -> Intent | None:
    if (profile := catalogue.named(data["tool"])) is None:
        return None
    slots = {slot.name: slot for slot in profile.slots}
    if not slots.keys() >= {*data["arguments"], *data["gaps"]}:
        return None
    arguments = tuple(
        Argument(
            slots[name], ResultOf(a["result"]) if "result" in a else a["value"], a["said"], a["why"]
        )
        for name, a in data["arguments"].items()
    )
    gaps = tuple(OpenSlot(slots[name], *gap) for name, gap in data["gaps"].items())
    return Intent(profile, arguments, gaps, frozenset(data["after"]), data["is_agreed"])
