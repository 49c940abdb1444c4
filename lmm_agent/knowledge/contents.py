"""From a file, or from the members of an archive, to the documents and tables that are stored."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path, PurePath, PurePosixPath
from typing import TYPE_CHECKING

from lmm_agent.core.errors import ReadError
from lmm_agent.core.limits import MAX_FILE_BYTES, MAX_UNPACKED_BYTES, MEBIBYTE
from lmm_agent.knowledge.document import Document, read_bytes
from lmm_agent.knowledge.file_kinds import PageKind, kind_of, without_gz
from lmm_agent.knowledge.partitions import group_partitions, is_parquet
from lmm_agent.knowledge.patterns import Exclusions
from lmm_agent.knowledge.sources import DatabaseAddress, PathSource
from lmm_agent.knowledge.store import DocumentRow
from lmm_agent.knowledge.table_store import TableSet
from lmm_agent.knowledge.walk import is_clutter
from lmm_agent.tables.reading.options import MAX_BYTES, Options
from lmm_agent.tables.reading.partitions import partition_files

if TYPE_CHECKING:
    from lmm_agent.tables.reading.files import RawTable
    from lmm_agent.tables.sources.connector import Connector

Content = DocumentRow | TableSet


def kind_at(place: PathSource) -> PageKind | None:
    return PageKind.TABLES if place.parts else kind_of(place.route.name)


def read_file(file: PathSource, id_: str, options: Options) -> Content:
    """What a file or a partitioned folder gives, or ``ReadError``."""
    if kind_at(file) is PageKind.DATABASE:
        return read_database(id_, file.path)[0]
    if kind_at(file) is not PageKind.TABLES:
        document = Document.read(file.route, encoding=options.encoding)
        return DocumentRow.of(replace(document, id=id_))
    if file.parts and {part.route for part in file.parts} != set(partition_files(file.route)):
        # The table has just the parts that the walk let through.
        _check_size(file, MAX_BYTES)
        return _unpacked_tables(file, id_, options, lambda part: part.path.read_bytes())
    if not file.parts and without_gz(file.route.name) != file.route.name:
        from lmm_agent.knowledge.unpacking import Unpacker

        size = _check_size(file, MAX_UNPACKED_BYTES)
        data = Unpacker(id_, size).gunzip(file.path.read_bytes())
        return _unpacked_tables(file, id_, options, lambda _: data)
    from lmm_agent.tables.reading import files

    return _tables(files.read_file(file.route, options), id_)


def read_database(id_: str, given: Path | DatabaseAddress) -> tuple[TableSet, Connector]:
    """What is kept of a database, and the way into it. Raises ``ReadError``."""
    from lmm_agent.tables.engine.errors import QueryError
    from lmm_agent.tables.sources.opening import open_address, open_file
    from lmm_agent.tables.sources.surveying import survey

    try:
        if isinstance(given, Path):
            connector, location = open_file(given), str(given)
        else:
            connector, location = open_address(given.address, given.way_in), given.location
        found, samples = survey(id_, location, connector)
    except QueryError as error:
        raise ReadError(id_, str(error)) from None
    return TableSet.of(id_, samples, found), connector


class Archive:
    """An unpacked ZIP file, whose ``members`` are places under it. Raises ``ReadError``."""

    def __init__(self, file: PathSource, exclusions: Exclusions) -> None:
        from lmm_agent.knowledge.unpacking import Unpacker

        def is_wanted(name: PurePosixPath) -> bool:
            is_excluded = exclusions.cover(file.root, file.route / name)
            return not is_excluded and not any(map(is_clutter, name.parts))

        size = _check_size(file, MAX_FILE_BYTES)
        unpacked = Unpacker(file.spelled, size).unzip(file.path.read_bytes(), is_wanted)
        if not unpacked:
            raise ReadError(file.spelled, "it holds nothing to read")
        self._unpacked = {file.path / member.name: member for member in unpacked}
        self.members = [file.child(str(member.name)) for member in unpacked]
        if any(map(is_parquet, self.members)):
            self.members = [self._set_apart(place, file) for place in self._grouped(file)]

    def _grouped(self, file: PathSource) -> list[PathSource]:
        """The members with partitioned folders as one, judged on empty files of the same names."""
        from tempfile import TemporaryDirectory

        # As if the caller had named the archive, so that no folder above it is asked.
        root = replace(file, origin=None)
        members = [replace(member, origin=root) for member in self.members]
        with TemporaryDirectory(prefix="lmm-agent-") as scratch:

            def locate(place: PathSource) -> Path:
                return Path(scratch, place.route.relative_to(file.route))

            for member in filter(is_parquet, members):
                _write(locate(member), b"")
            return group_partitions(members, locate)

    def _set_apart(self, member: PathSource, file: PathSource) -> PathSource:
        """If the whole archive is one table, that table needs a name other than the archive's."""
        if member != file:
            return member
        table = file.child(f"{file.route.stem}.parquet")
        parts = {table.child(str(p.route.relative_to(file.route))): p for p in member.parts}
        self._unpacked |= {new.path: self._unpacked[old.path] for new, old in parts.items()}
        return replace(table, parts=tuple(parts))

    def read(self, member: PathSource, id_: str, options: Options) -> Content:
        """What a member gives, or ``ReadError``."""
        if kind_at(member) is PageKind.TABLES:
            return _unpacked_tables(member, id_, options, self._data)
        if kind_at(member) is PageKind.DATABASE:
            raise ReadError(member.spelled, "a database is queried where it lies; unpack it")
        data = self._data(member)
        if len(data) > MAX_FILE_BYTES:
            raise _too_large(member, MAX_FILE_BYTES)
        name = PurePath(member.route.name)
        return DocumentRow.of(read_bytes(id_, name, data, encoding=options.encoding))

    def _data(self, member: PathSource) -> bytes:
        _, data, reason = self._unpacked[member.path]
        if reason is not None:
            raise ReadError(member.spelled, reason)
        return data


def _unpacked_tables(
    file: PathSource, id_: str, options: Options, data_of: Callable[[PathSource], bytes]
) -> TableSet:
    """Partitions are read as a folder, so they get a private copy for as long as that takes."""
    from tempfile import TemporaryDirectory

    from lmm_agent.tables.reading import files

    if not file.parts:
        return _tables(files.read_bytes(data_of(file), without_gz(file.route.name), options), id_)
    with TemporaryDirectory(prefix="lmm-agent-") as scratch:
        copy = Path(scratch, file.route.name)
        for part in file.parts:
            _write(copy / part.route.relative_to(file.route), data_of(part))
        return _tables(files.read_file(copy, options), id_)


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def _tables(found: Iterable[RawTable], id_: str) -> TableSet:
    from lmm_agent.tables.table import Table

    tables = [
        Table.from_columns(columns, name=name, notes=notes, source=id_)
        for name, columns, notes in found
    ]
    return TableSet.of(id_, tables)


def _check_size(file: PathSource, limit: int) -> int:
    size = sum(part.path.stat().st_size for part in file.parts or [file])
    if size > limit:
        raise _too_large(file, limit)
    return size


def _too_large(file: PathSource, limit: int) -> ReadError:
    return ReadError(
        file.spelled, f"it is too large: the limit is {limit // MEBIBYTE} MiB; split it"
    )
