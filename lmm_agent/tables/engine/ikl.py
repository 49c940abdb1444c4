"""IKL: from a query's text to a condition, with every name checked against the table.

An unknown column, operator or text value is an error that offers the nearest. So an empty result
always means that the names are right and no row has them together.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime
from itertools import compress, islice
from typing import cast, get_args

from lmm_agent.tables.column import Kind
from lmm_agent.tables.engine import matching
from lmm_agent.tables.engine import workflow as wf
from lmm_agent.tables.engine.dictionary import fold
from lmm_agent.tables.engine.errors import QueryError, unknown
from lmm_agent.tables.engine.facet import Facet
from lmm_agent.tables.engine.ikl_syntax import Atom, Expression, FacetValue, read
from lmm_agent.tables.engine.ikl_writing import token
from lmm_agent.tables.engine.index import FacetIndex, index_of
from lmm_agent.tables.engine.run import run
from lmm_agent.tables.table import Table

_FORMS = {
    "and": "(and QUERY ...)",
    "or": "(or QUERY ...)",
    "not": "(not QUERY)",
    "num": "(num FIELD gt|ge|lt|le|eq|ne VALUE)",
    "empty": "(empty COLUMN)",
    "words": "(words COLUMN TEXT)",
    "rows": "(rows NUMBER ...)",
    "next": "(next QUERY)",
    "previous": "(previous QUERY)",
    "after": "(after QUERY)",
    "before": "(before QUERY)",
}
_SIGNS = {"=": "eq", "==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_SUGGESTED_FROM = 5_000  # comparing spellings is slow, so a large facet is narrowed first


def select(table: Table, text: str) -> Table:
    """The rows that an IKL query selects, in table order. A bad query is a ``QueryError``."""
    return run(table, wf.Workflow(wf.Select(limit=0), parse(table, text))).behind()


def parse(table: Table, text: str) -> wf.Condition:
    """The condition that an IKL query states. A blank query is every row."""
    if not isinstance(text, str):
        raise QueryError(f"An IKL query is text, such as (and a/b c/d), not {text!r}.")
    return _Reader(index_of(table)).all_of(read(text))


def parse_field(table: Table, text: str) -> wf.Field:
    """A column's name as it stands, or a field in IKL such as ``(month ordered)``."""
    index = index_of(table)
    if index.find(text) is None and text.startswith("(") and len(items := read(text)) == 1:
        return _Reader(index).field(items[0])
    return index.column(text).name


