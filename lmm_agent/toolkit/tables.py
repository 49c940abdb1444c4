"""English questions about tables, as a tool that bids by parsing."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from lmm_agent.core.answer import Answer
from lmm_agent.core.call import NotMine
from lmm_agent.core.request import Request
from lmm_agent.core.tool import Bid, Tool

if TYPE_CHECKING:
    from lmm_agent.knowledge.base import Knowledge
    from lmm_agent.tables.english.reading import Reading
    from lmm_agent.tables.table import Table

UNDERSTOOD_BID = 0.72
"""Every word was understood, and enough of them are the table's own."""
FLAWED_BID = 0.55
"""The question is about the table, but some of it was not understood. The refusal is final."""
UNSURE_BID = 0.45
"""The question may be about the table, but the documents go first."""
EXPLAINING_BID = 0.51
"""Only to give the reason for a refusal, when there are no documents to give theirs."""

_PARAMETERS = {
    "type": "object",
    "properties": {
        "question": {"type": "string", "description": "A question in English."},
        "earlier": {
            "type": "array",
            "items": {"type": "string"},
            "description": "The questions that it continues, oldest first, if it is a fragment.",
        },
    },
    "required": ["question"],
    "additionalProperties": False,
}


def table_tool(knowledge: Knowledge) -> Tool:
    """A tool that computes the answer from a table, or says which words it could not place."""

    @lru_cache(maxsize=8)  # a bid and the call that follows it share one reading
    def read(question: str, earlier: tuple[str, ...], tables: tuple[Table, ...]) -> Reading:
        from lmm_agent.tables.english.reading import read_in_turn

        return read_in_turn(question, earlier, tables)

    def bid(request: Request) -> Bid | None:
        if not (tables := knowledge.tables()):
            return None
        earlier = _earlier(request)
        reading = read(request.text, earlier, tables)
        arguments = {
            "question": request.text,
            **({"earlier": [*earlier]} if reading.amends else {}),
        }
        if (confidence := _confidence(reading, knowledge)) is None:
            return None
        return Bid(arguments, confidence, reason=reading.refusal or f"about {reading.table.name}")

    # Async, because a query is quicker than the hand-over to a thread would make it.
    async def ask_tables(question: str, earlier: Sequence[str] = ()) -> Answer | NotMine:
        if not (tables := knowledge.tables()):
            return NotMine("There are no tables to answer from.")
        from lmm_agent.tables.english.answering import answer

        reading = read(question, tuple(earlier), tables)
        found = answer(reading)
        is_last = reading.workflow is None and reading.is_about_table and len(knowledge.snapshot())
        if found.answered or reading.is_beyond_doubt or is_last:  # the documents had their turn
            return found
        return NotMine(found.text, trace=found.trace)

    description = "Answer a question in English exactly from the tables, with the query that ran."
    declared = "ask_tables", description, _PARAMETERS
    return Tool(*declared, ask_tables, read_only=True, bidder=bid, highest_bid=UNDERSTOOD_BID)


def _confidence(reading: Reading, knowledge: Knowledge) -> float | None:
    if reading.workflow is not None:
        return UNDERSTOOD_BID if reading.is_about_table else UNSURE_BID
    if reading.is_beyond_doubt:
        return FLAWED_BID
    if not len(knowledge.snapshot()):
        return EXPLAINING_BID
    return UNSURE_BID if reading.is_about_table else None


def _earlier(request: Request) -> tuple[str, ...]:
    if request.conversation is None:
        return ()
    from lmm_agent.tables.english.followups import thread

    asked = [message.text for message in request.conversation.messages if message.role == "user"]
    return thread(request.text, asked)
