"""Keeping the search index true to the store, through crashes and other processes' writes.

Each full build of the index has its own folder. A small manifest, replaced in one step after
each commit, names the current build and the revision of the store that it reflects. So a reader
learns of a change by reading one file, and is never shown a build that is half made.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from lmm_agent.core.errors import StorageError
from lmm_agent.knowledge.index import INDEX_VERSION, SearchIndex
from lmm_agent.knowledge.shelves import FolderShelf, MemoryShelf, Shelf
from lmm_agent.knowledge.snapshot import Snapshot
from lmm_agent.knowledge.store import DocumentStore
from lmm_agent.language.terms import terms_recipe
from lmm_agent.storage.home import Home


class Manifest(NamedTuple):
    """What a build of the index holds."""

    version: int
    terms: str
    build: str
    revision: str
    passages: int
    checksums: dict[str, int]


class _View(NamedTuple):
    """An open index, and the manifest that it answers to, both parsed and as it was read."""

    opened: SearchIndex
    snapshot: Snapshot
    manifest: Manifest
    raw: bytes

    @property
    def tallies(self) -> bool:
        """False if the index lost passages, or has a commit that the manifest does not yet show."""
        return len(self.snapshot) == self.manifest.passages


class DerivedIndex:
    """The index of a store: rebuilt when it is missing, damaged, stale or of another version."""

    def __init__(self, store: DocumentStore, home: Home | None) -> None:
        self._store = store
        self._shelf: Shelf = MemoryShelf() if home is None else FolderShelf(home)
        self._view: _View | None = None

    def snapshot_at_hand(self) -> Snapshot | None:
        """What ``snapshot`` would return, unless that takes opening, rebuilding or waiting."""
        view = self._view
        return view.snapshot if view is not None and view.raw == self._shelf.read() else None

    def snapshot(self) -> Snapshot:
        """The last finished ingest. Waits for a writer only if there is no sound index."""
        if (at_hand := self.snapshot_at_hand()) is not None:
            return at_hand
        view = self._load()
        if view is not None and view.manifest.revision != self._store.revision():
            # The store is ahead. Either a writer is at work, or one died and left the lock free.
            with self._shelf.lock(wait=False) as taken:
                if taken:
                    view = self._repair()
        elif view is None or not view.tallies:
            with self._shelf.lock():
                view = self._repair()
        self._view = view
        return view.snapshot

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Be the only writer, starting from an index that matches the store."""
        with self._shelf.lock():
            self._view = self._repair()
            try:
                yield
            except BaseException:
                self._view = None  # the store may be ahead now; the next use finds out
                raise

    def update(self, added: Sequence[str], outdated: Sequence[str]) -> None:
        """Follow the store's changes to these ids. Call it while ``writing``."""
        view = self._load()
        if view is not None and view.tallies:
            if view.manifest.revision == self._store.revision():
                return
            with suppress(StorageError):  # damage that opening did not show; a rebuild mends it
                view.opened.update(self._store.documents(added), outdated)
                self._view = self._publish(view.opened, view.manifest.build)
                return
        self._view = self._rebuild()

    def in_memory(self, store: DocumentStore) -> DerivedIndex:
        """The index of a copy of the store, without a rebuild. Call it while ``writing``."""
        copy, view = DerivedIndex(store, None), self._repair()
        # It answers to the empty manifest of the new shelf, until a write has that rebuilt.
        opened = self._shelf.copy(view.manifest.build)
        copy._view = _View(opened, opened.snapshot(), view.manifest, b"")
        return copy

    def _load(self) -> _View | None:
        """The published index, or None if it cannot be opened."""
        while True:
            raw = self._shelf.read()
            view = self._open(raw)
            if raw == self._shelf.read():  # else a writer may have cleared it away as we looked
                return view

    def _open(self, raw: bytes) -> _View | None:
        try:
            manifest = Manifest(**json.loads(raw))
        except (ValueError, TypeError):
            return None
        if (manifest.version, manifest.terms) != (INDEX_VERSION, terms_recipe()):
            return None
        try:
            index = self._shelf.open(manifest.build, manifest.checksums)
        except StorageError:
            return None
        return None if index is None else _View(index, index.snapshot(), manifest, raw)

    def _repair(self) -> _View:
        view = self._load()
        if view is not None and view.tallies and view.manifest.revision == self._store.revision():
            return view
        return self._rebuild()

    def _rebuild(self) -> _View:
        ids = self._store.ids()  # first, so that a database that we refuse costs no index
        build = os.urandom(8).hex()
        with self._shelf.building(build) as index:
            if ids:
                index.update(self._store.documents(ids), ())
            return self._publish(index, build)

    def _publish(self, index: SearchIndex, build: str) -> _View:
        snapshot = index.snapshot()
        revision, checksums = self._store.revision(), self._shelf.checksums(build)
        manifest = Manifest(
            INDEX_VERSION, terms_recipe(), build, revision, len(snapshot), checksums
        )
        raw = json.dumps(manifest._asdict()).encode()
        self._shelf.write(raw)
        return _View(index, snapshot, manifest, raw)
