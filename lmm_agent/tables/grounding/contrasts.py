"""What shares, differences, ratios and changes stand for."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from lmm_agent.logic import forms as f
from lmm_agent.semantics.domain import UnclearError
from lmm_agent.tables import query as q
from lmm_agent.tables.grounding.attributes import state
from lmm_agent.tables.grounding.checks import UnsoundError
from lmm_agent.tables.grounding.closing import close
from lmm_agent.tables.grounding.figures import count_of, idle_amount, over
from lmm_agent.tables.grounding.placing import measure_of, node_of
from lmm_agent.tables.grounding.question_words import resolve
from lmm_agent.tables.grounding.scope import Grounding, Role, Thing, denote, restrict
from lmm_agent.tables.linking import bounds

_OPERATIONS: dict[str, Any] = {"change": "difference", "growth": "change"}


@denote.register
def _applied(form: f.Apply, g: Grounding, near: Thing | None, role: Role) -> list[Thing]:
    if form.of is None:
        raise UnclearError(f"It is not clear of what the {form.function} is wanted.")
    if form.function == "range":
        ends = (f.Superlative(is_greatest, form.of) for is_greatest in (False, True))
        return denote(f.Several(tuple(ends)), g, near, role)
    if form.function == "share":
        return [_share(form.of, g, near)]
    is_relative = form.function == "change" and "share" in g.adverbs
    found = _difference("growth" if is_relative else form.function, form.of, g, near)
    return [_directed(found, form.toward, form.of, g) if form.toward else found]


def _directed(gap: Thing, toward: f.Compare, form: f.Form, g: Grounding) -> Thing:
    """ "How much more does Ann earn than Bo" is negative if she earns less."""
    figure = gap.value
    if not (isinstance(figure, q.Arithmetic) and isinstance(figure.left, q.Query)):
        return gap
    facets = [g.facet(field) for field in q.fields_of(figure.left.outputs) if field.column]
    if toward.scale and not facets:
        raise UnclearError(f'No column says how much "{toward.scale.text}" it is. Name one.')
    if any(facet.is_a("rank") or facet.is_text for facet in facets):
        return gap  # a higher place may be the smaller number
    operator = bounds.operator_on(facets[0], toward) if facets else toward.operator
    sides = figure.left, figure.right
    left, right = sides if (operator == "gt") != _has_standard_first(form) else sides[::-1]
    return replace(gap, value=q.Arithmetic("difference", left, right))


def _has_standard_first(form: f.Form) -> bool:
    """As "how many more than Bo did Ann win" does."""
    parts = list(f.walk(form))
    named = [part for part in parts if isinstance(part, f.Entity | f.Value)]
    for part in parts:
        if isinstance(part, f.Join) and part.relation.preposition == "than":
            return bool(named) and any(named[0] is inner for inner in f.walk(part))
    return False


def _share(form: f.Form, g: Grounding, near: Thing | None) -> Thing:
    thing, whole, part = _whole_and_part(form, g, near)
    if not (part or g.groups):
        if thing.is_measure:
            raise UnsoundError(
                f'No column has "{thing.text}" as a share, and columns are not divided.'
            )
        if thing.facet is None:
            raise UnclearError("It is not clear which part's share is wanted.")
        g.groups.append((thing, "by"))
    if thing.is_rows and any(_names_one_row(g, condition, thing) for condition in part):
        raise UnclearError("One row is no share of the rows. Name the column that is wanted.")
    g.scope.conditions += whole
    figure: Any = q.Aggregate("count", q.Field(node_of(g, thing)))
    if thing.is_rows or thing.is_measure:
        figure = count_of(g, thing)
    if not isinstance(figure, q.Aggregate):
        raise UnsoundError("Only a count or a total has a share.")
    thing.is_used = True
    return Thing(thing.node, q.Share(figure, q.all_of(part) if part else None), text="share")


def _names_one_row(g: Grounding, test: q.Condition, rows: Thing) -> bool:
    if not (isinstance(test, q.OneOf) and test in g.exact and test.field.node == rows.node):
        return False
    is_one = isinstance(test.values, tuple) and len(test.values) == 1 and not test.is_negated
    return is_one and g.facet(test.field).is_unique and g.schema(test.field.node).pieces is None


def _whole_and_part(
    form: f.Form, g: Grounding, near: Thing | None
) -> tuple[Thing, list[q.Condition], list[q.Condition]]:
    """What comes before the verb, and any date, is the whole. The rest is the part."""
    head, *modifiers = f.conjuncts(form)
    cut = next(
        (at for at, modifier in enumerate(modifiers) if _is_verbal(modifier)), len(modifiers)
    )
    with g.nested() as before:
        thing = denote(f.conjoin(head, *modifiers[:cut]), g, near, "operand")[0]
        if thing.facet and thing.facet.flag and not thing.is_used:  # "the churn rate"
            state(g, thing)
    with g.nested() as after:
        for modifier in modifiers[cut:]:
            restrict(modifier, g, thing)
    whole, part = close(g, before, thing), close(g, after, thing)
    if not part:
        whole, part = [], whole
    dates = [c for c in part if all(x.column and g.facet(x).is_time for x in q.fields_of(c))]
    if len(dates) == len(part) and not g.groups:
        return thing, whole, part
    return thing, [*whole, *dates], [c for c in part if c not in dates]


def _is_verbal(modifier: f.Form) -> bool:
    parts = f.walk(modifier)
    return any(isinstance(p, f.Not) or (isinstance(p, f.Join) and p.relation.verb) for p in parts)


def _difference(function: str, form: f.Form, g: Grounding, near: Thing | None) -> Thing:
    """Between two columns, or between the figures of two sets of rows."""
    g.is_contrasting = True
    with g.nested() as scope:
        things = denote(form, g, near, "operand")
    things = [resolve(g, t) if t.unknown and t.unknown.scale else t for t in things]
    numbers = [t for t in things if t.is_measure or (t.facet and t.facet.scale and not t.is_used)]
    numbers = numbers or [*filter(None, [idle_amount(g)])]
    operation, first = _OPERATIONS.get(function, function), (*numbers, things[0])[0]
    if len(numbers) == 2:
        g.scope.absorb(scope)
        return Thing(first.node, q.Arithmetic(operation, *map(measure_of, numbers)), text=function)
    known, rows = len(g.contrasts), q.Aggregate("count", q.Field(node_of(g, first)))
    conditions = close(g, scope, Thing(first.node, rows))
    sides = g.contrasts.pop() if len(g.contrasts) > known else _ends(conditions)
    if len(sides) != 2 or (
        not numbers and all(c.is_unique for c in map(g.facet, q.fields_of(sides)))
    ):
        raise UnclearError(f"A {function} needs two things and a number that each has. Name them.")
    fields = {*q.fields_of(sides)}
    shared = [c for c in conditions if not fields.issuperset(q.fields_of(c))]
    figure = _of_each(g, first) if numbers else count_of(g, first) if first.is_rows else rows
    earlier, later = (q.Query((figure,), q.all_of([side, *shared])) for side in sides)
    operands = (later, earlier) if function in _OPERATIONS else (earlier, later)
    return Thing(first.node, q.Arithmetic(operation, *operands), text=function)


def _of_each(g: Grounding, number: Thing) -> q.Term:
    """What each side has: a total of what adds up, a mean of what describes, or its one cell."""
    facet = number.facet
    if number.is_quotient:
        return over(g, "mean", number)
    if "mean" in g.adverbs or (facet and facet.is_gauge and not (facet.is_text or number.is_flow)):
        return over(g, "mean", number)
    is_added = not number.is_figure and (facet is None or facet.adds_up or number.is_flow)
    return over(g, "sum", number) if is_added else measure_of(number)


def _ends(conditions: list[q.Condition]) -> list[q.Condition]:
    """ "From 2002 to 2007" names two things to compare, and not all that lie between."""
    parts = getattr(q.all_of(conditions), "parts", ())
    tests = [c for c in parts if isinstance(c, q.Compare) and c.operator in ("ge", "le")]
    is_range = len({test.left for test in tests}) == 1
    return [replace(test, operator="eq") for test in tests if is_range]
