"""Random workflows on random tables give what duckdb gives for the same question in SQL."""

import math
from dataclasses import replace
from datetime import date, datetime

import duckdb
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lmm_agent import Table
from lmm_agent.tables.column import Column, Kind
from lmm_agent.tables.engine import ikl
from lmm_agent.tables.engine import workflow as wf
from lmm_agent.tables.engine.phrasing import phrase
from lmm_agent.tables.engine.run import run

CELLS = {
    "city": (Kind.TEXT, ["Oslo", "oslo", "New York", "a*b", 'say "hi"', "x/y (z)", "back\\slash"]),
    "team": (Kind.TEXT, ["red", "Oslo", "blue"]),
    "n": (Kind.INTEGER, [-3, 0, 1, 2, 7, 1000]),
    "big": (Kind.INTEGER, [-(2**63), 2**53, 2**53 + 1, 2**63 - 1, 5]),
    "x": (Kind.NUMBER, [-1.5, 0.0, 0.25, 2.0, 7.0]),
    "ok": (Kind.BOOLEAN, [True, False]),
    "due": (Kind.DATE, [date(1969, 12, 31), date(2024, 2, 29), date(2024, 3, 1), date(2025, 3, 9)]),
    "seen": (Kind.DATETIME, [datetime(1960, 1, 1, 23), *(datetime(2024, 3, 1, h) for h in (0, 9))]),
}
SQL_TYPES = {Kind.INTEGER: "BIGINT", Kind.NUMBER: "DOUBLE", Kind.DATETIME: "TIMESTAMP"}
SIGNS = {"eq": "=", "ne": "<>", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
PARTS = {"weekday": "isodow({0})", "year_month": "(year({0}) * 100 + month({0}))"}
TEXTS = ["city", "team"]
EVERY_TEXT = [(text, text, *[None] * 6) for name in TEXTS for text in CELLS[name][1]]
ORDERED = ["n", "big", "x", "due", "seen"]


@pytest.fixture(scope="module")
def database():
    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    with duckdb.connect(config={**offline, "threads": 1}) as connection:
        yield connection


def literal(value):
    if isinstance(value, str | date):
        return f"'{value}'"
    return "NULL" if value is None else str(value)


def load(database, cells):
    """The same cells as a Table and, with each row's place in ``pos``, as the SQL table ``t``."""
    columns = ", ".join(f"{n} {SQL_TYPES.get(kind, kind)}" for n, (kind, _) in CELLS.items())
    database.execute(f"CREATE OR REPLACE TABLE t (pos INT, {columns})")
    rows = [f"({at}, {', '.join(map(literal, row))})" for at, row in enumerate(cells)]
    if rows:
        database.execute(f"INSERT INTO t VALUES {', '.join(rows)}")
    return Table.from_columns(
        Column.of(name, kind, [row[at] for row in cells])
        for at, (name, (kind, _)) in enumerate(CELLS.items())
    )


def field_sql(field):
    if isinstance(field, wf.DatePart):
        return PARTS.get(field.part, field.part + "({0})").format(field.column)
    return field


def folded(field):
    return f"lower({field})" if field in TEXTS else field_sql(field)


def leaf_sql(test):
    match test:
        case wf.OneOf(field, wf.Workflow(wf.Select((column,)), where)):
            return f"{folded(field)} IN (SELECT {folded(column)} FROM t WHERE {where_sql(where)})"
        case wf.OneOf(field, values):
            return f"{folded(field)} IN ({', '.join(literal(v).lower() for v in values)})"
        case wf.Compare(field, how, wf.Cell(other)):
            return f"{folded(field)} {SIGNS[how]} {folded(other)}"
        case wf.Compare("seen", how, date() as day) if type(day) is date:
            return f"seen::DATE {SIGNS[how]} {literal(day)}"
        case wf.Compare(field, how, value):
            return f"{folded(field)} {SIGNS[how]} {literal(value).lower()}"
        case wf.Between(field, low, high):
            return f"{field} BETWEEN {literal(low)} AND {literal(high)}"
        case wf.Matches(column, how, text):
            function = {"starts": "starts_with", "ends": "ends_with"}.get(how, how)
            return f"{function}(lower({column}), {literal(text.lower())})"
        case wf.Empty(column):
            return f"{column} IS NULL"
    anchors = f"FROM t WHERE {where_sql(test.anchor)})"
    return {
        "next": f"pos IN (SELECT pos + 1 {anchors}",
        "previous": f"pos IN (SELECT pos - 1 {anchors}",
        "after": f"pos > (SELECT max(pos) {anchors}",
        "before": f"pos < (SELECT min(pos) {anchors}",
    }[test.where]


def where_sql(condition):
    match condition:
        case wf.And(parts):
            return f"({' AND '.join(map(where_sql, parts)) or 'true'})"
        case wf.Or(parts):
            return f"({' OR '.join(map(where_sql, parts)) or 'false'})"
        case wf.Not(part):
            return f"({where_sql(part)} IS NOT TRUE)"
    return f"({leaf_sql(condition)})"


def term_sql(term):
    match term:
        case wf.Position():
            return "pos"
        case wf.Share(None):
            return "100 * count(*) / nullif(sum(count(*)) OVER (), 0)"
        case wf.Share(meeting):
            return f"100 * count(*) FILTER ({where_sql(meeting)}) / nullif(count(*), 0)"
        case wf.Aggregate("count_distinct", field):
            return f"count(DISTINCT {field})"
        case wf.Aggregate("stdev", field):
            return f"stddev_samp({field})"
        case wf.Aggregate(function, field):
            return f"{function}({field or '*'})"
    return field_sql(term)


def order_sql(orders):
    keys = [
        f"{term} {'DESC' if order.descending else 'ASC'} NULLS LAST"
        for order in orders
        for term in ([folded(order.key)] if order.key in TEXTS else []) + [term_sql(order.key)]
    ]
    return f"ORDER BY {', '.join(keys)}" if keys else ""


def assert_same(found, expected):
    assert len(found) == len(expected)
    for ours, theirs in zip(found, expected, strict=True):
        for a, b in zip(ours, theirs, strict=True):
            close = isinstance(a, float) and b is not None and math.isclose(a, b, abs_tol=1e-12)
            assert close or a == b, (found, expected)


def values(name):
    return st.sampled_from(CELLS[name][1])


def some(strategy, least=0, most=3):
    return st.lists(strategy, min_size=least, max_size=most).map(tuple)


def for_any(names, build):
    return st.one_of([build(name) for name in names])


just, pick = st.just, st.sampled_from
operators, equalities = pick(list(SIGNS)), pick(["eq", "ne"])
row = st.tuples(*(pick([*cells, None]) for _, cells in CELLS.values()))
tables = st.integers(0, 25).flatmap(lambda size: st.lists(row, min_size=size, max_size=size))
parts = pick(["year", "quarter", "month", "year_month", "day", "weekday"])
leaves = st.one_of(
    for_any(CELLS, lambda c: st.builds(wf.OneOf, just(c), some(values(c), 1, 10))),
    for_any(ORDERED, lambda c: st.builds(wf.Compare, just(c), operators, values(c))),
    for_any(ORDERED, lambda c: st.builds(wf.Between, just(c), values(c), values(c))),
    st.builds(wf.Compare, pick(["n", "x"]), operators, pick([-9, 0.5, 2, 2.0, 1e9])),
    st.builds(wf.Compare, just("seen"), operators, values("due")),
    st.builds(wf.Compare, pick(TEXTS), equalities, pick(["OSLO", "red"])),
    st.builds(wf.Compare, just("n"), operators, just(wf.Cell("x"))),
    st.builds(wf.Compare, just("due"), operators, just(wf.Cell("seen"))),
    st.builds(wf.Compare, just("city"), equalities, just(wf.Cell("team"))),
    st.builds(
        wf.Compare,
        st.builds(wf.DatePart, pick(["due", "seen"]), parts),
        operators,
        pick([1, 3, 5, 2024, 202403]),
    ),
    st.builds(wf.Matches, just("city"), pick(["contains", "starts", "ends"]), pick('O*b"\\/)')),
    st.builds(wf.Empty, pick(list(CELLS))),
)
conditions = st.recursive(
    leaves,
    lambda inner: st.one_of(
        st.builds(wf.And, some(inner)),
        st.builds(wf.Or, some(inner)),
        st.builds(wf.Not, inner),
        st.builds(wf.Beside, pick(["next", "previous", "after", "before"]), inner),
        inner.map(lambda where: wf.OneOf("team", wf.Workflow(wf.Select(("city",)), where))),
    ),
    max_leaves=5,
)
constraints = st.one_of(just(wf.EVERY_ROW), leaves.map(wf.Not), conditions)
fields = pick([*CELLS, wf.DatePart("due", "year"), wf.DatePart("seen", "hour")])
figures = st.one_of(
    just(wf.Aggregate("count")),
    st.builds(wf.Aggregate, pick(["count", "count_distinct"]), pick(list(CELLS))),
    st.builds(wf.Aggregate, pick(["sum", "mean", "median", "min", "max"]), pick(["n", "x"])),
    just(wf.Aggregate("sum", "big")),
    st.builds(wf.Share, leaves),
)
measures = figures | st.builds(wf.Aggregate, pick(["min", "max"]), pick([*ORDERED, "ok"]))
limits = st.none() | st.integers(0, 5)


@settings(max_examples=80)
@given(tables, conditions)
def test_a_condition_and_its_ikl_select_the_same_rows_as_sql(database, cells, condition):
    table = load(database, cells)
    expected = database.sql(f"SELECT pos FROM t WHERE {where_sql(condition)} ORDER BY 1").fetchall()
    result = run(table, wf.Workflow(where=condition))
    assert [(place,) for place in result.rows] == expected
    assert list(result.table.rows) == [cells[place] for (place,) in expected]
    # The linter refuses a text that the table lacks, so give it a table that has them all.
    table = load(database, cells + EVERY_TEXT)
    result = run(table, wf.Workflow(where=condition))
    assert ikl.select(table, result.ikl).rows == result.table.rows


@settings(max_examples=60)
@given(
    tables,
    constraints,
    some(fields, 1),
    some(st.builds(wf.Order, fields | just(wf.Position()), st.booleans())),
    limits,
    st.integers(0, 2),
    st.booleans(),
)
def test_listing_rows(database, cells, where, outputs, orders, limit, offset, distinct):
    program = wf.Select(outputs, order_by=orders, limit=limit, offset=offset, distinct=distinct)
    result = run(load(database, cells), wf.Workflow(program, where))
    ranked = f"AND {term_sql(orders[0].key)} IS NOT NULL" if orders and limit is not None else ""
    rows = database.sql(
        f"SELECT {', '.join(map(term_sql, outputs))} FROM t WHERE {where_sql(where)} {ranked} "
        + order_sql([*orders, wf.Order(wf.Position())])
    ).fetchall()
    expected = list(dict.fromkeys(rows)) if distinct else rows
    assert_same(result.table.rows, expected[offset:][:limit])
    assert phrase(result)


@settings(max_examples=80)
@given(
    tables,
    constraints,
    some(fields, 0, 2),
    some(measures, 1),
    some(st.builds(wf.Having, figures, operators, st.integers(0, 3)), 0, 1),
    some(st.builds(wf.Order, measures, st.booleans()), 0, 2),
    limits,
)
def test_groups_and_aggregates(database, cells, where, keys, shown, having, orders, limit):
    outputs = (*keys, *shown)
    program = wf.Select(outputs, group_by=keys, having=having, order_by=orders, limit=limit)
    result = run(load(database, cells), wf.Workflow(program, where))
    tests = [f"{term_sql(h.measure)} {SIGNS[h.operator]} {h.other}" for h in having]
    if orders and limit is not None:
        tests.append(f"{term_sql(orders[0].key)} IS NOT NULL")
        tests.append(f"({' OR '.join(f'{field_sql(k)} IS NOT NULL' for k in keys) or 'true'})")
    expected = database.sql(
        f"SELECT {', '.join(map(term_sql, outputs))} FROM t WHERE {where_sql(where)} "
        f"GROUP BY ({', '.join(map(field_sql, keys))}) HAVING {' AND '.join(tests) or 'true'} "
        + order_sql([*orders, *map(wf.Order, keys)])
    ).fetchall()
    assert_same(result.table.rows, expected[:limit])
    assert phrase(result)


@given(tables, constraints, st.builds(wf.Order, fields, st.booleans()), st.integers(1, 4))
def test_the_top_with_ties_is_sql_rank(database, cells, where, order, limit):
    program = wf.Select(order_by=(order,), limit=limit, ties=True)
    table = load(database, cells)
    expected = database.sql(
        f"SELECT pos FROM t WHERE {where_sql(where)} AND {term_sql(order.key)} IS NOT NULL "
        f"QUALIFY rank() OVER ({order_sql([order])}) <= {limit}"
    ).fetchall()
    result = run(table, wf.Workflow(program, where))
    assert sorted(result.positions) == sorted(place for (place,) in expected)
    cut = run(table, wf.Workflow(replace(program, ties=False), where))
    assert len(cut.table) + cut.tied == len(expected)


@given(tables, constraints, fields)
def test_breakdowns_and_shares(database, cells, where, field):
    table, key = load(database, cells), field_sql(field)
    source = f"FROM t WHERE {where_sql(where)}"
    order = order_sql([wf.Order(wf.Aggregate("count"), descending=True), wf.Order(field)])
    counts = f"SELECT {key}, count(*) {source} AND {key} IS NOT NULL GROUP BY 1 {order}"
    found = run(table, wf.Workflow(wf.Breakdown(field), where))
    assert_same(found.table.rows, database.sql(counts).fetchall())
    shares = f"SELECT {term_sql(wf.Share())} {source} GROUP BY {key} {order_sql([wf.Order(field)])}"
    found = run(table, wf.Workflow(wf.Select((wf.Share(),), group_by=(field,)), where))
    assert_same(found.table.rows, database.sql(shares).fetchall())


@given(tables, constraints, pick(TEXTS))
def test_exploring_within_constraints_sees_only_their_rows(database, cells, where, column):
    table = load(database, cells)
    found = run(table, wf.Workflow(wf.Crosstab(column, "n"), where)).table
    counts = {
        (row[0], int(n)): k
        for row in found.rows
        for n, k in zip(found.header[1:], row[1:], strict=True)
        if k
    }
    expected = database.sql(
        f"SELECT {column}, n, count(*) FROM t WHERE {where_sql(where)} "
        f"AND {column} IS NOT NULL AND n IS NOT NULL GROUP BY ALL"
    ).fetchall()
    assert counts == {(value, n): count for value, n, count in expected}
    ranked = run(table, wf.Workflow(wf.Rank(column), where)).table.rows
    breakdown = run(table, wf.Workflow(wf.Breakdown(column), where)).table.rows
    assert {(row[0], row[2]) for row in ranked} == set(breakdown)
    for program in (wf.SClusters(), wf.Profile()):
        assert phrase(run(table, wf.Workflow(program, where)))


def test_a_table_that_spans_several_containers_and_needs_bit_slices(database):
    random, size = np.random.default_rng(0), 150_000
    n, key = random.integers(-5000, 5000, size), random.integers(0, 40, size) ** 2 // 100
    present = random.random(size) > 0.02
    table = Table.from_columns(
        [Column("n", Kind.INTEGER, n, present), Column("k", Kind.INTEGER, key, np.ones(size, bool))]
    )
    database.register("arrays", {"n": n, "k": key, "present": present})
    database.execute("CREATE OR REPLACE TABLE t AS SELECT if(present, n, NULL) n, k FROM arrays")
    outputs = (
        "k",
        *(wf.Aggregate(f, "n") for f in ("count", "count_distinct", "median", "sum", "stdev")),
    )
    for where in [
        *(wf.Compare("n", how, value) for how in SIGNS for value in (-5000, 17, 4999)),
        wf.Or((wf.Between("n", -100, 3000), wf.OneOf("k", (3,)))),
    ]:
        expected = database.sql(
            f"SELECT {', '.join(map(term_sql, outputs))} FROM t WHERE {where_sql(where)} "
            "GROUP BY k ORDER BY k"
        ).fetchall()
        result = run(table, wf.Workflow(wf.Select(outputs, group_by=("k",)), where))
        assert_same(result.table.rows, expected)
