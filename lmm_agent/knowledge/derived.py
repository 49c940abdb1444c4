"""Keeping the search index true to the store, through crashes and other processes' writes.

Each full build of the index has its own folder. A small manifest, replaced in one step after
each commit, names the current build and the revision of the store that it reflects. So a reader
learns of a change by reading one file, and is never shown a build that is half made.
"""

from __future__ import annotations

import json
import os
import shutil
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from lmm_agent.core.errors import StorageError
from lmm_agent.knowledge.index import INDEX_VERSION, SearchIndex
from lmm_agent.knowledge.snapshot import Snapshot
from lmm_agent.knowledge.store import DocumentStore
from lmm_agent.storage.home import Home

_MANIFEST = "current.json"
_BUILD_PREFIX = "build-"


class Manifest(NamedTuple):
    """What a build of the index holds."""

    version: int
    build: str
    revision: str
    passages: int


class _View(NamedTuple):
    """An open index, and the manifest that it answers to, both parsed and as it was read."""

    opened: SearchIndex
    snapshot: Snapshot
    manifest: Manifest
    raw: bytes


class DerivedIndex:
    """The index of a store: rebuilt when it is missing, damaged, stale or of another version."""

    def __init__(self, store: DocumentStore, home: Home | None) -> None:
        self._store = store
        self._shelf = _MemoryShelf() if home is None else _FolderShelf(home)
        self._view: _View | None = None

    def snapshot(self) -> Snapshot:
        """The last finished ingest. Waits for a writer only if there is no sound index."""
        view = self._view
        if view is not None and view.raw == self._shelf.read():
            return view.snapshot
        view = self._load()
        if view is None or view.manifest.revision != self._store.revision():
            # The store is ahead. Either a writer is at work, or one died and left the lock free.
            with self._shelf.lock(wait=view is None) as taken:
                if taken or view is None:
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
        if view is not None and view.manifest.revision == self._store.revision():
            return
        if view is not None:
            with suppress(StorageError):  # damage that opening did not show; a rebuild mends it
                view.opened.update(self._store.documents(added), outdated)
                self._view = self._publish(view.opened, view.manifest.build)
                return
        self._view = self._rebuild()

    def _load(self) -> _View | None:
        """The published index, or None if it cannot be trusted."""
        raw = self._shelf.read()
        try:
            manifest = Manifest(**json.loads(raw))
        except (ValueError, TypeError):
            return None
        if manifest.version != INDEX_VERSION:
            return None
        try:
            index = self._shelf.open(manifest.build)
            snapshot = None if index is None else index.snapshot()
        except StorageError:
            return None
        if index is None or snapshot is None or len(snapshot) != manifest.passages:
            return None
        return _View(index, snapshot, manifest, raw)

    def _repair(self) -> _View:
        view = self._load()
        if view is not None and view.manifest.revision == self._store.revision():
            return view
        return self._rebuild()

    def _rebuild(self) -> _View:
        ids = self._store.ids()  # first, so that a database that we refuse costs no index
        build = _BUILD_PREFIX + os.urandom(8).hex()
        with self._shelf.building(build) as index:
            if ids:
                index.update(self._store.documents(ids), ())
            return self._publish(index, build)

    def _publish(self, index: SearchIndex, build: str) -> _View:
        snapshot = index.snapshot()
        manifest = Manifest(INDEX_VERSION, build, self._store.revision(), len(snapshot))
        raw = json.dumps(manifest._asdict()).encode()
        self._shelf.write(raw)
        return _View(index, snapshot, manifest, raw)


class _FolderShelf:
    """Builds, manifest and lock as files in a home."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._manifest = home.index / _MANIFEST

    def lock(self, *, wait: bool = True) -> AbstractContextManager[bool]:
        return self._home.lock(wait=wait)

    def read(self) -> bytes:
        try:
            with self._manifest.open("rb", buffering=0) as stream:
                return stream.read()
        except OSError:
            return b""

    def write(self, manifest: bytes) -> None:
        with self._home.writing():
            draft = self._manifest.with_suffix(".new")
            draft.write_bytes(manifest)
            draft.replace(self._manifest)

    def open(self, build: str) -> SearchIndex | None:
        for folder in self._builds():
            if folder.name == build:
                return SearchIndex(folder)
        return None

    @contextmanager
    def building(self, build: str) -> Iterator[SearchIndex]:
        """A new build. It takes the place of all others if it is finished, and goes if not."""
        folder = self._home.index / build
        with self._home.writing():
            folder.mkdir(parents=True)
        unwanted = [folder]
        try:
            yield SearchIndex(folder)
            unwanted = [other for other in self._builds() if other != folder]
        finally:
            for other in unwanted:
                shutil.rmtree(other, ignore_errors=True)

    def _builds(self) -> list[Path]:
        return list(self._home.index.glob(f"{_BUILD_PREFIX}*"))


class _MemoryShelf:
    """The same, with no file."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._manifest = b""
        self._builds: dict[str, SearchIndex] = {}

    @contextmanager
    def lock(self, *, wait: bool = True) -> Iterator[bool]:
        taken = self._lock.acquire(blocking=wait)
        try:
            yield taken
        finally:
            if taken:
                self._lock.release()

    def read(self) -> bytes:
        return self._manifest

    def write(self, manifest: bytes) -> None:
        self._manifest = manifest

    def open(self, build: str) -> SearchIndex | None:
        return self._builds.get(build)

    @contextmanager
    def building(self, build: str) -> Iterator[SearchIndex]:
        index = SearchIndex(None)
        yield index
        self._builds = {build: index}
