"""Document search as a tool."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from lmm_agent.core.answer import Answer, Evidence
from lmm_agent.core.call import NotMine
from lmm_agent.core.confidence import EXACT, POSSIBLE
from lmm_agent.core.request import Conversation, Request, current_request
from lmm_agent.core.tool import Bid, Tool
from lmm_agent.language.terms import word_terms
from lmm_agent.lexicon import lexicon_of
from lmm_agent.lexicon.definitions import spell_out
from lmm_agent.toolkit.proofs import answer_by_chain, answer_by_proof, proof_bid

if TYPE_CHECKING:
    from lmm_agent.knowledge.answers.topics import Topic
    from lmm_agent.knowledge.base import Knowledge
    from lmm_agent.knowledge.snapshot import Snapshot
    from lmm_agent.memory.sources import Memories
    from lmm_agent.thinking.loop import ThinkLoop


_NO_DOCUMENTS = "There are no documents to answer from, and no tool fits the request."
_NAME = "search_documents"
_PARAMETERS = {
    "type": "object",
    "properties": {"question": {"type": "string", "description": "A question in English."}},
    "required": ["question"],
    "additionalProperties": False,
}


def document_tool(
    knowledge: Knowledge,
    think_loop: ThinkLoop,
    memories: Memories | None = None,
    *,
    without: Sequence[Evidence] = (),
) -> Tool:
    """A tool that quotes the answering sentence, and passes on a question that has none."""

    # Async, because a search is quicker than the hand-over to a thread would make it.
    async def search_documents(question: str) -> Answer | NotMine:
        snapshot = await knowledge.snapshot_async()
        search = partial(_search, knowledge, think_loop, memories, without, snapshot)
        if not len(snapshot):
            return search(question, snapshot)
        from lmm_agent.knowledge.facets.answering import Faceted

        faceted = Faceted(knowledge, snapshot, search, current_request.get())
        return faceted.answer(question)

    def bid(request: Request) -> Bid:
        return Bid({"question": request.text}, proof_bid(request, knowledge) or POSSIBLE)

    description = "Find the sentence in the documents that answers a question, with its source."
    declared = _NAME, description, _PARAMETERS
    return Tool(*declared, search_documents, read_only=True, bidder=bid, highest_bid=EXACT)


def _search(
    knowledge: Knowledge,
    think_loop: ThinkLoop,
    memories: Memories | None,
    without: Sequence[Evidence],
    whole: Snapshot,
    question: str,
    snapshot: Snapshot,
) -> Answer | NotMine:
    request = current_request.get()
    may_prove = snapshot is whole and not without
    proved = (
        answer_by_proof(question, knowledge, snapshot, request, memories) if may_prove else None
    )
    if proved and (proved.kind != "question" or not len(snapshot)):
        return proved
    if not len(snapshot):
        chained = answer_by_chain(question, snapshot, request, memories) if may_prove else None
        return chained or NotMine(_NO_DOCUMENTS)
    from lmm_agent.knowledge.answers.answering import answer_from_documents
    from lmm_agent.knowledge.answers.reading import Corpus

    conversation = request.conversation if request else None
    across = None if without else think_loop.across
    corpus = Corpus(snapshot, lexicon_of(request), think_loop.steer, without, across)
    answer, topic = answer_from_documents(question, corpus, _topic_of(conversation))
    spelt, uses = spell_out(question, corpus.lexicon)
    if uses:
        meant = answer_from_documents(spelt, corpus, _topic_of(conversation))
        # A word that the documents use themselves may have another sense there.
        said = (word_terms(use.entry.phrase) for use in uses)
        is_theirs = all(snapshot.frequency(term) for terms in said for term in terms)
        if not is_theirs or (meant[0].answered and not answer.answered):
            answer, topic = meant
            answer = replace(answer, trace=(*(use.step for use in uses), *answer.trace))
    if proved and not _is_elsewhere(answer, proved):
        return proved
    if conversation is not None:
        conversation.state[_NAME] = topic
    if answer.answered:
        return answer
    if may_prove and (chained := answer_by_chain(question, snapshot, request, memories)):
        return chained
    return NotMine(answer.text, related=answer.related, trace=answer.trace)


def _is_elsewhere(answer: Answer, asking: Answer) -> bool:
    """Whether a sure quote lies outside the rule that is asked about, so that it is moot."""
    condition = "".join(asking.text.split('"')[1:2]).lower()
    rules = (rule for rule in asking.related if condition in rule.quote.lower())
    sections = {(rule.source, rule.section) for rule in rules}
    quoted = {(quote.source, quote.section) for quote in answer.evidence}
    return answer.answered and bool(sections) and sections.isdisjoint(quoted)


def _topic_of(conversation: Conversation | None) -> Topic | None:
    """It lasts until another ability answers."""
    if conversation is None or (last := conversation.last_answer) is None:
        return None
    return conversation.state.get(_NAME) if last.kind in ("document", "refusal") else None
