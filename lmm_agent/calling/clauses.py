"""Cuts a request into its commands, and finds what "it" stands for in a later one."""

from __future__ import annotations

from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from lmm_agent.calling.candidates import Candidate
from lmm_agent.calling.english import listed, listed_phrases, phrase_end
from lmm_agent.calling.mood import is_question
from lmm_agent.calling.plan import Argument, Intent, ResultOf
from lmm_agent.calling.slots import Slot
from lmm_agent.calling.wording import Head, Wording, span

_IDENTIFYING = ("id", "path", "url", "email")


class Clause(NamedTuple):
    """``first`` is its first word in the whole request. It ``waits`` if it opens with "then"."""

    text: str
    first: int
    waits: bool


def find_clauses(wording: Wording, known: Container[str]) -> list[Clause]:
    """The request, cut before each later verb, question or ``known`` word that opens a clause."""
    heads = [wording.heads[0], *(h for h in wording.heads[1:] if _is_cut(wording, h, known))]
    edges = [0, *(wording.tokens[head.start].start for head in heads[1:]), len(wording.text)]
    in_order = listed_phrases("joints", "in_order")
    return [
        Clause(
            wording.text[start:end].rstrip(" ,;"),
            head.start,
            any(phrase_end(wording.words, at, in_order) > at for at in range(head.start, head.at)),
        )
        for head, start, end in zip(heads, edges, edges[1:], strict=False)
    ]


def _is_cut(wording: Wording, head: Head, known: Container[str]) -> bool:
    if not wording.content >> head.at:
        return False
    if head.at == len(wording.words) - 1:  # "..., then checkout"
        return (
            head.at > head.start
            and wording.terms[head.at] in known
            and not wording.terms[head.at].isdigit()
        )
    if wording.words[head.start] == "or" or ":" in wording.gaps[head.start]:
        return False
    if _names_another(wording, head.at):
        return False
    is_joined = head.at > head.start or head.opens_sentence
    is_tool_word = (
        is_joined and wording.terms[head.at].isalpha() and wording.terms[head.at] in known
    )
    return head.is_asked or wording.is_verb(head.at) or is_question(wording, head) or is_tool_word


def _names_another(wording: Wording, at: int) -> bool:
    """In "cancel order 6 and order 7" the second "order" is a noun, as the first is."""
    said_before = wording.terms[wording.heads[0].at + 1 : at]
    is_numbered = any(map(str.isdigit, wording.words[at + 1]))
    has_more = (
        wording.is_joined(at + 2) and bool(wording.terms[at + 2]) and wording.gaps[at + 2] == " "
    )
    return wording.terms[at] in said_before and is_numbered and not has_more


def find_reference(wording: Wording, earlier: int, topics: Iterable[str]) -> list[Candidate]:
    """The first "it", "that" or "the result", as the result of the call at place ``earlier``.

    It stands for the ``topics`` of that call too, so "cancel it" may be about an order.
    """
    words, references = wording.words, listed_phrases("joints", "references")
    for at in range(wording.heads[0].at, len(words)):
        end = phrase_end(words, at, references)
        # In "that file" the noun says what is meant, and in "say that I left" nothing is.
        is_conjunction = words[at] == "that" and listed("mood", "subjects") & set(
            words[end : end + 1]
        )
        if end > at and not (wording.quoted >> at & 1 or is_conjunction):
            text = wording.written(at, end)
            return [
                Candidate(
                    "reference",
                    at,
                    end,
                    span(at, end),
                    text,
                    ResultOf(earlier),
                    kinds=frozenset(topics),
                )
            ]
    return []


def same_thing(slot: Slot, said: str, before: Intent) -> Sequence[Argument]:
    """The arguments of the call before that "it" may repeat: in "open a.txt, then delete it"."""
    if said.lower().startswith("the "):
        return []
    is_thing = slot.role in _IDENTIFYING or (
        not slot.is_numeric and slot.role in ("name", "place", "other")
    )
    namesakes = [a for a in before.arguments if a.slot.name == slot.name and is_thing]
    # Two ids are of one thing only if their names agree, but any path is a file.
    alike = [
        a for a in before.arguments if a.slot.role == slot.role and slot.role in ("path", "url")
    ]
    return namesakes or alike
