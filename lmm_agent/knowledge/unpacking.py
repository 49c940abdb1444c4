"""The files inside a ZIP archive or a gzipped table, unpacked in memory and within the limits."""

from __future__ import annotations

import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from gzip import GzipFile
from io import BytesIO
from pathlib import PurePosixPath
from stat import S_ISLNK
from typing import NamedTuple

from lmm_agent.core.errors import ReadError
from lmm_agent.core.limits import (
    MAX_ARCHIVE_DEPTH,
    MAX_ARCHIVE_FILES,
    MAX_PACKING_RATIO,
    MAX_UNPACKED_BYTES,
    MEBIBYTE,
)
from lmm_agent.knowledge.file_kinds import PageKind, kind_of, starts_as_text
from lmm_agent.knowledge.report import UNSUPPORTED

_ALWAYS_ALLOWED_BYTES = 10 * MEBIBYTE
_DAMAGE = (zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, NotImplementedError)
_DAMAGED = "it is damaged: it cannot be unpacked"
_ENCRYPTED_FLAG = 1
# zipfile cannot stop the other methods partway, so one small block could fill the memory.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


class Member(NamedTuple):
    """A file by its path in the outermost archive, with its ``data`` or the ``reason`` for none."""

    name: PurePosixPath
    data: bytes = b""
    reason: str | None = None


class Unpacker:
    """Unpacks the file ``source`` of ``size`` bytes. Past a limit, it raises ``ReadError``.

    All that the file holds, however deeply packed, draws on one allowance.
    """

    def __init__(self, source: str, size: int) -> None:
        self._source = source
        plausible = max(_ALWAYS_ALLOWED_BYTES, MAX_PACKING_RATIO * size)
        self._allowed = self._bytes_left = min(MAX_UNPACKED_BYTES, plausible)
        self._files_left = MAX_ARCHIVE_FILES

    def gunzip(self, data: bytes) -> bytes:
        """The file in a gzip stream."""
        if (unpacked := self._gunzip(data)) is None:
            raise ReadError(self._source, _DAMAGED)
        return unpacked

    def unzip(self, data: bytes, is_wanted: Callable[[PurePosixPath], bool]) -> list[Member]:
        """The wanted members, sorted. An archive among them gives its own, and gzip is undone."""
        if (archive := _open(data)) is None:
            raise ReadError(self._source, "it is damaged, or is not a ZIP archive")
        members = self._members(archive, PurePosixPath(), is_wanted, depth=1)
        return sorted({member.name: member for member in members}.values())

    def _members(
        self,
        archive: zipfile.ZipFile,
        folder: PurePosixPath,
        is_wanted: Callable[[PurePosixPath], bool],
        depth: int,
    ) -> Iterator[Member]:
        self._files_left -= len(archive.infolist())
        if self._files_left < 0:
            raise ReadError(
                self._source, f"it holds more than {MAX_ARCHIVE_FILES:,} files; unpack it first"
            )
        named = ((_name(entry), entry) for entry in archive.infolist())
        entries = [(folder / n, entry) for n, entry in named if n and is_wanted(folder / n)]
        self._spend(sum(entry.file_size for name, entry in entries if kind_of(name.name)))
        for name, entry in entries:
            member = self._member(archive, entry, name)
            if member.reason or kind_of(name.name) is not PageKind.ARCHIVE:
                yield self._opened(member)
            elif depth == MAX_ARCHIVE_DEPTH:
                yield Member(name, reason=f"it lies inside {depth} archives; unpack it first")
            elif (inner := _open(member.data)) is None:
                yield Member(name, reason=_DAMAGED)
            else:
                yield from self._members(inner, name, is_wanted, depth + 1)

    def _member(
        self, archive: zipfile.ZipFile, entry: zipfile.ZipInfo, name: PurePosixPath
    ) -> Member:
        if S_ISLNK(entry.external_attr >> 16):
            return Member(name, reason="it is a link")
        if not (kind := kind_of(name.name)):
            return Member(name, reason=UNSUPPORTED)
        if entry.flag_bits & _ENCRYPTED_FLAG:
            return Member(name, reason="it is protected by a password; unpack it first")
        if entry.compress_type not in _METHODS:
            return Member(name, reason="it is not packed by the usual method; unpack it first")
        try:
            with archive.open(entry) as stream:
                data = stream.read(entry.file_size + 1)  # a bare read() inflates before it cuts
        except _DAMAGE:
            return Member(name, reason=_DAMAGED)
        if kind is PageKind.MAYBE_TEXT and not starts_as_text(data):
            return Member(name, reason=UNSUPPORTED)
        return Member(name, data)

    def _opened(self, member: Member) -> Member:
        """Charge for a member that is itself packed, as gzip is and as Office's formats are."""
        while member.data.startswith(b"\x1f\x8b"):
            if (data := self._gunzip(member.data)) is None:
                return Member(member.name, reason=_DAMAGED)
            member = member._replace(data=data)
        if member.data.startswith(b"PK") and (package := _open(member.data)):
            self._spend(sum(entry.file_size for entry in package.infolist()))
        return member

    def _gunzip(self, data: bytes) -> bytes | None:
        try:
            with GzipFile(fileobj=BytesIO(data)) as stream:
                unpacked = stream.read(self._bytes_left + 1)
        except _DAMAGE:
            return None
        self._spend(len(unpacked))
        return unpacked

    def _spend(self, size: int) -> None:
        self._bytes_left -= size
        if self._bytes_left < 0:
            limit = f"{MAX_UNPACKED_BYTES // MEBIBYTE} MiB"
            if self._allowed < MAX_UNPACKED_BYTES:
                limit = f"{MAX_PACKING_RATIO} times its own size"
            raise ReadError(self._source, f"it is too large unpacked: the limit is {limit}")


def _open(data: bytes) -> zipfile.ZipFile | None:
    # macOS writes names in UTF-8 without saying so. The format's own default fits any bytes.
    for encoding in ("utf-8", "cp437"):
        with suppress(*_DAMAGE):
            return zipfile.ZipFile(BytesIO(data), metadata_encoding=encoding)
    return None


def _name(entry: zipfile.ZipInfo) -> str:
    """The entry's path, unable to lead out of the archive, or nothing for a folder."""
    parts = entry.filename.replace("\\", "/").split("/")
    return "/".join(part for part in parts if part not in ("", ".", "..")) if parts[-1] else ""
