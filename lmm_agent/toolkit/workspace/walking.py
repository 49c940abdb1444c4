"""Which files under a folder match a glob pattern."""

from __future__ import annotations

import os
import time
from collections.abc import Collection, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from lmm_agent.toolkit.workspace.root import Root, WorkspaceError


def matching_files(
    root: Root, folder: Path, pattern: str, exclude: Collection[str], deadline: float
) -> Iterator[Path]:
    """Matches by name, a folder's files before its folders, or ``TimeoutError`` at ``deadline``.

    A pattern without a slash matches at any depth. An excluded folder is entered only if the
    pattern names it. A link counts only if it leads to a file under the root.
    """
    parts = [part for part in pattern.split("/") if part not in ("", ".")]
    if pattern.startswith("/") or ".." in parts:
        raise WorkspaceError(f'The pattern "{pattern}" must not start with / or hold "..".')
    if "/" not in pattern:
        parts.insert(0, "**")
    if pattern.endswith("/"):
        parts.append("**")
    pending = [(folder, _widened({0}, parts))]
    while pending:
        here, places = pending.pop()
        below = []
        for entry in _entries(here):
            if time.monotonic() > deadline:
                raise TimeoutError
            reached, path = _advanced(places, parts, entry.name), here / entry.name
            if entry.is_dir(follow_symlinks=False):
                wanted = entry.name not in exclude or entry.name in parts
                if wanted and reached - {len(parts)}:
                    below.append((path, reached))
            elif len(parts) in reached and _is_file(entry, root):
                yield path
        pending.extend(reversed(below))


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except OSError:  # not ours to read, or gone since it was listed
        return []


def _is_file(entry: os.DirEntry[str], root: Root) -> bool:
    if entry.is_symlink():
        real = root.inside(Path(entry.path))
        return real is not None and os.path.isfile(real)  # noqa: PTH113
    return entry.is_file()


def _advanced(places: set[int], parts: Sequence[str], name: str) -> set[int]:
    """The places in the pattern after one more name. All are tracked, so nothing backtracks."""
    live = (at for at in places if at < len(parts))
    moved = {at if parts[at] == "**" else at + 1 for at in live if _fits(name, parts[at])}
    return _widened(moved, parts)


def _fits(name: str, part: str) -> bool:
    return name == part or fnmatchcase(name, part)  # a real name may hold brackets


def _widened(places: set[int], parts: Sequence[str]) -> set[int]:
    """``**`` may stand for no folder at all."""
    for at, part in enumerate(parts):
        if part == "**" and at in places:
            places.add(at + 1)
    return places
