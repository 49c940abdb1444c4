"""Document search as a tool."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from lmm_agent.core.answer import Answer, Evidence
from lmm_agent.core.call import NotMine
from lmm_agent.core.request import Request
from lmm_agent.core.tool import Bid, Tool

if TYPE_CHECKING:
    from lmm_agent.knowledge.base import Knowledge
    from lmm_agent.thinking.loop import ThinkLoop

STANDING_BID = 0.5
"""Any question may be in the documents, so only searching tells. A tool that recognises the
request bids above this, and a last resort bids below it."""

_PARAMETERS = {
    "type": "object",
    "properties": {"question": {"type": "string", "description": "A question in English."}},
    "required": ["question"],
    "additionalProperties": False,
}


def document_tool(
    knowledge: Knowledge, think_loop: ThinkLoop, *, without: Sequence[Evidence] = ()
) -> Tool:
    """A tool that quotes the answering sentence, and passes on a question that has none."""

    # Async, because a search is quicker than the hand-over to a thread would make it.
    async def search_documents(question: str) -> Answer | NotMine:
        snapshot = await knowledge.snapshot_async()
        if not len(snapshot):
            return NotMine("There are no documents to answer from, and no tool fits the request.")
        from lmm_agent.thinking.inquiry import answer_from_documents

        answer = answer_from_documents(question, snapshot, think_loop, without=without)
        if answer.answered:
            return answer
        return NotMine(answer.text, related=answer.related, trace=answer.trace)

    description = "Find the sentence in the documents that answers a question, with its source."
    declared = "search_documents", description, _PARAMETERS
    return Tool(*declared, search_documents, read_only=True, bidder=_bid, highest_bid=STANDING_BID)


def _bid(request: Request) -> Bid:
    return Bid({"question": request.text}, STANDING_BID)
