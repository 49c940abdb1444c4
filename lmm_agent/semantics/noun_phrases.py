"""The forms of the grammar's rules for noun phrases.

Phrases that mean the same get the same form where that is cheap, so that they take one place in
the chart: "the mean age of cats over 3" is the mean of all the rest, however it was bracketed.
"""

from __future__ import annotations

from dataclasses import replace

from lmm_agent.logic import forms as f
from lmm_agent.logic.forms import Form, conjoin, head_of
from lmm_agent.semantics.chart import Weighed, rule
from lmm_agent.semantics.domain import Domain

Figure = f.Aggregate | f.Apply | f.Superlative

BE, HAVE = f.Relation("be"), f.Relation("have")


def is_literal(form: Form | None) -> bool:
    """Whether the form only gives values or bounds: "Paris or Rome", "over 20"."""
    if isinstance(form, f.Not):
        return is_literal(form.part)
    if isinstance(form, f.Or | f.Several | f.And):
        return all(map(is_literal, form.parts))
    if isinstance(form, f.Join):
        return form.relation == BE and is_literal(form.object)
    return isinstance(form, f.Entity | f.Value | f.Compare | f.Property)


def _is_bound(form: Form) -> bool:
    """Whether it may bound a figure: "over 20" may, and "in Paris" and "older than 20" may not."""
    if isinstance(form, f.Join):
        return form.relation == BE and form.object is not None and _is_bound(form.object)
    if isinstance(form, f.And | f.Or):
        return all(map(_is_bound, form.parts))
    if isinstance(form, f.Compare):
        return form.sense in ("", "merit") and form.operator not in ("contains", "starts", "ends")
    return isinstance(form, f.Value) and form.kind == "number"


def narrowed(phrase: Form, modifier: Form) -> Form:
    """The phrase with a modifier, which goes inside any figure or quantifier over it."""
    if isinstance(phrase, Figure | f.Quantified):
        if phrase.of is not None:
            return replace(phrase, of=narrowed(phrase.of, modifier))
        if not isinstance(phrase, f.Superlative):
            return replace(phrase, of=conjoin(f.Unknown("thing"), modifier))
    return conjoin(phrase, modifier)


def _owned(attribute: Form, owner: Form) -> Form:
    if isinstance(attribute, Figure | f.Quantified):
        inner = attribute.of
        return replace(attribute, of=owner if inner is None else _owned(inner, owner))
    return f.Of(attribute, owner)


def _has_owner(phrase: Form) -> bool:
    while isinstance(phrase, Figure | f.Quantified) and phrase.of is not None:
        phrase = phrase.of
    return isinstance(phrase, f.Of) and not is_literal(phrase.owner)


@rule()
def modified(domain: Domain, phrase: Form, modifier: Form) -> Weighed | None:
    if isinstance(phrase, f.Aggregate) and _is_bound(modifier):  # "whose mean age is over 20"
        fit = domain.fit(phrase, modifier)
        return Weighed(conjoin(phrase, modifier), fit)
    fit = domain.fit(head_of(phrase), modifier)
    if fit is not None and _has_owner(phrase) and not is_literal(modifier):
        fit -= 0.02  # the nearer noun has the first claim
    return Weighed(narrowed(phrase, modifier), fit)


@rule(0.05)
def of(domain: Domain, attribute: Form, owner: Form) -> Weighed | None:
    if isinstance(attribute, f.Aggregate) and attribute.of is not None and _is_bound(owner):
        return Weighed(conjoin(attribute, owner), domain.fit(attribute, owner))
    if isinstance(attribute, Figure) and attribute.of is None:
        return None if _is_bound(owner) else Weighed(_owned(attribute, owner), 0.0)
    if isinstance(attribute, f.Pronoun) or _has_owner(attribute):
        return None
    fit = domain.fit(head_of(attribute), f.Of(attribute, owner))
    is_far = fit is not None and isinstance(f.conjuncts(attribute)[-1], f.Join)
    return Weighed(_owned(attribute, owner), (fit or 0) - 0.2 if is_far else fit)


@rule(0.3)
def possessed(_: Domain, owner: Form, attribute: Form) -> Form | None:
    return (
        None if isinstance(owner, f.Aggregate | f.Apply | f.Unknown) else _owned(attribute, owner)
    )


@rule()
def determined(_: Domain, owner: f.Pronoun, attribute: Form) -> Form:
    return _owned(attribute, owner)


@rule(0.1, adjacent=True)
def compound(domain: Domain, first: Form, head: Form) -> Weighed:
    return Weighed(f.Of(head, first), domain.fit(head_of(head), f.Of(head, first)))


@rule(adjacent=True)
def premodified(domain: Domain, modifier: Form, head: Form) -> Weighed:
    fit = domain.fit(head_of(head), modifier)
    is_adjective = fit is not None and isinstance(modifier, f.Property)  # sooner than a compound
    return Weighed(conjoin(head, modifier), (fit or 0) + 0.15 if is_adjective else fit)


@rule(adjacent=True)
def not_premodified(domain: Domain, modifier: Form, head: Form) -> Weighed:
    return Weighed(conjoin(head, f.Not(modifier)), domain.fit(head_of(head), modifier))


@rule()
def quantified(_: Domain, quantifier: f.Quantifier, phrase: Form) -> Weighed:
    is_weak = quantifier in ("all", "some")
    return Weighed(f.Quantified(quantifier, phrase), -0.65 * is_weak)


