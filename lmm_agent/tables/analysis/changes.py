"""Splits the change in a figure between two periods into parts, one for each group, that add up."""

from __future__ import annotations

from dataclasses import dataclass
from math import isclose

from lmm_agent.tables import query as q
from lmm_agent.tables.analysis.periods import (
    Point,
    panel,
    partial_ends,
    partial_note,
    whole_periods,
)
from lmm_agent.tables.analysis.rows import StudyQueries, StudyResult, figure, listed, say, table_of
from lmm_agent.tables.analysis.study import Study
from lmm_agent.tables.describing import heading
from lmm_agent.tables.engine.errors import QueryError
from lmm_agent.tables.engine.wording import listing, spell

_MOST_TRIED = 12
_NO_ROWS = Point(None, 0, 0)


@dataclass(frozen=True, slots=True)
class _Part:
    """A group's part of the change. ``weight`` is its share of the rows of both periods."""

    group: str
    before: float | None
    after: float | None
    change: float
    weight: float


def why(study: Study, rows: StudyQueries) -> StudyResult:
    if getattr(study.subject, "function", "") not in ("sum", "count", "mean"):
        raise QueryError("Only the change in a total, a count or a mean can be split into parts.")
    grain, named = whole_periods(study, rows)
    series = panel(study, rows, grain, (), is_narrowed=False)[()]
    first, last = _compared(study, named or [max(series)], grain)
    if first not in series:
        raise QueryError(f"There is no {grain} before {series[last].label} to compare with.")
    before, after, name = series[first], series[last], heading(study.subject)
    change = after.value - before.value
    if isclose(after.value, before.value):
        raise QueryError(f"It did not change: {name} was {figure(after.value)} in both periods.")
    tried = [study.groups] if study.groups else [(term,) for term in study.inputs[:_MOST_TRIED]]
    splits = {
        listing(_name(study, field) for field in by): _parts(
            study, rows, grain, by, (first, last), (before, after)
        )
        for by in tried
    }
    splits = {column: parts for column, parts in splits.items() if len(parts) > 1}
    if not splits:
        raise QueryError("No column splits those rows into groups whose parts add up. Name one.")
    column = max(splits, key=lambda column: _concentration(splits[column]))
    parts = splits.pop(column)
    shares = [100 * part.change / change for part in parts]
    table = table_of(
        [],
        {
            column: [part.group for part in parts],
            str(before.label): [part.before for part in parts],
            str(after.label): [part.after for part in parts],
            "part of the change": [part.change for part in parts],
            "share %": shares,
        },
    )
    text = say(
        "changed",
        name=name[0].upper() + name[1:],
        way="rose" if change > 0 else "fell",
        before=figure(before.value),
        after=figure(after.value),
        first=before.label,
        last=after.label,
        change=figure(change),
    )
    if ("down" if change > 0 else "up") in study.cues:
        text = f"{say('premise', verb='fall' if change > 0 else 'rise')} {text}"
    largest = say(
        "largest_part",
        column=column,
        group=parts[0].group,
        part=figure(parts[0].change),
        share=f"{shares[0]:.0f}",
    )
    partial = [
        partial_note(series[at])
        for at in partial_ends(series, study.subject)
        if at in (first, last)
    ]
    notes = [say("other_columns", columns=listing(splits))] * bool(splits) + [say("accounting")]
    text = f"{' '.join([text, *partial, largest])}\n{listed(table)}"
    return StudyResult(text, table, say("methods.why"), parts[0].group, tuple(notes))


def _name(study: Study, term: q.Term) -> str:
    own, other = (q.fields_of(each)[0].node for each in (study.subject, term))
    return heading(term) if own == other else f"{other.table.name} {heading(term)}"


def _compared(study: Study, named: list[int], grain: str) -> tuple[int, int]:
    if len(named) == 1:
        return named[0] - 1, named[0]
    parts = {field.part or field.column.lower() for field in q.fields_of(study.during)}
    if parts <= {"month", "quarter", "day", "weekday"} and named[-1] - named[0] >= len(named):
        raise QueryError(f"Several years have that {grain}. Name the year.")
    return named[0], named[-1]


def _parts(
    study: Study,
    rows: StudyQueries,
    grain: str,
    by: tuple[q.Term, ...],
    places: tuple[int, int],
    totals: tuple[Point, Point],
) -> list[_Part]:
    """Largest first, or none if they do not add up, as when a join repeats or loses rows.

    A group moves a mean both by its own mean and by its share of the rows.
    """
    is_mean, parts = getattr(study.subject, "function", "") == "mean", []
    for group, series in panel(study, rows, grain, by, is_narrowed=False).items():
        old, new = (series.get(at, _NO_ROWS) for at in places)
        if old is new:
            continue
        pulls = [
            (point.value - totals[0].value) * point.count / total.count if is_mean else point.value
            for point, total in zip((old, new), totals, strict=True)
        ]
        shown = (None if is_mean and point is _NO_ROWS else point.value for point in (old, new))
        weight = (old.count + new.count) / (totals[0].count + totals[1].count)
        parts.append(
            _Part(
                ", ".join(map(spell, group)), next(shown), next(shown), pulls[1] - pulls[0], weight
            )
        )
    change = totals[1].value - totals[0].value
    if not isclose(sum(part.change for part in parts), change, rel_tol=1e-6):
        return []
    return sorted(parts, key=lambda part: -part.change / change)


def _concentration(parts: list[_Part]) -> float:
    """How much more of all the movement the largest part has than its size would give it."""
    return abs(parts[0].change) / sum(abs(part.change) for part in parts) - parts[0].weight
