"""Writes passages into a tantivy index. ``snapshot`` holds the reading side."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import tantivy

from lmm_agent.core.errors import StorageError
from lmm_agent.knowledge import records
from lmm_agent.knowledge.document import Document
from lmm_agent.knowledge.passages import passages_of
from lmm_agent.knowledge.snapshot import Snapshot

INDEX_VERSION = 3
"""Raise this when terms, passages or records change, so that stored indexes are rebuilt."""

_WRITER_BYTES = 96_000_000


class SearchIndex:
    """An index in ``folder``, or in memory. The caller lets one writer run at a time."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        with self._failing_clearly():
            if folder is not None:
                folder.mkdir(parents=True, exist_ok=True)
            self._index = tantivy.Index(records.SCHEMA, None if folder is None else str(folder))
            self._index.config_reader(reload_policy="manual")
        self.reload()

    def update(self, added: Iterable[Document], removed: Iterable[str]) -> None:
        """Drop the documents with the ``removed`` ids, then add ``added``: all of it or nothing."""
        with self._failing_clearly():
            writer = self._index.writer(_WRITER_BYTES, num_threads=1)
        try:
            for source in removed:
                writer.delete_documents_by_term(records.SOURCE, records.source_digest(source))
            for document in added:
                for passage in passages_of(document):
                    writer.add_document(records.encode(passage))
            with self._failing_clearly():
                writer.commit()
        finally:
            with self._failing_clearly():
                writer.wait_merging_threads()
        self.reload()

    def reload(self) -> None:
        """Take in what has been committed, by this process or another."""
        with self._failing_clearly():
            self._index.reload()
            self._snapshot = Snapshot(self._index.searcher())

    def snapshot(self) -> Snapshot:
        """The index as of the last update or reload. Later changes do not show in it."""
        return self._snapshot

    @contextmanager
    def _failing_clearly(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, OSError) as error:
            place = self._folder or "memory"
            raise StorageError(f"Cannot use the search index in {place}: {error}") from error
