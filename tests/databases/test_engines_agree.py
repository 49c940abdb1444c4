"""Random queries give the same rows on the bitmaps and in every kind of database.

The bitmaps get one wide table. The others get it as sales and shops with a key between them, so
a join is checked against an engine that makes none.
"""

import random
from datetime import date, datetime, timedelta

import pytest
from sqlglot import exp

from lmm_agent import Knowledge, Table
from lmm_agent.tables import query as q
from lmm_agent.tables.engine.run import run
from lmm_agent.tables.planning import to_workflow
from lmm_agent.tables.running import in_sql

QUERIES = 200
DAYS = [date(2022, 11, 28) + timedelta(37 * step) for step in range(14)]
SALES = {
    "item": ("VARCHAR(20)", ["tent", "Tea pot", "50% off", "a_b", "O'Hare", "Éclair", "axb"]),
    "size": ("INTEGER", [-3, 0, 1, 2, 7, 40]),
    "weight": ("DOUBLE PRECISION", [-1.5, 0.25, 2.0, 9.75, 100.5]),
    "gift": ("BOOLEAN", [True, False]),
    "sold": ("DATE", DAYS),
    "packed": ("TIMESTAMP", [datetime(*d.timetuple()[:3], h) for d in DAYS[:5] for h in (0, 23)]),
}
SHOPS = {"town": ("VARCHAR(20)", ["Oslo", "Lima", "Cairo"]), "floors": ("INTEGER", [1, 2, 5])}
VALUES = {name: values for name, (_, values) in (SALES | SHOPS).items()}
NUMBERS, TIMES = ["size", "weight", "floors"], ["sold", "packed"]
PARTS = {"year": 2023, "month": 3, "day": 15, "quarter": 2, "weekday": 4}
OPERATORS = ["eq", "ne", "lt", "le", "gt", "ge"]


def rows_of(columns, count, draw):
    def cell(values):
        return None if draw.random() < 0.15 else draw.choice(values)

    return [[at, *(cell(values) for _, values in columns.values())] for at in range(count)]


SHOP_ROWS = rows_of(SHOPS, 8, random.Random(1))
SALE_ROWS = [[*row, row[0] * 3 % 7] for row in rows_of(SALES, 60, random.Random(2))]


class Drawing:
    """Draws a query. The same seed gives the same one, whichever catalogue it is over."""

    def __init__(self, seed, catalogue):
        self.draw = random.Random(seed)
        self.sales = self.shops = q.JoinedTable(catalogue.tables[0])
        for key in catalogue.keys:
            self.shops = self.sales.step(key, to_parent=True)

    def field(self, names=tuple(VALUES)):
        name = self.draw.choice(names)
        return q.Field(self.shops if name in SHOPS else self.sales, name)

    def part(self):
        return q.Field(self.sales, self.draw.choice(TIMES), self.draw.choice([*PARTS]))

    def figure(self):
        function = self.draw.choice(
            ["rows", "count", "count_distinct", "sum", "mean", "min", "max"] * 2
            + ["median", "stdev"]
        )
        if function == "rows":
            return q.Aggregate("count", q.Field(self.sales))
        return q.Aggregate(function, self.field([*SALES] if "count" in function else NUMBERS[:2]))

    def condition(self, depth=2):
        draw = self.draw
        if depth and draw.random() < 0.45:
            one, other = self.condition(depth - 1), self.condition(depth - 1)
            return draw.choice([q.And((one, other)), q.Or((one, other)), q.Not(one)])
        field, operator, is_negated = self.field(), draw.choice(OPERATORS), draw.random() < 0.4
        number, listed = self.field(NUMBERS), self.field(["item", "town", "size", "gift"])
        how, piece = draw.choice(["contains", "starts", "ends"]), draw.choice("tT%_é'x")
        part, inner = self.part(), q.Query((q.Aggregate("mean", self.field(NUMBERS[:2])),))
        return draw.choice(
            [
                q.Filled(field, is_negated),
                q.OneOf(listed, tuple(draw.sample(VALUES[listed.column], 2))[: 1 + is_negated]),
                q.OneOf(listed, (draw.choice(VALUES[listed.column]),), is_negated=True),
                q.Matches(self.field(["item"]), how, piece),
                q.Compare(number, operator, draw.choice([*VALUES[number.column], 1.5])),
                q.Compare(number, operator, self.field(NUMBERS)),
                q.Compare(number, operator, inner),
                q.Compare(self.field(TIMES), operator, draw.choice(DAYS[:6])),
                q.Compare(self.field(["packed"]), operator, draw.choice(VALUES["packed"])),
                q.Compare(part, operator, PARTS[part.part]),
            ]
        )

    def query(self):
        draw, where, figure = self.draw, self.condition(), self.figure()
        id_, number = self.field(["id"]), self.field(NUMBERS[:2])
        group = draw.choice([self.field(), self.field(), self.part()])
        rows, is_descending = q.Aggregate("count", q.Field(self.sales)), draw.random() < 0.5
        having = (q.Compare(rows, draw.choice(OPERATORS), draw.randint(1, 6)),)
        by_number = (q.Order(number, is_descending), q.Order(id_))
        grouped = {"group_by": (group,)}
        return draw.choice(
            [
                q.Query((id_, self.field()), where),
                q.Query((self.field([*SALES]),), where, is_distinct=True),
                q.Query((figure, self.figure()), where),
                q.Query((group, figure), where, **grouped),
                q.Query((group, figure), where, **grouped, having=having),
                q.Query(
                    (group, rows),
                    where,
                    **grouped,
                    order_by=(q.Order(rows, is_descending),),
                    limit=1,
                ),
                q.Query((id_, number), where, order_by=by_number[:1], limit=1),
                q.Query(
                    (id_, number), where, order_by=by_number, limit=3, offset=draw.randint(0, 2)
                ),
                q.Query((q.Share(rows, self.condition(1)),), where),
                q.Query((group, q.Share(rows)), where, **grouped),
            ]
        )


