"""``Knowledge``: the documents and tables that agents answer from."""

from __future__ import annotations

import codecs
import os
import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from lmm_agent.core.callers import current_caller
from lmm_agent.core.errors import UsageError
from lmm_agent.knowledge.absence import is_settled, missing_ids
from lmm_agent.knowledge.cataloguing import Cataloguer
from lmm_agent.knowledge.patterns import Exclusions, Patterns
from lmm_agent.knowledge.report import IngestReport
from lmm_agent.knowledge.sources import Source, classify
from lmm_agent.knowledge.store import DocumentStore
from lmm_agent.knowledge.table_store import TableSet, TableStore
from lmm_agent.storage.database import Database
from lmm_agent.storage.home import Home
from lmm_agent.tables.reading.options import Options

if TYPE_CHECKING:
    from lmm_agent.knowledge.derived import DerivedIndex
    from lmm_agent.knowledge.document import Document
    from lmm_agent.knowledge.facets.columns import FacetTable
    from lmm_agent.knowledge.snapshot import Snapshot
    from lmm_agent.tables.catalogue import Catalogue
    from lmm_agent.tables.table import Table

_State = tuple[Home | None, Database, tuple[TableSet, ...]]


class Knowledge:
    """Documents, their search index and tables, kept in the folder ``home`` or else in memory.

    Nothing is opened until it is needed. Any number of threads and agents may share one, and any
    number of processes may share a home. A pickle holds the home's path or, with no home, the
    content. A home that cannot be opened or written raises ``StorageError``.
    """

    _index: DerivedIndex | None
    _facets: tuple[str, FacetTable] | None

    def __init__(self, home: str | os.PathLike[str] | None = None) -> None:
        place = None if home is None else Home.at(home)
        self.__setstate__((place, Database(place), ()))

    def ingest(
        self,
        *sources: Source,
        encoding: str | None = None,
        header_row: int | None = None,
        day_first: bool | None = None,
        decimal: str | None = None,
        exclude: Patterns = (),
        progress: Callable[[int, int, str], object] | None = None,
    ) -> IngestReport:
        """Take in files, folders, archives, URLs, databases, ``Document``s, ``Table``s and frames.

        Only what changed since the last time is read, and what was deleted from a folder is
        dropped. Given any path, or nothing at all, it also stops answering from stored files that
        are missing. A source that cannot be read is skipped with its reason, and the rest goes in.
        ``exclude`` is a pattern or a list of them, written as in a ``.gitignore``.
        ``encoding`` is for text that is not UTF-8, UTF-16 or Windows-1252. It, ``header_row``,
        ``day_first`` and ``decimal`` apply to every file, and are those of ``Table.read``.
        ``progress(done, total, source)`` is called after each file, URL, document and table.
        """
        classified = [classify(source) for source in sources]
        codec = None if encoding is None else _codec_name(encoding)
        options = Options(
            encoding=codec, header_row=header_row, day_first=day_first, decimal=decimal
        )
        exclusions = Exclusions(exclude)
        if progress is not None and not callable(progress):
            raise UsageError("progress must be a function that takes (done, total, source).")
        # With nothing to write, neither open the index nor wait for another writer.
        if not sources and is_settled(files := self._store.files().values()):
            return IngestReport(missing=missing_ids(files))
        from lmm_agent.knowledge.ingest import Ingest

        index = self._open_index()
        with index.writing():
            ingest = Ingest(self._store, self._home, options, exclusions)
            report = ingest.run(classified, progress)
            self._cataloguer.connectors = {**self._cataloguer.connectors, **ingest.connectors}
            index.update(report.added, ingest.ledger.outdated)
        return self._cataloguer.with_tables(report)

    def set_key(self, column: str | Sequence[str], parent: str | Sequence[str] | None) -> None:
        """State that ``column``, as "table.column", refers to ``parent``, or with None to nothing.

        ``parent`` is a column, or a table for its primary key. A key of several columns is a list.
        This overrules what was declared or inferred, and is kept. A key that the rows speak
        against raises ``UsageError``.
        """
        self._cataloguer.set_key(column, parent)

    def set_owner(self, table: str, column: str | None) -> None:
        """State that ``column`` says whose each row is. A caller then sees only their own rows.

        The same goes for the table that the column refers to, and for any table that refers to
        such a one, unless its ``column`` is set to ``None``. The local user sees all. This is kept.
        """
        self._cataloguer.set_owner(table, column)

    def snapshot(self) -> Snapshot:
        """An unchanging view of all that has been ingested, by anyone who shares the home.

        An ingest that is still under way is not waited for, and is never seen in part.
        """
        return (self._index or self._open_index()).snapshot()

    async def snapshot_async(self) -> Snapshot:
        """``snapshot`` for an event loop, which runs on while an index is opened or rebuilt."""
        if self._index and (at_hand := self._index.snapshot_at_hand()) is not None:
            return at_hand
        from anyio.to_thread import run_sync

        return await run_sync(self.snapshot, abandon_on_cancel=True)

    def has_documents(self) -> bool:
        """Whether any document has been ingested. The index is not opened for this."""
        return self._store.has_documents()

    def has_tables(self) -> bool:
        """Whether any table or database has been ingested."""
        return any(self._store.tables.contents())

    def document_ids(self) -> list[str]:
        """The id of every document, in order."""
        return sorted(self._store.ids())

    def document(self, source: str) -> Document | None:
        """The document with this id, if there is one."""
        return next(self._store.documents([source]), None)

    def facets(self) -> FacetTable:
        """The folders, type, dates and front matter of each document."""
        from lmm_agent.knowledge.facets.columns import facets_in

        revision, known = self._store.revision(), self._facets
        if known is None or known[0] != revision:
            known = self._facets = revision, facets_in(self._store)
        return known[1]

    def tables(self) -> tuple[Table, ...]:
        """The tables that are held, by name and then by source. Databases keep their own.

        While a caller is being served, these and the ``catalogue`` have only that caller's rows.
        """
        if (seen := self._cataloguer.seen_by(current_caller())) is not None:
            return tuple(table.sample for table in seen.tables if table.is_held)
        return self._store.tables.tables()

    def digest(self, topic: str) -> str:
        """Of the "documents" or the "tables": the same in any process that holds the same."""
        return self._store.digest(topic)

    def in_memory(self) -> Knowledge:
        """A copy with no home, which nothing that happens to this one or to its files changes."""
        index = self._open_index()
        with index.writing():
            self.tables()  # loads them, for the copy to hold
            copy, database = Knowledge(), self._database.in_memory()
            copy.__setstate__((None, database, self._store.tables.held))
            copy._cataloguer.connectors = self._cataloguer.connectors
            copy._store.drop_kept_copies()
            copy._index = index.in_memory(copy._store)
        return copy

    def catalogue(self) -> Catalogue:
        """The tables that can be asked about, with their keys. One object until they change."""
        return self._cataloguer.seen_by(current_caller()) or self._cataloguer.catalogue()

    def close(self) -> None:
        """Let go of files and connections. Nothing is lost, and the next use opens them again."""
        self._cataloguer.close()
        if self._home is not None:
            self._index = None
            self._database.close()

    def __repr__(self) -> str:
        return "Knowledge()" if self._home is None else f"Knowledge({str(self._home.folder)!r})"

    def __getstate__(self) -> _State:
        return self._home, self._database, () if self._home else self._store.tables.held

    def __setstate__(self, state: _State) -> None:
        self._home, self._database, held = state
        tables = TableStore(self._database, is_home=self._home is not None, held=held)
        self._store = DocumentStore(self._database, tables)
        self._cataloguer = Cataloguer(self._database, tables)
        self._facets = None
        self._opening = threading.Lock()
        self._index = None

    def _open_index(self) -> DerivedIndex:
        from lmm_agent.knowledge.derived import DerivedIndex

        with self._opening:
            self._index = index = self._index or DerivedIndex(self._store, self._home)
            return index


def _codec_name(encoding: str) -> str:
    """One spelling for each encoding, so that "latin1" after "Latin-1" reads nothing again."""
    try:
        "".encode(encoding)  # refuses codecs that are not for text, such as "hex"
        return codecs.lookup(encoding).name
    except (LookupError, TypeError, ValueError):
        raise UsageError(
            f'There is no text encoding {encoding!r}. Give a name such as "utf-8" or "shift_jis".'
        ) from None
