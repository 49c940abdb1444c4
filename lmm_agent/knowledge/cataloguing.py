"""The catalogue of all that has been ingested, made anew only when some of it has changed."""

from __future__ import annotations

import json
import threading
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from lmm_agent.knowledge.report import IngestReport
from lmm_agent.knowledge.table_store import TableSet, TableStore
from lmm_agent.storage.database import Database

if TYPE_CHECKING:
    from lmm_agent.tables.catalogue import Catalogue
    from lmm_agent.tables.sources.connector import Connector
    from lmm_agent.tables.table import Table

_CALLERS_KEPT = 128


class Cataloguer:
    """``connectors`` are the ways into servers, by id. They hold credentials, so none is stored."""

    def __init__(self, database: Database, store: TableStore) -> None:
        self.connectors: Mapping[str, Connector] = {}
        self._database, self._store = database, store
        self._lock = threading.Lock()
        self._in_use: list[Connector] = []
        self._made: tuple[object, Catalogue] | None = None
        self._seen: dict[str, tuple[object, Catalogue]] = {}

    def catalogue(self) -> Catalogue:
        with self._lock:
            stated = self._database.query("SELECT child, parent FROM stated_keys ORDER BY child")
            inputs = (*self._store.contents(), self.connectors, stated)
            if self._made is None or self._made[0] != inputs:
                catalogue, self._in_use = _catalogue(*inputs)
                self._made = inputs, catalogue
            return self._made[1]

    def seen_by(self, caller: str) -> Catalogue | None:
        """The catalogue with only that caller's rows, or ``None`` if they may see all of it."""
        if not caller or not (owners := self.owners()):
            return None
        from lmm_agent.tables.ownership.restricting import seen_by

        inputs = self.catalogue(), owners
        with self._lock:
            made = self._seen.pop(caller, None)
        if made is None or made[0] != inputs:
            made = inputs, seen_by(*inputs, caller)
        with self._lock:
            self._seen[caller] = made
            if len(self._seen) > _CALLERS_KEPT:
                del self._seen[next(iter(self._seen))]
        return made[1]

    def owners(self) -> dict[str, str | None]:
        return dict(self._database.query("SELECT name, owner FROM stated_owners"))

    def set_owner(self, table: str, column: str | None) -> None:
        from lmm_agent.tables.ownership.rules import check_owner

        name = check_owner(self.catalogue(), table, column)
        with self._database.transaction() as connection:
            connection.execute("REPLACE INTO stated_owners VALUES (?, ?)", (name, column))

    def close(self) -> None:
        for connector in self._in_use:
            connector.close()

    def set_key(self, child: object, parent: object) -> None:
        from lmm_agent.tables.keys.stated import statement

        own, theirs = statement(self.catalogue(), child, parent)
        with self._database.transaction() as connection:
            connection.execute(
                "REPLACE INTO stated_keys (child, parent) VALUES (?, ?)",
                (json.dumps(own), theirs and json.dumps(theirs)),
            )

    def with_tables(self, report: IngestReport) -> IngestReport:
        """The report, with the tables that its sources gave and their keys."""
        sets = self._store.of((*report.added, *report.unchanged))
        if not (samples := {table for found in sets for table in found.tables}):
            return report
        catalogue = self.catalogue()
        keys = (k for k in catalogue.keys if {k.child.sample, k.parent.sample} & samples)
        names = (table.name for table in catalogue.tables if table.sample in samples)
        return replace(report, tables=tuple(names), keys=tuple(map(str, keys)))


def _catalogue(
    tables: tuple[Table, ...],
    databases: tuple[TableSet, ...],
    connectors: Mapping[str, Connector],
    stated: list[tuple[str, str | None]],
) -> tuple[Catalogue, list[Connector]]:
    from lmm_agent.tables.catalogue import Catalogue
    from lmm_agent.tables.keys.inference import with_inferred_keys
    from lmm_agent.tables.keys.stated import with_stated_keys
    from lmm_agent.tables.sources.held import HeldSource
    from lmm_agent.tables.sources.opening import Reopened

    parts = [with_inferred_keys(Catalogue(HeldSource(tables).tables))]
    used = []
    for id_, _, samples, survey in databases:
        assert survey is not None
        used.append(connectors.get(id_) or Reopened(survey.dialect, survey.location))
        parts.append(survey.catalogue(id_, samples, used[-1]))
    whole = Catalogue(
        tuple(table for part in parts for table in part.tables),
        tuple(key for part in parts for key in part.keys),
    )
    statements = [(tuple(json.loads(a)), tuple(json.loads(b)) if b else None) for a, b in stated]
    return with_stated_keys(whole, statements), used
