"""Comparisons with another row, another column or a figure, and bounds on a figure."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from lmm_agent.language.terms import term_of
from lmm_agent.logic import forms as f
from lmm_agent.logic.english import english
from lmm_agent.semantics.domain import UnclearError
from lmm_agent.semantics.noun_phrases import is_literal
from lmm_agent.tables import query as q
from lmm_agent.tables.grounding.closing import close, varies
from lmm_agent.tables.grounding.placing import identity, key_of, measure_of, node_of, on_scale
from lmm_agent.tables.grounding.scope import Grounding, GroupTest, Thing, denote
from lmm_agent.tables.linking import bounds
from lmm_agent.tables.linking.facets import LinkableColumn
from lmm_agent.tables.linking.words import gap_words, nouns

Bound = f.Value | f.Compare


def values_of(bound: Bound) -> list[f.Value]:
    """The numbers or dates of a bound. None if its standard is anything else."""
    standard = bound.standard if isinstance(bound, f.Compare) else bound
    parts = standard.parts if isinstance(standard, f.Several) else (standard,)
    return [part for part in parts if isinstance(part, f.Value)]


def astray(g: Grounding, thing: Thing, bound: Bound) -> UnclearError:
    scale = bound.scale if isinstance(bound, f.Compare) and bound.sense == "scale" else None
    text = scale.text if scale else next((v.text for v in values_of(bound)), english(bound))
    table = node_of(g, thing).table.name
    return UnclearError(f'It is not clear which column of {table} "{text}" applies to. Name it.')


def tests_of(g: Grounding, figure: q.Term, bound: Bound) -> list[q.Compare]:
    """A bound of plain numbers, on a figure."""
    values, operator = values_of(bound), getattr(bound, "operator", "eq")
    if not values or any(value.kind != "number" for value in values):
        raise UnclearError(f'A count or a total cannot be "{english(bound)}".')
    g.spent.update(values)
    operators: Any = ("ge", "le") if operator == "between" else (operator,)
    return [q.Compare(figure, op, v.value) for op, v in zip(operators, values, strict=False)]


def bound_figure(bound: Bound, g: Grounding, figure: Thing) -> None:
    """ "Whose mean age is over 20" tests a figure of each of the clause's subjects."""
    term = measure_of(figure)
    if isinstance(bound, f.Compare) and not values_of(bound):
        operator: Any = bound.operator
        tests = [q.Compare(term, operator, _standard(bound, g, figure))]
    else:
        tests = tests_of(g, term, bound)
    if not figure.is_figure:
        g.scope.conditions += tests
    elif g.subject in (None, figure) or isinstance(tests[0].right, q.Field):
        raise astray(g, figure, bound)
    elif g.subject is not None:
        g.scope.tests.append(GroupTest(g.subject, tests, []))


def compare(bound: f.Compare, g: Grounding, thing: Thing) -> None:
    """ "Older than Ann", "above the average", "more wins than losses", "listed after Spain"."""
    about = _compared(bound, g, thing)
    if about is None and bound.operator in ("gt", "lt") and _is_anchor(bound):
        is_below = (bound.operator == "gt") == (bound.sense == "time")
        _, anchor = _other_side(bound.standard, g, Thing(node_of(g, thing)))
        g.add(q.Beside("next" if is_below else "previous", anchor))
        return g.add(q.Not(anchor)) if _may_repeat(g, anchor) else None
    is_loose = about is not None and about.sense is not None and about.sense.how == "synonym"
    is_loose &= isinstance(bound.standard, f.Aggregate)  # "charge more than the mean hourly rate"
    if (about is None or is_loose) and isinstance(head := f.head_of(bound.standard), f.Noun):
        about = denote(head, g, thing, "object")[0]  # "above average pay"
    if about is None or about.is_rows:
        raise astray(g, thing, bound)
    operator: Any = bounds.operator_on(about.facet, bound) if about.facet else bound.operator
    if about.facet and about.facet.is_a("rank") and not bound.sense and _is_anchor(bound):
        operator = bounds.MIRRORED[operator]  # whoever ranks above Ann has a smaller number
    if operator == "eq":
        return _same(bound, g, about)
    bound = replace(bound, operator=operator)
    with g.under(g.subject or thing, g.relation):
        if about.facet and _is_of_another(bound) and (total := for_subject(g, about, about.facet)):
            return bound_figure(bound, g, total)
    return g.add(q.Compare(measure_of(about), operator, _standard(bound, g, about)))


