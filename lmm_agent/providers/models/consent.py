"""A fallback model's call, put to the caller before it runs. Their "yes" needs no model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from lmm_agent.core import pending
from lmm_agent.core.answer import Answer, Step
from lmm_agent.core.call import ToolCall, ToolResult
from lmm_agent.core.outcome import conclude
from lmm_agent.core.plain import plain_data
from lmm_agent.core.provider import Decider, Turn
from lmm_agent.core.request import Request

_ASKER = "fallback"


def asks_for_deed(text: str) -> bool:
    """Whether a message has an order or a wish, and not only thanks, a report or a question."""
    from lmm_agent.semantics.messages import read_message

    return any(clause.is_request for clause in read_message(text).clauses)


def propose(calls: Sequence[ToolCall], request: Request, trace: tuple[Step, ...]) -> Answer:
    """Ask about all the calls at once, and keep them for the next request alone."""
    kept = [[call.name, plain_data(call.arguments)] for call in calls]
    pending.hold(request.conversation, _ASKER, {"request": request.text, "calls": kept})
    text = f"Shall I run {' and '.join(map(str, calls))}?"
    trace = (*trace, Step("ask", text, {"tool": calls[0].name}))
    return Answer(answered=False, text=text, kind="question", proposal=calls[0], trace=trace)


def take_reply(request: Request) -> Decider | None:
    """What follows from a yes or a no, if the request is one and a call waited for it."""
    proposed = pending.take(request.conversation, _ASKER)
    reply = proposed and reply_to_question(request)
    return _Settled(proposed, reply == "yes") if proposed and reply in ("yes", "no") else None


def reply_to_question(request: Request) -> str | None:
    """The word "yes" or "no", if the last answer was a question and the request is such a reply."""
    last = request.conversation and request.conversation.last_answer
    if not last or last.kind != "question":
        return None
    from lmm_agent.semantics.replies import read_reply

    return {"yes": "yes", "no": "no", "withdrawal": "no"}.get(read_reply(request.text) or "")


@dataclass(frozen=True, slots=True)
class _Settled:
    proposed: Mapping[str, Any]
    is_agreed: bool

    async def decide(self, results: Sequence[ToolResult]) -> Turn | Answer:
        if not self.is_agreed:
            return Answer.refusal("All right. Nothing was done.")
        if results:
            answers = [conclude(result, 1.0) for result in results]
            telling = next((answer for answer in answers if not answer.answered), answers[-1])
            return replace(telling, text="\n".join(answer.text for answer in answers))
        calls = [ToolCall(name, arguments) for name, arguments in self.proposed["calls"]]
        step = Step(
            "fallback", "the model's call was agreed to", {"request": self.proposed["request"]}
        )
        return Turn(calls, trace=(step,), is_agreed=True)
