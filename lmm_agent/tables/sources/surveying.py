"""Surveying a database: every table and view is sampled, and its keys are checked or inferred."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from lmm_agent.tables.catalogue import Catalogue, ForeignKey, TableSchema
from lmm_agent.tables.engine.errors import QueryError
from lmm_agent.tables.keys.evidence import is_unique
from lmm_agent.tables.keys.inference import with_inferred_keys
from lmm_agent.tables.sources.connector import Connector, DeclaredTable, UnreachableError
from lmm_agent.tables.sources.sampling import sample
from lmm_agent.tables.sources.survey import Survey, Surveyed
from lmm_agent.tables.table import Table


def survey(name: str, location: str, connector: Connector) -> tuple[Survey, list[Table]]:
    """The survey and the samples of the database that is called ``name``, or ``QueryError``."""
    relations = connector.reflect()
    uses = Counter(relation.path[-1].casefold() for relation in relations)
    tables, samples, notes = [], [], []
    for relation in relations:
        path = relation.path
        title = path[-1] if uses[path[-1].casefold()] == 1 else ".".join(path)
        try:
            table, rows = _sampled(connector, relation, title if title.strip() else "table", name)
        except UnreachableError:
            raise
        except QueryError as error:
            notes.append(f"Left out {title}. {error}")
            continue
        tables.append(table)
        samples.append(rows)
    if not tables:
        raise QueryError(
            f"it has no table that can be read. {notes[0]}" if notes else "it is empty"
        )
    found = Survey(connector.dialect, location, tuple(tables), tuple(notes))
    catalogue = found.catalogue(name, samples, connector)
    declared = tuple(dict.fromkeys(_declared_keys(relations, catalogue.tables)))
    return found.with_keys(with_inferred_keys(Catalogue(catalogue.tables, declared))), samples


def _sampled(
    connector: Connector, relation: DeclaredTable, title: str, source: str
) -> tuple[Surveyed, Table]:
    found, is_complete = sample(connector, relation)
    names = {each.field.name for each in found}
    if not names:
        raise QueryError("It has no column that can be read.")
    table = Surveyed(
        relation.path,
        tuple(each.field for each in found),
        relation.primary_key if names.issuperset(relation.primary_key) else (),
        (),
        relation.is_view,
        is_complete,
        {each.field.name: each.texts for each in found if each.texts},
        tuple(each.field.name for each in found if each.texts is None),
    )
    return table, Table.from_columns((each.column for each in found), name=title, source=source)


def _declared_keys(
    relations: Iterable[DeclaredTable], tables: Sequence[TableSchema]
) -> Iterator[ForeignKey]:
    """Those that hold. SQLite takes a key in any case, to what is missing or is not unique."""
    exact = {table.path: table for table in tables}
    folded = {tuple(map(str.casefold, table.path)): table for table in tables}
    for relation in relations:
        for key in relation.references:
            child = exact.get(relation.path)
            parent = exact.get(key.parent) or folded.get(tuple(map(str.casefold, key.parent)))
            if child is None or parent is None:
                continue
            if not key.parent_columns:
                key = replace(key, parent_columns=parent.primary_key)
            own, theirs = _spelt(key.columns, child), _spelt(key.parent_columns, parent)
            if own and len(own) == len(theirs) and is_unique(parent, theirs):
                yield ForeignKey(child, own, parent, theirs, "declared")


def _spelt(names: Sequence[str], table: TableSchema) -> tuple[str, ...]:
    """The names as the table spells them, or none if it lacks one."""
    header = table.sample.header
    known = {name.casefold(): name for name in header}
    spelt = tuple(name if name in header else known.get(name.casefold(), "") for name in names)
    return spelt if all(spelt) else ()
