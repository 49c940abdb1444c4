"""Compiles a query to SQL. Every value is bound, and names come only from the catalogue."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Any

from sqlglot import exp

from lmm_agent.tables import query as q
from lmm_agent.tables.catalogue import TableSchema
from lmm_agent.tables.column import Cell, Kind
from lmm_agent.tables.engine.errors import QueryError
from lmm_agent.tables.sources.held import sql_names

Sql = Any
"""A sqlglot expression."""

_OPERATORS = {"eq": exp.EQ, "ne": exp.NEQ, "lt": exp.LT, "le": exp.LTE, "gt": exp.GT, "ge": exp.GTE}
_FUNCTIONS = {
    "count": exp.Count,
    "sum": exp.Sum,
    "mean": exp.Avg,
    "median": exp.Median,
    "stdev": exp.StddevSamp,
    "min": exp.Min,
    "max": exp.Max,
}
_FORMATS = {"year": "%Y", "month": "%m", "year_month": "%Y%m", "day": "%d", "hour": "%H"}
_HAVE_ROWID = ("duckdb", "sqlite")


def to_sql(query: q.Query) -> tuple[exp.Query, dict[str, Cell]]:
    """The query as an expression with named placeholders, and their values."""
    values: dict[str, Cell] = {}
    return _Select(values).build(query), values


class _Select:
    """One SELECT: the nodes in its FROM, and what stands for each field."""

    def __init__(self, values: dict[str, Cell]) -> None:
        self._values = values
        self._aliases: dict[q.JoinedTable, str] = {}
        self._select = exp.Select()
        self._inner: dict[object, list[Sql]] = {}

    def build(self, query: q.Query) -> exp.Select:
        first = query.outputs[0]
        if isinstance(first, q.Aggregate) and isinstance(first.of, q.Query):
            if query.outputs[1:]:
                raise QueryError("Ask for a figure of figures by itself.")
            rows = _named(_Select(self._values).build(first.of))
            figure = _FUNCTIONS[first.function](this=exp.column("c0"))
            return exp.select(figure).from_(rows.subquery("groups"), copy=False)
        shown = [query.outputs, query.group_by, query.having, query.order_by]
        self._open([field.node for field in q.fields_of(shown)], q.fields_of(shown))
        where = self._filter(query)
        if where:
            self._select.where(*where, copy=False)
        self._count_once(query, shown)
        select = self._select
        outputs = (c for term in query.outputs for c in self._columns(term))
        select.select(*outputs, copy=False)
        if query.group_by:
            select.group_by(*(c for f in query.group_by for c in self._columns(f)), copy=False)
        for test in query.having:
            select.having(self._compare(test), copy=False)
        if _is_top_group(query):
            select = self._top_groups(query.order_by[0])
        else:
            self._order(query)
        return select.distinct(copy=False) if query.is_distinct else select

    def _open(self, nodes: Sequence[q.JoinedTable], kept: Iterable[q.Field] = ()) -> None:
        """Join the nodes, from the one with most rows. A key that is shown keeps its rows."""
        if not nodes:
            return
        start = max(dict.fromkeys(nodes), key=lambda node: sum(map(node.determines, nodes)))
        self._select.from_(self._table(start), copy=False)
        shown = {(field.node, (field.column,)) for field in kept}
        for node in nodes:
            for hop in start.hops(node):
                self._join(hop, is_optional=hop.to_parent and (hop.start, hop.key.columns) in shown)

    def _join(self, hop: q.JoinStep, *, is_optional: bool = False) -> None:
        if hop.end not in self._aliases:
            table = self._table(hop.end)
            near, far = _ends(hop)
            pairs = zip(self._plain(hop.start, near), self._plain(hop.end, far), strict=True)
            on = exp.and_(*(exp.EQ(this=a, expression=b) for a, b in pairs), copy=False)
            self._select.join(table, on=on, join_type="left" if is_optional else None, copy=False)

    def _table(self, node: q.JoinedTable) -> exp.Table:
        *folders, name = node.table.path
        alias = name
        while alias in self._aliases.values():
            alias += "_"
        self._aliases[node] = alias
        folder = folders[-1] if folders else None
        table = exp.table_(name, db=folder, quoted=True)
        return table if alias == name else table.as_(alias, quoted=True, copy=False)  # type: ignore[return-value]

    def _filter(self, query: q.Query) -> list[Sql]:
        where = self._conjuncts(
            query.where.parts if isinstance(query.where, q.And) else [query.where]
        )
        if query.limit and query.order_by:  # an empty cell or group is never the top one
            key = query.order_by[0].key
            keys = query.group_by[:1] if q.is_figure(key) else (key,)
            where += (_is_filled(self._columns(term)[0]) for term in keys)
        return where

    def _order(self, query: q.Query) -> None:
        select = self._select
        if query.limit == 1 and query.order_by:
            key = query.order_by[0].key
            best = _Select(self._values).best(query)
            is_best = exp.EQ(this=self._term(key), expression=best.subquery(copy=False))
            (select.having if q.is_figure(key) else select.where)(is_best, copy=False)
            return
        for order in query.order_by:
            key = self._term(order.key)
            select.order_by(
                exp.Ordered(this=key, desc=order.is_descending, nulls_first=False), copy=False
            )
        if query.limit:
            select.limit(query.limit, copy=False)
        if query.offset:
            select.offset(query.offset, copy=False)

    def _top_groups(self, order: q.Order) -> exp.Select:
        """The groups that tie for first place, from one pass over the rows."""
        shown = [exp.column(f"c{at}") for at in range(len(self._select.expressions))]
        best = (exp.Max if order.is_descending else exp.Min)(this=self._term(order.key))
        is_best = exp.EQ(this=self._term(order.key), expression=exp.Window(this=best, over="OVER"))
        groups = _named(self._select.select(is_best, copy=False)).subquery("ranked", copy=False)
        return exp.select(*shown).from_(groups, copy=False).where(f"c{len(shown)}", copy=False)

    def best(self, query: q.Query) -> exp.Select:
        """The sort key of the one row that a limit of 1 keeps."""
        outputs = (query.order_by[0].key, *query.outputs)
        select = self.build(replace(query, outputs=outputs, limit=2, is_distinct=False))
        select.set("expressions", select.expressions[:1])
        return select.limit(1, copy=False)

    def _count_once(self, query: q.Query, shown: list[Any]) -> None:
        """Where a join repeats the rows that are added up, work from the distinct ones."""
        figures = [p for p in q.parts_of(shown) if isinstance(p, q.Aggregate)]
        added = [f for f in figures if f.function not in ("min", "max", "count_distinct")]
        nodes = {self._grain(figure) for figure in added if not _is_row(figure.of)}
        if all(map(self._is_grain, nodes)):
            return
        (node, *others), rows = nodes, self._select
        read = [*query.group_by, *q.fields_of(shown)]
        apart = [f for f in q.fields_of(figures) if not node.determines(f.node)]
        if others or apart or any(isinstance(part, q.Share) for part in q.parts_of(shown)):
            raise QueryError("Those figures are about different rows. Ask for one at a time.")
        for field in dict.fromkeys([q.Field(node), *read]):
            columns, first = self._columns(field), len(rows.expressions)
            rows.select(*columns, copy=False)
            self._inner[field] = [exp.column(f"c{first + at}") for at in range(len(columns))]
        self._select = exp.Select().from_(_named(rows.distinct()).subquery("rows"), copy=False)

    def _grain(self, figure: q.Aggregate) -> q.JoinedTable:
        nodes = [field.node for field in q.fields_of(figure)]
        return max(nodes, key=lambda node: sum(map(node.determines, nodes)))

    def _is_grain(self, node: q.JoinedTable) -> bool:
        return all(map(node.determines, self._aliases))

    # Conditions

    def _conjuncts(self, conditions: Iterable[q.Condition]) -> list[Sql]:
        """Those that lie beyond the same key are about one row there, so they share a subquery."""
        beyond: dict[q.JoinStep, list[q.Condition]] = {}
        here = []
        for condition in conditions:
            if hop := self._exit(condition):
                beyond.setdefault(hop, []).append(condition)
            else:
                here.append(self._condition(condition))
        return here + [self._exists(hop, within) for hop, within in beyond.items()]

    def _exit(self, condition: q.Condition) -> q.JoinStep | None:
        """The key by which all of a condition's nodes are reached, if none is in the FROM."""
        exits = {self._first_hop(field.node) for field in q.fields_of(condition)}
        return exits.pop() if len(exits) == 1 else None

    def _first_hop(self, node: q.JoinedTable) -> q.JoinStep | None:
        hops = next(iter(self._aliases)).hops(node)
        return next((hop for hop in hops if hop.end not in self._aliases), None)

    def _exists(self, hop: q.JoinStep, conditions: list[q.Condition]) -> Sql:
        near, far = _ends(hop)
        inner = _Select(self._values)
        inner._open([hop.end])
        inner._select.select(*inner._plain(hop.end, far), copy=False)
        if where := inner._conjuncts(c for c in conditions if c != q.Filled(q.Field(hop.end))):
            inner._select.where(*where, copy=False)
        return _among(self._plain(hop.start, near), inner._select)

    def _condition(self, condition: q.Condition) -> Sql:
        match condition:
            case q.And(parts):
                return exp.and_(*self._conjuncts(parts) or [exp.true()], copy=False)
            case q.Or(parts):
                return exp.paren(exp.or_(*(self._conjuncts([p])[0] for p in parts)), copy=False)
            case q.Not(part):  # NOT alone would drop the rows for which it is unknown
                return exp.Case().when(self._conjuncts([part])[0], exp.false()).else_(exp.true())
            case q.Compare():
                for field in q.fields_of(condition):
                    self._reach(field.node)
                return self._compare(condition)
            case q.Beside():
                raise QueryError("The rows of a database, or of several tables, have no order.")
        return self._test(condition)

    def _reach(self, node: q.JoinedTable) -> None:
        while hop := self._first_hop(node):
            self._join(hop)

    def _test(self, test: q.OneOf | q.Matches | q.Filled) -> Sql:
        if test == q.Filled(q.Field(test.field.node)):
            return exp.true()
        columns = self._columns(test.field)
        if isinstance(test, q.Matches):
            text = test.text.lower().replace("!", "!!").replace("%", "!%").replace("_", "!_")
            pattern = "%" * (test.how != "starts") + text + "%" * (test.how != "ends")
            cell = exp.Lower(this=exp.cast(columns[0], "text"))
            like = exp.Like(this=cell, expression=self._bound(pattern))
            return exp.Escape(this=like, expression=exp.Literal.string("!"))
        if isinstance(test, q.Filled):
            return columns[0].is_(exp.null()) if test.is_negated else _is_filled(columns[0])
        if isinstance(test.values, q.Query):
            among = _among(columns, _Select(self._values).build(test.values))
        else:
            among = exp.In(this=columns[0], expressions=[*map(self._bound, test.values)])
        if not test.is_negated:
            return among
        is_other = exp.Case().when(among, exp.false()).else_(exp.true())
        return exp.and_(_is_filled(self._columns(test.field)[0]), is_other, copy=False)

    def _compare(self, test: q.Compare) -> Sql:
        left, operator, right = test.left, test.operator, test.right
        if isinstance(left, q.Field) and left.part == "year" and right in range(1, 9999):
            year = int(right)  # type: ignore[arg-type]
            return self._within(
                replace(left, part=""), operator, date(year, 1, 1), date(year + 1, 1, 1)
            )
        if isinstance(right, date) and not isinstance(right, datetime) and right < date.max:
            return self._within(left, operator, right, right + timedelta(1))
        other = (
            self._for_each(right) if isinstance(right, q.Query) and right.per else self._term(right)
        )
        return _OPERATORS[operator](this=self._term(left), expression=other)

    def _within(self, term: q.Term, operator: str, first: date, beyond: date) -> Sql:
        """A comparison with a stretch of days, which an index can serve."""
        if operator in ("eq", "ne"):
            tests = (self._within(term, way, first, beyond) for way in ("ge", "le"))
            inside = exp.paren(exp.and_(*tests, copy=False), copy=False)
            return inside if operator == "eq" else exp.not_(inside, copy=False)
        kind = exp.GTE if operator in ("gt", "ge") else exp.LT
        day = beyond if operator in ("gt", "le") else first
        return kind(this=self._term(term), expression=self._bound(day))

    def _for_each(self, query: q.Query) -> Sql:
        """Each row's own group's figure, from a join with the figures of all groups."""
        grouped = replace(query, outputs=(*query.outputs, *query.per), group_by=query.per, per=())
        name = f"group{len(self._select.args.get('joins', ()))}"
        for field in query.per:
            self._reach(field.node)
        keys = [column for field in query.per for column in self._columns(field)]
        on = (exp.EQ(this=k, expression=exp.column(f"c{n}", name)) for n, k in enumerate(keys, 1))
        rows = _named(_Select(self._values).build(grouped)).subquery(name)
        self._select.join(rows, on=exp.and_(*on), join_type="left", copy=False)
        return exp.column("c0", name)

    # Terms

    def _term(self, term: q.Term) -> Sql:
        match term:
            case q.Field():
                return self._columns(term)[0]
            case q.Query():
                return _Select(self._values).build(term).subquery(copy=False)
            case q.Arithmetic(operation, left, right):
                return self._arithmetic(operation, left, right)
            case q.Aggregate():
                return self._aggregate(term)
            case q.Share(figure, None):
                whole = exp.Window(this=exp.Sum(this=self._aggregate(figure)), over="OVER")
                return _percent(self._aggregate(figure), whole)
            case q.Share(figure, meeting):
                return _percent(self._aggregate(figure, meeting), self._aggregate(figure))
        return self._bound(term)

    def _aggregate(self, figure: q.Aggregate, meeting: q.Condition | None = None) -> Sql:
        is_distinct = figure.function == "count_distinct"
        if _is_row(figure.of) and self._is_grain(self._grain(figure)):
            cells, is_distinct = [exp.Literal.number(1)], False
        else:
            cells, is_distinct = self._columns(figure.of), is_distinct or _is_row(figure.of)
        cell: Sql = cells[0]
        for more in cells[1:]:
            texts = exp.cast(cell, "text"), exp.Literal.string("|"), exp.cast(more, "text")
            cell = exp.DPipe(
                this=exp.DPipe(this=texts[0], expression=texts[1]), expression=texts[2]
            )
        if meeting is not None:
            cell = exp.Case().when(self._conjuncts([meeting])[0], cell)
        if is_distinct:
            return exp.Count(this=exp.Distinct(expressions=[cell]))
        return _FUNCTIONS[figure.function](this=cell)

    def _arithmetic(self, operation: str, left: q.Term, right: q.Term) -> Sql:
        one, other = self._term(left), self._term(right)
        if operation == "product":
            return exp.paren(exp.Mul(this=one, expression=other), copy=False)
        if operation in ("ratio", "percent"):
            return _percent(one, other, 100 if operation == "percent" else 1)
        difference = exp.paren(exp.Sub(this=one, expression=other), copy=False)
        if operation == "change":
            return _percent(difference, self._term(right))
        return exp.Abs(this=difference) if operation == "gap" else difference

    def _columns(self, term: q.Term) -> list[Sql]:
        """One column, but for a row whose key has several."""
        if not isinstance(term, q.Field):
            return [self._term(term)]
        if term in self._inner:
            return [column.copy() for column in self._inner[term]]
        table = term.node.table
        if term.column == q.ROW:
            return self._quoted(term.node, _identity(table))
        column = table.sample.column(term.column)
        view = column.view if table.is_held else None
        is_read = view is not None and bool(term.part or view.kind.is_temporal)
        (cell,) = self._plain(term.node, [term.column], is_read=is_read)
        if term.part == "number":
            return [cell if is_read else _number(cell, table, column.kind)]
        return [_date_part(cell, term.part, table.source.dialect) if term.part else cell]

    def _plain(
        self, node: q.JoinedTable, columns: Iterable[str], *, is_read: bool = False
    ) -> list[Sql]:
        """These columns of a table or, with ``is_read``, their views."""
        if node.table.is_held:
            names = sql_names(node.table.sample)
            columns = [names[column, is_read] for column in columns]
        return self._quoted(node, columns)

    def _quoted(self, node: q.JoinedTable, names: Iterable[str]) -> list[Sql]:
        return [exp.column(name, self._aliases[node], quoted=True) for name in names]

    def _bound(self, value: Cell) -> Sql:
        name = f"v{len(self._values)}"
        self._values[name] = value
        return exp.Placeholder(this=name)