class _Reader:
    def __init__(self, index: FacetIndex) -> None:
        self._index = index

    def all_of(self, items: Sequence[Expression]) -> wf.Condition:
        parts = tuple(map(self._condition, items))
        return parts[0] if len(parts) == 1 else wf.And(parts)

    def field(self, item: Expression) -> wf.Field:
        match item:
            case Atom() | FacetValue():
                return self._index.column(_text(item)).name
            case (Atom("number"), Atom() | FacetValue() as column):
                return wf.NumberIn(self._index.column(_text(column)).name)
            case (Atom(part), Atom() | FacetValue() as column) if part in get_args(wf.Part):
                return wf.DatePart(self._index.column(_text(column)).name, cast("wf.Part", part))
        parts = "|".join((*get_args(wf.Part), "number"))
        raise QueryError(f"A field is a column, or ({parts} COLUMN).")

    def _condition(self, item: Expression) -> wf.Condition:
        match item:
            case Atom() | FacetValue():
                return self._token(item)
            case (Atom(head, False), *arguments):
                head = head.lower()
                if head not in _FORMS:
                    raise unknown(f'IKL has no operator "{head}"', head, _FORMS)
                condition = self._form(head, arguments)
                if condition is None:
                    raise QueryError(f'"{head}" is written {_FORMS[head]}.')
                return condition
        return self.all_of(item)

    def _form(self, head: str, arguments: list[Expression]) -> wf.Condition | None:
        match head, arguments:
            case "and", _:
                return self.all_of(arguments)
            case "or", _:
                return wf.Or(tuple(map(self._condition, arguments)))
            case "not", [part]:
                return wf.Not(self._condition(part))
            case "next" | "previous" | "after" | "before", [anchor]:
                return wf.Beside(head, self._condition(anchor))
            case "num", [field, Atom(operator), other]:
                return self._comparison(self.field(field), operator.lower(), other)
            case "empty", [Atom() | FacetValue() as column]:
                return wf.Empty(self._index.column(_text(column)).name)
            case "words", [Atom() | FacetValue() as column, Atom() | FacetValue() as text]:
                return wf.Matches(self._index.column(_text(column)).name, "words", _text(text))
            case "rows", _:
                places = [_literal(item) for item in arguments if isinstance(item, Atom)]
                whole = tuple(place for place in places if isinstance(place, int))
                return wf.At(whole) if len(whole) == len(arguments) else None
        return None

    def _comparison(self, field: wf.Field, word: str, other: Expression) -> wf.Compare | None:
        operator = cast("wf.Operator", _SIGNS.get(word, word))
        if operator not in get_args(wf.Operator):
            return None
        match other:
            case (Atom("cell"), source):
                return wf.Compare(field, operator, wf.Cell(self.field(source)))
            case Atom() | FacetValue():
                value = _literal(other)
                if operator in ("eq", "ne") and isinstance(value, str):
                    _require_known(self._index.facet(field), value)
                return wf.Compare(field, operator, value)
        return None

    def _token(self, item: Atom | FacetValue) -> wf.Condition:
        readings = list(_readings(item))
        if not readings:
            raise self._lone_word(_text(item))
        name, value = next((r for r in readings if self._index.find(r[0].text)), readings[0])
        if name.is_wild and not self._index.find(name.text):
            return self._in_any_facet(name, value)
        facet = self._index.facet(name.text)
        if value.is_wild:
            return wf.Like(facet.name, value.pattern)
        _require_known(facet, value.text)
        return wf.OneOf(facet.name, (value.text,))

    def _in_any_facet(self, name: Atom, value: Atom) -> wf.Condition:
        fits = matching.wildcard(name.pattern)
        facets = [f for f in self._text_facets() if fits(fold(f.name))]
        if not facets:
            raise QueryError(f'No text column of {self._index.name} fits "{name.text}".')
        if not value.is_wild:
            facets = [facet for facet in facets if _holds(facet, value.text)]
            if not facets:
                raise QueryError(f'No column that fits "{name.text}" holds "{value.text}".')
        return wf.Or(tuple(wf.Like(facet.name, value.pattern) for facet in facets))

    def _lone_word(self, text: str) -> QueryError:
        offers = [token(facet.name, text) for facet in self._text_facets() if _holds(facet, text)]
        advice = f"did you mean {' or '.join(offers)}?" if offers else "write it as facet/value."
        return QueryError(f'"{text}" is not a token; {advice}')

    def _text_facets(self) -> list[Facet]:
        usable = (c for c in self._index.columns if c.kind is Kind.TEXT and not c.problem)
        return [self._index.facet(column.name) for column in usable]


def _readings(item: Atom | FacetValue) -> Iterator[tuple[Atom, Atom]]:
    """The ways to cut an atom into a facet and a value, either of which may hold a slash."""
    if isinstance(item, FacetValue):
        yield item.facet, item.value
        if item.facet.quoted or item.value.quoted:
            return
        item = Atom(f"{item.facet.pattern}/{item.value.pattern}")
    pieces = item.pattern.split("/")
    for cut in range(1, min(len(pieces), 10)):
        yield Atom("/".join(pieces[:cut])), Atom("/".join(pieces[cut:]))


def _text(item: Atom | FacetValue) -> str:
    return item.text if isinstance(item, Atom) else f"{item.facet.text}/{item.value.text}"


def _literal(item: Atom | FacetValue) -> wf.Value:
    """A number or a date if it is written as one, outside quotes, and otherwise text."""
    text = _text(item)
    if isinstance(item, Atom) and not item.quoted and any(map(str.isdigit, text)):
        for convert in (int, float, date.fromisoformat, datetime.fromisoformat):
            with suppress(ValueError):
                return cast("wf.Value", convert(text))
    return text


def _holds(facet: Facet, text: str) -> bool:
    return bool(matching.one_of(facet, [text]))


def _require_known(facet: Facet, text: str) -> None:
    if facet.kind is not Kind.TEXT or _holds(facet, text):
        return
    labels = facet.dictionary.labels
    used: Iterator[str] = compress(labels, facet.counts.tolist())
    if len(labels) > _SUGGESTED_FROM:
        start = text[:2].casefold()
        used = (label for label in used if label[:2].casefold() == start)
    raise unknown(f'No value "{text}" in {facet.name}', text, islice(used, _SUGGESTED_FROM))
