"""Turns "plot the price over time" into the question whose rows are to be drawn."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import islice

from lmm_agent.core.answer import Step
from lmm_agent.language import wordlists
from lmm_agent.language.courtesy import without_courtesy
from lmm_agent.tables.catalogue import Catalogue
from lmm_agent.tables.column import Kind
from lmm_agent.tables.english.reading import Reading

_MOST_TIME_COLUMNS = 12


def read_or_plot(request: str, catalogue: Catalogue, read: Callable[[str], Reading]) -> Reading:
    """The reading of the request or, if it is for a plot, of what is to be plotted."""
    if not (order := _pattern("order").fullmatch(without_courtesy(request).rstrip(" .?!"))):
        return read(request)
    shown = order["shown"]
    if against := _pattern("against").fullmatch(shown):
        reading = read(f"{against['across']} and {against['up']}")
    elif timed := _pattern("over_time").fullmatch(shown):
        reading = _over_time(timed["before"], timed["after"], catalogue, read)
    else:
        reading = read(shown)
    if reading.plan is None and (plain := read(request)).plan:  # "chart position of Help!"
        return plain
    return replace(reading, definitions=(Step("plot", f"plot of {shown}"), *reading.definitions))


def _over_time(
    before: str, after: str, catalogue: Catalogue, read: Callable[[str], Reading]
) -> Reading:
    names = dict.fromkeys(
        column.name
        for table in catalogue.tables
        for column in table.sample.columns
        if column.kind in (Kind.DATE, Kind.DATETIME) or column.name.lower() == "year"
    )
    readings = {n: read(f"{before} by {n}{after}") for n in islice(names, _MOST_TIME_COLUMNS)}
    fitting = [name for name, reading in readings.items() if reading.plan]
    if len(fitting) == 1:
        return readings[fitting[0]]
    if fitting:
        choices = " or ".join(f'"by {name}"' for name in fitting)
        return replace(readings[fitting[0]], plan=None, refusal=f"Which time? Say {choices}.")
    return next(iter(readings.values()), Reading(refusal="No table has a column of dates."))


@cache
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(wordlists.grammar("plots")[name], re.IGNORECASE | re.VERBOSE)
