"""One ingest: bring the store in line with some sources, and say what changed."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from lmm_agent.core.errors import ReadError
from lmm_agent.knowledge import readers
from lmm_agent.knowledge.document import Document
from lmm_agent.knowledge.files import SUFFIXES, examine, was_deleted
from lmm_agent.knowledge.report import UNSUPPORTED, IngestReport, Note, Skipped
from lmm_agent.knowledge.sources import Place, Url, find_files, leads_to, printable
from lmm_agent.knowledge.store import Changes, DocumentRow, DocumentStore, FileRecord
from lmm_agent.knowledge.table_store import TableSet
from lmm_agent.storage.home import Home
from lmm_agent.tables.reading.options import Options

Given = Document | TableSet

# A transaction is written when it reaches either size, a cell counting as a character. That keeps
# other writers' waits short, and bounds both memory and the work that an interruption loses.
_BATCH_CHARS = 4_000_000
_BATCH_FILES = 50

_SAME_TABLE = "a later table has the same name or, with no name, the same header; name them apart"


class Ingest:
    """The state of one ingest. The caller holds the writer's lock for as long as it lives."""

    def __init__(self, store: DocumentStore, home: Home | None, options: Options) -> None:
        self._store = store
        self._home = home
        self._options = options
        self._files: dict[str, FileRecord] = {}  # by resolved path
        self._owners: dict[str, str] = {}  # the resolved path of the file that has each id
        self._changes = Changes()
        self._chars = 0
        self._before: dict[str, bytes | None] = {}  # the digest of each id met, as first found
        self._after: dict[str, bytes | None] = {}
        self._skipped: list[Skipped] = []

    def run(
        self,
        sources: Sequence[Given | Url | Place],
        progress: Callable[[int, int, str], object] | None,
    ) -> IngestReport:
        """Store the sources. Files go first, then URLs, then documents and tables."""
        roots = [source for source in sources if isinstance(source, Place)]
        if roots:
            self._files = self._store.files()
            self._owners = {f.id: f.path for f in self._files.values() if f.id}
        files = self._find(roots)
        self._drop_deleted(roots, files)
        urls = dict.fromkeys(source for source in sources if isinstance(source, Url))
        given = self._distinct([source for source in sources if isinstance(source, Given)])
        self._look_up([source.id for source in given])
        work: list[Given | Url | Place] = [*files, *urls, *given]
        for done, source in enumerate(work, start=1):
            name = self._take(source)
            if self._chars >= _BATCH_CHARS or len(self._changes.files) >= _BATCH_FILES:
                self._flush()
            if progress is not None:
                progress(done, len(work), name)
        self._flush()
        return self._report()

    @property
    def outdated(self) -> list[str]:
        """Ids whose earlier version is gone, whether removed or replaced."""
        return [id_ for id_, new in self._after.items() if self._before[id_] not in (None, new)]

    def _find(self, roots: list[Place]) -> list[Place]:
        found, self._skipped = find_files(roots, self._home.owns if self._home else lambda _: False)
        files = []
        for file in found:
            known = str(file.path) in self._files
            if file.named or known or file.route.suffix.lower() in SUFFIXES:
                files.append(file)
            else:
                self._skipped.append(Skipped(printable(file.spelled), UNSUPPORTED))
        return files

    def _drop_deleted(self, roots: list[Place], files: list[Place]) -> None:
        for path in sorted(self._files.keys() - {str(file.path) for file in files}):
            record = self._files[path]
            if any(was_deleted(record, root) for root in roots):
                self._forget(record)
        self._flush()

    def _distinct(self, given: list[Given]) -> list[Given]:
        """The last source with each id. One that it overrules is reported."""
        last = {source.id: source for source in given}
        for source in given:
            winner = last[source.id]
            if isinstance(source, TableSet) and isinstance(winner, TableSet):
                if source.digest != winner.digest:
                    self._skipped.append(Skipped(source.id, _SAME_TABLE))
            elif source is not winner and source != winner:
                self._skipped.append(Skipped(source.id, "a later document has the same id"))
        return list(last.values())

    def _take(self, source: Given | Url | Place) -> str:
        """Store one source, and return its name."""
        if isinstance(source, Place):
            self._take_file(source)
            return printable(source.spelled)
        if isinstance(source, Url):
            return self._take_url(source.address)
        self._put(DocumentRow.of(source) if isinstance(source, Document) else source)
        return source.id

    def _take_url(self, address: str) -> str:
        """Returns the reader's name for the page, which has no password in it."""
        try:
            document = readers.read_url(address, encoding=self._options.encoding)
        except ReadError as error:
            self._skipped.append(Skipped(printable(error.source), error.reason))
            return printable(error.source)
        self._put(DocumentRow.of(document))
        return document.id

    def _take_file(self, file: Place) -> None:
        known = self._files.get(str(file.path))
        id_ = self._id_for(file, known)
        record, content = examine(file, id_, known, self._options)
        if known is not None and known.id != record.id:
            self._forget(known)
        if record.reason is not None:
            self._skipped.append(Skipped(printable(file.spelled), record.reason))
        elif content is not None:
            self._put(content)
            self._owners[id_] = record.path
        else:
            self._look_up([id_])
            self._after[id_] = self._before[id_]
        if record != known or content is not None:
            self._changes.files.append(record)

    def _id_for(self, file: Place, known: FileRecord | None) -> str:
        """A name that opens this file and is no other file's id; if possible, the one it has."""
        path = str(file.path)
        # A home outlives the working directory, so a relative name would not stay true.
        names = [file.spelled] if self._home is None else []
        names += [str(file.route), path]
        if known and known.id and (known.id in names or leads_to(known.id, path)):
            return known.id
        ids = [printable(name) for name in names]
        return next((id_ for id_ in ids if self._owners.get(id_, path) == path), ids[-1])

    def _put(self, row: DocumentRow | TableSet) -> None:
        if row.id in self._after:
            self._flush()  # the earlier change to this id must not be applied after this one
        self._look_up([row.id])
        is_new = row.digest != self._after.get(row.id, self._before[row.id])
        if is_new and isinstance(row, TableSet):
            self._changes.tables.append(row)
            self._chars += sum(len(table) * len(table.columns) for table in row.tables)
        elif is_new and isinstance(row, DocumentRow):
            self._changes.documents.append(row)
            self._chars += len(row.text)
        self._after[row.id] = row.digest

    def _forget(self, record: FileRecord) -> None:
        self._changes.removed_files.append(record.path)
        if record.id is not None:
            self._look_up([record.id])
            self._changes.removed_ids.append(record.id)
            self._after[record.id] = None
            del self._owners[record.id]

    def _look_up(self, ids: list[str]) -> None:
        if new := [id_ for id_ in ids if id_ not in self._before]:
            self._before |= dict.fromkeys(new) | self._store.digests(new)

    def _flush(self) -> None:
        self._store.write(self._changes)
        self._changes, self._chars = Changes(), 0

    def _report(self) -> IngestReport:
        outcomes = [(id_, self._before[id_], new) for id_, new in self._after.items()]
        return IngestReport(
            added=tuple(id_ for id_, old, new in outcomes if new and new != old),
            unchanged=tuple(id_ for id_, old, new in outcomes if new and new == old),
            removed=tuple(id_ for id_, old, new in outcomes if old and not new),
            skipped=tuple(sorted(self._skipped, key=lambda skip: skip.source)),
            notes=tuple(
                Note(id_, table.name, text)
                for id_, tables in self._store.tables.of(self._after)
                for table in tables
                for text in table.notes
            ),
        )
