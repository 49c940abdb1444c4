"""Takes the requests that are about the schedule, before the provider that it wraps sees them.

"Every Monday at 9" is a timing only if no tool can use it. So the provider is asked what it would
do with the request and without those words, which no bid could find out.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import TYPE_CHECKING

from lmm_agent.agents.toolbox import is_built_in
from lmm_agent.core import pending
from lmm_agent.core.answer import Answer, Step
from lmm_agent.core.call import NotMine, ToolCall, ToolResult
from lmm_agent.core.provider import Decider, Provider, Turn
from lmm_agent.core.request import Request
from lmm_agent.core.tool import Tool
from lmm_agent.language import wordlists
from lmm_agent.language.courtesy import without_closing, without_greeting
from lmm_agent.language.set_phrases import match_form
from lmm_agent.language.terms import split_words, word_terms
from lmm_agent.providers.dictated import Dictated
from lmm_agent.toolkit.scheduling import ADD, CANCEL, LIST, jobs_of

if TYPE_CHECKING:
    from lmm_agent.scheduling.requests import Add, Manage
    from lmm_agent.scheduling.scheduler import Scheduler

_ASKER = "scheduling"  # of the job that waits for its time or a "yes"
_ARRANGING = ("acting.book", "acting.buy")
_SEARCHES = ("search_documents", "search_web")
_LOOK_UPS = (*_SEARCHES, "ask_tables")


@dataclass(frozen=True, slots=True)
class Scheduling:
    """``reader`` must decide at no cost, as it is asked what it would do."""

    provider: Provider
    reader: Provider
    scheduler: Scheduler

    def begin(self, request: Request, tools: Mapping[str, Tool]) -> Decider:
        is_waiting = pending.is_held(request.conversation, _ASKER)
        if is_waiting or match_form("scheduling", "forms", "cue", request.text.replace("\n", " ")):
            return _Reading(self, request, tools)
        return self.provider.begin(request, tools)


class _Reading:
    """Finds out, at the first decision, whose request it is."""

    def __init__(self, owner: Scheduling, request: Request, tools: Mapping[str, Tool]) -> None:
        self._owner, self._request, self._tools = owner, request, tools
        self._decider: Decider | None = None

    async def decide(self, results: Sequence[ToolResult]) -> Turn | Answer:
        if self._decider is None:
            if isinstance(meant := await self._meant(), Answer):
                return meant
            is_offered = meant is not None and is_built_in(meant.name, self._tools)
            provider = Dictated(meant) if meant and is_offered else self._owner.provider
            self._decider = provider.begin(self._request, self._tools)
        return await self._decider.decide(results)

    async def _meant(self) -> ToolCall | Answer | None:
        from lmm_agent.scheduling.requests import Add, Manage, read_request, with_reply
        from lmm_agent.scheduling.time_phrases import Times
        from lmm_agent.semantics.replies import read_reply

        request = self._request
        last = request.conversation.last_answer if request.conversation else None
        text = without_greeting(without_closing(request.text))
        now = self._owner.scheduler.local(request.now)
        waiting = pending.take(request.conversation, _ASKER)
        if waiting and last and last.kind == "question":
            task, when, is_reminder, *is_proposed = waiting
            add = Add(task, when, Times(), is_reminder)
            reply = read_reply(request.text) if is_proposed else None
            if reply == "yes":
                return self._adding(add)
            if reply in ("no", "withdrawal"):
                return Answer.refusal("Nothing was scheduled.")
            if not is_proposed and (timed := with_reply(add, text, now)):
                return self._adding(timed)
        asked = read_request(text, now) if is_built_in(LIST, self._tools) else None
        if isinstance(asked, Manage):
            return await self._managing(asked)
        if asked and asked.is_reminder:
            return None if self._has_own_reminders() else self._adding(asked)
        if asked is None or not asked.may_time_the_deed or not (calls := await self._job(asked)):
            return None
        is_plain = not asked.times.is_clear or _says_when_to_act(asked, calls, self._tools)
        return self._adding(asked) if is_plain else self._proposing(asked)

    def _proposing(self, add: Add) -> Answer:
        job = [add.task, add.when, add.is_reminder, True]
        pending.hold(self._request.conversation, _ASKER, job)
        question = f'Schedule "{add.task}" to run {add.when}?'
        step = Step("ask", question, {"tool": ADD, "doubt": "the time may not be when to act"})
        return Answer(
            answered=False, text=question, kind="question", proposal=_call(add), trace=(step,)
        )

    def _adding(self, add: Add) -> ToolCall | Answer:
        if add.times.problem:
            return Answer.refusal(f"Nothing was scheduled. {add.times.problem}")
        if not (question := add.times.question):
            return _call(add)
        pending.hold(self._request.conversation, _ASKER, [add.task, add.when, add.is_reminder])
        step = Step("ask", question, {"tool": ADD, "missing": ["when"]})
        return Answer(answered=False, text=question, kind="question", trace=(step,))

    async def _managing(self, asked: Manage) -> ToolCall | None:
        """Without jobs, "list the jobs" is for a table or a tool. So is what a tool can take."""
        if not jobs_of(self._owner.scheduler, self._request.caller) and (
            not asked.is_marked or (asked.only_reminders and self._has_own_reminders())
        ):
            return None
        calls = await self._calls(self._request.text)
        if calls and self._tools[calls[0].name].bidder is None:
            return None
        arguments = {"only_reminders": asked.only_reminders}
        if asked.which is None:
            return ToolCall(LIST, arguments)
        return ToolCall(CANCEL, {"which": asked.which, **arguments})

    async def _job(self, add: Add) -> list[ToolCall]:
        """The task's calls, if it is a whole command that has no use for the times."""
        from lmm_agent.scheduling.requests import form

        if form("report", add.task) and add.times.repeats and add.is_marked:
            return await self._calls(add.task)
        if not (calls := await self._calls(add.task)):
            return []
        tool = self._tools[calls[0].name]
        if tool.bidder is not None or _only_looks(tool):
            # "The weather tomorrow at 9" and "the distance in 5 seconds" want no waiting.
            is_later = add.times.repeats or isinstance(add.times.at, timedelta)
            if tool.bidder is not None or not (add.is_marked and is_later):
                return []
        elif not add.times.repeats and not add.times.is_clear and not add.is_marked:
            return []
        # A table with a cell "cancelled" has no use for the times in "at 9, cancel order 7".
        is_deed = tool.bidder is None and not _only_looks(tool)
        whole = await self._decision(self._request.text, _LOOK_UPS if is_deed else _SEARCHES)
        if isinstance(whole, Turn):
            return calls if list(whole.calls) == calls else []
        asks_of_times = whole.kind == "question" and whole.proposal not in calls
        return [] if asks_of_times else calls

    def _has_own_reminders(self) -> bool:
        own = (tool for tool in self._tools.values() if tool.symbolic and tool.bidder is None)
        return any(
            "remind" in word_terms(" ".join((t.name, t.description, *t.examples))) for t in own
        )

    async def _calls(self, text: str) -> list[ToolCall]:
        decision = await self._decision(text)
        return list(decision.calls) if isinstance(decision, Turn) else []

    async def _decision(self, text: str, idle: Sequence[str] = _SEARCHES) -> Turn | Answer:
        """What the reader would do first, if the ``idle`` tools had nothing to say."""
        alone = replace(self._request, text=text, conversation=None)
        decider = self._owner.reader.begin(alone, self._tools)
        decision = await decider.decide(())
        while isinstance(decision, Turn) and decision.calls[0].name in idle:
            decision = await decider.decide([ToolResult(decision.calls[0], NotMine(""))])
        return decision


def _call(add: Add) -> ToolCall:
    return ToolCall(ADD, {"task": add.task, "when": add.when, "is_reminder": add.is_reminder})


def _says_when_to_act(add: Add, calls: Sequence[ToolCall], tools: Mapping[str, Tool]) -> bool:
    """In "cancel my class at 5pm" and "I need a taxi at 5pm", the time may be the thing's own."""
    from lmm_agent.calling.summaries import ToolSummary
    from lmm_agent.semantics.messages import read_message

    is_order = all(clause.force == "order" for clause in read_message(add.task).clauses)
    if add.is_marked:
        return is_order or add.times.repeats
    profiles = [ToolSummary.of(tools[call.name]) for call in calls]
    if not is_order or any(p.undoes or not p.deeds.isdisjoint(_ARRANGING) for p in profiles):
        return False
    is_later = add.times.repeats or isinstance(add.times.at, timedelta)
    return is_later or not any(call.arguments for call in calls)


def _only_looks(tool: Tool) -> bool:
    looking = " ".join(wordlists.table("tools")["verbs"]["looking"].values()).split()
    return tool.read_only or split_words(tool.name)[0].word in looking
