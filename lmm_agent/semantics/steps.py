"""Cuts a message into the requests that it makes one after another."""

from __future__ import annotations

from collections.abc import Container
from typing import NamedTuple

from lmm_agent.semantics.forces import is_base_verb
from lmm_agent.semantics.messages import MessageClause, Utterance


class Stretch(NamedTuple):
    """A request and what is said beside it. It ``waits`` if its ``head`` opens with "then"."""

    text: str
    head: MessageClause
    waits: bool


def find_stretches(message: Utterance, known: Container[str] = ()) -> list[Stretch]:
    """The message, cut before each later order, question or ``known`` term that opens a clause."""
    first, *later = message.clauses
    heads = [first, *(clause for clause in later if _is_cut(message, clause, known))]
    edges = [0, *(message.tokens[head.start].start for head in heads[1:]), len(message.text)]
    return [
        Stretch(message.text[start:end].rstrip(" ,;"), head, message.waits(head))
        for head, start, end in zip(heads, edges, edges[1:], strict=False)
    ]


def _is_cut(message: Utterance, clause: MessageClause, known: Container[str]) -> bool:
    if clause.at == clause.end or not (clause.is_request or clause.force == "question"):
        return False
    if not any(token.term for token in message.tokens[clause.at :]):
        return False
    word, term = message.words[clause.at], message.tokens[clause.at].term
    is_tool_word = term.isalpha() and term in known
    if clause.at == len(message.words) - 1:  # "..., then checkout"
        return clause.at > clause.start and is_tool_word
    if message.words[clause.start] == "or" or ":" in message.gaps[clause.start]:
        return False
    if _names_another(message, clause.at):
        return False
    is_joined = clause.at > clause.start or clause.opens_sentence
    return (
        clause.is_asked or is_base_verb(word) or clause.is_question or (is_joined and is_tool_word)
    )


def _names_another(message: Utterance, at: int) -> bool:
    """In "cancel order 6 and order 7" the second "order" is a noun, as the first is."""
    terms = [token.term for token in message.tokens]
    is_numbered = any(map(str.isdigit, message.words[at + 1]))
    has_more = message.is_joined(at + 2) and bool(terms[at + 2]) and message.gaps[at + 2] == " "
    return terms[at] in terms[message.clauses[0].at + 1 : at] and is_numbered and not has_more
