"""Checks that a workflow's arithmetic means something, by whatever route it was composed."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from lmm_agent.language import lexicon
from lmm_agent.tables.engine.workflow import (
    Aggregate,
    Compare,
    NumberIn,
    Select,
    Workflow,
    parts_of,
)
from lmm_agent.tables.english.facets import Facet, units
from lmm_agent.tables.english.meanings import (
    Figure,
    Filter,
    Grouping,
    Quantity,
    Ranking,
    UnclearError,
)
from lmm_agent.tables.english.parsing import Parse
from lmm_agent.tables.english.words import gap_words, nouns


def check(workflow: Workflow, parse: Parse) -> list[str]:
    """What the asker must know about the workflow's units, or an ``UnclearError``."""
    facets = {facet.name: facet for facet in parse.schema.facets}
    notes = []
    for part in parts_of(workflow):
        field = getattr(part, "field", None)
        facet = facets.get(field.column if isinstance(field, NumberIn) else str(field))
        if isinstance(part, NumberIn):
            _check_one_unit(facets[part.column])
        elif facet and isinstance(part, Aggregate):
            _check_aggregate(part, facet, parse)
            notes.append(_wanted_unit(part, facet, parse))
        elif facet and isinstance(part, Compare) and facet.unit is None:
            notes += (_assumed(facet, q) for q in _with_units(parse) if q.low == part.other)
        if facet and isinstance(field, NumberIn) and isinstance(part, Aggregate | Compare):
            _check_no_clock(part, facet)
        if facet and isinstance(part, Compare) and part.operator not in ("eq", "ne"):
            _check_no_bands(facet)
    _check_says_what(workflow, parse, facets)
    _check_no_rate(workflow, parse)
    _check_no_percentage(parse)
    _check_one_moment(workflow, parse, facets)
    _check_one_side(parse)
    _check_one_question(parse)
    return [note for note in dict.fromkeys(notes) if note]


def _check_no_rate(workflow: Workflow, parse: Parse) -> None:
    """ "Cost per mile" divides, where "cost per driver" groups."""
    is_grouped = isinstance(workflow.program, Select) and workflow.program.group_by
    for phrase in parse.phrases:
        if not isinstance(phrase.meaning, Grouping) or parse.words[phrase.start].word != "per":
            continue
        noun = phrase.meaning.mentions[0]
        is_measure = any(f.unit or f.adds_up or f.name.endswith("s") for f in noun.facets)
        if (noun.is_amount and is_measure) or (noun.foreign and not is_grouped):
            raise UnclearError(
                f'"{parse.text(phrase.start, phrase.end)}" asks for a rate, and columns are not '
                "divided. Ask for the ratio of two totals."
            )


def _check_no_percentage(parse: Parse) -> None:
    """ "The tip percentage" is no tip."""
    for edge in (edge for edge in parse.links if edge.symbol == "COLUMN"):
        following = [word.word for word in parse.words[edge.end : edge.end + 2]]
        is_money = all(f.is_money and not f.is_a("level") for f in edge.meaning.facets)
        is_tag = any(
            phrase.start <= edge.start and edge.end < phrase.end for phrase in parse.phrases
        )
        if is_money and is_tag and following[:1] == ["percentage"] and following[1:] != ["of"]:
            raise UnclearError(
                f'"{parse.text(edge.start, edge.end + 1)}" is not a column, and columns are not '
                "divided. Add one with the quotient."
            )


def _check_one_question(parse: Parse) -> None:
    """In "how many are there and how many left?" the condition is for the second alone."""
    pairs = enumerate(pairwise(word.word for word in parse.words))
    for cut in (at for at, (one, other) in pairs if one == "and" and other in gap_words("asking")):
        before = [phrase.meaning for phrase in parse.phrases if phrase.end <= cut]
        after = [phrase.meaning for phrase in parse.phrases if phrase.start > cut]
        is_narrowed = any(
            isinstance(m, Filter | Ranking) or getattr(m, "filters", ()) for m in after
        )
        is_grouped = any(isinstance(meaning, Grouping) for meaning in (*before, *after))
        if is_narrowed and not is_grouped and any(isinstance(m, Figure) for m in before):
            raise UnclearError("That is two questions about different rows. Ask one at a time.")


def _check_one_moment(workflow: Workflow, parse: Parse, facets: dict[str, Facet]) -> None:
    """Populations add up over places, but not over years."""
    parts, times = list(parts_of(workflow)), parse.schema.times
    summed = (p.field for p in parts if isinstance(p, Aggregate) and p.function == "sum")
    stocks = [name for name in summed if isinstance(name, str) and facets[name].is_a("standing")]
    is_repeated = not any(facet.is_text and facet.is_unique for facet in facets.values())
    if not (stocks and times and is_repeated) or len(np.unique(times[0].column.values)) < 2:
        return
    fields = [getattr(p, "field", None) for p in parts]
    fields += (field for p in parts if isinstance(p, Select) for field in p.group_by)
    if not any(getattr(field, "column", field) == times[0].name for field in fields):
        raise UnclearError(
            f'A total of "{stocks[0]}" would count everyone once for each "{times[0].name}". '
            "Say which one is meant."
        )


