"""A folder of Parquet files that is one table, as Hive, Spark and Arrow write it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

_PARTITION = re.compile(r"[^=._][^=]*=.*")
_PART = re.compile(r"part[-._]\d.*\.parquet", re.IGNORECASE)
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def partition_files(folder: Path) -> list[Path]:
    """The files that make this folder one table, in order. There are none if it is not one.

    They lie in folders such as ``year=2024``, or are numbered like ``part-0.parquet``. A link
    that leads out of the folder is never among them. Raises ``OSError`` if some cannot be listed.
    """
    entries, root = _entries(folder), folder.resolve()
    files = list(_below(entries))
    if not files and not _PARTITION.fullmatch(folder.name):
        own = [entry for entry in entries if _is_parquet(entry)]
        if folder.suffix.lower() == ".parquet" or all(_PART.fullmatch(e.name) for e in own):
            files = [Path(entry) for entry in own]
    return [file for file in files if file.resolve().is_relative_to(root)]


def partition_values(file: Path, folder: Path) -> dict[str, str]:
    """What the folders between the two say of the file's rows. An empty value is ""."""
    pairs = (name.split("=", 1) for name in file.relative_to(folder).parts[:-1])
    return {unquote(key): "" if value == _NO_VALUE else unquote(value) for key, value in pairs}


def _below(entries: list[os.DirEntry[str]]) -> Iterator[Path]:
    for entry in entries:
        if _PARTITION.fullmatch(entry.name) and entry.is_dir(follow_symlinks=False):
            inner = _entries(Path(entry))
            yield from map(Path, filter(_is_parquet, inner))
            yield from _below(inner)


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    """Sorted so that month=2 comes before month=10."""
    with os.scandir(folder) as entries:
        return sorted(
            entries, key=lambda e: (re.sub(r"\d+", lambda n: n[0].zfill(20), e.name), e.name)
        )


def _is_parquet(entry: os.DirEntry[str]) -> bool:
    name = entry.name.lower()
    return name.endswith(".parquet") and not name.startswith((".", "_")) and entry.is_file()
