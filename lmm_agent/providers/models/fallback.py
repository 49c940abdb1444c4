"""One provider first, and a second only for what the first refuses."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from lmm_agent.core import pending
from lmm_agent.core.answer import Answer, Step
from lmm_agent.core.call import ToolCall, ToolResult
from lmm_agent.core.outcome import failure
from lmm_agent.core.provider import Decider, Provider, Turn, longest_request, revise, take_over
from lmm_agent.core.request import Request
from lmm_agent.core.supervision import current_supervisor
from lmm_agent.core.tool import Tool
from lmm_agent.providers.models.consent import asks_for_deed, propose, reply_to_question, take_reply

_REFUSALS = frozenset({"refusal", "plan"})
_SETBACKS = frozenset({"question", "error"})


@dataclass(frozen=True, slots=True)
class FallbackProvider:
    """``second`` starts on each request that ``first`` refuses.

    A refusal stands if anything was blocked or a call may have had an effect, since ``second``
    would attempt it again. If it ``is_eager``, a failure and a question about a missing argument
    count as refusals.

    An action of the second's is proposed, and not run, if the message asks for none. In a
    conversation it always is, unless this ``is_eager``.
    """

    first: Provider
    second: Provider
    is_eager: bool = False

    @property
    def max_request_chars(self) -> int:
        return longest_request(self.second)

    def begin(self, request: Request, tools: Mapping[str, Tool]) -> Decider:
        if settled := take_reply(request):
            return settled
        if len(request.text) > longest_request(self.first):
            return self.second.begin(request, tools)
        return _Relay(self, request, tools)


class _Relay:
    def __init__(self, pair: FallbackProvider, request: Request, tools: Mapping[str, Tool]) -> None:
        self._pair, self._request, self._tools = pair, request, tools
        self._state = request.conversation.state if request.conversation else {}
        self._state_before = dict(self._state)
        self._decider = pair.first.begin(request, tools)
        self._may_hand_over = reply_to_question(request) != "no"
        self._has_handed_over = False
        self._rejected: Answer | None = None

    async def decide(self, results: Sequence[ToolResult]) -> Turn | Answer:
        if (rejected := self._rejected) is not None:
            return await self._hand_over(rejected)
        decision = await self._decider.decide(results)
        supervisor = current_supervisor.get()
        if any(map(self._is_binding, results)) or (supervisor and supervisor.has_blocked):
            self._may_hand_over = False
        if isinstance(decision, Turn):
            return self._or_proposal(decision) if self._has_handed_over else decision
        self._last = decision
        if self._may_hand_over and self._is_refusal(decision):
            return await self._hand_over(decision)
        return decision

    def revise(self, reason: str) -> bool:
        """An answer that will not do is as good as a refusal."""
        if revise(self._decider, reason):
            return True
        if self._may_hand_over and self._last.answered:
            self._rejected = Answer.refusal(reason, related=self._last.evidence)
        return self._rejected is not None

    async def _hand_over(self, refusal: Answer) -> Turn | Answer:
        self._may_hand_over, self._has_handed_over, self._rejected = False, True, None
        self._drop_follow_ups()
        self._decider = take_over(self._pair.second, self._request, self._tools, refusal)
        handover = Step("fallback", f"passed on after a refusal: {refusal.text}")
        second = await self._decider.decide(())
        second = replace(second, trace=(*refusal.trace, handover, *second.trace))
        return self._or_proposal(second) if isinstance(second, Turn) else second

    def _or_proposal(self, turn: Turn) -> Turn | Answer:
        calls = [call for call in turn.calls if self._needs_consent(call)]
        return propose(calls, self._request, turn.trace) if calls else turn

    def _needs_consent(self, call: ToolCall) -> bool:
        """The rules have found no sure request here, so an action is the model's guess."""
        request, tool = self._request, self._tools.get(call.name)
        if tool is None:
            return False
        try:
            tool.check(call.arguments)
        except Exception:  # the loop tells the model what is wrong with them
            return False
        can_ask = request.conversation is not None
        if tool.confirm:
            return can_ask and not request.has_approver
        if tool.read_only:
            return False
        is_guarded = can_ask and not (self._pair.is_eager or tool.bidder)
        return is_guarded or not asks_for_deed(request.text)

    def _is_refusal(self, answer: Answer) -> bool:
        kinds = _REFUSALS | _SETBACKS if self._pair.is_eager else _REFUSALS
        return not answer.answered and answer.kind in kinds

    def _is_binding(self, result: ToolResult) -> bool:
        """Also a look-up that worked: the refusal then rests on what it found."""
        tool = self._tools.get(result.call.name)
        was_found = tool is not None and tool.bidder is None and not failure(result)
        was_denied = isinstance(result.value, Answer) and result.value.kind == "blocked"
        return (
            result.blocked or was_denied or was_found or (tool is not None and not tool.read_only)
        )

    def _drop_follow_ups(self) -> None:
        """A call left waiting for an argument would be completed later, and so be made twice.

        An older question outlasts a side question, whoever answers that.
        """
        kept = pending.PENDING if pending.is_aside(self._request.conversation) else None
        for key, value in list(self._state.items()):
            if key != kept and self._state_before.get(key) is not value:
                del self._state[key]
