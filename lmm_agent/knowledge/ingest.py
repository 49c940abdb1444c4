"""One ingest: bring the store in line with some sources, and say what changed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from lmm_agent.core.errors import ReadError
from lmm_agent.knowledge.absence import Fate, fate_of
from lmm_agent.knowledge.contents import Archive, Content, kind_at, read_database, read_file
from lmm_agent.knowledge.document import Document, read_url
from lmm_agent.knowledge.file_kinds import SAMPLE_BYTES, PageKind, starts_as_text
from lmm_agent.knowledge.files import examine, record_of
from lmm_agent.knowledge.ledger import Ledger
from lmm_agent.knowledge.partitions import group_partitions
from lmm_agent.knowledge.patterns import Exclusions
from lmm_agent.knowledge.report import UNSUPPORTED, IngestReport, Skipped
from lmm_agent.knowledge.sources import (
    DatabaseAddress,
    PathSource,
    Url,
    leads_to,
    printable,
    reason_for,
)
from lmm_agent.knowledge.store import DocumentRow, DocumentStore, FileRecord
from lmm_agent.knowledge.table_store import TableSet
from lmm_agent.knowledge.walk import Walk
from lmm_agent.storage.home import Home
from lmm_agent.tables.reading.options import Options

if TYPE_CHECKING:
    from lmm_agent.tables.sources.connector import Connector

Given = Document | TableSet
Reader = Callable[[PathSource, str, Options], Content]

_SAME_TABLE = "a later table has the same name or, with no name, the same header; name them apart"


class Ingest:
    """The state of one ingest. The caller holds the writer's lock for as long as it lives."""

    def __init__(
        self, store: DocumentStore, home: Home | None, options: Options, exclusions: Exclusions
    ) -> None:
        self.ledger = Ledger(store)
        self.connectors: dict[str, Connector] = {}
        self._store = store
        self._home = home
        self._options = options
        self._exclusions = exclusions
        self._members: dict[str | None, list[str]] = {}  # stored paths, by their archive's
        self._skipped: list[Skipped] = []
        self._has_new_skip = False  # one that a changed source gave, if only for the same reason

    def run(
        self,
        sources: Sequence[Given | Url | DatabaseAddress | PathSource],
        progress: Callable[[int, int, str], object] | None,
    ) -> IngestReport:
        """Store the sources. Files go first, then URLs, then documents and tables."""
        roots = [source for source in sources if isinstance(source, PathSource)]
        files = self._find(roots) if roots or not sources else []
        urls = dict.fromkeys(
            source for source in sources if isinstance(source, Url | DatabaseAddress)
        )
        given = self._distinct([source for source in sources if isinstance(source, Given)])
        known = (self.ledger.files.get(str(file.path)) for file in files)
        self.ledger.look_up([*(r.id for r in known if r and r.id), *(each.id for each in given)])
        work: list[Given | Url | DatabaseAddress | PathSource] = [*files, *urls, *given]
        for done, source in enumerate(work, start=1):
            name = self._take(source)
            self.ledger.flush_if_full()
            if progress is not None:
                progress(done, len(work), name)
        self.ledger.flush()
        skipped = tuple(sorted(self._skipped, key=lambda skip: skip.source))
        is_same = bool(roots) and self._store.note_skips([r.path for r in roots], skipped)
        is_repeat = is_same and not self._has_new_skip
        return replace(self.ledger.report(), skipped=skipped, is_repeat=is_repeat)

    def _find(self, roots: list[PathSource]) -> list[PathSource]:
        """The files to take. The stored ones that are not among them are settled here."""
        self.ledger.load_files()
        walk = Walk(roots, self._exclusions, self._home.owns if self._home else lambda _: False)
        self._skipped += walk.skipped
        self._skipped += [Skipped(printable(root.spelled), "it is empty") for root in walk.empty]
        files = []
        for file in group_partitions(walk.files):
            if file.named or str(file.path) in self.ledger.files or _is_supported(file):
                files.append(file)
            else:
                self._skipped.append(Skipped(printable(file.spelled), UNSUPPORTED))
        self._settle(walk, files)
        for record in self.ledger.files.values():
            self._members.setdefault(record.archive, []).append(record.path)
        return files

    def _settle(self, walk: Walk, files: list[PathSource]) -> None:
        records = sorted(self.ledger.files.values(), key=lambda record: record.path)
        fates = {str(part.path): Fate.DROPPED for file in files for part in file.parts}
        fates |= {str(file.path): Fate.PRESENT for file in files}
        fates |= {r.path: fate_of(r, walk) for r in records if not (r.archive or r.path in fates)}
        toggled = []
        for record in records:
            fate = fates.get(record.archive or record.path, Fate.DROPPED)
            # With no home there is no later day to keep a copy for.
            if fate is Fate.DROPPED or (fate is Fate.MISSING and self._home is None):
                self.ledger.forget(record)
            elif record.is_missing != (fate is Fate.MISSING):
                toggled.append(record)
        self.ledger.toggle_missing(toggled)

    def _distinct(self, given: list[Given]) -> list[Given]:
        """The last source with each id. One that it overrules is reported."""
        last = {source.id: source for source in given}
        for source in given:
            winner = last[source.id]
            if isinstance(source, TableSet) and isinstance(winner, TableSet):
                if source.digest != winner.digest:
                    self._skip_anew(source.id, _SAME_TABLE)
            elif source is not winner and source != winner:
                self._skip_anew(source.id, "a later document has the same id")
        return list(last.values())

    def _take(self, source: Given | Url | DatabaseAddress | PathSource) -> str:
        """Store one source, and return its name."""
        if isinstance(source, PathSource):
            self._take_file(source)
            return printable(source.spelled)
        if isinstance(source, Url):
            return self._take_url(source.address)
        if isinstance(source, DatabaseAddress):
            return self._take_database(source)
        self.ledger.put(DocumentRow.of(source) if isinstance(source, Document) else source)
        return source.id

    def _take_url(self, address: str) -> str:
        """Returns the reader's name for the page, which has no password in it."""
        try:
            document = read_url(address, encoding=self._options.encoding)
        except ReadError as error:
            self._skip_anew(printable(error.source), error.reason)
            return printable(error.source)
        self.ledger.put(DocumentRow.of(document))
        return document.id

    def _take_database(self, given: DatabaseAddress) -> str:
        if given.id in self.connectors:
            self._skip_anew(given.id, "an earlier database has the same address")
            return given.id
        try:
            tables, self.connectors[given.id] = read_database(given.id, given)
        except ReadError as error:
            self._skip_anew(given.id, printable(error.reason))
        else:
            self.ledger.put(tables)
        return given.id

    def _take_file(self, file: PathSource) -> None:
        blank = record_of(file, self._options, self._exclusions.patterns)
        paths = self._members.get(blank.path, [])
        members = {file.child(path[len(blank.path) + 1 :]): path for path in paths}
        is_named_as_before = all(map(self._keeps_its_id, (file, *members)))
        known = self.ledger.files.get(blank.path) if is_named_as_before else None
        try:
            record, is_unchanged = examine(file, blank, known)
        except OSError as error:
            self._forget(paths)
            self._record(file, replace(blank, reason=reason_for(error)))
            return
        if is_unchanged:
            self._record(file, record)
            for member, path in members.items():
                self._record(member, self.ledger.files[path])
        elif kind_at(file) is PageKind.ARCHIVE:
            self._read_archive(file, record, paths)
        else:
            self._read(file, record, read_file)

    def _read_archive(self, file: PathSource, record: FileRecord, stored: list[str]) -> None:
        try:
            archive = Archive(file, self._exclusions)
        except (ReadError, OSError) as error:
            self._forget(stored)
            self._record_failure(file, record, error)
            return
        # Its fingerprint is stored last, so that half an archive is never taken for all of it.
        unproven = replace(record, stamp=None, checksum=None)
        self.ledger.record(unproven)
        self._forget(sorted(set(stored) - {str(member.path) for member in archive.members}))
        for member in archive.members:
            own = replace(unproven, path=str(member.path), route=str(member.route))
            self._read(member, replace(own, archive=record.path), archive.read)
            self.ledger.flush_if_full()
        self.ledger.record(record)

    def _read(self, file: PathSource, record: FileRecord, reader: Reader) -> None:
        id_ = self._id_for(file)
        try:
            content = reader(file, id_, self._options)
        except (ReadError, OSError) as error:
            self._record_failure(file, record, error)
        else:
            is_tabular = isinstance(content, TableSet)
            self.ledger.record(replace(record, id=id_, is_tabular=is_tabular), content)

    def _record_failure(
        self, file: PathSource, record: FileRecord, error: ReadError | OSError
    ) -> None:
        if isinstance(error, OSError):  # it may pass, so the next ingest tries again
            record = replace(record, stamp=None, checksum=None, reason=reason_for(error))
        elif kind_at(file) is PageKind.DATABASE:  # as may another program's lock
            record = replace(record, stamp=None, reason=printable(error.reason))
        else:
            record = replace(record, reason=printable(error.reason))
        self._has_new_skip |= record.checksum is not None
        self._record(file, record)

    def _record(self, file: PathSource, record: FileRecord) -> None:
        self.ledger.record(record)
        if record.reason is not None:
            self._skipped.append(Skipped(printable(file.spelled), record.reason))

    def _forget(self, paths: Sequence[str]) -> None:
        for path in paths:
            self.ledger.forget(self.ledger.files[path])

    def _skip_anew(self, source: str, reason: str) -> None:
        self._skipped.append(Skipped(source, reason))
        self._has_new_skip = True

    def _keeps_its_id(self, file: PathSource) -> bool:
        known = self.ledger.files.get(str(file.path))
        return known is None or known.id in {None, self._id_for(file)}

    def _id_for(self, file: PathSource) -> str:
        """A name that opens this file and is no other file's id; if possible, the one it has."""
        path = str(file.path)
        known = self.ledger.files.get(path)
        # A home outlives the working directory, so a relative name would not stay true.
        names = [file.spelled] if self._home is None else []
        names += [str(file.route), path]
        if known and known.id and (known.id in names or leads_to(known.id, path)):
            return known.id
        ids = [printable(name) for name in names]
        return next((id_ for id_ in ids if self.ledger.owners.get(id_, path) == path), ids[-1])


def _is_supported(file: PathSource) -> bool:
    if (kind := kind_at(file)) is not PageKind.MAYBE_TEXT:
        return kind is not None
    try:
        with file.path.open("rb") as stream:
            return starts_as_text(stream.read(SAMPLE_BYTES))
    except OSError:
        return True  # reading it will give the reason