def _is_of_another(bound: f.Compare) -> bool:
    """Whether the standard is an average or a named thing, and not a column of the same row."""
    standard = bound.standard
    return isinstance(standard, f.Entity) or getattr(standard, "function", "") == "mean"


def for_subject(g: Grounding, amount: Thing, facet: LinkableColumn) -> Thing | None:
    """A customer who "spent over 45" did so in all, and not in one row."""
    subject, is_verb = g.subject, bool(g.relation and g.relation.referent)
    if subject is None or subject.node is None or subject.is_measure or not facet.is_amount:
        return None
    is_money = isinstance(amount.value, q.Arithmetic) or (facet.adds_up and facet.is_money)
    is_taken = g.relation is not None and term_of(g.relation.verb) in nouns("columns", "taking")
    is_spent = subject.is_rows and ((is_verb and is_money) or (is_taken and facet.counts_pieces))
    is_total = is_spent or _is_of_the_whole(g, subject, amount, facet)
    function: Any = next(
        (name for name in ("sum", "mean") if name in g.adverbs), is_total and "sum"
    )
    if not function or not varies(g, subject, q.Field(node_of(g, amount))):
        return None
    operand: Any = measure_of(amount)
    return Thing(amount.node, q.Aggregate(function, operand))


def _is_of_the_whole(g: Grounding, subject: Thing, amount: Thing, facet: LinkableColumn) -> bool:
    """A region's sales and a state's population are those of all its rows."""
    schema = g.schema(node_of(g, amount))
    is_pieces = facet.is_a("pieces") and isinstance(amount.value, q.Field)
    is_flow = amount.is_said_as_flow and not is_pieces
    is_added = is_flow or (facet.is_a("standing") and facet.adds_up and not schema.times)
    is_own = amount.owner is None and subject.sense is not None and not subject.is_pinned
    return is_added and is_own and bool(schema.own) and subject.facet not in schema.label


def _compared(bound: f.Compare, g: Grounding, thing: Thing) -> Thing | None:
    """The column that is compared: the one that the comparison follows, or its adjective's."""
    facet = thing.facet
    is_own = bool(thing.sense and facet and bounds.applies(thing.sense, bound))
    if bound.sense == "time" and is_literal(bound.standard):
        is_own &= bool(facet and facet.is_time)
    verb = g.relation.verb if g.relation else "be"
    if verb == "listed" and _is_anchor(bound):
        return None
    if is_own or (thing.is_measure and bound.sense != "time"):
        return thing
    is_listing = bound.sense == "time" and verb in ("", "be", *gap_words("ordering"))
    return on_scale(g, thing, bound.scale) if bound.scale and not is_listing else None


def _may_repeat(g: Grounding, anchor: q.Condition) -> bool:
    """Whether several rows may be meant, none of which comes before or after the others."""
    return not any(field.column and g.facet(field).is_unique for field in q.fields_of(anchor))


def _is_anchor(bound: f.Compare) -> bool:
    """Whether the standard names a row, which others may be listed before or after."""
    kinds = {type(part) for part in f.walk(bound.standard)}
    is_named = f.Entity in kinds or (f.Value in kinds and bound.sense == "time")
    is_placed = bound.sense == "time" or (not bound.sense and bound.scale is None)
    return is_named and is_placed and kinds.isdisjoint((f.Aggregate, f.Superlative, f.Quantified))


