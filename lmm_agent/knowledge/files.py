"""Reading a file only if it has changed, and telling a deleted file from an unreachable one."""

from __future__ import annotations

import hashlib
import os
import stat
import time
from dataclasses import replace
from pathlib import Path

from lmm_agent.core.errors import ReadError
from lmm_agent.core.limits import MAX_FILE_BYTES
from lmm_agent.knowledge import readers
from lmm_agent.knowledge.sources import Place, leads_to, printable, reason_for
from lmm_agent.knowledge.store import DocumentRow, FileRecord
from lmm_agent.knowledge.table_store import TableSet
from lmm_agent.tables.reading.options import MAX_BYTES, READERS, Options

READER_VERSION = 2
"""Raise this when a reader gives another text or layout for the same file: all are read again."""

TABLE_READER_VERSION = 2
"""Likewise for the files that hold tables."""

SUFFIXES = readers.SUFFIXES | READERS.keys()
"""The lower-case suffixes that a walk through a folder picks up."""

CLOCK_TICK_NS = 2_000_000_000
"""The coarsest clock of a common file system (FAT's). Edits within a tick can share a time."""


def examine(
    file: Place, id_: str, known: FileRecord | None, options: Options
) -> tuple[FileRecord, DocumentRow | TableSet | None]:
    """The file's record, and its content if it had to be read and could be.

    The cheapest proof that it is still as ``known`` wins: its size and times, then its checksum.
    Both are taken before reading, so an edit made meanwhile is caught the next time.
    """
    is_tabular = file.route.suffix.lower() in READERS
    record = FileRecord(
        path=str(file.path),
        route=str(file.route),
        recipe=_recipe(options, is_tabular),
        stamp=None,
        checksum=None,
    )
    if known is not None and (known.recipe != record.recipe or known.id not in {id_, None}):
        known = None
    if known is not None and known.route not in {record.route, record.path}:
        known = replace(known, route=record.route)  # the link it came by may be gone
    try:
        status = file.path.stat()
        stamp = _stamp(status)
        if known is not None and stamp is not None and stamp == known.stamp:
            return known, None
        limit = MAX_BYTES if is_tabular else MAX_FILE_BYTES
        checksum = _checksum(file.path) if status.st_size <= limit else None
    except OSError as error:
        # With neither stamp nor checksum on record, the next ingest tries again.
        return replace(record, reason=reason_for(error)), None
    if known is not None and checksum is not None and checksum == known.checksum:
        return replace(known, stamp=stamp), None
    record = replace(record, stamp=stamp, checksum=checksum)
    try:
        content = (_read_tables if is_tabular else _read_document)(file, id_, options)
    except ReadError as error:
        return replace(record, reason=printable(error.reason)), None
    return replace(record, id=id_, is_tabular=is_tabular), content


def was_deleted(record: FileRecord, root: Place) -> bool:
    """Whether a file that lay at or under ``root`` is surely gone, and not just out of reach."""
    route, path = Path(record.route), Path(record.path)
    if not (route.is_relative_to(root.route) or path.is_relative_to(root.path)):
        return False
    is_root = route == root.route or path == root.path
    try:
        # A missing folder may be a drive that is unplugged. It says nothing about its files.
        (root.route.parent if is_root else root.route).stat()
    except OSError:
        return False
    try:
        return not (stat.S_ISREG(route.stat().st_mode) and leads_to(route, path))
    except (FileNotFoundError, NotADirectoryError):
        return True
    except OSError:
        return False


def _recipe(options: Options, is_tabular: bool) -> str:
    """All but its bytes that decides what a file gives."""
    encoding = options.encoding or "auto"
    if not is_tabular:
        return f"{READER_VERSION} {encoding}"
    settings = (options.header_row, options.day_first, options.decimal)
    return f"tables {TABLE_READER_VERSION} {encoding} {settings}"


def _read_document(file: Place, id_: str, options: Options) -> DocumentRow | TableSet:
    document = readers.read_file(file.route, encoding=options.encoding)
    return DocumentRow.of(replace(document, id=id_))


def _read_tables(file: Place, id_: str, options: Options) -> DocumentRow | TableSet:
    from lmm_agent.tables.reading.files import read_file
    from lmm_agent.tables.table import Table

    tables = [
        Table.from_columns(columns, name=name, notes=notes, source=id_)
        for name, columns, notes in read_file(file.route, options)
    ]
    return TableSet.of(id_, tables)


def _stamp(status: os.stat_result) -> str | None:
    """Size and times, or None while another edit could still leave them all the same.

    The change time catches what the modification time misses: new permissions, and a copy that
    keeps the old date.
    """
    if time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns) < CLOCK_TICK_NS:
        return None
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _checksum(path: Path) -> bytes:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()
