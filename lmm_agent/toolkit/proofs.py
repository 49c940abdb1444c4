"""Inference as the document tool's first resort, with its place in a conversation."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from lmm_agent.core.answer import Answer
from lmm_agent.core.confidence import EXACT, SURE
from lmm_agent.core.request import Request
from lmm_agent.lexicon import lexicon_of

if TYPE_CHECKING:
    from lmm_agent.knowledge.base import Knowledge
    from lmm_agent.knowledge.snapshot import Snapshot
    from lmm_agent.memory.sources import Memories

_PENDING = "pending_proof"
_HAS_PREMISE = re.compile(r"[.,;:!?\n]\s*\w|\b(?:if|given|suppos\w+|assum\w+)\b", re.IGNORECASE)
_HAS_RELATIVE = re.compile(r"\w+ \w+ (?:that|which|whom?) ")


def answer_by_proof(
    question: str,
    knowledge: Knowledge,
    snapshot: Snapshot,
    request: Request | None,
    memories: Memories | None = None,
) -> Answer | None:
    """A verdict, an explanation, a question back or a final refusal. None leaves it to search."""
    from lmm_agent.reasoning.requests import is_reply, may_need_proof

    request = request or Request(question, persona="", behavior="")
    if not (_is_follow_up(question, request) or may_need_proof(question)):
        return None
    known = memories.premises(question) if memories else []
    if not (
        len(snapshot) or known or _is_follow_up(question, request) or _HAS_PREMISE.search(question)
    ):
        return None  # there is nothing to prove it from
    from lmm_agent.reasoning.answering import Reasoner
    from lmm_agent.reasoning.replies import explanation

    conversation = request.conversation
    if conversation and conversation.last_answer and _asks_why(question, conversation.last_answer):
        return explanation(conversation.last_answer)
    tables = knowledge.tables() if len(snapshot) and knowledge.has_tables() else ()
    documents = snapshot if len(snapshot) else None
    reasoner = Reasoner(documents, request.now.date(), lexicon_of(request), known, tables)
    turns = [*(_pending(request) if is_reply(question) else ()), question]
    answer = reasoner.answer(turns[0], turns[1:])
    if conversation is not None and answer is not None and answer.kind == "question":
        conversation.state[_PENDING] = [answer.text, *turns]
    return answer


def answer_by_chain(
    question: str, snapshot: Snapshot, request: Request | None, memories: Memories | None
) -> Answer | None:
    """For a question that search left open: what follows from several sentences read whole."""
    from lmm_agent.reasoning.requests import may_need_proof, parts_of

    if may_need_proof(question) or not parts_of(question)[1]:
        return None
    known = memories.premises(question) if memories else []
    if not (known or (len(snapshot) and _HAS_RELATIVE.search(question))):
        return None
    from lmm_agent.reasoning.answering import Reasoner

    request = request or Request(question, persona="", behavior="")
    documents = snapshot if len(snapshot) else None
    answer = Reasoner(documents, request.now.date(), lexicon_of(request), known).answer(question)
    return answer if answer and answer.answered and answer.proof else None


def proof_bid(request: Request, knowledge: Knowledge) -> float | None:
    """What inference bids, if more than a search would.

    A rule that decides a row comes before a table's refusal of the rule's words.
    """
    if _is_follow_up(request.text, request):
        return EXACT
    if not (knowledge.has_tables() and knowledge.has_documents()):
        return None
    alone = replace(request, conversation=None)
    answer = answer_by_proof(request.text, knowledge, knowledge.snapshot(), alone)
    return SURE if answer is not None and answer.proof else None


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
    """The request and the replies so far, if the last answer was the question that they led to."""
    conversation = request.conversation
    if conversation is None or (last := conversation.last_answer) is None:
        return []
    asked, *turns = conversation.state.get(_PENDING, [None])
    return turns if last.kind == "question" and last.text == asked else []