@rule()
def counted(domain: Domain, bound: Form, phrase: Form) -> Weighed | None:
    """ "At least 2 pets". A date only says which: "2007 sales"."""
    if isinstance(phrase, f.Pronoun | f.Unknown | f.Superlative | f.Apply):
        return None
    if isinstance(phrase, f.Quantified) and phrase.quantity != "distinct":
        return None
    if isinstance(bound, f.Value) and bound.kind != "number":
        return Weighed(narrowed(phrase, bound), domain.fit(head_of(phrase), bound))
    form = f.Quantified(bound, phrase)
    return Weighed(form, domain.fit(head_of(phrase), form))


@rule(0.1)
def figure_of(domain: Domain, figure: Figure, phrase: Form) -> Weighed | None:
    if isinstance(phrase, f.Unknown):
        return None
    is_degree = isinstance(phrase, f.Superlative) and phrase.sense in ("comparative", "scale")
    if is_degree and isinstance(figure, f.Aggregate) and figure.function in ("count", "amount"):
        return None  # "how many more" is a difference
    form = replace(figure, of=phrase)
    return Weighed(form, domain.fit(head_of(phrase), form))


@rule(-0.1, adjacent=True)
def figure_after(domain: Domain, phrase: Form, figure: f.Aggregate) -> Weighed | None:
    if figure.function == "amount":
        return None
    form = replace(figure, of=phrase)
    return Weighed(form, domain.fit(head_of(phrase), form))


@rule(0.25)
def figures(_: Domain, first: Figure, rest: Form) -> Form | None:
    """ "The lowest and highest age" is two figures of one thing."""
    others = rest.parts if isinstance(rest, f.Several) else (rest,)
    last = others[-1]
    if not isinstance(last, f.Aggregate | f.Superlative) or last.of is None:
        return None
    if isinstance(first, f.Aggregate) and first.function in ("count", "amount"):
        return None
    return f.Several((replace(first, of=last.of), *others))


@rule(0.2)
def first_few(_: Domain, superlative: f.Superlative, number: f.Value) -> Form | None:
    is_count = number.kind == "number" and not number.unit and number.value in range(1, 1000)
    return replace(superlative, count=int(number.value)) if is_count else None


@rule(0.2, adjacent=True)
def few_first(domain: Domain, number: f.Value, superlative: f.Superlative) -> Form | None:
    if superlative.count > 1 or superlative.offset:
        return None
    if number.kind == "ordinal" and number.value > 1:
        return replace(superlative, offset=number.value - 1)
    return first_few(domain, superlative, number)


@rule(-0.7)
def greater_of(_: Domain, comparative: f.Compare) -> Form | None:
    if comparative.operator not in ("gt", "lt"):
        return None
    sense = comparative.sense or "comparative"
    return f.Superlative(comparative.operator == "gt", scale=comparative.scale, sense=sense)


@rule(0.3)
def ranked_by(_: Domain, ranking: Form, key: Form) -> Form | None:
    is_open = isinstance(ranking, f.Superlative) and ranking.by is None and not is_literal(key)
    return replace(ranking, by=key) if isinstance(ranking, f.Superlative) and is_open else None


@rule(0.2)
def split_comparison(
    domain: Domain, comparative: f.Compare, noun: Form, standard: Form
) -> Weighed | None:
    bound = replace(comparative, standard=standard)
    return Weighed(conjoin(noun, bound), domain.fit(head_of(noun), bound))


@rule(-0.1, adjacent=True)
def placed_comparison(
    domain: Domain, comparative: f.Compare, noun: Form, value: f.Value
) -> Weighed | None:
    return split_comparison(domain, comparative, noun, value)


@rule(0.3)
def open_after_noun(domain: Domain, value: f.Value, noun: Form, way: f.Operator) -> Weighed | None:
    return counted(domain, f.Compare(way, value), noun)


@rule(0.3)
def same(_: Domain, noun: Form, other: Form) -> Form:
    return conjoin(noun, f.Compare("eq", other))


def _joined(kind: type[f.Or | f.Several], first: Form, last: Form) -> Form:
    parts = first.parts if isinstance(first, f.Or | f.Several) else (first,)
    return kind((*parts, last))


@rule(-0.05)
def several(_: Domain, first: Form, last: Form) -> Form | None:
    return None if is_literal(head_of(last)) else _joined(f.Several, first, last)


@rule()
def coordinated(_: Domain, first: Form, last: Form) -> Form | None:
    if is_literal(first) or is_literal(last) or isinstance(last, f.Pronoun):
        return None
    return f.Several((*(first.parts if isinstance(first, f.Several) else (first,)), last))


@rule(0.1)
def alternatives(domain: Domain, first: Form, last: f.Entity) -> Weighed:
    form = _joined(f.Or, first, last)
    return Weighed(form, domain.fit(last, form))


@rule(0.11)
def listed(domain: Domain, first: Form, last: f.Entity) -> Weighed:
    form = _joined(f.Several, first, last)
    return Weighed(form, domain.fit(last, form))


@rule(-0.03)
def objects(_: Domain, first: Form, last: Form) -> Form:
    return f.Several((*(first.parts if isinstance(first, f.Several) else (first,)), last))


@rule()
def either_object(_: Domain, first: Form, last: Form) -> Weighed:
    is_alike = is_literal(first) == is_literal(last)
    return Weighed(_joined(f.Or, first, last), 0.0 if is_alike else -0.3)


@rule(0.1)
def but_not(_: Domain, first: Form, last: Form) -> Form:
    return f.Several((first, f.Not(last)))
