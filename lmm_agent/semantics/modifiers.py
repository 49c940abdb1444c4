"""The forms of the grammar's rules for what is said of a noun phrase."""

from __future__ import annotations

from dataclasses import replace
from datetime import date
from typing import Any

from lmm_agent.logic import forms as f
from lmm_agent.logic.forms import Form, conjoin, head_of
from lmm_agent.semantics.chart import Weighed, rule
from lmm_agent.semantics.domain import Domain
from lmm_agent.semantics.noun_phrases import BE, HAVE, is_amount, is_literal

OPPOSITE: dict[f.Operator, f.Operator] = {
    "gt": "le",
    "ge": "lt",
    "lt": "ge",
    "le": "gt",
    "eq": "ne",
    "ne": "eq",
}


def _weighed(domain: Domain, join: f.Join) -> Weighed:
    """A relation's fit to its object does not depend on its subject."""
    return Weighed(join, domain.fit(join, join))


@rule(0.02)
def relative(_: Domain, predicate: Form) -> Form:
    return predicate


@rule(0.05)
def whose(_: Domain, phrase: Form) -> Form | None:
    is_bare = isinstance(phrase, f.Noun | f.Pronoun | f.Wh)
    return None if is_bare else f.Join(HAVE, phrase)


@rule(0.15)
def per(domain: Domain, word: str, phrase: Form) -> Form | None:
    is_noun = isinstance(head_of(phrase), f.Noun | f.Several) and not is_literal(phrase)
    is_number = isinstance(phrase, f.Aggregate) and phrase == f.Aggregate("count", head_of(phrase))
    if is_number and word == "by" and is_amount(domain, head_of(phrase)):
        phrase = head_of(phrase)  # "by number of doors"
    if not is_noun or isinstance(phrase, f.Quantified | f.Superlative | f.Aggregate):
        return None
    return f.Join(
        f.Relation(preposition="per" if word == "per" else "by"), f.Quantified("each", phrase)
    )


@rule()
def negated(_: Domain, form: Form) -> Form | None:
    return None if isinstance(form, f.Not) else f.Not(form)


@rule(-0.1)
def other_than(_: Domain, phrase: Form) -> Form | None:
    """ "Without a bonus", "excluding cancelled orders"."""
    return None if is_literal(phrase) else f.Not(f.Join(HAVE, phrase))


@rule()
def neither(_: Domain, choices: Form) -> Form | None:
    if not isinstance(choices, f.Or):
        return None
    is_noun = isinstance(head_of(choices.parts[0]), f.Noun)
    return f.Not(f.Join(HAVE, choices) if is_noun else choices)


@rule(0.02)
def both(_: Domain, first: Form, last: Form) -> Form | None:
    return None if isinstance(first, f.Or) else conjoin(first, last)


@rule()
def either(_: Domain, first: Form, last: Form) -> Weighed:
    is_alike = is_literal(first) == is_literal(last)
    parts = first.parts if isinstance(first, f.Or) else (first,)
    return Weighed(f.Or((*parts, last)), 0.0 if is_alike else -0.2)


@rule(-0.25)
def intransitive(domain: Domain, verb: f.Relation) -> Weighed | None:
    return None if verb.verb in ("be", "have") else _weighed(domain, f.Join(verb))


@rule()
def transitive(domain: Domain, verb: f.Relation, other: Form) -> Weighed | None:
    if verb.preposition == "by" or (verb.verb == "be" and verb.preposition):
        return None
    if _is_nobody(other):
        return Weighed(f.Not(f.Join(verb)), 0.0)
    return _weighed(domain, f.Join(verb, other))


def _is_nobody(form: Form) -> bool:
    return isinstance(form, f.Pronoun) and form.text in ("nobody", "no one")


@rule(0.1)
def passive(domain: Domain, verb: f.Relation, actor: Form) -> Weighed | None:
    if verb.verb in ("be", "have"):
        return None
    if _is_nobody(actor):
        return Weighed(f.Not(f.Join(replace(verb, is_inverse=True))), 0.0)
    return _weighed(domain, f.Join(replace(verb, is_inverse=True), actor))


@rule(-0.1)
def object_relative(domain: Domain, actor: Form, verb: f.Relation) -> Weighed | None:
    if verb == BE or isinstance(head_of(actor), f.Wh) or isinstance(actor, f.Aggregate):
        return None
    if _is_nobody(actor):
        return Weighed(f.Not(f.Join(replace(verb, is_inverse=True))), 0.0)
    join = f.Join(replace(verb, is_inverse=True), actor)
    fit = domain.fit(join, join)
    return Weighed(join, fit - 0.15 if fit is not None and verb.preposition else fit)


@rule()
def prepositional(domain: Domain, preposition: str, other: Form) -> Weighed:
    return _weighed(domain, f.Join(f.Relation(preposition=preposition), other))


@rule(0.02, adjacent=True)
def phrasal(_: Domain, verb: f.Relation, preposition: str) -> f.Relation:
    return replace(verb, preposition=preposition)


