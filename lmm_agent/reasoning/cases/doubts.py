"""Reasons to withhold a value that the provisions give."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

from lmm_agent.logic import forms as f
from lmm_agent.logic.forms import head_of
from lmm_agent.reasoning.cases.case_questions import (
    CaseQuestion,
    price_of,
)
from lmm_agent.reasoning.cases.matching import CaseFacts
from lmm_agent.reasoning.cases.parties import ANOTHER, ASKER, party_of
from lmm_agent.reasoning.cases.policy_scope import (
    words_in,
)
from lmm_agent.reasoning.cases.provisions import Provision
from lmm_agent.reasoning.cases.weighing import Effect, Ruling
from lmm_agent.reasoning.cases.word_entailment import (
    policy_words,
    shared,
    stem,
)
from lmm_agent.reasoning.constants import key_of
from lmm_agent.reasoning.proofs import premises_of
from lmm_agent.reasoning.statements import Statement


def unheeded(
    ruling: Ruling,
    query: CaseQuestion,
    case: CaseFacts,
    unread: Sequence[Statement],
    policy: Sequence[Provision],
    bearing: Sequence[Provision],
) -> list[Statement]:
    """Statements not applied that speak of the matter, and of a word of the case left unused."""
    listed = [
        p.statement
        for p in policy
        if p not in bearing
        and (p.statement.is_listed or any(_is_sequel(p, other) for other in bearing))
    ]
    used = premises_of(ruling.grounds)
    heeded = frozenset().union(*(statement.terms for statement in used if statement.quotes))
    said = frozenset().union(
        *(said.words for said in case.said if said.is_positive)
    ) - policy_words("general")
    left = {term for word in said for term in stem(word)} - heeded
    core = {term for word in query.core for term in stem(word)}
    left -= core
    return [
        statement
        for statement in (*unread, *listed)
        if statement not in used
        and statement.terms & left
        and (
            statement.terms & core
            or (statement.is_listed and ruling.value is True)
            or statement.before in used
        )
    ]


def _is_sequel(one: Provision, other: Provision) -> bool:
    """Whether it follows the other with a like figure, and so may take its place."""
    figures = product(one.effect.all_figures, other.effect.all_figures)
    is_akin = one.effect.verb == other.effect.verb or (price_of(one) and price_of(other))
    is_next = one.statement.before is other.statement and bool(is_akin)
    return is_next and any(a.is_like(b) for a, b in figures)


def is_misapplied(outcome: Effect, query: CaseQuestion, case: CaseFacts) -> bool:
    """Whether the question has the words of the rule, but speaks of another thing."""
    is_verdict = query.wanted == "verdict"
    return is_verdict and (_is_of_modifier(outcome, query, case) or _is_anothers(outcome, query))


def _is_of_modifier(outcome: Effect, query: CaseQuestion, case: CaseFacts) -> bool:
    """Whether the question has the rule's noun only as a modifier: "dog food" is not a dog."""
    effect, lexicon = outcome.provision.effect, case.lexicon
    rule, empty = words_in(outcome.provision), policy_words("general") | policy_words("portions")
    for own, asked in product(effect.parts, query.gist.ways):
        noun = {key_of(head_of(own.form))} & outcome.met.used
        for phrase in f.walk(asked.form) if own.role == asked.role else ():
            if isinstance(phrase, f.Of) and shared([key_of(head_of(phrase.owner))], noun, lexicon):
                head = key_of(head_of(phrase.attribute))
                is_held = head in empty or lexicon.is_a(head, "container", rank=1)
                if not (is_held or shared([head], rule, lexicon)):
                    return True
    return False


def _is_anothers(outcome: Effect, query: CaseQuestion) -> bool:
    """Whether leave for "your laptop" is asked for "my neighbour's"."""
    effect = outcome.provision.effect
    things = (f.walk(gist.phrase("object") or f.Pronoun("")) for gist in (effect, query.gist))
    own, asked = ([part.owner for part in thing if isinstance(part, f.Of)] for thing in things)
    is_yours = any(isinstance(owner, f.Pronoun) and key_of(owner) != "i" for owner in own)
    is_others = any(party_of(owner) not in ("", ASKER, ANOTHER) for owner in asked)
    return outcome.value is True and is_yours and is_others
