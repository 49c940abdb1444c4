"""Telling whether a file has changed since it was read, at the least cost."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import xxhash

from lmm_agent.core.limits import MAX_FILE_BYTES, MEBIBYTE
from lmm_agent.knowledge.contents import kind_at
from lmm_agent.knowledge.file_kinds import PageKind
from lmm_agent.knowledge.sources import PathSource
from lmm_agent.knowledge.store import FileRecord
from lmm_agent.tables.reading.options import MAX_BYTES, Options

READER_VERSION = 3
"""Raise this when a reader gives another text or layout for the same file: all are read again."""

TABLE_READER_VERSION = 2
"""Likewise for the files that hold tables."""

SURVEY_VERSION = 1
"""Likewise for databases."""

CLOCK_TICK_NS = 2_000_000_000
"""The coarsest clock of a common file system (FAT's). Edits within a tick can share a time."""


def record_of(file: PathSource, options: Options, excluded: Sequence[str]) -> FileRecord:
    """A record with neither stamp nor checksum, so that it proves nothing to the next ingest."""
    encoding = options.encoding or "auto"
    settings = (options.header_row, options.day_first, options.decimal)
    documents = f"{READER_VERSION} {encoding}"
    tables = f"tables {TABLE_READER_VERSION} {encoding} {settings}"
    recipes: dict[PageKind | None, str] = {
        PageKind.TABLES: tables,
        PageKind.DATABASE: f"database {SURVEY_VERSION}",
        PageKind.ARCHIVE: f"{documents} {tables} {list(excluded)!a}",
    }
    return FileRecord(
        path=str(file.path),
        route=str(file.route),
        root=str(file.root.route),
        recipe=recipes.get(kind_at(file), documents),
    )


def examine(
    file: PathSource, blank: FileRecord, known: FileRecord | None
) -> tuple[FileRecord, bool]:
    """The file's record, and whether it is still as ``known``. Raises ``OSError``.

    The cheapest proof wins: its size and times, then its checksum. Both are taken before reading,
    so an edit made meanwhile is caught the next time.
    """
    if known is not None and known.recipe != blank.recipe:
        known = None
    if known is not None and known.route not in {blank.route, blank.path}:
        # The link that it came by may be gone.
        known = replace(known, route=blank.route, root=blank.root)
    statuses = [part.path.stat() for part in file.parts or [file]]
    is_database = kind_at(file) is PageKind.DATABASE
    stamp = None if is_database and _has_log(file.path) else _stamp(file, statuses)
    if known is not None and stamp is not None and stamp == known.stamp:
        return known, True
    limit = MAX_BYTES if kind_at(file) is PageKind.TABLES else MAX_FILE_BYTES
    checksum = None
    # Closing a handle on a database would drop the locks that this process holds on it.
    if not is_database and sum(status.st_size for status in statuses) <= limit:
        checksum = _combined(file, [_checksum(part.path) for part in file.parts or [file]])
    if known is not None and checksum is not None and checksum == known.checksum:
        return replace(known, stamp=stamp), True
    return replace(blank, stamp=stamp, checksum=checksum), False


def _stamp(file: PathSource, statuses: Sequence[os.stat_result]) -> str | None:
    """Size and times, or None while another edit could still leave them all the same.

    The change time catches what the modification time misses: new permissions, and a copy that
    keeps the old date.
    """
    if time.time_ns() - max(max(s.st_mtime_ns, s.st_ctime_ns) for s in statuses) < CLOCK_TICK_NS:
        return None
    stamps = [f"{s.st_size} {s.st_mtime_ns} {s.st_ctime_ns}" for s in statuses]
    return _combined(file, list(map(str.encode, stamps))).hex() if file.parts else stamps[0]


def _has_log(database: Path) -> bool:
    """Whether changes may lie in a write-ahead log, which the file's own times do not show."""
    logs = (Path(f"{database}{ending}") for ending in ("-wal", ".wal"))
    return any(log.exists() and log.stat().st_size for log in logs)


def _checksum(path: Path) -> bytes:
    """It only tells of change. Whoever could forge it could as well rewrite the file."""
    digest = xxhash.xxh3_128()
    with path.open("rb") as stream:
        while block := stream.read(MEBIBYTE // 4):
            digest.update(block)
    return digest.digest()


def _combined(file: PathSource, marks: Sequence[bytes]) -> bytes:
    """A file's one mark, or one for all of a folder's parts, whose names are data too."""
    if not file.parts:
        return marks[0]
    names = [part.route.relative_to(file.route).as_posix() for part in file.parts]
    return xxhash.xxh3_128_digest(ascii(list(zip(names, marks, strict=True))).encode())
