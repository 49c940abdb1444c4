"""Inference as the document tool's first resort, with its place in a conversation."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from lmm_agent.core import pending
from lmm_agent.core.answer import Answer
from lmm_agent.core.confidence import EXACT, SURE
from lmm_agent.core.request import Request
from lmm_agent.language.terms import terms, tokenize
from lmm_agent.lexicon import lexicon_of

if TYPE_CHECKING:
    from lmm_agent.knowledge.base import Knowledge
    from lmm_agent.knowledge.snapshot import Snapshot
    from lmm_agent.memory.sources import Memories
    from lmm_agent.reasoning.answering import Reasoner

MAX_SIDE_TURNS = 3
"""How many other requests may come between a question for a missing fact and its reply."""

_ASKER = "proof"
_FEW_PASSAGES = 12


class ProofReply(NamedTuple):
    """A verdict, an explanation, a question back or a final refusal. None leaves it to search.

    ``turns`` are the request that it is about, and the replies to the questions that came back.
    """

    answer: Answer | None = None
    turns: tuple[str, ...] = ()
    needs_database: bool = False


class Prover:
    """Bids and answers for one agent. A bid and the call that follows it share one attempt."""

    def __init__(self, knowledge: Knowledge, memories: Memories | None) -> None:
        self._knowledge, self._memories = knowledge, memories
        self._last: tuple[Request | None, ProofReply] = None, ProofReply()

    def bid(self, request: Request) -> float | None:
        """What inference bids, if more than a search would.

        A rule that decides a row comes before a table's refusal of the rule's words.
        """
        knowledge, is_follow_up = self._knowledge, _is_follow_up(request.text, request)
        if not (is_follow_up or (knowledge.has_tables() and knowledge.has_documents())):
            return None
        attempt = self._attempt(request.text, knowledge.snapshot(), request)
        self._last = request, attempt
        if is_follow_up:
            return EXACT if attempt.answer else None
        return SURE if attempt.needs_database or (attempt.answer and attempt.answer.proof) else None

    async def attempt(self, question: str, snapshot: Snapshot, request: Request) -> ProofReply:
        """A row of a database is fetched in a thread, since that may take long."""
        bidden, attempt = self._last
        if bidden is not request or question != request.text:
            attempt = self._attempt(question, snapshot, request)
        if not attempt.needs_database:
            return attempt
        from anyio import to_thread

        return await to_thread.run_sync(
            self._attempt, question, snapshot, request, True, abandon_on_cancel=True
        )

    def chain(
        self, question: str, snapshot: Snapshot, request: Request, quoted: Answer | None
    ) -> Answer | None:
        """What follows from several sentences read whole, where ``quoted`` may fall short."""
        from lmm_agent.reasoning.requests import has_relative, may_need_proof, parts_of

        is_nested = len(snapshot) and has_relative(question)
        is_partial = quoted and len(snapshot) <= _FEW_PASSAGES and _is_partial(quoted, question)
        if quoted and not (is_nested or is_partial):
            return None
        if may_need_proof(question) or not parts_of(question)[1]:
            return None
        known = self._memories.premises(question) if self._memories and not quoted else []
        if not (known or is_nested or is_partial):
            return None
        answer = _reasoner(snapshot, request, known=known).answer(question)
        return answer if answer and answer.answered and (answer.proof or is_nested) else None

    def _attempt(
        self, question: str, snapshot: Snapshot, request: Request, may_connect: bool = False
    ) -> ProofReply:
        from lmm_agent.reasoning.requests import has_premise, is_reply, may_need_proof

        is_follow_up = _is_follow_up(question, request)
        if not (is_follow_up or may_need_proof(question)):
            return ProofReply()
        known = self._memories.premises(question) if self._memories else []
        if not (len(snapshot) or known or is_follow_up or has_premise(question)):
            return ProofReply()  # there is nothing to prove it from
        from lmm_agent.reasoning.cases.rows import DatabaseNeededError, NamedRows
        from lmm_agent.reasoning.replies import explanation

        last = request.conversation.last_answer if request.conversation else None
        if last and _asks_why(question, last):
            return ProofReply(explanation(last))
        has_rows = len(snapshot) and self._knowledge.has_tables()
        rows = NamedRows(self._knowledge.catalogue(), may_connect) if has_rows else None
        asked, *turns = _pending(request) if is_follow_up and is_reply(question) else ("",)
        turns.append(question)
        try:
            answer = _reasoner(snapshot, request, known=known, rows=rows).answer(
                turns[0], turns[1:]
            )
        except DatabaseNeededError:
            return ProofReply(needs_database=True)
        is_unmoved = asked and last and answer and last.text != asked == answer.text
        return ProofReply() if is_unmoved else ProofReply(answer, tuple(turns))


def is_unapplied(quoted: Answer, question: str) -> bool:
    """Whether it gives a rate or a conditional sum where the asker wants that of their own case."""
    from lmm_agent.reasoning.requests import asks_own_amount
    from lmm_agent.semantics.spotting import has_phrase

    figured = (said.quote for said in quoted.evidence if any(map(str.isdigit, said.quote)))
    return asks_own_amount(question) and any(
        "|" in q or has_phrase(q, "rule.rate") for q in figured
    )


def conclude(attempt: ProofReply, request: Request) -> Answer:
    """The attempt's answer. If that is a question, the conversation waits for its reply."""
    assert attempt.answer is not None
    if attempt.answer.kind == "question":
        pending.hold(request.conversation, _ASKER, [attempt.answer.text, *attempt.turns])
    elif len(attempt.turns) > 1:
        pending.take(request.conversation, _ASKER)
    return attempt.answer


def _reasoner(snapshot: Snapshot, request: Request, **sources: Any) -> Reasoner:
    from lmm_agent.reasoning.answering import Reasoner

    documents = snapshot if len(snapshot) else None
    return Reasoner(documents, request.now.date(), lexicon_of(request), **sources)


def _is_partial(quoted: Answer, question: str) -> bool:
    """Whether the quote lacks a word of the question. No answer has the "many" of "how many"."""
    from lmm_agent.language.questions import read_question

    asked = read_question(question, tokenize(question))
    said = {"", *terms(" ".join(quote.quote for quote in quoted.evidence))}
    return any(t.term not in said for at, t in enumerate(asked.tokens) if at not in asked.asking)


def _is_follow_up(text: str, request: Request) -> bool:
    if request.conversation is None or (last := request.conversation.last_answer) is None:
        return False
    from lmm_agent.reasoning.requests import is_reply

    return _asks_why(text, last) or (bool(_pending(request)) and is_reply(text))


def _asks_why(text: str, last: Answer) -> bool:
    from lmm_agent.reasoning.requests import is_why

    is_verdict = last.kind == "document" and isinstance(last.value, bool)
    return bool(last.proof or is_verdict) and is_why(text)


def _pending(request: Request) -> list[str]:
    """The question that waits for a reply, and then the request and the replies so far.

    It waits through a few other requests, but not once another question has been put.
    """
    conversation = request.conversation
    if conversation is None or (last := conversation.last_answer) is None:
        return []
    held: list[str] = pending.peek(conversation, _ASKER) or []
    if not held or last.text == held[0]:
        return held
    if last.kind == "question":
        pending.take(conversation, _ASKER)
        return []
    said = [m.text for m in conversation.messages if m.role == "assistant" and m.text]
    return held if held[0] in said[-1 - MAX_SIDE_TURNS :] else []
