"""What the tables say on a subject. Every figure is the result of a query of the table engine.

The subject is read as a question is, which gives its table, columns and rows. The catalogue is the
caller's own, so no finding rests on a row that ``ask`` would hide.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Literal

from lmm_agent.generation.paragraphs import Claim
from lmm_agent.language import wordlists
from lmm_agent.language.units import dimension_of, unit_named
from lmm_agent.lexicon import Lexicon
from lmm_agent.tables import query as q
from lmm_agent.tables.analysis.periods import panel, partial_ends
from lmm_agent.tables.analysis.rows import StudyQueries
from lmm_agent.tables.analysis.study import Study, Timeline
from lmm_agent.tables.analysis.timelines import is_stock, period_keys
from lmm_agent.tables.catalogue import Catalogue
from lmm_agent.tables.describing import describe_condition, heading
from lmm_agent.tables.engine.errors import QueryError
from lmm_agent.tables.engine.wording import say, spell
from lmm_agent.tables.english.answering import answer
from lmm_agent.tables.english.reading import QuestionReading, read_in_turn
from lmm_agent.tables.english.widening import read_widely
from lmm_agent.tables.linking.facets import LinkableColumn
from lmm_agent.tables.linking.graph import Graph, graph_of
from lmm_agent.tables.running import QueryResult, execute

MOST_GROUPS = 50
"""A column with more different texts names rows, and does not group them."""


def answer_to(question: str, catalogue: Catalogue, lexicon: Lexicon, today: date) -> list[Claim]:
    """The answer that ``ask`` would compute, if there is one."""
    reading = _read(question, catalogue, lexicon, today)
    if not (reading.plan and reading.is_about_table) or not (found := answer(reading)).answered:
        return []
    result, _, remarks = found.text.rpartition("\n")
    read_as = next(step.data["reading"] for step in found.trace if step.kind == "query")
    if found.value is None:
        return [Claim((result or remarks,), basis=remarks)]
    query = reading.plan.query
    form = "answer" if query.limit or not q.is_figure(query.outputs[0]) else "figure_asked"
    return [Claim(_worded(form, figure=read_as.removeprefix("the "), value=result), basis=remarks)]


def findings_on(
    subject: str, catalogue: Catalogue, lexicon: Lexicon, today: date
) -> Iterator[Claim]:
    """Findings, the most telling first. Each is computed only when it is asked for.

    The first says which rows they are about. There are none if the subject was not wholly read.
    """
    graph = graph_of(catalogue, lexicon)
    named = (t for t in catalogue.tables if subject.casefold() in ("", t.name.casefold()))
    if table := next(named, None):
        return _Survey(graph, q.JoinedTable(table), q.And()).findings()
    reading = _read(subject, catalogue, lexicon, today)
    if reading.plan is None:  # a name alone asks for nothing, but it picks rows
        reading = _read(_word("rows_with", subject=subject), catalogue, lexicon, today)
    if reading.plan is None or reading.doubt or reading.relevance.coverage < 1:
        return iter(())
    query = reading.plan.query
    fields = q.fields_of((query.outputs, query.group_by))
    is_unclear = any(rival.query.where != query.where for rival in reading.rivals)
    if not fields or is_unclear or query.limit or query.having:
        return iter(())
    amounts = [field for field in fields if field.column and _facet(graph, field).is_amount]
    node = (amounts or fields)[0].node
    is_whole = len(fields) >= len(node.table.sample.columns)
    asked = () if is_whole else tuple(field for field in fields if field.column)
    sums = (term for term in query.outputs if isinstance(term, q.Aggregate))
    lead = next((t for t in sums if isinstance(t.of, q.Arithmetic) and t.function == "sum"), None)
    return _Survey(graph, node, query.where, asked, lead, reading.notes).findings()


def _read(text: str, catalogue: Catalogue, lexicon: Lexicon, today: date) -> QuestionReading:
    reader = read_widely if any(table.partial for table in catalogue.tables) else read_in_turn
    return reader(text, (), catalogue, lexicon, today)


@dataclass(frozen=True, slots=True)
class _Survey:
    """The rows of ``node`` that meet ``where``. ``asked`` are the columns that were named.

    ``lead`` is a named figure that no one column holds, as sales are price times quantity.
    """

    graph: Graph
    node: q.JoinedTable
    where: q.Condition
    asked: tuple[q.Field, ...] = ()
    lead: q.Aggregate | None = None
    notes: tuple[str, ...] = ()

    def findings(self) -> Iterator[Claim]:
        measures, groups, times = self._columns()
        figures = [*filter(None, [self.lead]), *map(self._figure_of, measures)]
        if not (opening := next(self._opening(figures[:1]), None)):
            return
        yield opening
        for figure in figures[:1]:
            for group in groups[:2]:
                is_asked = group in self.asked
                yield from (replace(c, is_asked=is_asked) for c in self._extremes(figure, group))
            yield from (claim for time in times for claim in self._over_time(figure, time))
            yield from self._range(figure.of)
        yield from (claim for time in times for claim in self._span(time))
        yield from (claim for group in groups for claim in self._commonest(group))
        for at, figure in enumerate(figures):
            if at:
                yield from self._whole(figure)
                yield from self._range(figure.of)
            for group in groups if at else groups[2:]:
                yield from self._extremes(figure, group)

    def _columns(self) -> tuple[list[q.Field], list[q.Field], list[q.Field]]:
        """Amounts, groups and the first time. Columns that were named come first."""
        schema = self.graph.schemas[self.node.table]
        fixed = {field for field in q.fields_of(self.where) if not field.part}
        own = sorted(schema.facets, key=lambda facet: facet is not schema.money)
        asked = [field for field in self.asked if not field.part]
        fields = dict.fromkeys([*asked, *(q.Field(self.node, facet.name) for facet in own)])
        facets = {field: _facet(self.graph, field) for field in fields}
        measures = [
            field
            for field, facet in facets.items()
            if field.node == self.node and facet.is_amount and facet.column.kind.is_numeric
        ]
        groups = [
            field
            for field, facet in facets.items()
            if field in asked or field not in fixed
            if 1 < len(facet.column.labels) <= MOST_GROUPS and not facet.is_time
        ]
        groups.sort(key=lambda field: (field not in asked, facets[field].is_unique))
        times = [f for f, facet in facets.items() if facet.is_time and not facet.is_text]
        return [field for field in measures if field in asked] or measures, groups, times[:1]

    def _figure_of(self, measure: q.Field) -> q.Aggregate:
        facet, schema = _facet(self.graph, measure), self.graph.schemas[self.node.table]
        is_measured = facet.is_a("gauge") or (facet.is_money and _has_physical_unit(facet))
        adds_up = facet.adds_up and not is_measured and not schema.is_running_total(facet)
        if is_stock(facet):  # it adds up within one period only
            fixed = {field.column for field in q.fields_of(self.where)}
            adds_up &= all(time.is_constant or time.name in fixed for time in schema.times[:1])
        return q.Aggregate("sum" if adds_up else "mean", measure)

    def _opening(self, figures: Sequence[q.Aggregate]) -> Iterator[Claim]:
        counted = self._run(q.Aggregate("count", q.Field(self.node)))
        if counted is None or not isinstance(count := counted.value, int) or not count:
            return
        is_scoped = self.where != q.And()
        scope = _word("scope", condition=describe_condition(self.where)) if is_scoped else ""
        slots = {"table": self.node.table.name, "rows": say("word.rows", count), "scope": scope}
        if figures and (found := self._run(*figures)):
            wordings = _worded("opening", figure=_name(figures[0]), value=_cell(found), **slots)
        else:
            found, wordings = counted, _worded("size", are="is" if count == 1 else "are", **slots)
        yield Claim(wordings, basis=" ".join([_basis(found), *self.notes]))

    def _whole(self, figure: q.Aggregate) -> Iterator[Claim]:
        if found := self._run(figure):
            yield self._claim("figure", found, figure=_name(figure), value=_cell(found))

    def _range(self, field: q.Term) -> Iterator[Claim]:
        if not isinstance(field, q.Field):
            return
        found = self._run(*(q.Aggregate(f, field) for f in ("min", "max", "median")))
        if found and (low := _cell(found, 0, 0)) != (high := _cell(found, 0, 1)):
            slots = {"low": low, "high": high, "median": _cell(found, 0, 2)}
            yield self._claim("range", found, column=field.column, **slots)

    def _span(self, time: q.Field) -> Iterator[Claim]:
        found = self._run(q.Aggregate("min", time), q.Aggregate("max", time))
        if found and (low := _cell(found, 0, 0)) != (high := _cell(found, 0, 1)):
            yield self._claim("span", found, column=time.column, low=low, high=high)

    def _extremes(
        self, figure: q.Aggregate, key: q.Field, form: str = "groups", partial: Sequence[str] = ()
    ) -> Iterator[Claim]:
        """The top and bottom groups. One that is tied, nameless or ``partial`` is not told."""
        found = self._run(figure, by=key)
        if found and (top := _sole(found, max)) is not None:
            slots = {"top": _label(found, top), "high": _cell(found, top, 1)}
            if (bottom := _sole(found, min)) is None or _label(found, bottom) in partial:
                form = f"top_of_{form}"
            else:
                slots |= {"bottom": _label(found, bottom), "low": _cell(found, bottom, 1)}
            yield self._claim(form, found, figure=_name(figure), group=key.column, **slots)

    def _commonest(self, key: q.Field) -> Iterator[Claim]:
        found = self._run(q.Aggregate("count", q.Field(self.node)), by=key)
        if found and (top := _sole(found, max)) is not None:
            count: Any = found.table.rows[top][1]
            slots = {"top": _label(found, top), "rows": say("word.rows", count)}
            yield self._claim("commonest", found, group=key.column, count=f"{count:,}", **slots)

    def _over_time(self, figure: q.Aggregate, time: q.Field) -> Iterator[Claim]:
        """Dates go by year only if they cover whole years: part of one would look like a fall."""
        if _facet(self.graph, time).is_date:
            if not (span := self._run(q.Aggregate("min", time), q.Aggregate("max", time))):
                return
            first, last = span.table.rows[0]
            if not (isinstance(first, date) and isinstance(last, date)):
                return
            is_yearly = first.year < last.year and (first.month, last.month) == (1, 12)
            part: Literal["year", "year_month"] = "year" if is_yearly else "year_month"
            time = q.Field(time.node, time.column, part)
        partial = self._partial_periods(figure, time)
        if time.part != "year_month" and not partial and (found := self._run(figure, by=time)):
            rows: Sequence[Any] = found.table.rows
            years = sorted((row[0], at) for at, row in enumerate(rows) if None not in row)
            if len(years) > 1 and rows[start := years[0][1]][1] != rows[end := years[-1][1]][1]:
                slots = {"start": _label(found, start), "first": _cell(found, start, 1)}
                slots |= {"end": _label(found, end), "last": _cell(found, end, 1)}
                yield self._claim("change", found, figure=_name(figure), **slots)
            if len(years) < 3:
                return
        yield from self._extremes(figure, time, "periods", partial)

    def _partial_periods(self, figure: q.Aggregate, time: q.Field) -> list[str]:
        """The first and last period, if the rows cover only part of them."""
        column = replace(time, part="")
        facet = _facet(self.graph, column)
        keys = period_keys(self.graph.schemas[time.node.table], facet, column)
        grain = "month" if time.part == "year_month" else "year"
        line = Timeline(tuple(keys.items()), grain, dates=column if facet.is_date else None)
        study = Study(q.Query((figure,), self.where), timeline=line)
        try:
            series = panel(study, StudyQueries(), grain, (), is_narrowed=False)[()]
        except QueryError:
            return []
        return [spell(series[at].label) for at in partial_ends(series, figure)]

    def _run(self, *outputs: q.Term, by: q.Field | None = None) -> QueryResult | None:
        """None if the engine refuses, as it does a total that would count a row twice."""
        keys = () if by is None else (by,)
        try:
            outcome = execute(q.Query((*keys, *outputs), self.where, group_by=keys))
        except QueryError:
            return None
        return None if outcome.is_empty else outcome

    def _claim(self, form: str, outcome: QueryResult, **slots: str) -> Claim:
        frames = ["{finding}"] if self.where == q.And() else _grammar()["words"]["within"]
        return Claim(_worded(form, frames, **slots), basis=_basis(outcome))


def _sole(outcome: QueryResult, pick: Any) -> int | None:
    """The one named row of several whose figure is the greatest or least."""
    rows = outcome.table.rows
    figures = [row[1] for row in rows if row[1] is not None]
    if len(figures) < 2 or figures.count(best := pick(figures)) > 1:
        return None
    return next((at for at, row in enumerate(rows) if row[1] == best and row[0] is not None), None)


def _cell(outcome: QueryResult, row: int = 0, column: int = 0) -> str:
    table = outcome.table
    return spell(table.rows[row][column], table.columns[column].unit, computed=True)


def _label(outcome: QueryResult, row: int) -> str:
    return spell(outcome.table.rows[row][0])


def _basis(outcome: QueryResult) -> str:
    """The engine's own account: how it read the query, on which rows, and with what doubts."""
    return f"{outcome.table.name}: {outcome.text.splitlines()[-1]}"


def _facet(graph: Graph, field: q.Field) -> LinkableColumn:
    return graph.schemas[field.node.table].by_name[field.column]


def _has_physical_unit(facet: LinkableColumn) -> bool:
    """A "bill length (mm)" is no bill."""
    units = filter(None, (unit_named(word.word) for word in facet.words))
    return any(dimension_of(unit) != "currency" for unit in units)


def _name(figure: q.Aggregate) -> str:
    column = heading(figure.of)
    name = _word(figure.function, column=column)
    first, second, *_ = name.lower().split()
    return _word(f"{figure.function}_of", column=column) if first == second else name


def _worded(form: str, frames: Sequence[str] = ("{finding}",), **slots: str) -> tuple[str, ...]:
    """A sentence for each wording. A name that opens one keeps its case."""
    templates = _grammar()["findings"][form]
    whole = (frame.replace("{finding}", template) for template in templates for frame in frames)
    return tuple(f"{text[0].upper()}{text[1:]}.".format(**slots) for text in whole)


def _word(name: str, **slots: str) -> str:
    template: str = _grammar()["words"][name]
    return template.format(**slots)


def _grammar() -> dict[str, Any]:
    return wordlists.grammar("reports")
