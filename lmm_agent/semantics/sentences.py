"""The meanings of the grammar's rules for orders and whole sentences."""

from __future__ import annotations

from dataclasses import replace
from typing import Literal, NamedTuple

from lmm_agent.language.inflection import is_verb_form
from lmm_agent.logic import forms as f
from lmm_agent.logic.acts import Act, Ask, Define, Do, If, Tell
from lmm_agent.logic.forms import Form, head_of
from lmm_agent.semantics.chart import Weighed, rule
from lmm_agent.semantics.domain import Domain
from lmm_agent.semantics.noun_phrases import is_literal, is_valued


class Fragment(NamedTuple):
    """A piece of a terse or broken question: a phrase, asked for or not, or a modifier."""

    role: Literal["asked", "mentioned", "valued", "added"]
    form: Form


def _has_question_word(phrase: Form) -> bool:
    is_how = isinstance(phrase, f.Aggregate) and phrase.function in ("count", "amount")
    return is_how or isinstance(head_of(phrase), f.Wh)


@rule(0.1)
def asked(_: Domain, phrase: Form) -> Weighed | None:
    head = head_of(phrase)
    if isinstance(head, f.Wh) and head.kind == "thing" and head is phrase:
        return None
    return Weighed(Fragment("asked", phrase), -0.6 if isinstance(phrase, f.Entity) else 0.0)


@rule()
def mentioned(domain: Domain, phrase: Form) -> Fragment | None:
    if is_literal(phrase):
        return None
    if _has_question_word(phrase):
        return Fragment("asked", phrase)
    return Fragment("valued" if is_valued(domain, phrase) else "mentioned", phrase)


@rule()
def added(_: Domain, modifier: Form) -> Weighed:
    is_relative = isinstance(modifier, f.Join) and modifier.relation.is_inverse
    return Weighed(Fragment("added", modifier), -0.2 * is_relative)


@rule()
def ask(_: Domain, form: Form) -> Act:
    return Ask(form)


@rule(0.1)
def ask_with_question_word(_: Domain, phrase: Form) -> Act | None:
    return Ask(phrase) if _has_question_word(phrase) else None


@rule(0.5)
def ask_whether(_: Domain, claim: Form) -> Act:
    return Ask(claim)


@rule()
def tell(_: Domain, claim: Form) -> Act:
    return Tell(claim)


@rule(0.1)
def command(_: Domain, verb: f.Relation, other: Form | None = None) -> Act | None:
    if verb.verb in ("be", "have") or (verb.verb.endswith("ing") and is_verb_form(verb.verb)):
        return None
    if other is None:
        return Do(f"{verb.verb} {verb.preposition}".strip())
    return Do(verb.verb, ((verb.preposition, other),))


@rule(0.15)
def role(_: Domain, order: Do, preposition: str, other: Form) -> Act:
    return replace(order, roles=(*order.roles, (preposition, other)))


@rule()
def forbid(_: Domain, order: Do) -> Act | None:
    return None if order.is_forbidden else replace(order, is_forbidden=True)


@rule()
def command_if(_: Domain, condition: Form, order: Do) -> Act:
    return If(condition, order)


@rule()
def if_command(_: Domain, order: Do, condition: Form) -> Act:
    return If(condition, order)


@rule()
def unless_command(_: Domain, order: Do, exception: Form) -> Act:
    return If(f.Not(exception), order)


@rule(0.5)
def define(_: Domain, word: f.Noun | f.Property | f.Entity | f.Value, meaning: Form) -> Act:
    return Define(word.text, meaning)
