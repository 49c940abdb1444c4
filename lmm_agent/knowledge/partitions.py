"""Finding, among the files of a walk or an archive, the Parquet folders that are one table each."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from lmm_agent.knowledge.sources import PathSource
from lmm_agent.tables.reading.partitions import partition_files


def is_parquet(file: PathSource) -> bool:
    return file.route.suffix.lower() == ".parquet"


def group_partitions(
    files: Sequence[PathSource], locate: Callable[[PathSource], Path] = lambda place: place.route
) -> list[PathSource]:
    """The files, with those of each such folder replaced by it, as its ``parts``.

    The folder is the outermost that claims a file, but no higher than the one that the caller
    named. ``locate`` says where on the disk a place can be listed.
    """

    if not any(map(is_parquet, files)):
        return list(files)

    @cache
    def claimed_by(folder: PathSource) -> frozenset[Path]:
        try:
            return frozenset(partition_files(locate(folder)))
        except OSError:  # the walk has reported it
            return frozenset()

    groups: dict[PathSource, list[PathSource]] = {}
    for file in files:
        above = _folders_above(file) if is_parquet(file) else []
        folder = next((f for f in above if locate(file) in claimed_by(f)), None)
        groups.setdefault(folder or file, []).extend([file] if folder else [])
    return [replace(place, parts=tuple(parts)) for place, parts in groups.items()]


def _folders_above(place: PathSource) -> list[PathSource]:
    """Outermost first. Only a folder named ``column=value`` can belong to the one above it."""
    folders: list[PathSource] = []
    while not place.named and (not folders or "=" in place.route.name):
        folders.insert(0, place := place.parent)
    return folders
