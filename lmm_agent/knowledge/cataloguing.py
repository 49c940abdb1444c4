"""The catalogue of all that has been ingested, made anew only when some of it has changed."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

from lmm_agent.knowledge.table_store import TableSet, TableStore

if TYPE_CHECKING:
    from lmm_agent.tables.catalogue import Catalogue
    from lmm_agent.tables.table import Table


class Cataloguer:
    def __init__(self, store: TableStore) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._made: tuple[object, Catalogue] | None = None

    def catalogue(self) -> Catalogue:
        with self._lock:
            contents = self._store.contents()
            if self._made is None or self._made[0] != contents:
                self._made = contents, self._make(*contents)
            return self._made[1]

    def _make(self, tables: tuple[Table, ...], databases: tuple[TableSet, ...]) -> Catalogue:
        from lmm_agent.tables.catalogue import Catalogue
        from lmm_agent.tables.keys.inference import with_inferred_keys
        from lmm_agent.tables.sources.held import HeldSource
        from lmm_agent.tables.sources.opening import Reopened

        parts = [with_inferred_keys(Catalogue(HeldSource(tables).tables))]
        for id_, _, samples, survey in databases:
            assert survey is not None
            parts.append(survey.catalogue(id_, samples, Reopened(survey.dialect, survey.location)))
        return Catalogue(
            tuple(table for part in parts for table in part.tables),
            tuple(key for part in parts for key in part.keys),
        )
