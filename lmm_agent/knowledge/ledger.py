"""The changes of one ingest: written in batches, and tallied for its report."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from lmm_agent.knowledge.absence import missing_ids
from lmm_agent.knowledge.report import IngestReport, Note
from lmm_agent.knowledge.store import Changes, DocumentRow, DocumentStore, FileRecord
from lmm_agent.knowledge.table_store import TableSet

# A transaction is written when it reaches either size, a cell counting as a character. That keeps
# other writers' waits short, and bounds both memory and the work that an interruption loses.
_BATCH_CHARS = 4_000_000
_BATCH_FILES = 50


class Ledger:
    """The one writer of a store. ``files`` has the records by resolved path, once loaded."""

    def __init__(self, store: DocumentStore) -> None:
        self._store = store
        self.files: dict[str, FileRecord] = {}
        self.owners: dict[str, str] = {}  # the resolved path of the file that has each id
        self._changes = Changes()
        self._chars = 0
        self._before: dict[str, bytes | None] = {}  # the digest of each id met, as first found
        self._after: dict[str, bytes | None] = {}

    @property
    def outdated(self) -> list[str]:
        """Ids whose earlier version is gone, whether removed or replaced."""
        return [id_ for id_, new in self._after.items() if self._before[id_] not in (None, new)]

    def load_files(self) -> None:
        self.files = self._store.files()
        self.owners = {f.id: f.path for f in self.files.values() if f.id}

    def look_up(self, ids: Sequence[str]) -> None:
        """Learn how these ids stand in one query, rather than in one each."""
        if new := [id_ for id_ in ids if id_ not in self._before]:
            self._before |= dict.fromkeys(new) | self._store.digests(new)

    def put(self, row: DocumentRow | TableSet) -> bool:
        """Store a document or tables, unless they are there already. Says whether they are new."""
        if row.id in self._after:
            self.flush()  # the earlier change to this id must not be applied after this one
        self.look_up([row.id])
        is_new = row.digest != self._after.get(row.id, self._before[row.id])
        if is_new and isinstance(row, TableSet):
            self._changes.tables.append(row)
            self._chars += sum(len(table) * len(table.columns) for table in row.tables)
        elif is_new and isinstance(row, DocumentRow):
            self._changes.documents.append(row)
            self._chars += len(row.text)
        self._after[row.id] = row.digest
        return is_new

    def record(self, record: FileRecord, content: DocumentRow | TableSet | None = None) -> None:
        """Store a file's record, with what it gave if it was read."""
        known = self.files.get(record.path)
        if known is not None and known.id != record.id:
            self.forget(known)
        if content is not None:
            self.put(content)
            self.owners[content.id] = record.path
        elif record.id is not None:
            self.look_up([record.id])
            self._after.setdefault(record.id, self._before[record.id])
        if record != known or content is not None:
            self._changes.files.append(record)
        self.files[record.path] = record

    def forget(self, record: FileRecord) -> None:
        """Drop a file's record and what it gave."""
        self._changes.removed_files.append(record.path)
        del self.files[record.path]
        if record.id is not None:
            self.look_up([record.id])
            self._changes.removed_ids.append(record.id)
            self._after[record.id] = None
            del self.owners[record.id]

    def toggle_missing(self, records: Sequence[FileRecord]) -> None:
        """Set aside those that are in use, and bring back those that are set aside."""
        ids = [record.id for record in records if record.id]
        self.look_up(ids)
        self.flush()
        toggled = [replace(record, is_missing=not record.is_missing) for record in records]
        self._store.set_missing(toggled)
        self.files |= {record.path: record for record in toggled}
        self._after |= dict.fromkeys(ids) | self._store.digests(ids)

    def flush_if_full(self) -> None:
        if self._chars >= _BATCH_CHARS or len(self._changes.files) >= _BATCH_FILES:
            self.flush()

    def flush(self) -> None:
        self._store.write(self._changes)
        self._changes, self._chars = Changes(), 0

    def report(self) -> IngestReport:
        """All but what was skipped, which the store does not hear of."""
        outcomes = [(id_, self._before[id_], new) for id_, new in self._after.items()]
        of_documents = self._store.notes(self._after)
        of_tables = self._store.tables.of(self._after)
        return IngestReport(
            added=tuple(id_ for id_, old, new in outcomes if new and new != old),
            unchanged=tuple(id_ for id_, old, new in outcomes if new and new == old),
            removed=tuple(id_ for id_, old, new in outcomes if old and not new),
            missing=missing_ids(self.files.values()),
            notes=(
                *(Note(id_, "", text) for id_, notes in of_documents for text in notes),
                *(Note(s.id, "", text) for s in of_tables if s.survey for text in s.survey.notes),
                *(Note(s.id, t.name, x) for s in of_tables for t in s.tables for x in t.notes),
            ),
        )