def _other_side(form: f.Form, g: Grounding, about: Thing) -> tuple[Thing, q.Condition]:
    """What the other side of a comparison stands for, and the conditions that it brings."""
    with g.nested() as scope, g.under(None, None):
        other = denote(form, g, Thing(about.node), "operand")[0]
        other.is_used = True
        return other, q.all_of(close(g, scope, other))


def _same(bound: f.Compare, g: Grounding, about: Thing) -> None:
    """ "The same team as Ann" is that of the others."""
    field, (_, where) = key_of(g, about), _other_side(bound.standard, g, about)
    if where == q.And():
        raise UnclearError(f'It is not clear as what "{about.text}" is to be the same.')
    g.add(q.OneOf(field, q.Query((field,), where)))
    g.add(q.Not(where))


def _standard(bound: f.Compare, g: Grounding, about: Thing) -> q.Term:
    form, is_any = bound.standard, False
    if isinstance(form, f.Quantified):
        is_any, form = form.quantity not in ("all", "each"), form.of
    key, grouped = measure_of(about), len(g.groups)
    form, own_groups = _without_own_groups(form)
    value, where = _value_of(form, g, about, key)
    groups = [denote(noun, g, Thing(about.node), "object")[0] for noun in own_groups]
    groups += (thing for thing, _ in g.groups[grouped:])
    del g.groups[grouped:]
    if value is not None and q.is_figure(value):
        own = (key, key.of) if isinstance(key, q.Aggregate) and key.function == "sum" else (key,)
        if isinstance(value, q.Aggregate) and about.is_figure and value.of in own and g.subject:
            figures = q.Query((key,), where, group_by=tuple(identity(g, g.subject)))
            return q.Query((replace(value, of=figures),))  # "more orders than average"
        return q.Query((value,), where, per=tuple(x for t in groups for x in identity(g, t)))
    if where == q.And():
        if value is None or value == key:
            raise UnclearError(f'It is not clear with what "{about.text}" is compared.')
        return value
    if not _is_dated(g, where):  # "in 2007" holds of both sides
        where = q.all_of(
            [where, *(c for c in g.scope.conditions if c in g.exact and _is_dated(g, c))]
        )
    if about.is_figure:
        return q.Query((key,), where)
    # Over all of several rows is over the greatest of them, and over any is over the least.
    operand: Any = value or key
    is_greatest = (bound.operator[0] == "g") != is_any
    return q.Query((q.Aggregate("max" if is_greatest else "min", operand),), where)


def _value_of(
    form: f.Form, g: Grounding, about: Thing, key: Any
) -> tuple[q.Term | None, q.Condition]:
    """The standard's own number, if it names one, and the rows that it is of."""
    if isinstance(form, f.Aggregate) and not _names_amount(form.of):  # "the average in Paris"
        function: Any = form.function
        where = _other_side(form.of, g, about)[1] if form.of else q.And()
        return q.Aggregate(function, key), where
    other, where = _other_side(form, g, about)
    has_number = other.is_measure or (other.facet and other.facet.scale and not other.target)
    return measure_of(other) if has_number and not other.is_pinned else None, where


def _is_dated(g: Grounding, condition: q.Condition) -> bool:
    return any(field.column and g.facet(field).is_time for field in q.fields_of(condition))


def _names_amount(form: f.Form | None) -> bool:
    head = f.head_of(form) if form else None
    facets = (sense.facet for sense in head.referent[:3]) if isinstance(head, f.Noun) else ()
    return isinstance(form, f.Aggregate) or any(c and (c.is_amount or c.is_time) for c in facets)


def _without_own_groups(form: f.Form) -> tuple[f.Form, list[f.Form]]:
    """The standard without "of their dept", and that noun."""
    nouns: list[f.Form] = []

    def own(part: f.Form) -> f.Form | None:
        if isinstance(part, f.Of) and isinstance(part.owner, f.Pronoun) and not _names_amount(part):
            nouns.append(part.attribute)
            return part.owner
        return None

    return f.rewrite(form, own), nouns
