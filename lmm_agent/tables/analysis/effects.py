"""What a column is associated with: the others in rank, or one of them with the rest held fixed."""

from __future__ import annotations

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter

import numpy as np

from lmm_agent.core.limits import MAX_REGRESSION_CELLS
from lmm_agent.tables import query as q
from lmm_agent.tables.analysis import statistics
from lmm_agent.tables.analysis.rows import (
    Array,
    StudyQueries,
    StudyResult,
    figure,
    interval,
    is_filled,
    listed,
    numbers,
    say,
    table_of,
)
from lmm_agent.tables.analysis.study import Study
from lmm_agent.tables.column import Column, Kind
from lmm_agent.tables.engine.errors import QueryError
from lmm_agent.tables.engine.wording import listing, spell

_FEWEST_ROWS = 8
_ROWS_FOR_CURVES = 30


def effect(study: Study, rows: StudyQueries) -> StudyResult:
    outcome, cause, *held = rows.complete(study.query)
    _check_size([cause, *held])
    levels = [] if cause.kind.is_numeric else [*map(spell, _levels(cause))]
    if len(levels) == 1:
        raise QueryError(f'"{cause.name}" has one value in these rows.')
    found = statistics.coefficients(numbers(outcome), _design([cause]), _design(held, len(cause)))
    steps = [say("level", x=cause.name, level=level, base=levels[0]) for level in levels[1:]]
    steps = steps or [say("step", x=cause.name)]
    is_causal, caveat = _by_graph(study, x=cause.name, y=outcome.name)
    holding = say("holding", names=listing(c.name for c in held)) if held else ""
    lines = [
        say(
            "causal" if is_causal else "associated",
            step=step[0].lower() + step[1:] if is_causal and not levels else step,
            y=outcome.name,
            effect=figure(each.value),
            holding=holding,
            interval=interval(each.low, each.high),
        )
        + f" {say('unclear')}" * (not each.is_clear)
        for step, each in zip(steps, found, strict=True)
    ]
    values, lows, highs = zip(*found, strict=True)
    table = table_of([], {"change": steps, "effect": values, "low": lows, "high": highs})
    value = values[0] if len(values) == 1 else None
    return StudyResult("\n".join(lines), table, say("methods.effect"), value, caveat)


def drivers(study: Study, rows: StudyQueries) -> StudyResult:
    outcome, *columns = rows.complete(study.query, optional=len(study.inputs))
    y = numbers(outcome)
    columns = [column for column in columns if is_filled(column).sum() >= _FEWEST_ROWS]
    if not columns:
        raise QueryError(f"That needs another column, with at least {_FEWEST_ROWS} rows filled.")
    _check_size(columns)
    alone = []
    for column in columns:
        kept = is_filled(column)
        alone.append(statistics.explained(y[kept], _curved(column.take(kept))))
    order = sorted(range(len(columns)), key=lambda at: -alone[at][0])
    columns, alone = [columns[at] for at in order], [alone[at] for at in order]
    # With many columns, one would pass a test of its own by chance (Bonferroni).
    clear = [at for at, (_, p) in enumerate(alone) if p * len(alone) < 1 - statistics.LEVEL]
    cells: dict[str, Sequence[object]] = {
        "column": [column.name for column in columns],
        "variance explained %": [round(100 * share, 2) for share, _ in alone],
        "beyond the others %": _beyond(y, columns),
        "direction": [
            _direction(y, c) if at in clear else "unclear" for at, c in enumerate(columns)
        ],
    }
    table, first = table_of([], cells), columns[clear[0]].name if clear else None
    text = say("no_drivers", name=outcome.name)
    if clear:
        text = say(
            "drivers", name=outcome.name, first=first, share=f"{100 * alone[clear[0]][0]:.0f}"
        )
    notes = say("drivers_alone"), say("association")
    return StudyResult(f"{text}\n{listed(table)}", table, say("methods.drivers"), first, notes)


def _beyond(y: Array, columns: list[Column]) -> list[float | None]:
    kept = np.logical_and.reduce([is_filled(column) for column in columns])
    if kept.sum() < _FEWEST_ROWS:
        return [None] * len(columns)
    blocks = [_curved(column.take(kept)) for column in columns]
    if kept.sum() < 2 * sum(block.shape[1] for block in blocks):
        return [None] * len(columns)
    return [round(100 * share, 2) for share in statistics.added(y[kept], blocks)]


def _direction(y: Array, column: Column) -> str:
    if not column.kind.is_numeric:
        return "by group"
    kept = is_filled(column)
    x, y = numbers(column)[kept], y[kept]
    r = np.corrcoef(x, y)[0, 1]
    if r**2 < statistics.explained(y, _curved(column.take(kept)))[0] / 2:
        return "curved"
    return "rises with it" if r > 0 else "falls with it"


def _by_graph(study: Study, **names: str) -> tuple[bool, tuple[str, ...]]:
    """Whether the stated graph makes the estimate a cause's whole effect, or else the caveat."""
    if not study.causes:
        return False, (say("association"),)
    graph: TopologicalSorter[q.Term] = TopologicalSorter()
    for cause, outcome in study.causes:
        graph.add(outcome, cause)
    try:
        order = list(graph.static_order())
    except CycleError:
        raise QueryError("Those causes run in a circle, so no effect can be told.") from None
    reached = {study.inputs[0]}
    for term in order:
        reached |= {b for a, b in study.causes if a == term and a in reached}
    if study.subject not in reached:
        return False, (say("no_path", **names),)
    if not reached.isdisjoint(study.inputs[1:]):
        return False, (say("mediator", **names),)
    return True, ()


def _levels(column: Column) -> list[str]:
    return sorted(set(column.plain()) - {None})  # type: ignore[arg-type]


def _check_size(columns: Sequence[Column]) -> None:
    width = sum(2 if c.kind.is_numeric else len(np.unique(c.values)) for c in columns)
    if width * len(columns[0]) > MAX_REGRESSION_CELLS:
        raise QueryError("That is too many rows and groups for one regression. Ask about fewer.")


def _design(columns: Sequence[Column], length: int = 0) -> Array:
    """Numbers as they are, and a category as a 0 or 1 for each of its values but the first."""
    parts = []
    for column in columns:
        if column.kind.is_numeric:
            parts.append(numbers(column))
        elif column.kind is Kind.TEXT:
            codes = sorted(np.unique(column.values), key=lambda code: column.labels[code])
            parts += [column.values == code for code in codes[1:]]
        else:
            parts += [column.values == value for value in np.unique(column.values)[1:]]
    length = len(columns[0]) if columns else length
    return np.array(parts, dtype=np.float64).reshape(len(parts), length).T


def _curved(column: Column) -> Array:
    """With its square, so that a column counts whose best value is in the middle."""
    design = _design([column])
    if not column.kind.is_numeric or len(column) < _ROWS_FOR_CURVES:
        return design
    return np.hstack([design, (design - design.mean()) ** 2])