@rule(0.1)
def comparison(domain: Domain, comparative: f.Compare, standard: Form) -> Weighed | None:
    head, *rest = (
        (standard.attribute, standard.owner)
        if isinstance(standard, f.Of)
        else f.conjuncts(standard)
    )
    if (
        isinstance(head, f.Noun)
        and rest[:1]
        and isinstance(rest[0], f.Value)
        and comparative.sense in ("", "time")
    ):
        return Weighed(replace(comparative, standard=standard), -0.6)  # "after week 3" is a bound
    if isinstance(standard, f.Quantified) and not isinstance(standard.quantity, str):
        return Weighed(replace(comparative, standard=standard), -0.6)
    form = replace(comparative, standard=standard)
    return Weighed(form, domain.fit(form, form))


@rule(0.1)
def bounded(domain: Domain, comparative: f.Compare, noun: Form, value: f.Value) -> Weighed | None:
    """ "After week 3" bounds the week, and compares with no other row."""
    bound = replace(comparative, standard=value)
    fit = domain.fit(head_of(noun), bound)
    is_fitting = fit is not None and fit > 0 and comparative.sense in ("", "time")
    return Weighed(f.Join(HAVE, conjoin(noun, bound)), fit) if is_fitting else None


@rule(0.3)
def matching(_: Domain, operator: f.Operator, text: f.Value) -> Form:
    return f.Compare(operator, text)


@rule(0.3)
def containing(_: Domain, text: f.Value) -> Form:
    return f.Compare("contains", text)


@rule(0.3)
def containing_in(_: Domain, text: f.Value, preposition: str, part: Form) -> Form | None:
    if preposition != "in" or not (isinstance(part, f.Of) and isinstance(part.owner, f.Pronoun)):
        return None
    return f.Join(HAVE, conjoin(part.attribute, f.Compare("contains", text)))


@rule(0.2)
def compared(_: Domain, comparative: f.Compare, value: f.Value) -> Form | None:
    if value.kind in ("month", "quarter", "weekday") and comparative.sense != "time":
        return None  # "more in March" is not "after March"
    if value.kind == "number":  # "the over 50s" start at 50, and not after that decade
        value = replace(value, high=None)
    return replace(comparative, standard=value)


@rule(0.2, adjacent=True)
def barely_compared(domain: Domain, comparative: f.Compare, value: f.Value) -> Form | None:
    """With "than" left out. "More in 2011" is no bound."""
    return compared(domain, comparative, value)


@rule(0.3)
def first_time(_: Domain, order: f.Superlative, *rest: Any) -> Form | None:
    """ "When did the price first go above 9?" Only a verb that names nothing may stand between."""
    *verbs, bound = rest
    is_plain = all(verb.referent == () and not verb.preposition for verb in verbs)
    if order.sense != "order" or not is_plain or not isinstance(bound, f.Compare) or bound.sense:
        return None
    return conjoin(bound, f.Join(f.Relation(), order))


@rule(0.3)
def not_compared(_: Domain, comparative: f.Compare, value: f.Value) -> Form:
    return replace(comparative, operator=OPPOSITE[comparative.operator], standard=value)


@rule(0.3)
def open_ended(_: Domain, value: f.Value, operator: f.Operator) -> Form:
    return f.Compare(operator, value)


@rule(-0.3, adjacent=True)
def at_least(_: Domain, value: f.Value) -> Form:
    return f.Compare("ge", value)


@rule(0.7)
def between(_: Domain, low: f.Value, high: f.Value) -> Form | None:
    if low.kind == "month" and high.kind == "days":  # "January to March 2024"
        low = f.Value(
            date(high.value.year - (low.value > high.value.month), low.value, 1), low.text
        )
        low = replace(low, kind="days", high=low.value)
    if low.kind != high.kind:
        return None
    low = replace(low, unit=low.unit or high.unit)
    if low.kind in ("number", "days") and low.unit == high.unit and low.value > high.value:
        low, high = high, low
    return f.Compare("between", f.Several((low, high)))


@rule(-0.1)
def either_bound(_: Domain, first: Form, last: Form) -> Form | None:
    parts = first.parts if isinstance(first, f.Or) else (first,)
    return f.Or((*parts, last)) if type(parts[0]) is type(last) else None


@rule(-0.05)
def both_bounds(_: Domain, first: Form, last: Form) -> Weighed | Form | None:
    if isinstance(first, f.Compare) and isinstance(last, f.Compare):
        return Weighed(
            conjoin(first, last), 0.15 if first.operator[0] != last.operator[0] else None
        )
    parts = first.parts if isinstance(first, f.Or | f.Several) else (first,)
    is_list = isinstance(parts[0], f.Value) and isinstance(last, f.Value)
    return f.Several((*parts, last)) if is_list else None  # "in 2007 and 2008"


@rule(0.2)
def sorted_by(_: Domain, *parts: Form) -> Form | None:
    ways = [part for part in parts if isinstance(part, f.Order)]
    keys = [part for part in parts if not isinstance(part, f.Order | f.Pronoun)]
    if len(ways) > 1 or any(is_literal(key) or isinstance(key, f.Superlative) for key in keys):
        return None
    return replace(ways[0] if ways else f.Order(), by=keys[0] if keys else None)


@rule(0.1)
def then_by(_: Domain, first: Form, key: Form, way: f.Order | None = None) -> Form | None:
    is_keyed = all(isinstance(order, f.Order) and order.by for order in f.conjuncts(first))
    return (
        conjoin(first, replace(way or f.Order(), by=key))
        if is_keyed and not is_literal(key)
        else None
    )
