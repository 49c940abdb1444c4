"""Compressed files, opened within the stated limits."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from gzip import GzipFile
from io import BytesIO
from zipfile import ZipFile

from lmm_agent.core.limits import MAX_FILE_BYTES, MAX_UNPACKED_BYTES, MEBIBYTE
from lmm_agent.knowledge.readers.content import UnreadableError

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def is_gzip(data: bytes) -> bool:
    return data.startswith(b"\x1f\x8b")


def gunzip(data: bytes) -> bytes:
    """The file inside, which has the same limit as any other. Unpacking stops at that limit."""
    try:
        with GzipFile(fileobj=BytesIO(data)) as stream:
            unpacked = stream.read(MAX_FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise UnreadableError("it is damaged: it cannot be unpacked") from error
    if len(unpacked) > MAX_FILE_BYTES:
        raise _too_large(MAX_FILE_BYTES)
    return unpacked


def _too_large(limit: int) -> UnreadableError:
    return UnreadableError(
        f"it is too large unpacked: the limit is {limit // MEBIBYTE} MiB; split it"
    )


@contextmanager
def zipped(data: bytes, what: str) -> Iterator[ZipFile]:
    """The archive that such a format as DOCX is, once it is known to be whole and not too large.

    Whatever fails while it is open is reported as damage. ``what`` is like "a Word document".
    """
    if _is_encrypted(data):
        raise UnreadableError("it is encrypted; save a copy without the password")
    try:
        with ZipFile(BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise _too_large(MAX_UNPACKED_BYTES)
            # Reads in small pieces, so a member that understates its size fails cheaply.
            if archive.testzip() is not None:
                raise UnreadableError("it is damaged: a part of it fails its checksum")
            yield archive
    except UnreadableError:
        raise
    except Exception as error:  # zipfile, zlib, lxml and the formats' libraries share no class.
        raise UnreadableError(f"it is damaged, or not {what}") from error


def is_old_office_file(data: bytes) -> bool:
    """Whether it is a .doc or .ppt file, whatever its name says."""
    return data.startswith(_COMPOUND_FILE) and not _is_encrypted(data)


def _is_encrypted(data: bytes) -> bool:
    return data.startswith(_COMPOUND_FILE) and "EncryptedPackage".encode("utf-16-le") in data