def _check_one_side(parse: Parse) -> None:
    """A team that is in "Home" or "Away" did not score both the home and the away goals."""
    meanings = [phrase.meaning for phrase in parse.phrases]
    sides = [{facet for facet, _ in m.options} for m in meanings if isinstance(m, Filter)]
    for figure in (m for m in meanings if isinstance(m, Figure) and m.mention.is_amount):
        own = [facet.words[0].term for facet in figure.mention.facets]
        for columns in (columns for columns in sides if len(columns) > 1):
            if {facet.words[0].term for facet in columns} == set(own) and len(set(own)) > 1:
                names = " and ".join(f'"{facet.name}"' for facet in figure.mention.facets)
                raise UnclearError(f"{names} each go with one side. Ask for one side at a time.")


def _check_one_unit(facet: Facet) -> None:
    if len(written := facet.written.units) > 1:
        raise UnclearError(
            f'"{facet.name}" mixes units ({", ".join(written)}), so its numbers cannot be '
            "compared or added. Put them in one unit."
        )


def _check_no_clock(part: Aggregate | Compare, facet: Facet) -> None:
    """17:42 may be minutes or hours, so times can only be set against each other."""
    is_absolute = isinstance(part, Aggregate) or (
        part.operator != "eq" and isinstance(part.other, int | float)
    )
    if is_absolute and facet.is_clock:
        example = facet.column.labels[0]
        raise UnclearError(
            f'"{facet.name}" holds times, such as "{example}", which can be ranked, but not '
            "added up or compared with a number."
        )


def _check_no_bands(facet: Facet) -> None:
    if facet.is_text and facet.is_a("banded") and not facet.written.are_amounts:
        raise UnclearError(
            f'"{facet.name}" holds ranges, such as "{facet.column.labels[0]}", which a number '
            "may cut through. Name the ranges that you mean."
        )


def _wanted_unit(aggregate: Aggregate, facet: Facet, parse: Parse) -> str:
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


def _check_aggregate(aggregate: Aggregate, facet: Facet, parse: Parse) -> None:
    if aggregate.function not in ("sum", "mean", "median", "stdev"):
        return
    if facet.is_text and not facet.written.are_amounts:
        raise UnclearError(
            f'"{facet.name}" holds codes or ranges, such as "{facet.column.labels[0]}", so it has '
            "no total or average. Ask for a count by it."
        )
    if aggregate.function == "sum" and parse.schema.is_running_total(facet):
        raise UnclearError(f'"{facet.name}" is a running total already. Ask for the latest.')
    pairs = pairwise(word.term for word in parse.words)
    is_per_period = any(
        one == "per" and other in nouns("columns", "period") for one, other in pairs
    )
    if aggregate.function == "mean" and facet.is_a("flow") and is_per_period:
        raise UnclearError(
            'An average of totals takes two steps. Ask for the totals, or say "by" for the '
            "average row of each period."
        )
    pieces = [other.name for other in parse.schema.facets if other.counts_pieces]
    is_worth = any(word.term in nouns("columns", "worth") - facet.terms for word in parse.words)
    if facet.counts_pieces and is_worth and any(f.is_money for f in parse.schema.facets):
        raise UnclearError(
            f'"{facet.name}" counts units. Their value needs a price, and columns are not '
            "multiplied. Add a column with the product."
        )
    if aggregate.function == "sum" and pieces and facet.is_per_piece:
        raise UnclearError(
            f'"{facet.name}" is for one unit, so its total would ignore "{pieces[0]}", and '
            "columns are not multiplied. Add a column with their product."
        )


def _with_units(parse: Parse) -> Iterator[Quantity]:
    named = {edge.start: edge.meaning for edge in parse.links if edge.symbol == "UNIT"}
    for edge in (edge for edge in parse.links if edge.symbol == "NUMBER"):
        number = edge.meaning
        if unit := number.unit or named.get(edge.end):
            text = parse.text(edge.start, edge.end + 1) if not number.unit else number.text
            yield Quantity("number", number.low, number.high, text, unit)


def _assumed(facet: Facet, quantity: Quantity) -> str:
    """A column with no unit is taken to be in the question's, unless another would fit as well."""
    kind, size = units()[quantity.unit]
    if units().get(facet.head) == (kind, size) or (facet.is_a("in_years") and size == 12):
        return ""
    known, number = facet.sorted_numbers, float(quantity.low)  # type: ignore[arg-type]
    for name in lexicon.table("table_nouns")["usual_units"].get(kind, "").split():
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


def _check_says_what(workflow: Workflow, parse: Parse, facets: dict[str, Facet]) -> None:
    """ "What did she die of?" is not answered by the date of her death."""
    words = [word.word for word in parse.words]
    if words[0] != "what" or gap_words("doing").isdisjoint(words[1:2]):
        return
    shown = workflow.program.outputs if isinstance(workflow.program, Select) else ()
    if words[-1 - (words[-1] == "?")] == "on" and any(isinstance(f, Aggregate) for f in shown):
        raise UnclearError('Say which column "what" is about, as in "which category".')
    is_dates = shown and all(isinstance(f, str) and facets[f].is_date for f in shown)
    if is_dates and nouns("columns", "time").isdisjoint(word.term for word in parse.words):
        raise UnclearError(f'"{shown[0]}" says when, and no column says what.')
