"""Where the provider meets matching: one offer on behalf of every tool that bids by its schema."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from lmm_agent.calling import pending
from lmm_agent.calling.catalogue import Catalogue
from lmm_agent.calling.plan import Intent, Plan
from lmm_agent.calling.planning import Proposal, propose
from lmm_agent.calling.profile import Profile
from lmm_agent.calling.run import Run
from lmm_agent.core.answer import Answer, Step
from lmm_agent.core.call import NotMine, ToolResult
from lmm_agent.core.provider import Turn
from lmm_agent.core.request import Request
from lmm_agent.core.tool import Tool
from lmm_agent.lexicon import Lexicon, lexicon_of

CLEAR_FIT, UNSURE = 0.82, 0.45
"""A look-up that fits less than clearly, or lacks an argument, bids only ``UNSURE``. The tables and
the documents may know the answer, and so they come first."""

_WAITING = "symbolic"  # the key of the plan in a conversation's state
_LOOKED_UP = "symbolic.looked_up"  # and of the call that answered the last request, if it only read


class Desk:
    """Speaks for a set of tools. What the ``last`` desk knew of them is used again."""

    def __init__(self, tools: Iterable[Tool], last: Desk | None = None) -> None:
        self._tools = tuple(tools)
        self._known: Sequence[Profile] = last._known if last else ()
        self._catalogue: Catalogue | None = None

    def offer(self, request: Request) -> Offer:
        """A reply completes the call that waits for it. Any other request drops that call."""
        conversation = request.conversation
        waiting: Plan | None = conversation.state.pop(_WAITING, None) if conversation else None
        last: Intent | None = conversation.state.pop(_LOOKED_UP, None) if conversation else None
        if waiting and pending.is_withdrawal(request.text):
            return Offer(request, Proposal(None, "Nothing was run.", ()), is_final=True)
        proposal = propose(request.text, self._catalogue_for(lexicon_of(request)), request.now)
        if not (waiting or last) or (
            proposal.plan and pending.is_new_request(proposal.plan, request.text)
        ):
            return Offer(request, proposal)
        if waiting and (plan := pending.complete(waiting, request.text, request.now)):
            return Offer(request, Proposal(plan, "", ()), is_final=True)
        if last and (plan := pending.repeat(last, request.text, request.now)):
            return Offer(request, Proposal(plan, "", ()), is_final=True)
        return Offer(request, proposal)

    def _catalogue_for(self, lexicon: Lexicon) -> Catalogue:
        catalogue = self._catalogue  # read once, as other threads may replace it
        if catalogue is None or catalogue.lexicon != lexicon:
            catalogue = self._catalogue = Catalogue(self._tools, lexicon, self._known)
            self._known = catalogue.profiles
        return catalogue


class Offer:
    """A proposal in the auction. With a ``confidence`` of 0 it only lends its ``reason``."""

    def __init__(self, request: Request, proposal: Proposal, *, is_final: bool = False) -> None:
        self._request, self._plan = request, proposal.plan
        self._run: Run | None = None
        self.reason, self.steps = proposal.reason, proposal.steps
        self.confidence = 1.0 if is_final else proposal.plan.confidence if proposal.plan else 0.0
        if proposal.plan and not is_final and _is_unsure(proposal.plan):
            self.confidence = UNSURE

    def decide(
        self, results: Sequence[ToolResult], notes: tuple[Step, ...]
    ) -> Turn | Answer | None:
        """The next calls or the answer, or ``None`` if a lone read-only call passed."""
        if (plan := self._plan) is None:
            return Answer.refusal(self.reason, trace=notes)
        if self._run is None:
            notes = (*notes, *plan.steps())
            if not plan.is_complete:
                return self._ask(plan, notes)
            self._run = Run(plan)
        if calls := self._run.advance(results):
            return Turn(calls, trace=notes)
        may_pass = len(plan.intents) == 1 and plan.intents[0].profile.tool.read_only
        if may_pass and isinstance(results[0].value, NotMine):
            return None
        conversation, (first, *others) = self._request.conversation, plan.intents
        if conversation is not None and not others and not first.profile.acts:
            conversation.state[_LOOKED_UP] = first
        return self._run.answer()

    def _ask(self, plan: Plan, notes: tuple[Step, ...]) -> Answer:
        if self._request.conversation is not None:
            self._request.conversation.state[_WAITING] = plan
        text = pending.question(plan)
        waiting = next(intent for intent in plan.intents if intent.gaps)
        data = {"tool": waiting.profile.tool.name, "missing": [g.slot.name for g in waiting.gaps]}
        return replace(
            Answer.refusal(text, trace=(*notes, Step("ask", text, data))), kind="question"
        )


def _is_unsure(plan: Plan) -> bool:
    is_clear = plan.is_complete and plan.confidence >= CLEAR_FIT
    is_one_tool = len({intent.profile for intent in plan.intents}) == 1
    return not is_clear and is_one_tool and not plan.intents[0].profile.acts
