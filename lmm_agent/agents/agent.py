"""The agent. It holds the parts and hands each request to them; the work is done elsewhere."""

from __future__ import annotations

import os
from collections.abc import AsyncGenerator, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, aclosing
from dataclasses import KW_ONLY, dataclass, field, replace
from datetime import datetime, tzinfo
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Self

from anyio.lowlevel import checkpoint

from lmm_agent.agents.approvals import ApprovalStore
from lmm_agent.agents.checks import (
    check_dependencies,
    check_settings,
    check_tool_methods,
    fault_in,
    part,
    require,
)
from lmm_agent.agents.confirmed import learn_from
from lmm_agent.agents.conversations import Conversations
from lmm_agent.agents.deciding import Deciding
from lmm_agent.agents.engine import Engine, as_provider, overrides
from lmm_agent.agents.executing import carry_out, check_planning, in_parts, on_offer
from lmm_agent.agents.lifecycle import Activity, Setup
from lmm_agent.agents.loop import respond
from lmm_agent.agents.remembering import Remembering
from lmm_agent.agents.state import AgentState
from lmm_agent.agents.streaming import Item, Listener, streamed
from lmm_agent.agents.teaching import Teachable
from lmm_agent.agents.toolbox import Toolbox
from lmm_agent.agents.trace import Watcher
from lmm_agent.capabilities.services import ToolServices
from lmm_agent.concurrency.bridge import run_sync
from lmm_agent.core.answer import Answer, Step
from lmm_agent.core.askable import Askable
from lmm_agent.core.callers import current_caller
from lmm_agent.core.hooks import Approve
from lmm_agent.core.journal import current_journal
from lmm_agent.core.limits import MAX_ROUNDS
from lmm_agent.core.message import Message
from lmm_agent.core.profile import Profile
from lmm_agent.core.provider import Provider, longest_request
from lmm_agent.core.request import Conversation, Errand, Request, current_request
from lmm_agent.core.resource import Resource
from lmm_agent.core.task import Status, Task
from lmm_agent.core.tool import Tool
from lmm_agent.core.toolset import ToolSet
from lmm_agent.declaring.functions import as_tool, tool_methods
from lmm_agent.lexicon import CORE, Lexicon
from lmm_agent.memory.hot import HotMemory, as_memory
from lmm_agent.memory.long_term import LongTermMemory
from lmm_agent.providers.symbolic import SymbolicProvider
from lmm_agent.scheduling.origin import origin_of
from lmm_agent.scheduling.scheduler import At, Every, Scheduler
from lmm_agent.storage.database import Database
from lmm_agent.storage.home import Home
from lmm_agent.teaching.store import LessonStore

if TYPE_CHECKING:
    from lmm_agent.agents.output import Output
    from lmm_agent.generation.generated import Generated
    from lmm_agent.knowledge.base import Knowledge
    from lmm_agent.knowledge.patterns import Patterns
    from lmm_agent.knowledge.report import IngestReport
    from lmm_agent.knowledge.sources import Source
    from lmm_agent.net.search import SearchResult
    from lmm_agent.planning.planner import Planner
    from lmm_agent.planning.reflection import Reflection
    from lmm_agent.scheduling.firing import Ended
    from lmm_agent.scheduling.job import Job
    from lmm_agent.scheduling.store import RunLock
    from lmm_agent.thinking.loop import ThinkLoop, ThinkResult


_MADE_ON_INIT: Any = None  # typed so that users of these fields need not check for None
_NO_PROFILE = Profile("")


