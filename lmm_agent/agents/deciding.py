"""The methods through which the calls that wait for approval are decided."""

from __future__ import annotations

from functools import partial
from typing import cast, get_args

import anyio

from lmm_agent.agents.approvals import Approval, Verdict
from lmm_agent.agents.engine import Engine
from lmm_agent.agents.loop import respond
from lmm_agent.agents.state import Agent, AgentState
from lmm_agent.concurrency.bridge import run_sync
from lmm_agent.core.answer import Answer
from lmm_agent.core.errors import UsageError
from lmm_agent.core.task import Status
from lmm_agent.providers.symbolic import Resumed


class Deciding:
    """The methods through which a person sees and decides the calls that ``approve`` deferred."""

    __lmm_state__: AgentState

    def approvals(
        self, status: Verdict | None = "waiting", *, caller: str | None = None
    ) -> list[Approval]:
        """The deferred calls with a status, or with any, oldest first. By default everybody's."""
        if status not in (None, *get_args(Verdict)):
            raise UsageError(f"status must be one of {get_args(Verdict)} or None, not {status!r}.")
        return self.__lmm_state__.approvals.listed(status, caller)

    async def decide_approval(self, id: str, approved: bool, *, by: str = "") -> Answer:
        """Make a waiting call for whoever asked, or drop it. Each can be decided only once."""
        engine = Engine(cast(Agent, self))
        return await engine.work(Status.ACTIVE, partial(_decide, engine, id, approved, by))

    def decide_approval_sync(self, id: str, approved: bool, *, by: str = "") -> Answer:
        """``decide_approval`` for plain code. It also works inside a running event loop."""
        return run_sync(self.decide_approval(id, approved, by=by))


async def _decide(engine: Engine, id_: str, approved: bool, by: str) -> Answer:
    """Make or drop a waiting call, and tell the conversation that it came from."""
    if not (isinstance(approved, bool) and isinstance(id_, str) and isinstance(by, str)):
        raise UsageError('Decide as in decide_approval(approval.id, True, by="Maria").')
    store = engine.state.approvals
    claim = partial(store.claim, id_, "approved" if approved else "rejected", by)
    approval = await anyio.to_thread.run_sync(claim)
    if approved:
        answer = await _make(engine, approval)
    else:
        answer = Answer.refusal(
            f"Your request to {approval.call.name.replace('_', ' ')} was declined."
        )
    await anyio.to_thread.run_sync(store.close, approval, answer.text)
    await engine.post(approval.conversation, approval.caller, answer.text)
    return answer


async def _make(engine: Engine, approval: Approval) -> Answer:
    """The call is the asker's, and passes the hooks again. If they change it, it does not run."""
    request = engine.request(approval.words[-1], caller=approval.caller, metadata=approval.metadata)
    tools = engine.all_tools()
    guardrails = engine.guardrails(request, tools)
    guardrails.approved = approval.call
    provider = Resumed(approval.unchecked or approval.call, approval.sequel)
    return await respond(request, provider, tools, guardrails)
