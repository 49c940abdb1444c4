"""The web as a last resort. Snippets of search results are read just as documents are."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from lmm_agent.core.answer import Answer, Evidence, Step
from lmm_agent.core.confidence import FAINT
from lmm_agent.core.request import Request, current_request
from lmm_agent.core.tool import Bid, Tool
from lmm_agent.lexicon import lexicon_of

if TYPE_CHECKING:
    from lmm_agent.knowledge.document import Document
    from lmm_agent.knowledge.snapshot import Snapshot
    from lmm_agent.thinking.loop import ThinkLoop, ThinkResult


_log = logging.getLogger(__name__)

_PARAMETERS = {
    "type": "object",
    "properties": {"question": {"type": "string", "description": "A question in English."}},
    "required": ["question"],
    "additionalProperties": False,
}


def web_tool(think_loop: ThinkLoop) -> Tool:
    """A tool that quotes the answering sentence of a snippet, with its URL as the source."""

    async def search_web(question: str) -> Answer:
        return await answer_from_web(question, think_loop)

    description = "Search the web for the sentence that answers a question, with its URL."
    return Tool("search_web", description, _PARAMETERS, search_web, read_only=True, bidder=_bid)


async def answer_from_web(question: str, think_loop: ThinkLoop) -> Answer:
    """An answer from the snippets of one search, or a refusal. Raises ``SearchError``."""
    from lmm_agent.knowledge.answers.answering import answer_from_documents
    from lmm_agent.knowledge.answers.extraction import Corpus

    snippets = await search_snippets(question)
    searched = Step("web", f"results: {len(snippets)}", {"urls": [s.id for s in snippets]})
    if not snippets:
        return Answer.refusal(
            "No tool or document answers that, and a web search found nothing.", trace=(searched,)
        )
    corpus = Corpus(index_of(snippets), lexicon_of(current_request.get()), think_loop.steer)
    answer, _ = answer_from_documents(question, corpus)
    trace = (searched, *answer.trace)
    if not answer.answered:
        return Answer.refusal("No tool, document or web result answers that.", trace=trace)
    return replace(answer, kind="web", evidence=tuple(map(cited, answer.evidence)), trace=trace)


async def think_with_web(local: ThinkResult, think_loop: ThinkLoop, *, limit: int) -> ThinkResult:
    """Run the loop again, over what it found in the documents and the snippets of one search."""
    from lmm_agent.knowledge.document import Document

    snippets = await snippets_if_reachable(local.goal)
    if not snippets:
        return local
    known = {f"{found.source}#{found.start}": found for found in local.evidence}
    passages = [Document(id=key, title=e.section, text=e.quote) for key, e in known.items()]
    thought = think_loop.run(local.goal, index_of([*snippets, *passages]), limit=limit)
    evidence = dict.fromkeys(known.get(e.source) or cited(e) for e in thought.evidence)
    signals = (
        replace(signal, source=known[signal.source].source) if signal.source in known else signal
        for signal in thought.signals
    )
    return replace(thought, evidence=tuple(evidence), signals=tuple(signals))


async def search_snippets(query: str) -> list[Document]:
    """Each result of a search as a document, whose id is the URL."""
    from lmm_agent.knowledge.document import Document
    from lmm_agent.net.search import search_web

    results = await search_web(query)
    return [Document(id=r.url, title=r.title, text=r.snippet) for r in results if r.snippet]


async def snippets_if_reachable(query: str) -> list[Document]:
    """For work that can go on without the web: a failed search is only logged as a warning."""
    from lmm_agent.net.search import SearchError

    try:
        return await search_snippets(query)
    except SearchError as error:
        _log.warning("Going on without the web. %s", error)
        return []


def index_of(documents: Iterable[Document]) -> Snapshot:
    """An index in memory, apart from the agent's own, so that the web leaves nothing there."""
    from lmm_agent.knowledge.base import Knowledge

    knowledge = Knowledge()
    knowledge.ingest(*documents)
    return knowledge.snapshot()


def cited(evidence: Evidence) -> Evidence:
    """Evidence from a snippet, whose line number would say nothing about the page."""
    return replace(evidence, line=None)


def _bid(request: Request) -> Bid:
    """The weakest bid that counts, so that what another tool answers never leaves the machine."""
    return Bid({"question": request.text}, FAINT)
