"""The agent. It holds the parts and hands each request to them; the work is done elsewhere."""

from __future__ import annotations

import os
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import KW_ONLY, dataclass, field
from datetime import datetime, tzinfo
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

import anyio
from anyio.lowlevel import checkpoint

from lmm_agent.agents.abilities import Abilities
from lmm_agent.agents.affairs import own_affairs
from lmm_agent.agents.approvals import ApprovalStore, Deciding
from lmm_agent.agents.bridge import run_sync
from lmm_agent.agents.checks import check_settings, check_tool_methods, fault_in, part, require
from lmm_agent.agents.confirmed import learn_from
from lmm_agent.agents.conversations import Conversations
from lmm_agent.agents.dependencies import check_dependencies
from lmm_agent.agents.executing import carry_out, check_planning, in_parts, on_offer, reader_of
from lmm_agent.agents.lifecycle import Activity, Setup
from lmm_agent.agents.loop import respond
from lmm_agent.agents.oversight import Host, Oversight
from lmm_agent.agents.remembering import Remembering
from lmm_agent.agents.streaming import stream_of
from lmm_agent.agents.teaching import Teachable
from lmm_agent.agents.threads import run_async
from lmm_agent.agents.toolbox import Toolbox
from lmm_agent.agents.trace import Watcher
from lmm_agent.capabilities.provision import Provision
from lmm_agent.core.answer import Answer, Step
from lmm_agent.core.askable import Askable
from lmm_agent.core.callers import current_caller
from lmm_agent.core.declaring import as_tool, tool_methods
from lmm_agent.core.hooks import Approve, HookContext
from lmm_agent.core.journal import current_journal
from lmm_agent.core.limits import MAX_ROUNDS
from lmm_agent.core.message import Message
from lmm_agent.core.profile import Profile, instructions
from lmm_agent.core.provider import Provider, longest_request
from lmm_agent.core.request import Conversation, Errand, Request, current_request, local_time
from lmm_agent.core.resource import Resource
from lmm_agent.core.task import Status, Task
from lmm_agent.core.tool import Tool
from lmm_agent.core.toolset import ToolSet
from lmm_agent.lexicon import CORE, Lexicon
from lmm_agent.memory.hot import HotMemory, as_memory
from lmm_agent.memory.long_term import LongTermMemory
from lmm_agent.providers.models.fallback import FallbackProvider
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
    from lmm_agent.scheduling.store import Claim
    from lmm_agent.thinking.loop import ThinkLoop, ThinkResult

