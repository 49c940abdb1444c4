"""Compressed files, opened within the stated limits."""

from __future__ import annotations

import zlib
from gzip import GzipFile
from io import BytesIO

from lmm_agent.core.limits import MAX_FILE_BYTES, MEBIBYTE
from lmm_agent.knowledge.readers.content import UnreadableError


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
