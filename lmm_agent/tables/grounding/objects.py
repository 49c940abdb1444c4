"""What it says of a thing that it has an object: "with a cat", "with no cat", "with 2 cats"."""

from __future__ import annotations

from dataclasses import replace

from lmm_agent.language.amounts import YEARS
from lmm_agent.logic import forms as f
from lmm_agent.logic.english import english
from lmm_agent.semantics.domain import UnclearError
from lmm_agent.semantics.noun_phrases import HAVE, is_literal
from lmm_agent.tables import query as q
from lmm_agent.tables.grounding.attributes import state
from lmm_agent.tables.grounding.checks import UnsoundError
from lmm_agent.tables.grounding.closing import close
from lmm_agent.tables.grounding.comparisons import tests_of
from lmm_agent.tables.grounding.figures import count_of_object
from lmm_agent.tables.grounding.placing import key_of, node_of
from lmm_agent.tables.grounding.question_words import answers
from lmm_agent.tables.grounding.rankings import rank
from lmm_agent.tables.grounding.scope import Grounding, GroupTest, Scope, Thing, denote, restrict
from lmm_agent.tables.linking import bounds


def take_object(form: f.Form | None, g: Grounding, thing: Thing, near: Thing) -> None:
    """The object of the relation at hand, which is sought ``near`` what its verb names."""
    relation = replace(g.relation or f.Relation(), referent=())
    if form is None:
        return
    if is_literal(form) or isinstance(form, f.Join):  # 'has "x" in its name'
        is_own = thing.value is not None or near is thing
        restrict(form, g, thing if is_own else Thing(near.target or near.node))
    elif isinstance(form, f.Not):
        restrict(f.Not(f.Join(relation, form.part)), g, thing)
    elif isinstance(form, f.Or):
        restrict(f.Or(tuple(f.Join(relation, part) for part in form.parts)), g, thing)
    elif isinstance(form, f.Several):
        for part in form.parts:
            take_object(part, g, thing, near)
    elif isinstance(form, f.Quantified) and form.quantity not in ("all", "some", "distinct"):
        _quantified(form, g, thing, near)
    elif isinstance(form, f.Aggregate) and form.function == "sum" and _is_given(form.of):
        take_object(form.of, g, thing, near)  # "with a total of 7 points"
    elif isinstance(form, f.Superlative):
        rank(form, g, thing, near, None)
    else:
        _described(form, g, thing, near)


def _is_given(form: f.Form | None) -> bool:
    number = getattr(form, "quantity", None) or getattr(form, "owner", None)
    return isinstance(number, f.Value) and number.kind == "number" and number.value not in YEARS


def is_degree(form: f.Form | None) -> bool:
    """Whether it says how much the verb holds, as "the most" does, and names no object."""
    if not isinstance(form, f.Superlative):
        return False
    return form.of is None or not (form.sense == "scale" or isinstance(f.head_of(form), f.Noun))


def _quantified(form: f.Quantified, g: Grounding, thing: Thing, near: Thing) -> None:
    if form.quantity == "no":
        relation = replace(g.relation or f.Relation(), verb="have", referent=())
        restrict(f.Not(f.Join(relation, form.of)), g, thing)
    elif form.quantity == "both":
        g.wants_both = True
        take_object(form.of, g, thing, near)
    elif isinstance(form.quantity, str):
        denote(form, g, near, "object")
    else:
        _counted(form.quantity, form.of, g, thing, near)


def _counted(bound: f.Form, form: f.Form, g: Grounding, thing: Thing, near: Thing) -> None:
    """ "5 laps" is a cell, "5 flights" a count, and "2007 sales" a date."""
    with g.nested() as scope:
        counted = denote(form, g, near, "object")[0]
    if counted.is_rows and counted.owner and counted.owner.is_measure:  # "a 5 star rating"
        counted = counted.owner
    if isinstance(bound, f.Value) and scope.rankings and not counted.is_measure:
        scope.rankings[0].form = replace(scope.rankings[0].form, count=int(bound.value))
        g.spent.add(bound)  # "in the 3 shops with the most"
        g.scope.conditions += close(g, scope, counted)
    elif _is_cell(counted, bound) or (isinstance(bound, f.Value) and bound.value in YEARS):
        g.scope.absorb(scope)
        restrict(bound, g, counted)
    elif isinstance(bound, f.Value | f.Compare):
        tests = tests_of(g, count_of_object(g, counted), bound)
        g.scope.tests.append(GroupTest(thing, tests, close(g, scope, counted)))
    else:
        raise UnclearError(f'Give one bound for the number of "{counted.text}".')