def _identity(table: TableSchema) -> Sequence[str]:
    has_rowid = table.source.dialect in _HAVE_ROWID and not table.is_view
    if table.is_held or (has_rowid and not table.primary_key):
        return ("rowid",)
    if not table.primary_key:
        raise QueryError(f"{table.name} has no primary key, so its rows cannot be told apart.")
    return table.primary_key


def _is_top_group(query: q.Query) -> bool:
    is_first = query.limit == 1 and not query.offset and bool(query.group_by and query.order_by)
    return is_first and isinstance(query.order_by[0].key, q.Aggregate)


def _is_row(term: q.Term) -> bool:
    return isinstance(term, q.Field) and term.column == q.ROW


def _ends(hop: q.JoinStep) -> tuple[Sequence[str], Sequence[str]]:
    key = hop.key
    return (key.columns, key.parent_columns) if hop.to_parent else (key.parent_columns, key.columns)


def _among(columns: list[Sql], select: exp.Select) -> Sql:
    cell = columns[0] if len(columns) == 1 else exp.Tuple(expressions=columns)
    return exp.In(this=cell, query=select.subquery(copy=False))


def _is_filled(column: Sql) -> Sql:
    return exp.Not(this=exp.Is(this=column, expression=exp.null()))


def _named(select: exp.Select) -> exp.Select:
    select.set("expressions", [c.as_(f"c{at}") for at, c in enumerate(select.expressions)])
    return select


