"""Checks the units of a question against those of its columns, and says what was assumed."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from lmm_agent.language import wordlists
from lmm_agent.language.units import (
    convert,
    is_same_unit,
    measure_of,
    plural_of,
    unit_named,
    unit_words,
)
from lmm_agent.tables.engine.workflow import (
    Aggregate,
)
from lmm_agent.tables.english.facets import Facet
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
            if before == "in" and word.endswith("s") and word in unit_words()
        ),
        "",
    )
    if (
        not name
        or not facet.is_amount
        or "count" in aggregate.function
        or is_same_unit(unit_words()[name], facet.unit)
    ):
        return ""
    if facet.unit:
        raise UnclearError(f'"{facet.name}" is not in {name}, and results are not converted.')
    if facet.is_a("in_years") and name == "years":
        return ""
    return f"The table gives no unit for {facet.name}, so the figure may not be in {name}."


def with_units(parse: Parse) -> Iterator[Quantity]:
    """The numbers of the question that have a unit."""
    named = {edge.start: edge for edge in parse.links if edge.symbol == "UNIT"}
    for edge in (edge for edge in parse.links if edge.symbol == "NUMBER"):
        number = edge.meaning
        if number.unit:
            yield number
        elif unit := named.get(edge.end):
            text = parse.text(edge.start, unit.end)
            yield Quantity("number", number.low, number.high, text, unit_named(unit.meaning))


def assumed(facet: Facet, quantity: Quantity) -> str:
    """What to say where the quantity's number was compared with the column as it stands.

    A column with no unit is taken to be in the question's, unless another would fit as well.
    """
    unit = quantity.unit
    if facet.unit:
        is_named = any(unit_named(word.word) == unit for word in facet.words)  # "Height ft / m"
        if is_named or is_same_unit(unit, facet.unit) or quantity.low == 0:
            return ""
        raise UnclearError(
            f'"{facet.name}" is in {plural_of(facet.unit)}, unlike "{quantity.text}".'
        )
    if unit_named(facet.head) == unit or (facet.is_a("in_years") and unit == "year"):
        return ""
    known, number = facet.sorted_numbers, float(quantity.low)  # type: ignore[arg-type]
    for name in wordlists.table("table_nouns")["usual_units"].get(measure_of(unit), "").split():
        converted = convert(number, unit, unit_named(name)) or 0
        is_other = unit_named(name) != unit
        if is_other and len(known) and converted > 0 and known[0] <= converted <= known[-1]:
            raise UnclearError(
                f'The table does not give the unit of "{facet.name}", which runs from '
                f'{known[0]:g} to {known[-1]:g}. If it is in {name}, "{quantity.text}" is '
                f"{converted:.4g}. Give the number in the column's own unit, without naming it."
            )
    return f'The table gives no unit for {facet.name}, so "{quantity.text}" was not converted.'