@dataclass(eq=False)
class LmmAgent(Remembering, Teachable, Deciding):
    """Answers requests from its documents and tools, with evidence or a reason why not.

    One agent serves any number of callers, threads and event loops at once. With a ``home``
    folder its documents outlive the process; without one, no file is written. Pass ``knowledge``
    instead to share one set of documents among agents. With ``web=True``, what the documents do
    not answer is sent to DuckDuckGo.
    """

    persona: str = "Assistant"
    behavior: str = "Answer questions."
    _: KW_ONLY
    profile: Profile = field(default=_NO_PROFILE, repr=False)
    tools: Sequence[Tool | Askable | Callable[..., Any]] = field(default=(), repr=False)
    requires: Sequence[str] = field(default=(), repr=False)
    provider: Provider | str = field(default=_MADE_ON_INIT, repr=False)
    fallback: Provider | str | None = field(default=None, repr=False)
    teach_confirmed: bool = field(default=False, repr=False)
    max_rounds: int = field(default=MAX_ROUNDS, repr=False)
    hooks: Sequence[object] = field(default=(), repr=False)
    approve: Approve | None = field(default=None, repr=False)
    knowledge: Knowledge = field(default=_MADE_ON_INIT, repr=False)
    think_loop: ThinkLoop = field(default=_MADE_ON_INIT, repr=False)
    memory: HotMemory = field(default=_MADE_ON_INIT, repr=False)
    planner: Planner | None = field(default=None, repr=False)
    reflection: Reflection | None = field(default=None, repr=False)
    scheduler: Scheduler = field(default=_MADE_ON_INIT, repr=False)
    home: str | os.PathLike[str] | None = field(default=None, repr=False)
    root_secret: bytes | None = field(default=None, repr=False)
    web: bool = field(default=False, repr=False)
    clock: Callable[[], datetime] | None = field(default=None, repr=False)
    lexicon: Lexicon = field(default=CORE, repr=False)

    __lmm_tools__: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.__lmm_tools__ = tool_methods(cls)
        check_tool_methods(cls, cls.__lmm_tools__, base=LmmAgent)

    def __post_init__(self) -> None:
        from lmm_agent.knowledge.base import Knowledge
        from lmm_agent.thinking.loop import ThinkLoop

        if "__lmm_state__" in vars(self):  # by @auto, before a subclass calls super()
            return
        check_settings(self)
        check_planning(self)
        owns_knowledge = self.knowledge is None
        self.provider = part("provider", as_provider(self.provider), Provider, SymbolicProvider)
        if self.fallback is not None:
            self.fallback = as_provider(self.fallback)
            require("fallback", self.fallback, Provider)
        self.knowledge = part("knowledge", self.knowledge, Knowledge, lambda: Knowledge(self.home))
        self.think_loop = part("think_loop", self.think_loop, ThinkLoop, ThinkLoop)
        if self.profile is _NO_PROFILE:
            self.profile = Profile(self.behavior)
        self.memory = part("memory", as_memory(self.memory), HotMemory, HotMemory)
        require("lexicon", self.lexicon, Lexicon)
        scheduler = part("scheduler", self.scheduler, Scheduler, Scheduler)
        self.scheduler = scheduler.serving(self.persona, self.home, self.clock)
        database = Database(None if self.home is None else Home.at(self.home))
        self.__lmm_state__ = AgentState(
            ltm=LongTermMemory(self.persona, self.home, self.knowledge, self.clock),
            services=ToolServices(self.persona, self.home, self.root_secret),
            database=database,
            lessons=LessonStore(database, self.persona),
            approvals=ApprovalStore(database, self.persona),
            conversations=Conversations(None if self.home is None else database, self.persona),
            owns_knowledge=owns_knowledge,
            setup=Setup(needed=overrides(self, "setup")),
        )
        # A faulty tool is reported now. The rest is made at the first request, if one ever comes.
        engine = Engine(self)
        own = ToolSet(map(as_tool, engine.own_tools()))
        check_dependencies(self.persona, self.requires, own, engine.possible_tools)

    @property
    def status(self) -> Status:
        """What the agent is doing or, if nothing, how its last work ended."""
        return self.__lmm_state__.activity.status

    @status.setter
    def status(self, status: Status) -> None:
        self.__lmm_state__.activity.status = status

    def update(self, status: Status) -> None:
        """Set ``status``. It holds until a piece of work begins or ends."""
        require("status", status, Status)
        self.status = status

    def setup(self) -> None:
        """Override to prepare the agent. Runs once, in a thread, before its first piece of work."""

    if TYPE_CHECKING:  # a signature that a plain def and an async def can both override

        def execute(self, task: Task) -> Any: ...

    else:

        async def execute(self, task: Task | str) -> Any:
            """Override to say what the agent does with a task.

            By default it works through its plan or, with none, asks the task, part by part.
            """
            if (origin := origin_of(Task.of(task))) and origin.is_reminder:
                text = Task.of(task).description
                return Answer(answered=True, text=text, value=text, kind="schedule", confidence=1.0)
            job = partial(carry_out, self, Task.of(task).description)
            return await Engine(self).work(Status.ACTIVE, job)

    def ingest(
        self,
        *sources: Source,
        encoding: str | None = None,
        header_row: int | None = None,
        day_first: bool | None = None,
        decimal: str | None = None,
        exclude: Patterns = (),
        progress: Callable[[int, int, str], object] | None = None,
    ) -> IngestReport:
        """Read files, folders, URLs, documents, tables and data frames.

        What cannot be read is skipped and reported. ``header_row``, ``day_first`` and ``decimal``
        are as for ``Table.read``. ``exclude`` takes patterns as in a ``.gitignore``.
        ``progress(done, total, source)`` is called as reading goes on.
        """
        return self.knowledge.ingest(
            *sources,
            encoding=encoding,
            header_row=header_row,
            day_first=day_first,
            decimal=decimal,
            exclude=exclude,
            progress=progress,
        )

    async def ask(
        self,
        question: str,
        *,
        conversation: Conversation | None = None,
        on_step: Watcher | None = None,
        caller: str = "",
        metadata: Mapping[str, Any] | None = None,
        resources: Sequence[Resource] = (),
        output: Any = None,
    ) -> Answer:
        """Answer a request, or refuse it and say why. ``on_step`` is told each step as it happens.

        The exchange, as the hooks left it, is added to ``conversation`` if there is one, and
        otherwise to ``memory``. A request that a hook blocked is not kept, nor is one of
        another ``caller`` outside a conversation. See ``Request`` for that and the next two.
        With a type as ``output``, the answer's ``value`` is of that type, or it is a refusal.
        """
        require("question", question, str)
        if conversation is not None:
            require("conversation", conversation, Conversation)
        shape = None if output is None else _output(output)
        engine = Engine(self)
        if fault := fault_in(question, longest_request(engine.provider())):
            return Answer.refusal(fault)
        if caller == "" and (serving := current_request.get()):
            caller = serving.caller  # or a sub-agent would open the local user's memory to them
            if isinstance(serving, Errand) and serving.persona == self.persona:
                conversation = conversation or serving.conversation
                metadata, resources = metadata or serving.metadata, resources or serving.resources
        if conversation is not None and isinstance(caller, str):
            caller = conversation.claim(caller)
        request = engine.request(
            question,
            conversation=conversation,
            caller=caller,
            metadata={} if metadata is None else metadata,
            resources=resources,
        )
        async with engine.turn_in(conversation):
            return await engine.work(Status.ACTIVE, partial(self._ask, request, on_step, shape))

    def ask_sync(
        self,
        question: str,
        *,
        conversation: Conversation | None = None,
        on_step: Watcher | None = None,
        caller: str = "",
        metadata: Mapping[str, Any] | None = None,
        resources: Sequence[Resource] = (),
        output: Any = None,
    ) -> Answer:
        """``ask`` for plain code. It also works inside a running event loop."""
        named: dict[str, Any] = {"caller": caller, "metadata": metadata, "resources": resources}
        given = {name: value for name, value in named.items() if value}
        if output is not None:
            given["output"] = output
        if on_step is not None:  # only what was given, as an override may not take the rest
            given["on_step"] = on_step
        return run_sync(self.ask(question, conversation=conversation, **given))

    def stream(self, question: str, **options: Any) -> AsyncGenerator[Step | str | Answer, None]:
        """``ask``, as its steps and pieces of its text as they come, and last the ``Answer``.

        The pieces after the last step of kind "retract" add up to the answer's text. The run
        waits for its reader, and is cancelled when the iterator is closed.
        """
        return _stream(self, question, **options)

    async def think(self, goal: str, *, limit: int = 5) -> ThinkResult:
        """Gather up to ``limit`` passages that together cover a goal, and show each step."""

        async def search() -> ThinkResult:
            await checkpoint()
            self._reads_documents()
            snapshot = await self.knowledge.snapshot_async()
            thought = self.think_loop.run(goal, snapshot, limit=limit, lexicon=self.lexicon)
            await self.__lmm_state__.ltm.promote(thought.useful)
            if not self.web or thought.converged:
                return thought
            from lmm_agent.toolkit.web import think_with_web

            return await think_with_web(thought, self.think_loop, limit=limit)

        return await Engine(self).work(Status.THINKING, search)

    def think_sync(self, goal: str, *, limit: int = 5) -> ThinkResult:
        """``think`` for plain code. It also works inside a running event loop."""
        return run_sync(self.think(goal, limit=limit))

    async def generate(
        self, prompt: str, *, length: int | None = None, style: str = ""
    ) -> Generated:
        """Quotes and computed findings that fit the prompt, as a ``str`` that knows its sources.

        ``length`` is in characters, and ``style`` is a sample of prose to follow. If nothing
        fits, the text is made up by ``TextPredictor``, states no facts, and says so.
        """
        from lmm_agent.generation.predictor import TextPredictor
        from lmm_agent.toolkit.generating import Writer

        predictor = TextPredictor(behavior=self.behavior, style=style)
        writer = Writer(self.knowledge, self.think_loop, self.lexicon, predictor, web=self.web)
        text = await Engine(self).work(Status.ACTIVE, partial(writer.write, prompt, length))
        self._reads_documents()
        self.memory.add(Message("user", prompt), Message("assistant", str(text), name=self.persona))
        return text

    def generate_sync(self, prompt: str, **options: Any) -> Generated:
        """``generate`` for plain code. It also works inside a running event loop."""
        return run_sync(self.generate(prompt, **options))

    async def search(self, query: str, *, limit: int = 5) -> list[SearchResult]:
        """DuckDuckGo's best results, whatever ``web`` says. A failure raises ``SearchError``."""
        from lmm_agent.net.search import search_web

        return await Engine(self).work(Status.ACTIVE, partial(search_web, query, limit=limit))

    def search_sync(self, query: str, *, limit: int = 5) -> list[SearchResult]:
        """``search`` for plain code. It also works inside a running event loop."""
        return run_sync(self.search(query, limit=limit))

    def schedule(
        self,
        task: Task | str,
        *,
        at: At | None = None,
        every: Every | None = None,
        cron: str | None = None,
        timezone: str | tzinfo | None = None,
    ) -> Job:
        """Have ``execute`` get a task once ``at`` a time, ``every`` so often, or by ``cron``.

        Jobs fire while ``running`` or ``run_schedule`` lasts. The same job is never added twice.
        """
        return self.scheduler.add(task, at=at, every=every, cron=cron, timezone=timezone)

    def running(self) -> AbstractAsyncContextManager[None]:
        """Fire due jobs in the background of an ``async with`` block."""
        return self.scheduler.running(self._run_job)

    async def run_schedule(self) -> None:
        """Run ``setup``, fire jobs as they fall due, and return when none is left."""
        await Engine(self).set_up()
        await self.scheduler.run(self._run_job)

    def run_schedule_sync(self) -> None:
        """``run_schedule`` for plain code. It also works inside a running event loop."""
        run_sync(self.run_schedule())

    def conversation(self, name: str | None = None, *, caller: str | None = None) -> Conversation:
        """Start a conversation to pass to ``ask``, or go on with the caller's of that ``name``.

        One that has a name is kept in the ``home``, and so outlives the process.
        """
        if name is None:
            return Conversation(caller=caller)
        return self.__lmm_state__.conversations.named(
            name, current_caller() if caller is None else caller
        )

    def forget_conversation(self, name: str, *, caller: str | None = None) -> None:
        """Erase the caller's conversation of that name."""
        self.__lmm_state__.conversations.erase(name, current_caller() if caller is None else caller)

    def add_message(self, message: Message) -> None:
        """Put a message in hot memory, where it stays until newer ones push it out."""
        self.memory.add(message)

    def close(self) -> None:
        """Release what the agent opened. A ``knowledge`` that was passed in stays open."""
        state = self.__lmm_state__
        state.ltm.close()
        state.conversations.close()
        state.database.close()
        state.services.close()
        self.scheduler.close()
        if state.owns_knowledge:
            self.knowledge.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        """A copy starts idle, and runs ``setup`` again for handles of its own."""
        state = self.__lmm_state__
        fresh = Setup(needed=overrides(self, "setup"))
        idle = replace(state, setup=fresh, activity=Activity(), toolbox=Toolbox())
        return state.setup.undone(vars(self)) | {"__lmm_state__": idle}

    def __lmm_engine__(self) -> Engine:
        """How the runtime, which knows no class of agent, drives this one."""
        return Engine(self)

    async def _ask(
        self, request: Request, on_step: Watcher | None, output: Output | None = None
    ) -> Answer:
        conversation, engine = request.conversation, Engine(self)
        tools = on_offer(self, engine.asked_tools())
        guardrails = engine.guardrails(request, tools, on_step)
        answer = await respond(
            request, in_parts(self, guardrails.host.provider), tools, guardrails, output
        )
        if self.teach_confirmed and guardrails.admitted:
            answer = await learn_from(self, guardrails.admitted, answer)
        # Hot memory is the local user's, so no other caller's words go into it.
        if (asked := guardrails.admitted) and (conversation is not None or not request.caller):
            record = self.memory if conversation is None else conversation
            reply = Message("assistant", answer.text, name=self.persona)
            record.add(Message("user", asked.text), reply)
        if conversation is not None:
            conversation.last_answer = answer
        return answer

    def _reads_documents(self) -> None:
        if (journal := current_journal.get()) is not None:
            journal.reads_documents(self.persona)

    async def _run_job(self, claim: RunLock) -> Ended:
        from lmm_agent.runtime.jobs import run_job

        return await run_job(Engine(self), None, claim)


async def _stream(agent: LmmAgent, question: str, **given: Any) -> AsyncGenerator[Item, None]:
    async def run(listener: Listener | None) -> Answer:
        if listener is not None:
            listener.watcher, given["on_step"] = given.get("on_step"), listener
        return await agent.ask(question, **given)

    async with aclosing(streamed(run, live=await Engine(agent).is_live())) as items:
        async for item in items:
            yield item


def _output(kind: Any) -> Output:
    from lmm_agent.agents.output import Output  # pydantic takes longer to import than an answer

    return Output(kind)