def _is_cell(thing: Thing, bound: f.Form) -> bool:
    sense, facet = thing.sense, thing.facet
    if thing.is_measure or sense is None or facet is None:
        return thing.is_measure
    first = next(part for part in f.walk(bound) if isinstance(part, f.Value | f.Compare))
    names_things = thing.is_distinct or thing.target or (facet.is_key and sense.how == "part")
    return bounds.applies(sense, first) and not names_things


def _described(form: f.Form, g: Grounding, thing: Thing, near: Thing) -> None:
    """An object that is a noun phrase: there is such a thing, and it is as described."""
    if getattr(form, "quantity", "") == "all" and g.relation == HAVE and thing.sense:
        raise UnsoundError('"All" is not tested of each one. Ask for those that have no other.')
    with g.nested() as scope:
        others = denote(form, g, near, "object")
    other = others[0]
    thing.node = thing.node or other.node
    is_asked = isinstance(form, f.Aggregate) and other.is_tallied  # "had how many points"
    if any((each.is_figure or is_asked) and not each.is_used for each in others):
        raise UnclearError(f'It is not clear what is asked about "{english(form)}".')
    is_own = g.relation == f.Relation() and thing.unknown and answers(thing.unknown, other)
    if _is_of_other_rows(other, scope) and not is_own:  # "in the dept of Ann"
        field = key_of(g, other)
        g.add(q.OneOf(field, q.Query((field,), q.all_of(close(g, scope, other)))))
        return
    if inner := [
        r for r in scope.rankings if r.subject is not thing and r.subject.node != thing.node
    ]:
        # "In the dorm with the most rooms" is the one of all, whatever else is said of the subject.
        closed = close(g, Scope(scope.conditions, scope.tests, inner), other)
        scope = Scope(closed, [], [ranking for ranking in scope.rankings if ranking not in inner])
    g.scope.absorb(scope)
    for each in others:
        _exists(g, each, thing)


def _is_of_other_rows(thing: Thing, scope: Scope) -> bool:
    owner = thing.owner
    if owner is None or thing.facet is None or thing.is_used or thing.is_measure:
        return False
    is_named = bool(scope.conditions) and owner.named_by is not None
    return is_named or bool(scope.rankings or scope.tests)


def _exists(g: Grounding, other: Thing, thing: Thing) -> None:
    """That there is such a row, or something in such a column."""
    if other.is_rows:
        other.is_used = True
    elif other.facet is None or other.is_used or other.facet is thing.facet:
        return
    elif other.facet.name in g.schema(node_of(g, other)).yearly:
        return  # "in 1990" only says which column
    elif other.facet.flag or _is_had(g.relation or f.Relation(), other, thing):
        state(g, other)
    if other.node not in (None, thing.node) and other.node and other.sense and other.sense.schema:
        g.add(q.Filled(q.Field(other.node)))


def _is_had(relation: f.Relation, other: Thing, thing: Thing) -> bool:
    """ "With a bonus" has one. In "who won bronze" the column is what is asked for."""
    if thing.unknown and relation.verb not in ("", "have") and answers(thing.unknown, other):
        return False
    if relation.verb == "be" and thing.is_measure and other.is_measure:
        return False  # "the part of the population that is urban" is not where some are
    is_linked = bool(relation.verb or relation.preposition or other.is_measure)
    is_plain = not relation.is_inverse and other.sense is not None and other.sense.how != "synonym"
    return bool(other.target) or (
        is_linked and is_plain and relation.preposition in ("", "with", "in")
    )
