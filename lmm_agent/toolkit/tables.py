"""English questions about tables, as a tool that bids by parsing."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from typing import TYPE_CHECKING

from lmm_agent.core.answer import Answer
from lmm_agent.core.call import NotMine
from lmm_agent.core.confidence import LIKELY, POSSIBLE, UNDERSTOOD, UNLIKELY
from lmm_agent.core.request import Request, current_request, local_time
from lmm_agent.core.tool import Bid, Tool
from lmm_agent.lexicon import Lexicon, lexicon_of

if TYPE_CHECKING:
    from lmm_agent.knowledge.base import Knowledge
    from lmm_agent.tables.english.reading import Reading
    from lmm_agent.tables.table import Table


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
    def read(
        question: str,
        earlier: tuple[str, ...],
        tables: tuple[Table, ...],
        lexicon: Lexicon,
        today: date,
    ) -> Reading:
        from lmm_agent.tables.english.reading import read_in_turn

        return read_in_turn(question, earlier, tables, lexicon, today)

    def bid(request: Request) -> Bid | None:
        if not (tables := knowledge.tables()):
            return None
        earlier, samples = _earlier(request), _samples(tables)
        reading = read(request.text, earlier, samples, lexicon_of(request), request.now.date())
        if reading.is_order:
            return None
        confidence = _confidence(request, reading, knowledge)
        is_sampled = samples != tables  # the whole table may have a value that was missed
        if confidence is None and not is_sampled:
            return None
        continues = earlier and (reading.amends or reading.refers_back or is_sampled)
        arguments = {
            "question": request.text,
            **({"earlier": [*earlier]} if continues else {}),
        }
        return Bid(
            arguments,
            confidence or UNLIKELY,
            reason=reading.refusal or f"about {reading.table.name}",
        )

    # Async, because a query on a short table is quicker than the hand-over to a thread.
    async def ask_tables(question: str, earlier: Sequence[str] = ()) -> Answer | NotMine:
        if not (tables := knowledge.tables()):
            return NotMine("There are no tables to answer from.")
        request = current_request.get()
        today = (request.now if request else local_time()).date()

        def respond() -> Answer | NotMine:
            reading = read(question, tuple(earlier), tables, lexicon_of(request), today)
            return _respond(reading, knowledge)

        if _samples(tables) == tables:
            return respond()
        from anyio import to_thread

        return await to_thread.run_sync(respond, abandon_on_cancel=True)

    description = "Answer a question in English exactly from the tables, with the query that ran."
    declared = "ask_tables", description, _PARAMETERS
    return Tool(*declared, ask_tables, read_only=True, bidder=bid, highest_bid=UNDERSTOOD)


def _respond(reading: Reading, knowledge: Knowledge) -> Answer | NotMine:
    from lmm_agent.tables.english.answering import answer

    found = answer(reading)
    is_last = reading.workflow is None and reading.is_about_table and knowledge.has_documents()
    if found.answered or reading.is_beyond_doubt or is_last:  # the documents had their turn
        return found
    return NotMine(found.text, trace=found.trace)


def _samples(tables: tuple[Table, ...]) -> tuple[Table, ...]:
    """What a bid reads. It runs on the event loop, which a long table would hold up."""
    from lmm_agent.tables.english.sampling import sample_of

    return tuple(map(sample_of, tables))


def _confidence(request: Request, reading: Reading, knowledge: Knowledge) -> float | None:
    if reading.workflow is not None and reading.is_about_table:
        return UNDERSTOOD
    if reading.is_beyond_doubt:
        return LIKELY
    if not knowledge.has_documents():
        return POSSIBLE
    if reading.workflow or reading.is_about_table:
        return UNLIKELY
    return POSSIBLE if _only_table_knows(request, reading, knowledge) else None


def _only_table_knows(request: Request, reading: Reading, knowledge: Knowledge) -> bool:
    """Whether the question names a cell that no document mentions: "how old is Biscuit"."""
    if not reading.anchors:
        return False
    from lmm_agent.tables.english.schema import schema_of
    from lmm_agent.tables.english.words import is_function_word, split

    cells, snapshot = schema_of(reading.table, lexicon_of(request)).cells, knowledge.snapshot()
    terms = (word.term for word in split(request.text) if not is_function_word(word))
    return any(cells.knows(term) and not snapshot.frequency(term) for term in terms)


def _earlier(request: Request) -> tuple[str, ...]:
    if request.conversation is None:
        return ()
    from lmm_agent.tables.english.followups import thread

    asked = [message.text for message in request.conversation.messages if message.role == "user"]
    return thread(request.text, asked)