def _percent(part: Sql, whole: Sql, scale: int = 100) -> Sql:
    zero = exp.Literal.number(0)
    filled = exp.cast(exp.Coalesce(this=part, expressions=[zero]), "double")
    scaled = exp.Mul(this=exp.Literal.number(scale), expression=filled)
    divisor = exp.Nullif(this=whole, expression=zero.copy())
    return exp.paren(exp.Div(this=scaled, expression=divisor), copy=False)


def _number(cell: Sql, table: TableSchema, kind: Kind) -> Sql:
    if not table.is_held or kind is not Kind.TEXT:
        return exp.cast(cell, "double")
    bare = exp.func("replace", cell, exp.Literal.string(","), exp.Literal.string(""))
    first = exp.Anonymous(
        this="regexp_extract", expressions=[bare, exp.Literal.string(r"-?\d+\.?\d*")]
    )
    return exp.TryCast(this=first, to=exp.DataType.build("double"))


def _date_part(cell: Sql, part: str, dialect: str) -> Sql:
    if dialect != "sqlite" and part != "year_month":
        unit = exp.var("ISODOW" if part == "weekday" else part.upper())
        return exp.cast(exp.Extract(this=unit, expression=cell), "int")
    code = _FORMATS.get(part, "%w" if part == "weekday" else "%m")
    number = exp.cast(exp.TimeToStr(this=cell, format=exp.Literal.string(code)), "int")
    if part == "weekday":  # SQLite counts from Sunday
        return exp.paren((number + 6) % 7 + 1)
    return exp.cast((number + 2) / 3, "int") if part == "quarter" else number
