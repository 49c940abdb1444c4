"""Fills a gap without asking: from a list of things, from the last turn, or from memory.

The caller did not say these values, so an action with one of them is proposed.
"""

from __future__ import annotations

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from lmm_agent.calling.anaphora import Antecedents, Fields, described, names_a_thing, value_of
from lmm_agent.calling.call_plan import Argument, CallPlan, ListChoice, OpenSlot
from lmm_agent.calling.dialogue_state import records_in
from lmm_agent.calling.repeats import MOST_CALLS
from lmm_agent.calling.reply_parsing import FREE_ROLES, ReplyParser
from lmm_agent.calling.slots import Slot
from lmm_agent.calling.tool_index import ToolIndex
from lmm_agent.calling.tool_profile import ToolProfile
from lmm_agent.calling.vocabulary import listed
from lmm_agent.core.answer import Answer
from lmm_agent.core.call import ToolCall, ToolResult
from lmm_agent.core.outcome import failure
from lmm_agent.core.provider import Turn
from lmm_agent.core.request import Request
from lmm_agent.core.tool import Tool
from lmm_agent.language.terms import split_words, term_of


@dataclass(frozen=True, slots=True)
class Filler:
    request: Request
    catalogue: ToolIndex
    context: Antecedents
    recall: Tool | None

    def fill(self, plan: CallPlan) -> Generator[Turn, Sequence[ToolResult], CallPlan | None]:
        """The plan with what can be found, or ``None`` if its selection picks out nothing."""
        if len(plan.intents) > 1:
            return plan
        if plan.selection is not None:
            selected = yield from self._select(plan, plan.selection)
            if selected is None or len(selected.intents) > 1 or not plan.selection.may_miss:
                return selected
            if selected.intents == plan.intents and selectable(plan, self.catalogue, self.context):
                return selected  # its own words did not find the thing, so the last one is not it
            plan = selected
        for slot in (gap.slot for gap in plan.intents[0].gaps if not gap.doubt):
            plan = (
                self._carried_over(plan, slot) or (yield from self._remembered(plan, slot)) or plan
            )
        return plan

    def _select(
        self, plan: CallPlan, selection: ListChoice
    ) -> Generator[Turn, Sequence[ToolResult], CallPlan | None]:
        (intent,) = plan.intents
        if (slot := selectable(plan, self.catalogue, self.context)) is None:
            return replace(plan, selection=None) if selection.may_miss else None
        things, topics = self.context.listed, self.context.topics
        if not slot.is_open:
            things = [{slot.path[-1]: value} for value in dict.fromkeys(slot.choices.values())]
        elif not _gives(things, slot, topics) and (lister := _lister(slot, self.catalogue)):
            (result,) = yield Turn([ToolCall(lister.tool.name)])
            things, topics = [] if failure(result) else records_in(result.value), [*lister.topics]
        picked = _picked(things, selection, intent.profile)
        plan = replace(plan, selection=None, ignored="" if picked else plan.ignored)
        if not (0 < len(picked) <= MOST_CALLS and _gives(picked, slot, topics)):
            return plan if selection.may_miss else None
        if len(picked) > 1 and not selection.is_all:
            return plan
        why = "it is one of all" if selection.is_all else "its record has those words"
        values = (Argument(slot, value_of(t, slot, topics), selection.words, why) for t in picked)
        gaps = (
            OpenSlot(g.slot) if g.said and g.said in selection.words else g for g in intent.gaps
        )
        plan = replace(plan, intents=tuple(map(replace(intent, gaps=tuple(gaps)).given, values)))
        return plan.doubted("it was picked from a list") if plan.acts else plan

    def _carried_over(self, plan: CallPlan, slot: Slot) -> CallPlan | None:
        """After the status of an order, "I want a refund" is likely to be about that order."""
        context, (intent,) = self.context, plan.intents
        is_again = intent.profile.tool.name in context.tools and not intent.arguments
        if is_again or not (context.is_fresh and len(context.focus) == 1):
            return None
        value = value_of(context.focus[0], slot, context.topics)
        if value is None or not listed("pointing", "others").isdisjoint(
            self.request.text.lower().split()
        ):
            return None
        filled = intent.given(Argument(slot, value, "", "the last call was about it"))
        return replace(plan, intents=(filled,)).doubted("it may be about another")

    def _remembered(
        self, plan: CallPlan, slot: Slot
    ) -> Generator[Turn, Sequence[ToolResult], CallPlan | None]:
        """A tool that changes something is not given what that is now."""
        (intent,), recall = plan.intents, self.recall
        is_changed = "acting.change" in intent.profile.deeds and slot.terms & intent.profile.named
        if not (recall and recall.bidder and slot.terms) or is_changed or slot.role in FREE_ROLES:
            return None
        question = f"what is my {' '.join(slot.words)}?"
        if (bid := recall.bidder(replace(self.request, text=question))) is None:
            return None
        (result,) = yield Turn([ToolCall(recall.name, bid.arguments)])
        if failure(result) or not isinstance(result.value, Answer) or result.value.confidence < 1:
            return None
        alone = replace(
            plan, intents=(replace(intent, gaps=tuple(g for g in intent.gaps if g.slot is slot)),)
        )
        found = ReplyParser(self.request.now, Antecedents()).complete(
            alone, str(result.value.value)
        )
        if found is None or not found.is_complete:
            return None
        value = replace(found.intents[0].arguments[-1], why="it was remembered")
        plan = replace(plan, intents=(intent.given(value),))
        return plan.doubted("a value comes from memory") if plan.acts else plan


def selectable(plan: CallPlan, catalogue: ToolIndex, context: Antecedents) -> Slot | None:
    """The gap of a plan's one call whose values can be listed."""
    slots = (gap.slot for gap in plan.intents[0].gaps if names_a_thing(gap.slot))
    for slot in slots if len(plan.intents) == 1 else ():
        if (
            not slot.is_open
            or _gives(context.listed, slot, context.topics)
            or _lister(slot, catalogue)
        ):
            return slot
    return None


def _gives(things: Sequence[Fields], slot: Slot, topics: Sequence[str]) -> bool:
    return bool(things) and all(value_of(thing, slot, topics) is not None for thing in things)


def _lister(slot: Slot, catalogue: ToolIndex) -> ToolProfile | None:
    """A ``read_only`` tool that needs no argument and is named for such things: list_orders."""
    noun = term_of(slot.words[0]) if slot.words else ""
    for profile in catalogue.suppliers:
        returns: Mapping[str, Any] = profile.tool.returns or {}
        plurals = (
            t for t in split_words(profile.tool.name) if t.term == noun and t.word.endswith("s")
        )
        is_list = any(plurals) or (returns.get("type") == "array" and noun in profile.named)
        if is_list and not any(own.required for own in profile.slots):
            return profile
    return None


def _picked(things: Sequence[Fields], selection: ListChoice, profile: ToolProfile) -> list[Fields]:
    """Nothing, unless each exception is found: to miss one would be to act on it."""
    groups: list[list[str]] = [[]]
    for token in split_words(selection.words):
        if (
            token.word in listed("links", "lists")
            or "," in selection.words[token.start - 2 : token.start]
        ):
            groups.append([])
        if token.term and token.term not in profile.own_words and token.word not in ("one", "ones"):
            groups[-1].append(token.text)
    if not selection.is_all:
        telling = (word for group in groups for word in group if described(things, word))
        return described(things, " ".join(telling))
    found = [described(things, " ".join(group)) for group in groups if group]
    is_understood = all(found) and bool(found) == bool(selection.words)
    return [t for t in things if is_understood and not any(t in left for left in found)]
