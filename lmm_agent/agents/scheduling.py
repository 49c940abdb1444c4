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
from lmm_agent.core.answer import Answer, Step
from lmm_agent.core.call import NotMine, ToolCall, ToolResult
from lmm_agent.core.provider import Decider, Provider, Turn
from lmm_agent.core.request import Request
from lmm_agent.core.tool import Tool
from lmm_agent.language import wordlists
from lmm_agent.language.courtesy import without_closing, without_greeting
from lmm_agent.language.forms import match_form
from lmm_agent.language.terms import split_words, word_terms
from lmm_agent.providers.dictated import Dictated
from lmm_agent.toolkit.scheduling import ADD, CANCEL, LIST, jobs_of

if TYPE_CHECKING:
    from lmm_agent.scheduling.requests import Add, Manage
    from lmm_agent.scheduling.scheduler import Scheduler

_WAITING = "scheduling"  # in a conversation's state, the job whose time was asked for
_SEARCHES = ("search_documents", "search_web")
_LOOK_UPS = (*_SEARCHES, "ask_tables")


@dataclass(frozen=True, slots=True)
class Scheduling:
    """``reader`` must decide at no cost, as it is asked what it would do."""

    provider: Provider
    reader: Provider
    scheduler: Scheduler

    def begin(self, request: Request, tools: Mapping[str, Tool]) -> Decider:
        is_waiting = request.conversation is not None and _WAITING in request.conversation.state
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
        from lmm_agent.scheduling.phrases import Times
        from lmm_agent.scheduling.requests import Add, Manage, read_request, with_reply

        request = self._request
        state = request.conversation.state if request.conversation else {}
        text = without_greeting(without_closing(request.text))
        now = self._owner.scheduler.local(request.now)
        if waiting := state.pop(_WAITING, None):
            task, when, is_reminder = waiting
            if add := with_reply(Add(task, when, Times(), is_reminder), text, now):
                return self._adding(add)
        asked = read_request(text, now) if is_built_in(LIST, self._tools) else None
        if isinstance(asked, Manage):
            return await self._managing(asked)
        if asked and asked.is_reminder:
            return None if self._has_own_reminders() else self._adding(asked)
        job = await self._as_job(asked) if asked else None
        return self._adding(job) if job else None

    def _adding(self, add: Add) -> ToolCall | Answer:
        if add.times.problem:
            return Answer.refusal(f"Nothing was scheduled. {add.times.problem}")
        if not (question := add.times.question):
            return ToolCall(
                ADD, {"task": add.task, "when": add.when, "is_reminder": add.is_reminder}
            )
        if (conversation := self._request.conversation) is not None:
            conversation.state[_WAITING] = [add.task, add.when, add.is_reminder]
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

    async def _as_job(self, add: Add) -> Add | None:
        """The job, if the rest of the request is a whole command that has no use for the times."""
        from lmm_agent.scheduling.requests import form

        if form("report", add.task) and add.times.repeats and add.is_marked:
            return add if await self._calls(add.task) else None
        if not (calls := await self._calls(add.task)):
            return None
        tool = self._tools[calls[0].name]
        if tool.bidder is not None or _only_looks(tool):
            # "The weather tomorrow at 9" and "the distance in 5 seconds" want no waiting.
            is_later = add.times.repeats or isinstance(add.times.at, timedelta)
            if tool.bidder is not None or not (add.is_marked and is_later):
                return None
        elif not add.times.repeats and not add.times.is_clear and not add.is_marked:
            return None
        # A table with a cell "cancelled" has no use for the times in "at 9, cancel order 7".
        is_deed = tool.bidder is None and not _only_looks(tool)
        whole = await self._decision(self._request.text, _LOOK_UPS if is_deed else _SEARCHES)
        if isinstance(whole, Turn):
            return add if list(whole.calls) == calls else None
        asks_of_times = whole.kind == "question" and whole.proposal not in calls
        return None if asks_of_times else add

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


def _only_looks(tool: Tool) -> bool:
    looking = " ".join(wordlists.table("tools")["verbs"]["looking"].values()).split()
    return tool.read_only or split_words(tool.name)[0].word in looking
