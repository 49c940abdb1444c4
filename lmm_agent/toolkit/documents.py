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
from lmm_agent.toolkit.proofs import ProofReply, Prover, conclude, is_unapplied

if TYPE_CHECKING:
    from lmm_agent.knowledge.answers.extraction import Corpus
    from lmm_agent.knowledge.answers.topics import Topic
    from lmm_agent.knowledge.base import Knowledge
    from lmm_agent.knowledge.snapshot import Snapshot
    from lmm_agent.memory.sources import Memories
    from lmm_agent.thinking.loop import ThinkLoop


_NO_DOCUMENTS = "There are no documents to answer from, and no tool fits the request."
_UNAPPLIED = "There is a rule on this, but it could not be applied to your case."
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

    prover = Prover(knowledge, memories)

    # Async, because a search is quicker than the hand-over to a thread would make it.
    async def search_documents(question: str) -> Answer | NotMine:
        snapshot, request = await knowledge.snapshot_async(), current_request.get()
        quote = partial(_quote, think_loop, without, request)
        asking = request or Request(question, persona="", behavior="")
        attempt = ProofReply() if without else await prover.attempt(question, snapshot, asking)

        def search(asked: str, within: Snapshot) -> Answer | NotMine:
            if without or within is not snapshot:
                return quote(asked, within)
            if attempt.answer and attempt.answer.kind != "question":
                return conclude(attempt, asking)
            found = quote(asked, within)
            quoted = found if isinstance(found, Answer) else None
            if attempt.answer and not _is_elsewhere(quoted, attempt.answer):
                return conclude(attempt, asking)
            if quoted and is_unapplied(quoted, asked):
                return NotMine(_UNAPPLIED, related=quoted.evidence, trace=quoted.trace)
            return prover.chain(asked, within, asking, quoted) or found

        if not len(snapshot):
            return search(question, snapshot)
        from lmm_agent.knowledge.facets.answering import Faceted

        return Faceted(knowledge.facets, snapshot, search, request).answer(question)

    def bid(request: Request) -> Bid:
        return Bid({"question": request.text}, prover.bid(request) or POSSIBLE)

    description = "Find the sentence in the documents that answers a question, with its source."
    declared = _NAME, description, _PARAMETERS
    return Tool(*declared, search_documents, read_only=True, bidder=bid, highest_bid=EXACT)


def _quote(
    think_loop: ThinkLoop,
    without: Sequence[Evidence],
    request: Request | None,
    question: str,
    snapshot: Snapshot,
) -> Answer | NotMine:
    """The answering sentence. The conversation keeps its topic."""
    if not len(snapshot):
        return NotMine(_NO_DOCUMENTS)
    from lmm_agent.knowledge.answers.extraction import Corpus

    conversation = request.conversation if request else None
    across = None if without else think_loop.across
    corpus = Corpus(snapshot, lexicon_of(request), think_loop.steer, without, across)
    answer, topic = _as_said_or_meant(question, corpus, _topic_of(conversation))
    if conversation is not None:
        conversation.state[_NAME] = topic
    if answer.answered:
        return answer
    return NotMine(answer.text, related=answer.related, trace=answer.trace)


def _as_said_or_meant(
    question: str, corpus: Corpus, topic: Topic | None
) -> tuple[Answer, Topic | None]:
    """With what the user's own words were taught to mean, unless the documents use them too."""
    from lmm_agent.knowledge.answers.answering import answer_from_documents

    plain = answer_from_documents(question, corpus, topic)
    spelt, uses = spell_out(question, corpus.lexicon)
    if not uses:
        return plain
    meant, topic = answer_from_documents(spelt, corpus, topic)
    said = (term for use in uses for term in word_terms(use.entry.phrase))
    if all(map(corpus.snapshot.frequency, said)) and (plain[0].answered or not meant.answered):
        return plain
    return replace(meant, trace=(*(use.step for use in uses), *meant.trace)), topic


def _is_elsewhere(quoted: Answer | None, asking: Answer) -> bool:
    """Whether a sure quote lies outside the rule that is asked about, so that it is moot."""
    if quoted is None or not asking.related:
        return False
    rule = asking.related[0]
    return all((q.source, q.section) != (rule.source, rule.section) for q in quoted.evidence)


def _topic_of(conversation: Conversation | None) -> Topic | None:
    """It lasts until another ability answers."""
    if conversation is None or (last := conversation.last_answer) is None:
        return None
    return conversation.state.get(_NAME) if last.kind in ("document", "refusal") else None
