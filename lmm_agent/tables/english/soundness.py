"""Checks that a workflow means what was asked, by whatever route it was composed."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from lmm_agent.tables.engine.workflow import (
    Aggregate,
    Compare,
    NumberIn,
    Select,
    Workflow,
    parts_of,
)
from lmm_agent.tables.english.facets import Facet
from lmm_agent.tables.english.meanings import (
    Figure,
    Filter,
    Grouping,
    Ranking,
    UnclearError,
)
from lmm_agent.tables.english.parsing import Parse
from lmm_agent.tables.english.unit_checks import assumed, check_one_unit, wanted_unit, with_units
from lmm_agent.tables.english.words import gap_words, nouns


def check(workflow: Workflow, parse: Parse) -> list[str]:
    """What the asker must know about the workflow's units, or an ``UnclearError``."""
    facets = {facet.name: facet for facet in parse.schema.facets}
    notes = []
    for part in parts_of(workflow):
        field = getattr(part, "field", None)
        facet = facets.get(field.column if isinstance(field, NumberIn) else str(field))
        if isinstance(part, NumberIn):
            check_one_unit(facets[part.column])
        elif facet and isinstance(part, Aggregate):
            _check_aggregate(part, facet, parse)
            notes.append(wanted_unit(part, facet, parse))
        elif facet and isinstance(part, Compare):
            notes += (assumed(facet, q) for q in with_units(parse) if q.low == part.other)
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
