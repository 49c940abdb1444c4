"""The forms of the grammar's rules for noun phrases.

Phrases that mean the same get the same form where that is cheap, so that they take one place in
the chart: "the mean age of cats over 3" is the mean of all the rest, however it was bracketed.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from lmm_agent.language.inflection import is_verb_form
from lmm_agent.logic import forms as f
from lmm_agent.logic.forms import Form, conjoin, head_of
from lmm_agent.semantics.chart import Weighed, rule
from lmm_agent.semantics.domain import Domain

Figure = f.Aggregate | f.Apply | f.Superlative

BE, HAVE = f.Relation("be"), f.Relation("have")

_FOR = f.Relation(preposition="for")
# Named, since a union in a function is built anew at each call.
_LISTS, _LITERALS = (f.Or, f.Several, f.And), (f.Entity, f.Value, f.Compare, f.Property)
_OVER = (f.Aggregate, f.Apply, f.Superlative, f.Quantified)
_ANY_RELATION = f.Relation()


def is_literal(form: Form | None) -> bool:
    """Whether the form only gives values or bounds: "Paris or Rome", "over 20"."""
    if isinstance(form, _LISTS):
        return all(map(is_literal, form.parts))
    if isinstance(form, f.Join):
        return form.relation.verb == "be" and form.relation == BE and is_literal(form.object)
    return is_literal(form.part) if isinstance(form, f.Not) else isinstance(form, _LITERALS)


def _is_bound(form: Form) -> bool:
    """Whether it may bound a figure: "over 20" may, and "in Paris" and "older than 20" may not."""
    if isinstance(form, f.Join):
        return form.relation == BE and form.object is not None and _is_bound(form.object)
    if isinstance(form, f.And | f.Or):
        return all(map(_is_bound, form.parts))
    if isinstance(form, f.Compare):
        return form.sense in ("", "merit") and form.operator not in ("contains", "starts", "ends")
    return isinstance(form, f.Value) and form.kind == "number" and form.high is None


def narrowed(phrase: Form, modifier: Form) -> Form:
    """The phrase with a modifier, which goes inside any figure or quantifier over it."""
    if isinstance(phrase, _OVER):
        if phrase.of is not None:
            return replace(phrase, of=narrowed(phrase.of, modifier))
        if not isinstance(phrase, f.Superlative):
            return replace(phrase, of=conjoin(f.Wh("thing"), modifier))
    return conjoin(phrase, modifier)


def _owned(attribute: Form, owner: Form) -> Form:
    if isinstance(attribute, f.Several) and all(isinstance(p, Figure) for p in attribute.parts):
        return f.Several(tuple(_owned(part, owner) for part in attribute.parts))
    if isinstance(attribute, _OVER):
        inner = attribute.of
        return replace(attribute, of=owner if inner is None else _owned(inner, owner))
    return f.Of(attribute, owner)


def _has_owner(phrase: Form) -> bool:
    while isinstance(phrase, _OVER) and phrase.of is not None:
        phrase = phrase.of
    return isinstance(phrase, f.Of) and not is_literal(phrase.owner)


def _noun_object(modifier: Form) -> tuple[f.Relation, Form] | None:
    """The relation and the object of a modifier, if that object is headed by a noun."""
    if (
        isinstance(modifier, f.Join)
        and modifier.object
        and isinstance(head_of(modifier.object), f.Noun)
    ):
        return modifier.relation, modifier.object
    return None


@rule()
def modified(domain: Domain, phrase: Form, modifier: Form) -> Weighed | None:
    if isinstance(phrase, f.Aggregate) and _is_bound(modifier):  # "whose mean age is over 20"
        return Weighed(conjoin(phrase, modifier), domain.fit(phrase, modifier))
    relation, noun = _noun_object(modifier) or (_ANY_RELATION, None)
    has_figure = any(isinstance(part, Figure) for part in getattr(phrase, "parts", ()))
    if noun and relation == _FOR and isinstance(phrase, f.Noun | f.Several) and not has_figure:
        return of(domain, phrase, noun)  # "the name for each team"
    head, cost = head_of(phrase), 0.0
    if isinstance(phrase, Figure) and isinstance(head, Figure | f.Wh):
        function = getattr(phrase, "function", "")
        if relation.is_inverse and isinstance(phrase, f.Aggregate) and function != "amount":
            return None  # "how many teams scored" counts teams
        is_whole = function == "count" or (function == "amount" and not relation.is_inverse)
        cost = 0.25 * (phrase.of is None and not is_whole)  # its noun likelier follows
    elif _has_owner(phrase) and not is_literal(modifier):
        cost = 0.1  # the nearer noun has the first claim
    fit = domain.fit(head, modifier)
    is_far = isinstance(f.conjuncts(phrase)[-1], f.Join) or _has_owner(phrase)
    if (
        is_far and isinstance(modifier, f.Entity) and fit is not None
    ):  # the home team "in May against Leeds" is not Leeds
        fit = min(fit, 0.0)
    return Weighed(narrowed(phrase, modifier), None if fit is None else fit - cost)


@rule(0.05)
def of(domain: Domain, attribute: Form, owner: Form) -> Weighed | None:
    if isinstance(attribute, f.Aggregate) and attribute.of is not None and _is_bound(owner):
        return Weighed(conjoin(attribute, owner), domain.fit(attribute, owner))
    if isinstance(attribute, Figure) and attribute.of is None:
        return None if _is_bound(owner) else Weighed(_owned(attribute, owner), 0.0)
    opening = owner.parts[0] if isinstance(owner, f.Several) else None
    if isinstance(opening, f.Value) and not is_literal(owner):
        return None  # in "a rank of 3 and a score of 9", only the 3 is the rank
    is_clause = isinstance(attribute, f.And) and isinstance(head_of(attribute), f.Wh)
    if isinstance(attribute, f.Pronoun) or _has_owner(attribute) or is_clause:
        return None
    fit = domain.fit(head_of(attribute), f.Of(attribute, owner))
    is_far = isinstance(f.conjuncts(attribute)[-1], f.Join)
    is_far |= any(isinstance(p, f.Several) and not is_literal(p) for p in f.conjuncts(owner)[:1])
    is_far &= fit is not None
    return Weighed(_owned(attribute, owner), (fit or 0) - 0.2 if is_far else fit)


@rule(0.3)
def possessed(_: Domain, owner: Form, attribute: Form) -> Form | None:
    return None if isinstance(owner, f.Aggregate | f.Apply | f.Wh) else _owned(attribute, owner)


@rule(0.3)
def titled_owner(domain: Domain, title: Form, name: Form, attribute: Form) -> Weighed | None:
    fit = domain.fit(title, name)
    return Weighed(_owned(attribute, conjoin(title, name)), fit) if fit and fit > 0 else None


@rule()
def determined(_: Domain, owner: f.Pronoun, attribute: Form) -> Form:
    return _owned(attribute, owner)


@rule(-0.6, adjacent=True)
def idle(_: Domain, noun: Form) -> Form:
    return noun


@rule(0.03, adjacent=True)
def compound(domain: Domain, first: Form, head: Form) -> Weighed:
    return Weighed(f.Of(head, first), domain.fit(head_of(head), f.Of(head, first)))


@rule(adjacent=True)
def premodified(domain: Domain, modifier: Form, head: Form) -> Weighed:
    fit = domain.fit(head_of(head), modifier)
    is_adjective = fit is not None and isinstance(modifier, f.Property)  # sooner than a compound
    noun, *others = f.conjuncts(head)
    return Weighed(conjoin(noun, modifier, *others), (fit or 0) + 0.15 if is_adjective else fit)


@rule(0.1, adjacent=True)
def numbered_kind(domain: Domain, number: f.Value, unit: f.Noun, head: Form) -> Weighed | None:
    """ "3 bedroom flats" have 3 bedrooms. The singular shows that the number counts no flats."""
    fit = domain.fit(unit, number)
    if number.kind != "number" or unit.text.endswith("s") or not is_amount(domain, unit):
        return None
    is_had = fit is not None and fit > 0.2 and not is_amount(domain, head_of(head))
    return Weighed(conjoin(head, f.Join(HAVE, conjoin(unit, number))), fit) if is_had else None


def is_amount(domain: Domain, noun: Form) -> bool:
    """Whether the domain has numbers for it, of which there could be a mean."""
    return domain.fit(noun, f.Aggregate("mean", noun)) == 0


@rule(adjacent=True)
def not_premodified(domain: Domain, modifier: Form, head: Form) -> Weighed:
    return Weighed(conjoin(head, f.Not(modifier)), domain.fit(head_of(head), modifier))


@rule()
def quantified(_: Domain, quantifier: f.Quantifier, phrase: Form) -> Weighed:
    is_weak = quantifier in ("all", "some")
    return Weighed(f.Quantified(quantifier, phrase), -0.65 * is_weak)


@rule(adjacent=True)
def counted(domain: Domain, bound: Form, phrase: Form) -> Weighed | None:
    """ "At least 2 pets". A date only says which: "2007 sales"."""
    if isinstance(phrase, f.Pronoun | f.Wh | f.Superlative | f.Apply):
        return None
    if isinstance(phrase, f.Quantified) and phrase.quantity != "distinct":
        return None
    if isinstance(bound, f.Value) and bound.kind != "number":
        return Weighed(narrowed(phrase, bound), domain.fit(head_of(phrase), bound))
    form = f.Quantified(bound, phrase)
    return Weighed(form, domain.fit(head_of(phrase), form))


@rule()
def counted_of(domain: Domain, bound: Form, phrase: Form) -> Weighed | None:
    return counted(domain, bound, phrase)


@rule(0.1)
def figure_of(domain: Domain, figure: Figure, phrase: Form) -> Weighed | None:
    is_numbered = isinstance(phrase, f.Quantified) and isinstance(phrase.quantity, f.Value)
    if isinstance(phrase, f.Wh) or (
        is_numbered and isinstance(figure, f.Superlative) and figure.sense in ("merit", "order")
    ):
        return None
    if isinstance(figure, f.Superlative) and isinstance(phrase, f.Superlative):  # "top 5 oldest"
        return Weighed(replace(phrase, count=figure.count), 0.0) if figure.count > 1 else None
    if isinstance(phrase, f.Aggregate) and figure == f.Aggregate("count"):
        is_same = phrase.function in ("count", "sum")  # "count the number of", "how many total"
        return Weighed(replace(phrase, function="count"), -0.2 if is_same else None)
    is_degree = isinstance(phrase, f.Superlative) and phrase.sense in ("comparative", "scale")
    if is_degree and isinstance(figure, f.Aggregate) and figure.function in ("count", "amount"):
        return None  # "how many more" is a difference
    form = replace(
        figure, of=phrase if figure.of is None else conjoin(figure.of, f.Join(HAVE, phrase))
    )
    return Weighed(form, domain.fit(head_of(phrase), form))


@rule(0.7, adjacent=True)
def how_much_more(_: Domain, figure: f.Aggregate, comparative: f.Compare) -> Form | None:
    if figure.function not in ("count", "amount") or comparative.operator not in ("gt", "lt"):
        return None
    scale = comparative.scale if comparative.sense == "scale" else None
    return f.Apply("gap", f.Wh("amount", scale) if scale else None, comparative)


@rule(-0.1, adjacent=True)
def figure_after(domain: Domain, phrase: Form, figure: f.Aggregate | f.Apply) -> Weighed | None:
    if figure.function == "amount":
        return None
    form = replace(figure, of=phrase)
    return Weighed(form, domain.fit(head_of(phrase), form))


@rule()
def changing(_: Domain, phrase: Form, function: f.Apply) -> Form | None:
    if function.function not in ("change", "gap"):
        return None
    if isinstance(phrase, f.Apply) and phrase.function == "share":  # "by what percent did it grow"
        return f.Apply("growth", phrase.of)
    is_how = isinstance(phrase, f.Aggregate) and phrase.function == "amount"
    return replace(function, of=phrase.of if isinstance(phrase, f.Aggregate) and is_how else phrase)


@rule(0.45, adjacent=True)
def most_done(_: Domain, superlative: f.Superlative, verb: f.Relation) -> Form | None:
    if (
        not verb.referent
        or verb.preposition
        or superlative.sense in ("order", "scale", "frequency")
    ):
        return None
    is_participle = verb.verb.endswith("ing") or is_verb_form(verb.verb, past=True)
    return replace(superlative, by=f.Noun(verb.verb, verb.referent)) if is_participle else None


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


@rule(0.3)
def ranked_for(domain: Domain, ranking: Form, word: str, key: Form) -> Form | None:
    is_open = isinstance(ranking, f.Superlative) and ranking.sense == "merit" and ranking.of
    if not (is_open and word in ("for", "in", "on") and isinstance(key, f.Noun)):
        return None
    return ranked_by(domain, ranking, key) if is_amount(domain, key) else None


@rule(0.2)
def split_comparison(
    domain: Domain, comparative: f.Compare, noun: Form, standard: Form
) -> Weighed | None:
    bound = replace(comparative, standard=standard)
    return Weighed(conjoin(noun, bound), domain.fit(head_of(noun), bound))


@rule(0.1)
def placed_comparison(
    domain: Domain, comparative: f.Compare, noun: Form, value: f.Value
) -> Weighed | None:
    return split_comparison(domain, comparative, noun, value)


@rule()
def value_first(domain: Domain, value: Form, *rest: Any) -> Weighed | None:
    """ "Ann as the manager", "5 is the rank"."""
    *words, noun = rest
    fit = domain.fit(head_of(noun), value)
    is_linked = all(word in ("as", "for", "in", "is", "was", "are", "were") for word in words)
    return Weighed(conjoin(noun, value), fit - 0.1) if is_linked and fit and fit > 0.2 else None


@rule(-0.1)
def bound_first(domain: Domain, bound: Form, word: str, noun: Form) -> Weighed | None:
    is_fitting = isinstance(bound, f.Compare) and not bound.sense and word in ("in", "for")
    return value_first(domain, bound, noun) if is_fitting else None


@rule(0.3)
def open_after_noun(domain: Domain, value: f.Value, noun: Form, way: f.Operator) -> Weighed | None:
    return counted(domain, f.Compare(way, value), noun)


@rule(0.3)
def same(_: Domain, noun: Form, other: Form) -> Form:
    return conjoin(noun, f.Compare("eq", other))


def _joined(kind: type[f.Or | f.Several], first: Form, last: Form) -> Form:
    parts = first.parts if isinstance(first, f.Or | f.Several) else (first,)
    return kind((*parts, last))


def is_valued(domain: Domain, phrase: Form) -> bool:
    """Whether a phrase gives its own value, and so is no thing to ask for: "a rank of 5"."""
    head, *rest = f.conjuncts(phrase)
    if isinstance(head, f.Quantified):
        return not isinstance(head.quantity, str)
    noun, values = (
        (head.attribute, [head.owner])
        if isinstance(head, f.Of) and is_literal(head.owner)
        else (head, rest)
    )
    is_given = (
        isinstance(head_of(noun), f.Noun)
        and not isinstance(noun, Figure)
        and values
        and is_literal(values[0])
    )
    return bool(is_given and (domain.fit(head_of(noun), values[0]) or 0) > 0)


def is_parallel(first: Form, last: Form) -> bool:
    """Whether the last is like "cats over 9" after "vets with cats under 2", and so an object."""
    head = f.conjuncts(last)[0]
    inner = (join.object for join in f.walk(first) if isinstance(join, f.Join) and join.object)
    texts = {getattr(head_of(other), "text", None) for other in inner}
    return isinstance(head, f.Noun) and head.text in texts


@rule(-0.02)
def several(domain: Domain, first: Form, last: Form) -> Form | None:
    if is_literal(head_of(last)) or isinstance(head_of(last), f.Pronoun) or is_valued(domain, last):
        return None
    if is_parallel(first, last):
        return None
    parts = (
        p
        for form in (first, last)
        for p in (form.parts if isinstance(form, f.Several) else (form,))
    )
    return f.Several(tuple(parts))


@rule()
def coordinated(_: Domain, first: Form, last: Form) -> Form | None:
    if (
        is_literal(first)
        or is_literal(last)
        or isinstance(last, f.Pronoun | f.Quantified)
        or f.Wh in (type(first), type(last))
    ):
        return None
    if any(isinstance(head_of(part), Figure) for part in (first, last)):
        return None  # "the name and the number of pets" is not the name of pets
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
def objects(_: Domain, first: Form, last: Form) -> Weighed | None:
    """Objects that are joined are alike: each has a value, or none has."""
    parts = first.parts if isinstance(first, f.Several) else (first,)
    if isinstance(last, f.Aggregate) or isinstance(head_of(last), f.Wh):
        return None
    is_alike = _is_given(parts[-1]) == _is_given(last)
    nouns = {getattr(head_of(part), "text", None) for part in (parts[-1], last)}
    is_same = len(nouns) == 1 and isinstance(head_of(last), f.Noun)
    return Weighed(f.Several((*parts, last)), 0.15 * is_same if is_alike else -0.15)


def _is_given(form: Form) -> bool:
    return any(
        isinstance(part, f.Entity | f.Value | f.Compare | f.Superlative) for part in f.walk(form)
    )


@rule()
def either_object(_: Domain, first: Form, last: Form) -> Weighed:
    is_alike = is_literal(first) == is_literal(last)
    return Weighed(_joined(f.Or, first, last), 0.0 if is_alike else -0.3)


@rule(0.1)
def but_not(_: Domain, first: Form, last: Form) -> Form:
    return f.Several((first, f.Not(last)))