def catalogue_of(*sources):
    knowledge = Knowledge()
    knowledge.ingest(*sources)
    return knowledge.catalogue()


def script_of(name, columns, rows, *more):
    declared = [
        "id INTEGER",
        *(f"{column} {type_}" for column, (type_, _) in columns.items()),
        *more,
    ]
    cells = ([str(cell) if isinstance(cell, date) else cell for cell in row] for row in rows)
    listed = ", ".join(exp.convert(tuple(row)).sql() for row in cells)
    return f"CREATE TABLE {name} ({', '.join(declared)});\nINSERT INTO {name} VALUES {listed}"


def comparable(table, query):
    rows = [tuple(round(c, 3) + 0 if type(c) is float else c for c in row) for row in table.rows]
    is_ordered = query.order_by and query.limit != 1
    return (
        rows if is_ordered else sorted(rows, key=lambda row: [(cell is None, cell) for cell in row])
    )


@pytest.fixture(scope="module")
def expected():
    rows = [[*row[:-1], *SHOP_ROWS[row[-1]][1:]] for row in SALE_ROWS]
    catalogue = catalogue_of(wide := Table(["id", *VALUES], rows, name="sales"))
    queries = [Drawing(seed, catalogue).query() for seed in range(QUERIES)]
    results = [comparable(run(wide, to_workflow(query)).table, query) for query in queries]
    assert sum(map(bool, results)) > 0.8 * QUERIES
    return results


def disagreements(catalogue, expected, lacks=()):
    for seed, rows in enumerate(expected):
        query = Drawing(seed, catalogue).query()
        if not any(getattr(part, "function", "") in lacks for part in q.parts_of(query.outputs)):
            outcome = in_sql(query)
            if (found := comparable(outcome.table, query)) != rows:
                yield seed, outcome.trace[0].data["sql"], found, rows


def test_tables_that_are_held_agree_with_the_bitmaps(expected):
    sales = Table(["id", *SALES, "shop_id"], SALE_ROWS, name="sales")
    catalogue = catalogue_of(sales, Table(["id", *SHOPS], SHOP_ROWS, name="shops"))
    assert list(disagreements(catalogue, expected)) == []


def test_a_database_agrees_with_the_bitmaps(expected, make, kind):
    sales = script_of("sales", SALES, SALE_ROWS, "shop_id INTEGER")
    catalogue = catalogue_of(make(kind, f"{sales};\n{script_of('shops', SHOPS, SHOP_ROWS)}"))
    expected = expected[:40] if kind == "duckdb" else expected  # slow to open, and tested above
    assert list(disagreements(catalogue, expected, ["median"] * (kind == "mysql"))) == []
