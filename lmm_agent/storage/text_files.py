"""Reading and writing the text files that a user names for an import or an export."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from lmm_agent.core.errors import ReadError, StorageError, UsageError
from lmm_agent.core.limits import MAX_FILE_BYTES, MEBIBYTE
from lmm_agent.storage.decoding import NotTextError, decode


def write_text(path: str | os.PathLike[str], lines: Iterable[str]) -> None:
    """Write a file that only its owner can read. An earlier one stays until this one is whole."""
    target = Path(os.path.realpath(_path(path)))
    if target.exists() and not target.is_file():
        raise StorageError(f"Cannot export to {path}: it is not a file. Give the path of a file.")
    draft = target.with_name(f".{os.urandom(8).hex()}.part")
    try:
        draft.touch(mode=0o600, exist_ok=False)
        # Half of a surrogate pair becomes \udXXX, which is its escape in JSON too.
        with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
            file.writelines(lines)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise StorageError(
            f"Cannot export to {path}: {error.strerror}. Check the folder and its free space."
        ) from error
    finally:
        if os.path.lexists(draft):
            draft.unlink()


def read_text(path: str | os.PathLike[str], most_bytes: int = MAX_FILE_BYTES) -> str:
    """The text of a file, with ``\\n`` ending its lines, or a ``ReadError``."""
    try:
        if not _path(path).is_file():
            raise ReadError(str(path), "there is no such file.")
        if _path(path).stat().st_size > most_bytes:
            limit = most_bytes // MEBIBYTE
            raise ReadError(str(path), f"it is over the limit of {limit:,} MiB. Split it.")
        return decode(_path(path).read_bytes(), None)
    except NotTextError as error:
        raise ReadError(str(path), "it is not text. Save it as UTF-8.") from error
    except OSError as error:
        raise ReadError(str(path), f"{error.strerror}.") from error


def _path(path: str | os.PathLike[str]) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise UsageError(f"Give the path of a file, not {path!r}.")
    return Path(path).expanduser()
