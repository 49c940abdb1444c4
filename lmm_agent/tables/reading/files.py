"""From a path to the tables in it."""

from __future__ import annotations

import os
import re
import stat
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from lmm_agent.core.decoding import NotTextError
from lmm_agent.core.errors import ReadError, UsageError
from lmm_agent.tables.column import Column
from lmm_agent.tables.reading.assembly import Sheet, assemble
from lmm_agent.tables.reading.options import READERS, NotATableError, Options, check_bytes

_SIGNATURES = {b"PK\x03\x04": "workbooks", b"\xd0\xcf\x11\xe0": "workbooks", b"PAR1": "parquet"}
_UNNAMED_SHEET = re.compile(r"(?:sheet|tabelle|feuil|hoja|foglio|blad) ?\d*", re.IGNORECASE)


class Found(NamedTuple):
    """The makings of a table."""

    name: str
    columns: list[Column]
    notes: list[str]


def read_file(path: str | os.PathLike[str], options: Options) -> list[Found]:
    """Every table in a file, at least one, or ``ReadError``."""
    if not isinstance(path, str | os.PathLike):
        raise UsageError(f"A table is read from a path, not a value of type {type(path).__name__}.")
    source = os.fsdecode(path)
    file = Path(os.path.expanduser(source))  # noqa: PTH111 (pathlib's raises on "~$draft.xlsx")
    try:
        reader = _reader(file)
        if options.sheet is not None and reader not in ("workbooks", "records"):
            raise NotATableError("it is not a workbook, so it has no sheets; leave out sheet")
        sheets: list[Sheet] = import_module(f"{__package__}.{reader}").read(file, options)
        return [Found(_name(file, sheet), *assemble(sheet, options)) for sheet in sheets]
    except (NotATableError, NotTextError) as error:
        raise ReadError(source, str(error)) from error.__cause__
    except FileNotFoundError:
        raise ReadError(source, "there is no such file") from None
    except OSError as error:
        raise ReadError(source, (error.strerror or str(error)).lower()) from error


def _reader(file: Path) -> str:
    """Go by the signature, then the suffix. All else may be delimited text."""
    if "\0" in str(file):
        raise FileNotFoundError
    status = file.stat()
    if stat.S_ISDIR(status.st_mode):
        raise NotATableError("it is a folder, not a file")
    if not stat.S_ISREG(status.st_mode):
        raise NotATableError("it is not a regular file; save its content to one first")
    if not status.st_size:
        raise NotATableError("it is empty")
    check_bytes(status.st_size)
    with file.open("rb") as stream:
        return _SIGNATURES.get(stream.read(4)) or READERS.get(file.suffix.lower(), "delimited")


def _name(file: Path, sheet: Sheet) -> str:
    stem = file.stem.encode(errors="backslashreplace").decode()
    if not sheet.name:
        return stem
    return f"{stem} {sheet.name}" if _UNNAMED_SHEET.fullmatch(sheet.name) else sheet.name.strip()
