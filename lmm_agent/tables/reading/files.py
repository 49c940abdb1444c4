"""From a path to the tables in it."""

from __future__ import annotations

import gzip
import os
import re
import stat
import zlib
from importlib import import_module
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import NamedTuple

from lmm_agent.core.errors import ReadError, UsageError
from lmm_agent.storage.decoding import NotTextError
from lmm_agent.tables.column import Column
from lmm_agent.tables.reading.assembly import Sheet, assemble
from lmm_agent.tables.reading.options import (
    MAX_BYTES,
    READERS,
    NotATableError,
    Options,
    check_bytes,
)
from lmm_agent.tables.reading.partitions import partition_files

_SIGNATURES = {b"PK\x03\x04": "workbooks", b"\xd0\xcf\x11\xe0": "workbooks", b"PAR1": "parquet"}
_UNNAMED_SHEET = re.compile(r"(?:sheet|tabelle|feuil|hoja|foglio|blad) ?\d*", re.IGNORECASE)


class RawTable(NamedTuple):
    """The makings of a table."""

    name: str
    columns: list[Column]
    notes: list[str]


def read_file(path: str | os.PathLike[str], options: Options) -> list[RawTable]:
    """Every table in a file, at least one, or ``ReadError``. A folder of partitions is one."""
    if not isinstance(path, str | os.PathLike):
        raise UsageError(f"A table is read from a path, not a value of type {type(path).__name__}.")
    source = os.fsdecode(path)
    file = Path(os.path.expanduser(source))  # noqa: PTH111 (pathlib's raises on "~$draft.xlsx")
    stem = Path(os.path.abspath(file)).stem  # noqa: PTH100 ("." has no name, and links keep theirs)
    return _read(file, stem, source, options)


def _read(file: Path, stem: str, source: str, options: Options) -> list[RawTable]:
    try:
        if file.suffix.lower() == ".gz" and file.is_file():
            return _read_gzip(file, source, options)
        reader = _reader(file)
        if options.sheet is not None and reader not in ("workbooks", "records"):
            raise NotATableError("it is not a workbook, so it has no sheets; leave out sheet")
        sheets: list[Sheet] = import_module(f"{__package__}.{reader}").read(file, options)
        return [RawTable(_name(stem, sheet), *assemble(sheet, options)) for sheet in sheets]
    except (NotATableError, NotTextError) as error:
        raise ReadError(source, str(error)) from error.__cause__
    except FileNotFoundError:
        raise ReadError(source, "there is no such file") from None
    except OSError as error:
        raise ReadError(source, (error.strerror or str(error)).lower()) from error


def read_bytes(data: bytes, name: str, options: Options) -> list[RawTable]:
    """As ``read_file``, for the content of a file of this name, such as a member of an archive."""
    inner = PurePosixPath(name.replace("\\", "/"))
    with TemporaryDirectory() as scratch:
        # duckdb reads only files. The name comes from outside, so only a known suffix is kept.
        file = Path(scratch, "table" + inner.suffix * (inner.suffix.lower() in READERS))
        file.write_bytes(data)
        return _read(file, inner.stem, name, options)


def _read_gzip(file: Path, source: str, options: Options) -> list[RawTable]:
    try:
        with gzip.open(file) as stream:
            data = stream.read(MAX_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise NotATableError("it is damaged: it cannot be unpacked") from error
    check_bytes(len(data))
    try:
        return read_bytes(data, file.stem, options)
    except ReadError as error:
        raise ReadError(source, error.reason) from error.__cause__


def _reader(file: Path) -> str:
    """Go by the signature, then the suffix. All else may be delimited text."""
    if "\0" in str(file):
        raise FileNotFoundError
    status = file.stat()
    if stat.S_ISDIR(status.st_mode):
        if partition_files(file):
            return "parquet"
        raise NotATableError("it is a folder, and not one of Parquet partitions; ingest it instead")
    if not stat.S_ISREG(status.st_mode):
        raise NotATableError("it is not a regular file; save its content to one first")
    if not status.st_size:
        raise NotATableError("it is empty")
    check_bytes(status.st_size)
    with file.open("rb") as stream:
        return _SIGNATURES.get(stream.read(4)) or READERS.get(file.suffix.lower(), "delimited")


def _name(stem: str, sheet: Sheet) -> str:
    stem = stem.encode(errors="backslashreplace").decode()
    if not sheet.name:
        return stem
    return f"{stem} {sheet.name}" if _UNNAMED_SHEET.fullmatch(sheet.name) else sheet.name.strip()
