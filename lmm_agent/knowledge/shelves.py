"""Where builds of the search index are kept, with their manifest and lock: a home, or memory."""

from __future__ import annotations

import shutil
import threading
import zlib
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Protocol

from lmm_agent.knowledge.index import SearchIndex
from lmm_agent.storage.home import Home

_MANIFEST = "current.json"
_BUILD_PREFIX = "build-"
_CHUNK_BYTES = 1 << 18


class Shelf(Protocol):
    """Only the holder of the lock may ``write`` or be ``building``. Anyone may read."""

    def lock(self, *, wait: bool = True) -> AbstractContextManager[bool]:
        """Exclude other writers. Yields whether the lock was taken."""

    def read(self) -> bytes:
        """The manifest, or nothing if there is none."""

    def write(self, manifest: bytes) -> None:
        """Replace the manifest in one step."""

    def checksums(self, build: str) -> dict[str, int]:
        """A checksum for each file of a build that never changes once it is written."""

    def open(self, build: str, checksums: Mapping[str, int]) -> SearchIndex | None:
        """The build, unless it is missing or one of its files has been altered."""

    def copy(self, build: str) -> SearchIndex:
        """The build as it is now, to search only, out of reach of what happens to its files."""

    def building(self, build: str) -> AbstractContextManager[SearchIndex]:
        """A new build. It takes the place of all others if it is finished, and goes if not."""


class FolderShelf:
    """A shelf in a home, with a folder for each build."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._manifest = home.index / _MANIFEST
        self._checked: dict[tuple[str, int, int], int] = {}  # so each file is read through once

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

    def checksums(self, build: str) -> dict[str, int]:
        checked = {}
        # A segment's files are named by its id; tantivy's changing ones are hidden, or meta.json.
        for file in self._folder(build).glob("[0-9a-f]*"):
            with suppress(OSError):  # merged away by a writer, or else opening will fail
                status = file.stat()
                key = (file.name, status.st_size, status.st_ctime_ns)
                checked[key] = self._checked.get(key) or _crc(file)
        self._checked = checked
        return {name: crc for (name, _, _), crc in checked.items()}

    def open(self, build: str, checksums: Mapping[str, int]) -> SearchIndex | None:
        if self._folder(build) not in self._folders():
            return None
        # On opening, tantivy looks only at how a file ends. Other damage would fail a search.
        if any(checksums.get(name, crc) != crc for name, crc in self.checksums(build).items()):
            return None
        return SearchIndex(self._folder(build))

    def copy(self, build: str) -> SearchIndex:
        from tempfile import TemporaryDirectory

        # Opening maps every file into memory, and a mapping outlives the file's name.
        with self._home.writing(), TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            return SearchIndex(shutil.copytree(self._folder(build), Path(scratch, build)))

    @contextmanager
    def building(self, build: str) -> Iterator[SearchIndex]:
        folder = self._folder(build)
        with self._home.writing():
            self._home.index.mkdir(mode=0o700, exist_ok=True)
            folder.mkdir()
        unwanted = [folder]
        try:
            yield SearchIndex(folder)
            unwanted = [other for other in self._folders() if other != folder]
        finally:
            for other in unwanted:
                shutil.rmtree(other, ignore_errors=True)

    def _folder(self, build: str) -> Path:
        return self._home.index / f"{_BUILD_PREFIX}{build}"

    def _folders(self) -> list[Path]:
        return list(self._home.index.glob(f"{_BUILD_PREFIX}*"))


class MemoryShelf:
    """A shelf that writes no file."""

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

    def checksums(self, build: str) -> dict[str, int]:
        return {}

    def open(self, build: str, checksums: Mapping[str, int]) -> SearchIndex | None:
        return self._builds.get(build)

    def copy(self, build: str) -> SearchIndex:
        return self._builds[build]

    @contextmanager
    def building(self, build: str) -> Iterator[SearchIndex]:
        index = SearchIndex(None)
        yield index
        self._builds = {build: index}


def _crc(file: Path) -> int:
    crc = 0
    with file.open("rb", buffering=0) as stream:
        while chunk := stream.read(_CHUNK_BYTES):
            crc = zlib.crc32(chunk, crc)
    return crc