T = TypeVar("T")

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

    _tool_methods: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls._tool_methods = tool_methods(cls)
        check_tool_methods(cls, cls._tool_methods, base=LmmAgent)

    def __post_init__(self) -> None:
        from lmm_agent.knowledge.base import Knowledge
        from lmm_agent.thinking.loop import ThinkLoop

        if "_setup" in vars(self):  # by @auto, before a subclass calls super()
            return
        check_settings(self)
        check_planning(self)
        self._owns_knowledge = self.knowledge is None
        self.provider = part("provider", _named(self.provider), Provider, SymbolicProvider)
        if self.fallback is not None:
            self.fallback = _named(self.fallback)
            require("fallback", self.fallback, Provider)
        self.knowledge = part("knowledge", self.knowledge, Knowledge, lambda: Knowledge(self.home))
        self.think_loop = part("think_loop", self.think_loop, ThinkLoop, ThinkLoop)
        if self.profile is _NO_PROFILE:
            self.profile = Profile(self.behavior)
        self.memory = part("memory", as_memory(self.memory), HotMemory, HotMemory)
        require("lexicon", self.lexicon, Lexicon)
        self._ltm = LongTermMemory(self.persona, self.home, self.knowledge, self.clock)
        scheduler = part("scheduler", self.scheduler, Scheduler, Scheduler)
        self.scheduler = scheduler.serving(self.persona, self.home, self.clock)
        self._provision = Provision(self.persona, self.home, self.root_secret)
        self._home_database = database = Database(None if self.home is None else Home.at(self.home))
        self._lessons = LessonStore(database, self.persona)
        self._approvals = ApprovalStore(database, self.persona)
        self._conversations = Conversations(None if self.home is None else database, self.persona)
        self._shared: dict[Any, Any] = {}
        self._start_afresh()
        # A faulty tool is reported now. The rest is made at the first request, if one ever comes.
        own = ToolSet(map(as_tool, self._own_tools()))
        check_dependencies(self.persona, self.requires, own, self._possible_tools)

    @property
    def status(self) -> Status:
        """What the agent is doing or, if nothing, how its last work ended."""
        return self._activity.status

    @status.setter
    def status(self, status: Status) -> None:
        self._activity.status = status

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
            return await self._work(Status.ACTIVE, job)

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
        if fault := fault_in(question, longest_request(self._decider())):
            return Answer.refusal(fault)
        if caller == "" and (serving := current_request.get()):
            caller = serving.caller  # or a sub-agent would open the local user's memory to them
            if isinstance(serving, Errand) and serving.persona == self.persona:
                conversation = conversation or serving.conversation
                metadata, resources = metadata or serving.metadata, resources or serving.resources
        if conversation is not None and isinstance(caller, str):
            caller = conversation.claim(caller)
        request = self._request(
            question,
            conversation=conversation,
            caller=caller,
            metadata={} if metadata is None else metadata,
            resources=resources,
        )
        async with self._turn_in(conversation):
            return await self._work(Status.ACTIVE, partial(self._ask, request, on_step, shape))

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
        return stream_of(self, question, **options)

    async def think(self, goal: str, *, limit: int = 5) -> ThinkResult:
        """Gather up to ``limit`` passages that together cover a goal, and show each step."""

        async def search() -> ThinkResult:
            await checkpoint()
            self._reads_documents()
            snapshot = await self.knowledge.snapshot_async()
            thought = self.think_loop.run(goal, snapshot, limit=limit, lexicon=self.lexicon)
            await self._ltm.promote(thought.useful)
            if not self.web or thought.converged:
                return thought
            from lmm_agent.toolkit.web import think_with_web

            return await think_with_web(thought, self.think_loop, limit=limit)

        return await self._work(Status.THINKING, search)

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
        text = await self._work(Status.ACTIVE, partial(writer.write, prompt, length))
        self._reads_documents()
        self.memory.add(Message("user", prompt), Message("assistant", str(text), name=self.persona))
        return text

    def generate_sync(self, prompt: str, **options: Any) -> Generated:
        """``generate`` for plain code. It also works inside a running event loop."""
        return run_sync(self.generate(prompt, **options))

    async def search(self, query: str, *, limit: int = 5) -> list[SearchResult]:
        """DuckDuckGo's best results, whatever ``web`` says. A failure raises ``SearchError``."""
        from lmm_agent.net.search import search_web

        return await self._work(Status.ACTIVE, partial(search_web, query, limit=limit))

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
        await self._setup.ensure(self.setup, vars(self))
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
        return self._conversations.named(name, current_caller() if caller is None else caller)

    def forget_conversation(self, name: str, *, caller: str | None = None) -> None:
        """Erase the caller's conversation of that name."""
        self._conversations.erase(name, current_caller() if caller is None else caller)

    def add_message(self, message: Message) -> None:
        """Put a message in hot memory, where it stays until newer ones push it out."""
        self.memory.add(message)

    def close(self) -> None:
        """Release what the agent opened. A ``knowledge`` that was passed in stays open."""
        self._ltm.close()
        self._home_database.close()
        self._provision.close()
        self.scheduler.close()
        if self._owns_knowledge:
            self.knowledge.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        """A copy starts idle, and runs ``setup`` again for handles of its own."""
        state = self._setup.undone(vars(self))
        del state["_activity"], state["_setup"], state["_toolbox"]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._activity = Activity()
        self._toolbox = Toolbox()
        self._setup = Setup(needed=type(self).setup is not LmmAgent.setup)

    def _own_tools(self) -> tuple[Tool | Askable | Callable[..., Any], ...]:
        return (*self.tools, *(getattr(self, name) for name in self._tool_methods))

    def _all_tools(self) -> ToolSet:
        """Every ability of the agent, as the same object for as long as they stay the same."""
        return self._toolbox.tools(self._own_tools(), Abilities.of(self))

    def _asked_tools(self) -> ToolSet:
        """The same with the tools for its schedule and its lessons, which only the rules drive."""
        tools = self._all_tools()
        if reader_of(_named(self.provider)) is None:
            return tools
        return self._toolbox.extended(tools, partial(own_affairs, self))

    def _possible_tools(self) -> ToolSet:
        """The same once it has tables, which a tool may require before any are ingested."""
        return self._toolbox.tools(self._own_tools(), Abilities.of(self)._replace(has_tables=True))

    def _now(self) -> datetime:
        now = local_time() if self.clock is None else self.clock()
        return now if now.tzinfo else now.astimezone()

    def _request(self, text: str, **details: Any) -> Request:
        now = self._now()
        if (journal := current_journal.get()) is not None:
            now = journal.now(self.persona, text, now)
        behavior = instructions(self.behavior, self.profile)
        taught = self._lessons.taught(str(details.get("caller", "")))
        details.update(persona=self.persona, behavior=behavior, taught=taught)
        details.update(has_approver=self.approve is not None)
        return Request(text, now=now, lexicon=taught.over(self.lexicon), **details)

    def _turn_in(self, conversation: Conversation | None) -> AbstractAsyncContextManager[None]:
        if conversation is None or not self._conversations.keeps(conversation):
            return nullcontext()
        return self._conversations.turn(conversation)

    async def _post(self, name: str | None, caller: str, text: str) -> None:
        """Say something unasked in a caller's conversation, if it has a name to be found by."""
        if name is not None:
            conversation = self._conversations.named(name, caller)
            async with self._turn_in(conversation):
                conversation.add(Message("assistant", text, name=self.persona))

    def _decider(self) -> Provider:
        first = _named(self.provider)
        if self.fallback is None:
            return first
        return FallbackProvider(first, _named(self.fallback), proposes_actions=self.teach_confirmed)

    def _oversight(
        self, request: Request, tools: ToolSet, on_step: Watcher | None = None
    ) -> Oversight:
        context = HookContext(request, tools, self._shared)
        host = Host(self._decider(), self._provision, self.max_rounds, self._approvals)
        return Oversight(context, self.hooks, self.approve, on_step, host=host)

    async def _ask(
        self, request: Request, on_step: Watcher | None, output: Output | None = None
    ) -> Answer:
        conversation = request.conversation
        tools = on_offer(self, self._asked_tools())
        oversight = self._oversight(request, tools, on_step)
        answer = await respond(
            request, in_parts(self, oversight.host.provider), tools, oversight, output
        )
        if self.teach_confirmed and oversight.admitted:
            answer = await learn_from(self, oversight.admitted, answer)
        # Hot memory is the local user's, so no other caller's words go into it.
        if (asked := oversight.admitted) and (conversation is not None or not request.caller):
            record = self.memory if conversation is None else conversation
            reply = Message("assistant", answer.text, name=self.persona)
            record.add(Message("user", asked.text), reply)
        if conversation is not None:
            conversation.last_answer = answer
        return answer

    def _reads_documents(self) -> None:
        if (journal := current_journal.get()) is not None:
            journal.reads_documents(self.persona)

    async def _run_job(self, claim: Claim) -> Ended:
        """An agent that fires its own jobs is a pool of one."""
        from lmm_agent.runtime.jobs import run_job

        return await run_job(self, None, claim)

    async def _work(self, status: Status, job: Callable[[], Awaitable[T]]) -> T:
        """Do a job once the agent is set up, with ``status`` following along."""
        outcome = Status.FAILED
        self._activity.begin(status)
        try:
            await self._setup.ensure(self.setup, vars(self))
            value = await job()
            outcome = status_of(value)
            return value
        finally:
            self._activity.end(status, outcome)


async def perform(agent: LmmAgent, task: Task) -> Any:
    """Have an agent execute a task, after its ``setup``. A plain ``def`` gets its own thread."""
    # Whoever hands out the tasks bounds them, so anyio's shared limit on threads must not.
    execute = partial(run_async, partial(agent.execute, task), limiter=anyio.CapacityLimiter(1))
    return await agent._work(Status.ACTIVE, execute)


def status_of(value: object) -> Status:
    """How work that returned ``value`` ended. Only a refusal is a failure; ``None`` is not."""
    return Status.FAILED if isinstance(value, Answer) and not value.answered else Status.COMPLETED


def _output(kind: Any) -> Output:
    from lmm_agent.agents.output import Output  # pydantic takes longer to import than an answer

    return Output(kind)


def _named(provider: Provider | str) -> Provider:
    if not isinstance(provider, str):
        return provider
    from lmm_agent.providers.models.provider import make_provider

    return make_provider(provider)
