"""The meanings of the rules that compare a cell with other cells, or place a row by another."""

from __future__ import annotations

from dataclasses import replace
from typing import Literal, cast

from lmm_agent.tables.engine.workflow import (
    Aggregate,
    And,
    Beside,
    Cell,
    Compare,
    Field,
    Function,
    Not,
    OneOf,
    Operator,
    Select,
    Workflow,
)
from lmm_agent.tables.english.bounds import MIRRORED, operator_of, within
from lmm_agent.tables.english.chart import Weighed, rule
from lmm_agent.tables.english.facets import Facet
from lmm_agent.tables.english.filters import condition_of, is_year, on_column
from lmm_agent.tables.english.meanings import Bound, Filter, Mention, Quantity, Scale
from lmm_agent.tables.english.schema import Schema

Standard = Quantity | Mention | Filter | tuple[Function, Mention | None, Filter | None]
"""What a column is compared with: a quantity, another column, other rows, or their aggregate."""


@rule()
def aggregate_standard(_: Schema, function: Function, column: Mention | None = None) -> Standard:
    return function, column, None


@rule()
def extreme_standard(_: Schema, extreme: str, column: Mention) -> Standard:
    return cast(Function, extreme.split()[0]), column, None


@rule(-0.35)
def aggregate_within(_: Schema, function: str, column: Mention, rows: Filter) -> Standard:
    return cast(Function, function.split()[0]), column, rows


@rule(-0.4)
def column_standard(_: Schema, column: Mention) -> Standard | None:
    return column if len(column.facets) == 1 and not column.loose else None


@rule()
def row_standard(_: Schema, *parts: Mention | Filter) -> Standard | None:
    rows = parts[-1]
    return rows if isinstance(rows, Filter) and rows.pinned and not rows.facet.is_amount else None


def _against(column: Mention, operator: Operator, standard: Standard) -> Filter | None:
    options = []
    for facet in column.facets:
        if isinstance(standard, Quantity):
            test = within(facet, Bound((((operator, standard),),)))
        elif facet.scale is not None and (other := _other(facet, facet.scale, standard)):
            test = Compare(facet.scale, operator, other)
        else:
            test = None
        options += [(facet, test)] if test else []
    rival = (column, standard) if isinstance(standard, Filter) else None
    return Filter(tuple(options), column.text, rival=rival) if options else None


def _other(facet: Facet, scale: Field, standard: Standard) -> Cell | Workflow | None:
    if isinstance(standard, Mention):
        other = standard.facet
        fits = other is not facet and other.is_time == facet.is_time
        return Cell(other.scale) if fits and other.scale is not None else None
    if isinstance(standard, Filter):
        is_other_row = standard.facet is not facet
        return Workflow(Select((scale,)), condition_of(standard)) if is_other_row else None
    function, column, rows = cast(tuple[Function, Mention | None, Filter | None], standard)
    if not facet.is_amount or (column is not None and facet not in column.facets):
        return None
    where = And() if rows is None else condition_of(rows)
    return Workflow(Select((Aggregate(function, scale),)), where)


@rule(0.2)
def comparison(_: Schema, column: Mention, comparative: str, standard: Standard) -> Filter | None:
    is_placing = comparative.endswith("time") and not column.facets[0].is_time
    if isinstance(standard, Quantity) or is_placing:
        return None  # a bound, or a neighbour
    if isinstance(standard, Filter) and standard.facet.is_time:
        return None
    is_standing = isinstance(standard, Filter) and " " not in comparative  # "ranked above Spain"
    sense = f"{comparative} merit" if is_standing else comparative
    return _against(column, operator_of(sense, column.facets[0]), standard)


@rule(0.2)
def fronted_comparison(
    schema: Schema, comparative: str, column: Mention, standard: Standard
) -> Filter | None:
    return comparison(schema, column, comparative, standard)


@rule(0.3)
def against_aggregate(
    _: Schema, comparative: str, function: Function, column: Mention
) -> Filter | None:
    return _against(column, operator_of(comparative), (function, None, None))


@rule(0.1)
def scale_comparison(_: Schema, scale: Scale, standard: Standard) -> Filter | None:
    operator: Operator = "gt" if scale.more else "lt"
    if isinstance(standard, Quantity) and scale.mention.facets[0].is_time:
        if standard.kind == "number" and not is_year(standard):
            return None
    elif isinstance(standard, Filter) and standard.facet.is_time:
        return None
    chosen = _against(scale.mention, operator, standard)
    return replace(chosen, named=False) if chosen else None


@rule(0.5)
def column_on_scale(_: Schema, column: Mention, scale: Scale, standard: Standard) -> Filter | None:
    """ "A bill deeper than 20": the adjective says which of a noun's columns is meant."""
    facets = tuple(facet for facet in column.facets if facet in scale.mention.facets)
    operator = "gt" if scale.more else MIRRORED["gt"]
    return _against(replace(column, facets=facets), operator, standard)


@rule(0.3)
def same_as(_: Schema, column: Mention, rows: Filter) -> Filter | None:
    facet, anchor = column.facets[0], condition_of(rows)
    if len(column.facets) > 1 or rows.facet is facet:
        return None
    return on_column(
        facet, And((OneOf(facet.name, Workflow(Select((facet.name,)), anchor)), Not(anchor)))
    )


@rule(-0.1)
def beside(_: Schema, where: Literal["next", "previous"], rows: Filter) -> Weighed | None:
    if not rows.pinned:
        return None
    penalty = -1.2 if rows.facet.scale is not None else 0
    return Weighed(on_column(rows.facet, Beside(where, condition_of(rows))), penalty)
