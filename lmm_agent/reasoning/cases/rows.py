"""A row of a table as the case to which a policy is applied."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import TYPE_CHECKING, NamedTuple

from lmm_agent.language.units import unit_named, unit_words
from lmm_agent.logic import forms as f
from lmm_agent.logic.clauses import Derivation
from lmm_agent.logic.forms import Form
from lmm_agent.reasoning.amounts import amount_of
from lmm_agent.reasoning.cases.gists import AGE, Figure, as_age
from lmm_agent.reasoning.cases.matching import CaseFacts, Said
from lmm_agent.reasoning.constants import wording
from lmm_agent.reasoning.statements import Statement
from lmm_agent.semantics.word_classes import lemma_of

if TYPE_CHECKING:
    from lmm_agent.tables.catalogue import Catalogue, TableSchema
    from lmm_agent.tables.column import Column
    from lmm_agent.tables.table import Table

MAX_CHOICES = 50
"""A cell rules out the other values of its column, if there are no more than this."""


class NamedRow(NamedTuple):
    """The row at ``place`` of a ``table``, which is that of ``whole`` or was fetched from it."""

    table: Table
    place: int
    subject: Form
    whole: TableSchema


class DatabaseNeededError(Exception):
    """The row that a question names can be had only from a database."""


@dataclass(frozen=True, slots=True)
class NamedRows:
    """The rows of a catalogue by their names. A database is asked only if it ``may_connect``."""

    catalogue: Catalogue
    may_connect: bool = False

    def may_have(self, subject: Form | None) -> bool:
        tables = self.catalogue.tables if isinstance(subject, f.Entity) else ()
        return any(_naming(table, wording(subject)) for table in tables)

    def named(self, subject: Form) -> NamedRow | None:
        """The one row with a cell that is this name."""
        name, found = wording(subject), list[NamedRow]()
        for schema in self.catalogue.tables:
            if not (columns := _naming(schema, name)):
                continue
            table = schema.sample if schema.is_held else self._fetched(schema, columns, name)
            if table is None:
                return None
            places = {
                int(place)
                for column in table.columns
                if name in column.labels
                for place in (column.values == column.labels.index(name)).nonzero()[0][:2]
            }
            found += (NamedRow(table, place, subject, schema) for place in places)
        return found[0] if len(found) == 1 else None

    def _fetched(self, schema: TableSchema, columns: Sequence[str], name: str) -> Table | None:
        """Two rows at most, as they are now: the sample may be out of date."""
        if not self.may_connect:
            raise DatabaseNeededError
        from lmm_agent.tables import query as q
        from lmm_agent.tables.engine.errors import QueryError
        from lmm_agent.tables.running import in_sql
        from lmm_agent.tables.table import Table

        node, header = q.JoinedTable(schema), schema.sample.header
        where = q.Or(tuple(q.OneOf(q.Field(node, column), (name,)) for column in columns))
        try:
            found = in_sql(q.Query(tuple(q.Field(node, c) for c in header), where, limit=2)).table
        except QueryError:
            return None
        cells = (replace(c, name=own) for c, own in zip(found.columns, header, strict=True))
        return Table.from_columns(cells, name=schema.name)


def _naming(table: TableSchema, name: str) -> list[str]:
    """The columns that have this text, or may."""
    return [
        column.name
        for column in table.sample.columns
        if column.name in table.partial
        or name in column.labels
        or name in table.values.get(column.name, ())
    ]


def tell_row(case: CaseFacts, row: NamedRow) -> None:
    """Each cell is a premise, but for one that is empty or in doubt."""
    name, kind = wording(row.subject), _words(row.table.name)
    case.said.append(Said(kind, True, _premise(case, f"{name} is in {row.table.name}")))
    for column in row.table.columns:
        is_unsure = column.problem or (column.unsure is not None and column.unsure[row.place])
        (cell,) = column.plain(slice(row.place, row.place + 1))
        if cell is not None and not is_unsure:
            text = f"In {row.table.name}, the {column.name} of {name} is {cell}"
            labels = row.whole.sample.column(column.name).labels
            choices = (*labels, *row.whole.values.get(column.name, ()))
            _tell_cell(case, column, cell, choices, _premise(case, text))


def _premise(case: CaseFacts, text: str) -> Derivation:
    return case.infer(text, Statement(text))


def _words(text: str) -> frozenset[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", text).lower()
    return frozenset(lemma_of(word, "noun") for word in re.findall(r"[\w-]+", spaced)) - {
        "is",
        "has",
        "of",
    }


def _tell_cell(
    case: CaseFacts, column: Column, cell: object, choices: Sequence[str], ground: Derivation
) -> None:
    header = _words(column.name)
    if isinstance(cell, bool) or str(cell).lower() in ("yes", "no"):
        case.said.append(Said(header, cell is True or str(cell).lower() == "yes", ground))
    elif isinstance(cell, str):
        case.said.append(Said(header | _words(cell), True, ground))
        others = choices if len(choices) <= MAX_CHOICES else ()
        case.said += (Said(w, False, ground) for w in map(_words, others) if w - _words(cell))
    elif value := _value(column, cell, header):
        amount = amount_of(value)
        assert amount is not None
        figure = Figure(amount, value.text, value, anchors=header, is_labelled=True)
        case.figures.append((as_age(figure) if AGE in header else figure, ground))


def _value(column: Column, cell: object, header: frozenset[str]) -> f.Value | None:
    if isinstance(cell, date):
        day = cell.date() if isinstance(cell, datetime) else cell
        return f.Value(day, day.isoformat(), "days", high=day)
    if not isinstance(cell, int | float) or not math.isfinite(cell):
        return None
    named = (unit_words().get(word) or unit_words().get(f"{word}s") for word in sorted(header))
    unit = (
        "percent"
        if column.unit == "%"
        else unit_named(column.unit) or next(filter(None, named), "")
    )
    return f.Value(
        cell, f"{cell:,} {column.unit or (f'{unit}s' if unit else '')}".strip(), unit=unit
    )
