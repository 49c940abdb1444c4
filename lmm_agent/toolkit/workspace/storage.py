"""Text files on disk: read so that they can be put back byte for byte, and replaced atomically."""

from __future__ import annotations

import errno
import os
import stat
from contextlib import suppress
from pathlib import Path

from lmm_agent.core.limits import MAX_FILE_BYTES, MEBIBYTE
from lmm_agent.storage.decoding import NotTextError, decode

_TOO_LARGE = f"it is too large: the limit is {MAX_FILE_BYTES // MEBIBYTE} MiB"


def load(file: Path, encoding: str | None) -> str:
    """The text for reading, with ``\\n`` ending its lines. Any failure is an ``OSError``."""
    return _text(_bytes(file), encoding)


def load_exact(file: Path, encoding: str | None) -> tuple[str, str]:
    """The text with its byte-order mark and line endings, and the encoding that restores it."""
    from bs4 import UnicodeDammit

    data = _bytes(file)
    _text(data, encoding)  # refuses what is binary
    if encoding is None:
        found = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
        encoding = found.original_encoding or "utf-8"
    with suppress(UnicodeError):
        if (text := data.decode(encoding)).encode(encoding) == data:
            return text, encoding
    raise OSError("saving it would change other bytes too; give the workspace its encoding")


def replace(file: Path, data: bytes) -> None:
    """Put ``data`` in the file, all or nothing. A file that exists keeps its mode and owner."""
    if len(data) > MAX_FILE_BYTES:
        raise OSError(_TOO_LARGE)
    old = _regular(file) if file.exists() else None
    if old and not (old.st_mode & 0o222 and os.access(file, os.W_OK)):
        raise OSError(errno.EACCES, "it is read-only")  # which a rename would not notice
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{os.urandom(8).hex()}.tmp")
    mode = 0o600 if old else 0o666  # a private file's draft must not be readable for a moment
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if old:
            with suppress(PermissionError, AttributeError):  # not ours to give, or Windows
                os.chown(draft, old.st_uid, old.st_gid)
            draft.chmod(stat.S_IMODE(old.st_mode))
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def _regular(file: Path) -> os.stat_result:
    status = file.stat()
    if stat.S_ISDIR(status.st_mode):
        raise OSError("it is a folder, not a file")
    if not stat.S_ISREG(status.st_mode):  # opening a pipe would wait for ever
        raise OSError("it is not a regular file")
    return status


def _bytes(file: Path) -> bytes:
    if _regular(file).st_size > MAX_FILE_BYTES:
        raise OSError(_TOO_LARGE)
    return file.read_bytes()


def _text(data: bytes, encoding: str | None) -> str:
    try:
        return decode(data, encoding) if data else ""
    except NotTextError as error:
        raise OSError(str(error)) from None
