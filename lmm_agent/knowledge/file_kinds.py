"""What a file's name says about how it is read."""

from __future__ import annotations

import codecs
import re
from enum import Enum, auto
from functools import lru_cache
from pathlib import PurePath

from lmm_agent.knowledge.readers.formats import is_document_name
from lmm_agent.tables.reading.options import READERS

SAMPLE_BYTES = 8192
DATABASE_SUFFIXES = (".db", ".db3", ".ddb", ".duckdb", ".s3db", ".sqlite", ".sqlite3")

_PRIVATE_KEY = re.compile(rb"-----BEGIN [A-Z0-9 ]*PRIVATE KEY")
_WIDE_TEXT = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class PageKind(Enum):
    DOCUMENT = auto()
    TABLES = auto()
    DATABASE = auto()
    ARCHIVE = auto()
    MAYBE_TEXT = auto()


@lru_cache(maxsize=16)  # each file is asked about several times in a row
def kind_of(name: str) -> PageKind | None:
    """None for a file that a walk through a folder does not pick up."""
    file = PurePath(name.lower())
    if PurePath(without_gz(file.name)).suffix in READERS:
        return PageKind.TABLES
    if file.suffix in DATABASE_SUFFIXES:
        return PageKind.DATABASE
    if file.suffix == ".zip":
        return PageKind.ARCHIVE
    if is_document_name(name):
        return PageKind.DOCUMENT
    return None if file.suffix else PageKind.MAYBE_TEXT


def without_gz(name: str) -> str:
    """The name of the file that a gzipped one holds. Any other name stays as it is."""
    file = PurePath(name)
    return file.stem if file.suffix.lower() == ".gz" else name


def starts_as_text(data: bytes) -> bool:
    """Whether a file with no suffix is worth reading: git's test for text, and not a secret key."""
    start = data[:SAMPLE_BYTES]
    is_text = b"\0" not in start or start.startswith(_WIDE_TEXT)
    return bool(start) and is_text and not _PRIVATE_KEY.search(start)
