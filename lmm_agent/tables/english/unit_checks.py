"""Checks the units of a question against those of its columns, and says what was assumed."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from lmm_agent.language import wordlists
from lmm_agent.tables.engine.workflow import (
    Aggregate,
)
from lmm_agent.tables.english.facets import Facet, units
from lmm_agent.tables.english.meanings import (
    Quantity,
    UnclearError,
)
from lmm_agent.tables.english.parsing import Parse


def check_one_unit(facet: Facet) -> None:
    """Refuse a column whose cells are in several units."""
    if len(written := facet.written.units) > 1:
        raise UnclearError(
            f'"{facet.name}" mixes units ({", ".join(written)}), so its numbers cannot be '
            "compared or added. Put them in one unit."
        )


def wanted_unit(aggregate: Aggregate, facet: Facet, parse: Parse) -> str:
    """ "The average tenure in years". A result is always in the column's own unit."""
    pairs = pairwise(word.word for word in parse.words)
    name = next(
        (
            word
            for before, word in pairs
            if before == "in" and word.endswith("s") and word in units()
        ),
        "",
    )
    if (
        not name
        or not facet.is_amount
        or "count" in aggregate.function
        or facet.unit == units()[name]
    ):
        return ""
    if facet.unit is not None and (name, facet.unit[0]) != ("pounds", "sterling"):
        raise UnclearError(f'"{facet.name}" is not in {name}, and results are not converted.')
    if facet.unit is not None or (facet.is_a("in_years") and name == "years"):
        return ""
    return f"The table gives no unit for {facet.name}, so the figure may not be in {name}."


def with_units(parse: Parse) -> Iterator[Quantity]:
    """The numbers of the question that have a unit."""
    named = {edge.start: edge.meaning for edge in parse.links if edge.symbol == "UNIT"}
    for edge in (edge for edge in parse.links if edge.symbol == "NUMBER"):
        number = edge.meaning
        if unit := number.unit or named.get(edge.end):
            text = parse.text(edge.start, edge.end + 1) if not number.unit else number.text
            yield Quantity("number", number.low, number.high, text, unit)


def assumed(facet: Facet, quantity: Quantity) -> str:
    """A column with no unit is taken to be in the question's, unless another would fit as well."""
    kind, size = units()[quantity.unit]
    if units().get(facet.head) == (kind, size) or (facet.is_a("in_years") and size == 12):
        return ""
    known, number = facet.sorted_numbers, float(quantity.low)  # type: ignore[arg-type]
    for name in wordlists.table("table_nouns")["usual_units"].get(kind, "").split():
        converted = number * size / units()[name][1]
        if (
            units()[name][1] != size
            and len(known)
            and converted > 0
            and known[0] <= converted <= known[-1]
        ):
            raise UnclearError(
                f'The table does not give the unit of "{facet.name}", which runs from '
                f'{known[0]:g} to {known[-1]:g}. If it is in {name}, "{quantity.text}" is '
                f"{converted:.4g}. Give the number in the column's own unit, without naming it."
            )
    return f'The table gives no unit for {facet.name}, so "{quantity.text}" was not converted.'
