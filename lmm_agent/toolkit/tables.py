"""English questions about tables, as a tool that bids by parsing."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import lru_cache
from typing import TYPE_CHECKING

from lmm_agent.core.answer import Answer, Step
from lmm_agent.core.call import NotMine
from lmm_agent.core.confidence import LIKELY, POSSIBLE, UNDERSTOOD, UNLIKELY
from lmm_agent.core.request import Request, current_request, local_time
from lmm_agent.core.tool import Bid, Tool
from lmm_agent.language import wordlists
from lmm_agent.language.courtesy import without_courtesy
from lmm_agent.language.terms import word_terms
from lmm_agent.lexicon import Lexicon, lexicon_of

if TYPE_CHECKING:
    from lmm_agent.knowledge.base import Knowledge
    from lmm_agent.tables.catalogue import Catalogue
    from lmm_agent.tables.english.reading import QuestionReading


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
        catalogue: Catalogue,
        lexicon: Lexicon,
        today: date,
    ) -> QuestionReading:
        from lmm_agent.tables.english.reading import read_in_turn

        return read_in_turn(question, earlier, catalogue, lexicon, today)

    def bid(request: Request) -> Bid | None:
        if not knowledge.has_tables() or _asks_for_more(request.text):
            return None
        from lmm_agent.tables.english.sampling import sampled

        # A bid runs on the event loop, which a large table would hold up.
        earlier, samples = _earlier(request), sampled(catalogue := knowledge.catalogue())
        reading = read(request.text, earlier, samples, lexicon_of(request), request.now.date())
        if reading.is_order:
            return None
        confidence = _confidence(reading, knowledge)
        # The whole table may have a value that was missed.
        is_sampled = samples is not catalogue or any(table.partial for table in catalogue.tables)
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
            reason=reading.refusal or "about the tables",
        )

    # Async, because a query on a short table is quicker than the hand-over to a thread.
    async def ask_tables(question: str, earlier: Sequence[str] = ()) -> Answer | NotMine:
        if not knowledge.has_tables():
            return NotMine("There are no tables to answer from.")
        from lmm_agent.tables.analysis.study import Study
        from lmm_agent.tables.english.sampling import LONG_ROWS
        from lmm_agent.tables.english.widening import read_widely

        request, catalogue = current_request.get(), knowledge.catalogue()
        today = (request.now if request else local_time()).date()

        def respond() -> Answer | NotMine:
            reader = read_widely if any(table.partial for table in catalogue.tables) else read
            reading = reader(question, tuple(earlier), catalogue, lexicon_of(request), today)
            return _respond(reading, knowledge)

        is_short = all(t.is_held and len(t.sample) < LONG_ROWS for t in catalogue.tables)
        asked = question, tuple(earlier), catalogue, lexicon_of(request), today
        if is_short and not isinstance(read(*asked).plan, Study):  # which may take seconds
            return respond()
        from anyio import to_thread

        return await to_thread.run_sync(respond, abandon_on_cancel=True)

    description = "Answer a question in English exactly from the tables, with the query that ran."
    declared = "ask_tables", description, _PARAMETERS
    return Tool(*declared, ask_tables, read_only=True, bidder=bid, highest_bid=UNDERSTOOD)


def _respond(reading: QuestionReading, knowledge: Knowledge) -> Answer | NotMine:
    from lmm_agent.tables.english.answering import answer

    found = answer(reading)
    plot = [Step("plot", "the rows are to be drawn")] * reading.is_plot
    found = replace(found, trace=(*plot, *reading.definitions, *found.trace))
    if found.answered and (
        _confidence(reading, knowledge) is None
        or (not reading.is_about_table and _is_echo(found, reading) and knowledge.has_documents())
    ):
        return NotMine("The tables have some of these words, but no answer.", trace=found.trace)
    is_last = reading.plan is None and reading.is_about_table and knowledge.has_documents()
    if found.answered or reading.is_beyond_doubt or is_last:  # the documents had their turn
        return found
    return NotMine(found.text, trace=found.trace)


def _confidence(reading: QuestionReading, knowledge: Knowledge) -> float | None:
    if reading.reads_lone_record and knowledge.has_documents():
        return UNLIKELY
    if reading.plan is not None and reading.is_about_table:
        return UNDERSTOOD
    if reading.is_beyond_doubt:
        return LIKELY
    if not knowledge.has_documents():
        return POSSIBLE
    if reading.relevance.is_by_chance:
        return UNLIKELY if _documents_lack(reading.relevance.in_cells, knowledge) else None
    if reading.plan or reading.is_about_table:
        return UNLIKELY
    return POSSIBLE if _only_table_knows(reading, knowledge) else None


def _only_table_knows(reading: QuestionReading, knowledge: Knowledge) -> bool:
    """Whether the question names a cell that no document mentions: "how old is Biscuit"."""
    return bool(reading.relevance.anchors) and _documents_lack(
        reading.relevance.in_cells, knowledge
    )


def _documents_lack(terms: Sequence[str], knowledge: Knowledge) -> bool:
    return any(not knowledge.snapshot().frequency(term) for term in terms)


def _is_echo(found: Answer, reading: QuestionReading) -> bool:
    """Whether it only says the question's own words back: "decorator" for "what is a decorator"."""
    said = set(word_terms(found.value)) if isinstance(found.value, str) else set()
    return bool(said) and said <= set(reading.relevance.in_cells)


def _asks_for_more(text: str) -> bool:
    """ "Tell me more" is about the last quote, and ranks nothing."""
    pattern = wordlists.grammar("questions")["follow_ups"]["more"]
    bare = without_courtesy(text).strip(" .?!")
    return bool(re.fullmatch(pattern, bare, re.IGNORECASE | re.VERBOSE))


def _earlier(request: Request) -> tuple[str, ...]:
    if request.conversation is None:
        return ()
    from lmm_agent.semantics.reference import thread

    asked = [message.text for message in request.conversation.messages if message.role == "user"]
    return thread(request.text, asked)
