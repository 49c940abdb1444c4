"""Whether two columns go together, and whether groups differ."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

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
    split,
    table_of,
)
from lmm_agent.tables.analysis.study import Study
from lmm_agent.tables.describing import describe, heading
from lmm_agent.tables.engine.errors import QueryError
from lmm_agent.tables.engine.wording import spell

_FEWEST_PAIRS = 4


def correlation(study: Study, rows: StudyQueries) -> StudyResult:
    one, other, *keys = rows.complete(study.query, *study.groups, optional=len(study.groups))
    x, y, of_ranks = numbers(one), numbers(other), "ranks" in study.cues
    groups = [*split(keys, len(x)).values()]
    found = [
        statistics.correlation(x[group], y[group], of_ranks=of_ranks)
        if len(group) >= _FEWEST_PAIRS and np.ptp(x[group]) and np.ptp(y[group])
        else None
        for group in groups
    ]
    if not any(found):
        raise QueryError(f"A correlation needs {_FEWEST_PAIRS} rows in which both columns vary.")
    cells = {
        name: [r and r[at] for r in found] for at, name in enumerate(("correlation", "low", "high"))
    }
    firsts = [key.take([group[0] for group in groups]) for key in keys]
    table = table_of(firsts, {**cells, "rows": [*map(len, groups)]})
    method = say("methods.spearman" if of_ranks else "methods.pearson")
    if keys or (r := found[0]) is None:
        return StudyResult(listed(table), table, method)
    names = {"x": one.name, "y": other.name}
    verdict = say("together", **names, way=_way(r.value)) if r.is_clear else say("unrelated")
    text = say(
        "correlation", **names, r=figure(r.value), interval=interval(*r[1:]), verdict=verdict
    )
    return StudyResult(text, table, method, r.value)


def difference(study: Study, rows: StudyQueries) -> StudyResult:
    from scipy import stats

    samples, name = _samples(study, rows), heading(study.subject)
    if len(samples) < 2 or min(map(len, samples.values())) < 2:
        raise QueryError("A test needs two groups or more, with at least two rows in each.")
    varying = [bool(np.ptp(sample)) for sample in samples.values()]
    if not (any(varying) if len(samples) == 2 else all(varying)):
        raise QueryError(f"{name} does not vary within the groups, so there is nothing to test.")
    if len(samples) > 2:
        chance = float(stats.alexandergovern(*samples.values()).pvalue)
        means, lows, highs = zip(*map(statistics.mean_of, samples.values()), strict=True)
        cells = {"group": [*samples], f"mean {name}": means, "low": lows, "high": highs}
        table = table_of([], {**cells, "rows": [*map(len, samples.values())]})
        key = "several_differ" if chance < 1 - statistics.LEVEL else "several_alike"
        text = say(key, name=name, count=len(samples), p=f"{chance:.2g}")
        return StudyResult(f"{text}\n{listed(table)}", table, say("methods.several"))
    (first, one), (second, other) = samples.items()
    moments = (
        m for sample in (one, other) for m in (sample.mean(), sample.std(ddof=1), len(sample))
    )
    chance = float(stats.ttest_ind_from_stats(*moments, equal_var=False).pvalue)
    gap = _welch(one, other)
    low, high = sorted(end * (-1 if gap.value < 0 else 1) for end in gap[1:])
    facts = {
        "first": first,
        "second": second,
        "interval": interval(low, high),
        "p": f"{chance:.2g}",
    }
    text = say(
        "differ" if gap.is_clear else "alike",
        **facts,
        name=f"Mean {name}",
        gap=figure(abs(gap.value)),
        way=_way(gap.value),
    )
    row = {"difference": gap.value, "low": gap.low, "high": gap.high, "p": chance}
    row |= {f"mean for {first}": one.mean(), f"mean for {second}": other.mean()}
    table = table_of([], {key: [cell] for key, cell in row.items()})
    return StudyResult(text, table, say("methods.welch"), gap.value)


def _welch(one: Array, other: Array) -> statistics.Estimate:
    a, b = (sample.var(ddof=1) / len(sample) for sample in (one, other))
    freedom = (a + b) ** 2 / (a**2 / (len(one) - 1) + b**2 / (len(other) - 1))
    return statistics.estimate(one.mean() - other.mean(), np.sqrt(a + b), freedom)


def _samples(study: Study, rows: StudyQueries) -> dict[str, Array]:
    if not study.sides:
        column, *keys = rows.complete(study.query, *study.groups)
        groups = split(keys, len(column)).items()
        return {", ".join(map(spell, key)): numbers(column)[group] for key, group in groups}
    rows.reading, samples = describe(study.query), {}
    for side in study.sides:
        (column,) = rows.fetch(replace(study.query, where=q.all_of([study.query.where, side])))
        samples[_named(side)] = numbers(column)[is_filled(column)]
    rows.notes.append(say("rows", count=sum(map(len, samples.values()))))
    return samples


def _named(side: q.Condition) -> str:
    match side:
        case q.OneOf(_, (value,)) | q.Compare(_, "eq", str() | int() | float() as value):
            return spell(value)
    return describe(q.Query((q.Field(q.fields_of(side)[0].node),), side))


def _way(number: float) -> str:
    return "lower" if number < 0 else "higher"
