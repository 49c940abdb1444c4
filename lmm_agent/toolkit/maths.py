"""Arithmetic, units, dates and algebra as a tool."""

from __future__ import annotations

from functools import cache

from lmm_agent.core.answer import Answer
from lmm_agent.core.call import NotMine
from lmm_agent.core.confidence import UNDERSTOOD
from lmm_agent.core.request import Request, current_request, local_time
from lmm_agent.core.tool import Bid, Tool
from lmm_agent.language import wordlists
from lmm_agent.language.courtesy import without_courtesy

_DESCRIPTION = (
    "Work out arithmetic, a percentage, a unit conversion or a date difference exactly, "
    "or solve, simplify, expand, factor, differentiate or integrate a formula. It also does "
    "limits, series, differential equations, matrices, amounts with units and physical constants."
)
_EXAMPLES = '"15% of 80", "5 miles in km", "solve 2x + 3 = 7" or "integrate x^2 from 0 to 3"'
_PARAMETERS = {
    "type": "object",
    "properties": {"problem": {"type": "string", "description": f"Such as {_EXAMPLES}."}},
    "required": ["problem"],
    "additionalProperties": False,
}


@cache
def maths_tool() -> Tool:
    """A tool that bids when the whole request parses as a calculation. It has no state."""
    declared = "do_maths", _DESCRIPTION, _PARAMETERS
    return Tool(*declared, _do_maths, read_only=True, bidder=_bid, highest_bid=UNDERSTOOD)


# Not async: an integral would hold up the event loop.
def _do_maths(problem: str) -> Answer | NotMine:
    from lmm_agent.maths import answer_maths

    request = current_request.get()
    now = request.now if request else local_time()
    answer = answer_maths(problem, now=now)
    return answer or NotMine(f"That does not read as a calculation, such as {_EXAMPLES}.")


def _asks_for_today(text: str) -> bool:
    plain = text.lower().replace("'", "").replace("’", "").strip(" ?")
    return plain in wordlists.table("maths")["about_today"]


def _bid(request: Request) -> Bid | None:
    from lmm_agent.maths import is_maths

    if _asks_for_today(text := without_courtesy(request.text)):
        return Bid({"problem": "what date is today"}, UNDERSTOOD, reason="it asks for the date")
    now = request.now
    if is_maths(text, now=now):
        return Bid({"problem": request.text}, UNDERSTOOD, reason="it parses as a calculation")
    if request.conversation is None or (last := request.conversation.last_answer) is None:
        return None
    from lmm_agent.planning.results import continued

    if (problem := continued(text, last, now)) is None:
        return None
    return Bid({"problem": problem}, UNDERSTOOD, reason="it goes on from the last answer")
