"""Makes a study of a form that names a method. Every operand is used, or there is none."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from lmm_agent.logic import forms as f
from lmm_agent.semantics.domain import UnclearError
from lmm_agent.tables import query as q
from lmm_agent.tables.analysis.linking import methods
from lmm_agent.tables.analysis.operands import Operands, arrows, ground_operands
from lmm_agent.tables.analysis.study import Study
from lmm_agent.tables.analysis.timelines import (
    has_shorter_periods,
    is_period,
    is_stock,
    timeline_of,
)
from lmm_agent.tables.grounding.asking import ask
from lmm_agent.tables.grounding.checks import UnsoundError, check_figure, check_query, check_use
from lmm_agent.tables.grounding.closing import close
from lmm_agent.tables.grounding.figures import count_of, total_of
from lmm_agent.tables.grounding.layout import Plan
from lmm_agent.tables.grounding.placing import identity, measure_of, node_of, shown
from lmm_agent.tables.grounding.scope import Grounding, Thing
from lmm_agent.tables.linking.facets import LinkableColumn

MOST_LEVELS = 60
"""A column of more different texts is not tried as a reason or a driver, unless it is named."""

_QUARTILES = {"quartiles": (25, 50, 75), "lower_quartile": (25,), "upper_quartile": (75,)}
_SPEEDS = {"fastest": "most", "slowest": "least"}
_SERIES = ("growth", "annual_rate", "running", "moving", "trend", "why")


def plan_for(form: f.Form, g: Grounding, *, is_whether: bool = False) -> Plan:
    """The plan for any question: a ``Study`` if it names a method."""
    named = [p for p in f.walk(form) if isinstance(p, f.Apply) and _is_method(p)]
    if not named:
        return ask(form, g, is_whether=is_whether)
    if named[0] is not f.conjuncts(form)[0]:
        raise UnclearError("It is not clear how that bears on the analysis. Ask for it in full.")
    method, operands = named[0].function, ground_operands(form, g)
    if method == "mover":
        method, operands.cues = "growth", _as_growth(operands.cues)
    allowed = {"breakdown", "plot", *(("mean", "sum") if method in _SERIES else ())}
    allowed |= {"growth": {"share"}, "difference": {"mean"}}.get(method, set())
    if unused := [text for kind, text in g.adverbs.items() if kind not in allowed]:
        raise UnclearError(f'It is not clear how "{unused[0]}" bears on the analysis.')
    if g.orders or any(isinstance(p, f.Superlative) and not p.of for p in f.walk(form)):
        raise UnclearError("The results of an analysis cannot be ranked or sorted.")
    study = Study(q.Query(()), method=method, cues=frozenset(operands.cues))
    build = _over_time if method in _SERIES else _BUILDERS.get(method, _of_one_column)
    study = build(replace(study, sizes=tuple(operands.sizes)), operands, g)
    if verbs := [text for kind, text in g.doubts if kind == "verb"]:  # "for rescued dogs"
        raise UnclearError(f'It is not clear how "{verbs[0]}" bears on the analysis.')
    check_use(g, _without_adverbs(form), study.query)
    return study


def _as_growth(cues: set[str]) -> set[str]:
    """A speed is a change in proportion."""
    if speeds := cues & _SPEEDS.keys():
        return cues | {_SPEEDS[speed] for speed in speeds}
    return cues if "relative" in cues else cues | {"absolute"}


def _is_method(form: f.Apply) -> bool:
    operands = f.conjuncts(form.of)[0] if form.of else None
    is_framed = isinstance(operands, f.Several) and all(
        isinstance(part, f.Apply) for part in operands.parts
    )
    return is_framed and form.function in methods()


def _without_adverbs(form: f.Form) -> f.Form:
    return f.rewrite(form, lambda p: f.Wh("thing") if isinstance(p, f.Adverb) else None)


def _of_one_column(study: Study, operands: Operands, g: Grounding) -> Study:
    if study.method in _QUARTILES:
        study = replace(study, method="percentile", sizes=_QUARTILES[study.method])
    if (
        study.method == "percentile"
        and not 0 <= min(study.sizes, default=-1) <= max(study.sizes, default=0) <= 100
    ):
        raise UnsoundError('Say which percentile, from 0 to 100: "the 90th percentile".')
    things = operands.columns["of"]
    is_ranked = bool(study.cues & {"most", "least"})
    named = [t for t in things if not t.is_measure and (is_ranked or study.method == "outliers")]
    if is_ranked:
        g.groups += ((group, "by") for group in named)
    (thing,) = _exactly(1, [t for t in things if t not in named], "one column of numbers")
    study = _of_rows(study, g, [_number(g, thing)], thing)
    if is_ranked and not study.groups:
        raise UnclearError('Name the groups that are ranked: "which region".')
    if study.method != "outliers":
        return study
    node = node_of(g, thing)
    schema = g.schema(node)
    labels = [term for other in named for term in shown(g, other)]
    labels += (q.Field(node, facet.name) for facet in schema.label or schema.times[:1])
    return replace(study, labels=study.query.group_by or tuple(dict.fromkeys(labels)))


def _correlation(study: Study, operands: Operands, g: Grounding) -> Study:
    things = operands.columns["of"]
    if operands.columns["holding"]:
        return _effect(replace(study, method="effect"), operands, g)
    one, other = _exactly(2, things, "two columns of numbers")
    return _of_rows(study, g, [_number(g, one), _number(g, other)], one)


def _difference(study: Study, operands: Operands, g: Grounding) -> Study:
    things = [_unaveraged(g, thing) for thing in operands.columns["of"]]
    amounts = [t for t in things if t.is_measure] or things[:1]
    (thing,) = _exactly(1, amounts, "one column of numbers, and the groups")
    g.groups += ((other, "by") for other in things if other is not thing)
    study = _of_rows(study, g, [_number(g, thing)], thing)
    if study.groups:
        return _independent(study)
    conditions = _conjuncts(study.query.where)
    choices = [sides for sides in map(_sides, conditions) if len(sides) > 1]
    ends = [c for c in conditions if isinstance(c, q.Compare) and c.operator in ("ge", "le")]
    is_years = all(isinstance(c.right, int) and g.facet(q.fields_of(c)[0]).is_time for c in ends)
    if not choices and len(ends) == 2 and ends[0].left == ends[1].left and is_years:
        choices = [tuple(replace(end, operator="eq") for end in ends)]  # "between 2020 and 2023"
    if len(choices) != 1:
        raise UnclearError("It is not clear which groups are to be compared. Name them.")
    said = {(cell,): at for at, cell in enumerate(operands.cells)}
    sides = sorted(choices[0], key=lambda side: said.get(getattr(side, "values", ("",)), 0))
    return _independent(replace(study, sides=tuple(sides)))


def _unaveraged(g: Grounding, thing: Thing) -> Thing:
    """A test of the mean needs the rows that it is the mean of."""
    value = thing.value
    if isinstance(value, q.Aggregate) and value.function == "mean" and type(value.of) is q.Field:
        return Thing(value.of.node, value.of, g.facet(value.of), thing.text)
    if thing.is_figure:
        raise UnsoundError("Only the means of groups can be tested. Name a column.")
    return thing


def _sides(condition: q.Condition) -> tuple[q.Condition, ...]:
    if isinstance(condition, q.OneOf) and isinstance(condition.values, tuple):
        values = () if condition.is_negated else condition.values
        return tuple(replace(condition, values=(value,)) for value in values)
    is_choice = isinstance(condition, q.Or) and len({*q.fields_of(condition)}) == 1
    return condition.parts if isinstance(condition, q.Or) and is_choice else ()


def _effect(study: Study, operands: Operands, g: Grounding) -> Study:
    things = [*operands.columns["of"], *operands.columns["on"]]
    cause, outcome = _exactly(2, things, 'two columns, as in "the effect of X on Y"')
    if study.method == "dependence":
        cause, outcome = outcome, cause
    held = [_variable(g, thing) for thing in operands.columns["holding"]]
    if "holding" in study.cues and not held:
        raise UnsoundError("It is not clear what is to be held fixed. Name a column.")
    causes = tuple((_variable(g, a), _variable(g, b)) for a, b in arrows(operands.graph))
    x, y = _variable(g, cause), _number(g, outcome)
    if x in held or y in (x, *held):
        raise UnsoundError("The cause, the outcome and what is held fixed must be different.")
    parents = [a for a, b in causes if b == x and a != y]  # they close every back door
    terms = [y, *dict.fromkeys([x, *held, *parents])]
    study = _of_rows(replace(study, method="effect", causes=causes), g, terms, outcome)
    return _independent(_ungrouped(study))


def _drivers(study: Study, operands: Operands, g: Grounding) -> Study:
    (thing,) = _exactly(1, operands.columns["of"], "one column of numbers")
    if thing.is_figure:
        raise UnsoundError("Name the column itself, and not a figure of it.")
    y, node = _number(g, thing), node_of(g, thing)
    own = {field.column for field in q.fields_of(y)}
    facets = (c for c in g.schema(node).facets if c.name not in own and _is_plain(c))
    useful = (c for c in facets if _is_category(c) or c.is_year or (c.is_amount and not c.is_text))
    terms = [y, *(q.Field(node, facet.name) for facet in useful)]
    dated = (c for c in g.schema(node).times[:1] if c.is_date and _is_plain(c))
    terms += (q.Field(node, facet.name, "year") for facet in dated if len(facet.years) > 1)
    return _ungrouped(_of_rows(study, g, terms, thing))


def _prediction(study: Study, operands: Operands, g: Grounding) -> Study:
    (thing,) = _exactly(1, operands.columns["of"], "one column of numbers to predict")
    given: dict[q.Term, float] = {}
    for condition in _conjuncts(q.all_of(operands.given)):
        match condition:
            case q.Compare(term, "eq", int() | float() as value) if term not in given:
                given[term] = value
            case q.OneOf(_, (str() | bool(),)):
                g.add(condition)
            case _:
                raise UnsoundError('Give each input one number, as in "if the dose were 10".')
    if not given or thing.is_figure or (y := _number(g, thing)) in given:
        raise UnclearError('Name a column, and give another a number: "if the dose were 10".')
    if any(getattr(term, "part", "") not in ("", "number") for term in given):
        raise UnsoundError(
            "A law is fitted to columns of numbers, not to dates. Ask for the trend."
        )
    study = _of_rows(replace(study, given=tuple(given.values())), g, [y, *given], thing)
    return _independent(_ungrouped(study))


def _over_time(study: Study, operands: Operands, g: Grounding) -> Study:
    things = [*operands.columns["of"], *(group for group, _ in g.groups)]
    periods = [thing for thing in things if is_period(g, thing)]
    amounts = [thing for thing in things if thing.is_measure and thing not in periods]
    groups = [thing for thing in things if thing not in periods and thing not in amounts]
    if study.cues & {"most", "least"} and not (periods or groups):
        owners = (thing.owner for thing in amounts)  # "which country's population"
        if not (groups := [owner for owner in owners if owner and not owner.is_pinned]):
            raise UnclearError('Name the column or the period that is ranked: "which year".')
    counted = [thing for thing in operands.rows if thing.sense and thing.sense.how != "guess"]
    (thing,) = _exactly(1, amounts or counted[:1], "one column of numbers")
    if thing.is_rows:
        figure = count_of(g, thing)
    elif thing.is_figure:
        figure = measure_of(thing)
    else:
        said = next((name for name in ("mean", "sum") if name in g.adverbs), "")
        usual = "sum" if study.method == "running" else ""
        if not usual and thing.facet and is_stock(thing.facet):
            line = timeline_of(g, node_of(g, thing), periods, study)
            usual = "mean" if has_shorter_periods(g, line) else ""
        figure = measure_of(total_of(g, thing, said or usual))
    if not isinstance(figure, q.Aggregate | q.Share) or not q.fields_of(figure):
        raise UnsoundError("That figure cannot be followed over time. Name a column.")
    node = q.fields_of(figure)[0].node
    timeline = timeline_of(g, node, periods, study)
    conditions = _conjuncts(q.all_of(close(g, g.scope, Thing(node, figure))))
    timed = {(key.node, key.column) for _, keys in timeline.keys for key in keys}
    during = [c for c in conditions if all((x.node, x.column) in timed for x in q.fields_of(c))]
    rest = [c for c in conditions if c not in during]
    keys = _keys(g, groups)
    if study.method != "why":  # "the trend for Ann and Bo" is that of each
        keys += tuple(q.fields_of(c)[0] for c in rest if len(_sides(c)) > 1 and c in g.exact)
    by = (*dict(timeline.keys)[timeline.grain], *keys)
    check_query(g, q.Query((figure,), q.all_of([*conditions]), group_by=by))
    return replace(
        study,
        query=q.Query((figure,), q.all_of(rest)),
        groups=tuple(dict.fromkeys(keys)),
        timeline=timeline,
        during=tuple(during),
        inputs=tuple(_reasons(g, node)) if study.method == "why" and not keys else (),
    )


def _reasons(g: Grounding, node: q.JoinedTable) -> Iterator[q.Field]:
    """The categories of a row, and the names of the rows that its keys point to."""
    schema = g.schema(node)
    for facet in sorted(schema.facets, key=lambda c: g.graph.key_of(schema, c) is not None):
        if key := g.graph.key_of(schema, facet):
            parent = node.step(key, to_parent=True)
            named = (c for c in g.schema(parent).facets if _is_category(c, may_be_unique=True))
            yield from (
                q.Field(parent, c.name)
                for c in named
                if not c.is_unique or c in g.schema(parent).label
            )
        elif _is_category(facet) and not facet.months:
            yield q.Field(node, facet.name)


def _is_plain(facet: LinkableColumn) -> bool:
    column = facet.column
    return not (column.problem or column.unsure is not None or facet.is_constant)


def _is_category(facet: LinkableColumn, *, may_be_unique: bool = False) -> bool:
    if not _is_plain(facet) or facet.is_date or (facet.is_unique and not may_be_unique):
        return False
    return bool(facet.flag or (facet.is_text and len(facet.column.labels) <= MOST_LEVELS))


def _exactly(count: int, things: Sequence[Thing], wanted: str) -> Sequence[Thing]:
    if len(things) != count:
        raise UnclearError(f"That analysis needs {wanted}. Name just that.")
    return things


def _number(g: Grounding, thing: Thing) -> q.Term:
    """A column of yes and no counts as 1 and 0."""
    if thing.facet and thing.facet.flag and isinstance(thing.value, q.Field):
        if thing.facet.is_text:
            raise UnsoundError(f'"{thing.facet.name}" holds words. Ask for its share by group.')
        thing.is_used = True
        return thing.value
    if thing.facet and thing.facet.numbers is None:
        raise UnsoundError(f'That analysis needs numbers, and "{thing.facet.name}" has none.')
    check_figure(g, "mean", thing)
    return measure_of(thing)


def _variable(g: Grounding, thing: Thing) -> q.Term:
    return _number(g, thing) if thing.is_measure else identity(g, thing)[-1]


def _keys(g: Grounding, groups: Sequence[Thing]) -> tuple[q.Field, ...]:
    terms = (term for thing in groups for term in shown(g, thing))
    return tuple(dict.fromkeys(term for term in terms if isinstance(term, q.Field)))


def _of_rows(study: Study, g: Grounding, terms: list[q.Term], focus: Thing) -> Study:
    """With figures, as in "total sales per shop", each group is one row of the analysis."""
    where, groups = q.all_of(close(g, g.scope, focus)), [thing for thing, _ in g.groups]
    keys = _keys(g, groups)
    study = replace(study, inputs=tuple(terms[1:]))
    if not any(q.is_figure(term) for term in terms):
        return replace(study, query=q.Query(tuple(terms), where), groups=keys)
    if not keys or not all(map(q.is_figure, terms)):
        raise UnclearError("A figure is one number. Name the column, or say per what it is taken.")
    units = (*(x for thing in groups for x in identity(g, thing) if x.column), *keys)
    units += tuple(replace(x, part="year") for x in keys if x.part in ("month", "quarter"))
    units += tuple(q.Field(node_of(g, thing)) for thing in groups if thing.is_rows)
    return replace(study, query=q.Query(tuple(terms), where, group_by=tuple(dict.fromkeys(units))))


def _ungrouped(study: Study) -> Study:
    if study.groups:
        raise UnsoundError("Ask about one group at a time, or hold the group fixed.")
    return study


def _independent(study: Study) -> Study:
    """A join that repeats a row would make an interval too narrow."""
    own = q.fields_of(study.subject)[0].node
    others = q.fields_of([study.inputs, study.groups, study.sides])
    if not study.query.group_by and not all(own.determines(x.node) for x in others):
        raise UnsoundError(
            f"A row of {own.table.name} has several of those, and would count twice."
        )
    return study


def _conjuncts(condition: q.Condition) -> tuple[q.Condition, ...]:
    return condition.parts if isinstance(condition, q.And) else (condition,)


_BUILDERS: dict[str, Callable[[Study, Operands, Grounding], Any]] = {
    "correlation": _correlation,
    "difference": _difference,
    "effect": _effect,
    "dependence": _effect,
    "drivers": _drivers,
    "prediction": _prediction,
}
