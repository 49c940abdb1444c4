"""What becomes of a stored file that an ingest did not come across."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable
from enum import Enum, auto
from pathlib import Path

from lmm_agent.knowledge.patterns import Exclusions
from lmm_agent.knowledge.sources import PathSource, leads_to
from lmm_agent.knowledge.store import FileRecord
from lmm_agent.knowledge.walk import Walk, lineage


class Fate(Enum):
    PRESENT = auto()
    MISSING = auto()
    """Not where it was. It may have been renamed, or be on a drive that is unplugged."""
    DROPPED = auto()
    """Deleted from a folder that is still there, or no longer wanted."""


def fate_of(record: FileRecord, walk: Walk) -> Fate:
    """The fate of a file or partitioned folder. The members of an archive share the archive's."""
    above = [(root, route) for root in walk.roots if (route := _route_from(root, record))]
    if any(_is_unwanted(record, root, route, walk) for root, route in above):
        return Fate.DROPPED
    try:
        mode = os.stat(record.route).st_mode  # noqa: PTH116 (pathlib would double the time)
    except (FileNotFoundError, NotADirectoryError):
        mode = 0
    except OSError:  # out of reach, which says nothing new
        return Fate.MISSING if record.is_missing else Fate.PRESENT
    # Had the walk found a folder to be a table still, it would not be asked about.
    is_there = stat.S_ISREG(mode) or (stat.S_ISDIR(mode) and record.is_tabular and not above)
    if is_there and (record.route == record.path or leads_to(record.route, record.path)):
        return Fate.PRESENT
    is_deleted = any(_is_there(root, route, walk) for root, route in above)
    return Fate.DROPPED if is_deleted else Fate.MISSING


def is_settled(records: Iterable[FileRecord]) -> bool:
    """Whether no file has gone missing or come back."""
    nowhere = Walk((), Exclusions(), lambda _: False)
    files = (record for record in records if record.archive is None)
    return all((fate_of(file, nowhere) is Fate.MISSING) == file.is_missing for file in files)


def missing_ids(records: Iterable[FileRecord]) -> tuple[str, ...]:
    return tuple(sorted(record.id for record in records if record.id and record.is_missing))


def _route_from(root: PathSource, record: FileRecord) -> Path | None:
    """The way to a file through ``root``, if it lies at or under it."""
    for inner, outer in ((record.route, root.route), (record.path, root.path)):
        if inner.startswith(str(outer)) and Path(inner).is_relative_to(outer):
            return root.route / Path(inner).relative_to(outer)
    return None


def _is_unwanted(record: FileRecord, root: PathSource, route: Path, walk: Walk) -> bool:
    if walk.exclusions.cover(root, route):
        return True
    # What the caller once named stays, though a walk from further up would not take it.
    named = lineage(Path(record.root)) if record.root else ()
    return not walk.barred.isdisjoint(set(lineage(route)).difference(named))


def _is_there(root: PathSource, route: Path, walk: Walk) -> bool:
    """Whether the folder that held a file is at hand. An empty one may be a bare mount point."""
    if root in walk.empty:
        return False
    return os.path.exists(root.route.parent if route == root.route else root.route)  # noqa: PTH110
