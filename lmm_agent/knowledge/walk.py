"""Finding the files at or under the places that a caller named. No format is known here."""

from __future__ import annotations

import os
import stat
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from lmm_agent.knowledge.patterns import GITIGNORE, Exclusions, Rules
from lmm_agent.knowledge.report import Skipped
from lmm_agent.knowledge.sources import PathSource, printable, reason_for

IGNORED = "a .gitignore lists it"
LEADS_OUT = "it is a link that leads out of the folder; to read it, name it too"
LEADS_ASIDE = "it is a link to something hidden or excluded; to read it, name it too"

_CLUTTER_PREFIXES = (".", "~$")  # hidden, which covers macOS's ._ files; Office's lock files
_CLUTTER_NAMES = frozenset(
    {"node_modules", "__pycache__", "__MACOSX", "Thumbs.db", "desktop.ini", "_SUCCESS"}
)
_ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})
_MOUNTED = ".."  # Kubernetes mounts each file as a link into a folder whose name begins so

_Pending = tuple[PathSource, tuple[Rules, ...]]
"""A place to look at, with the ``.gitignore`` files above it, innermost first."""


def is_clutter(name: str) -> bool:
    """Whether a file or folder of this name is passed over in silence."""
    return name.startswith(_CLUTTER_PREFIXES) or name in _CLUTTER_NAMES


class Walk:
    """What lies at or under ``roots``. ``is_ours`` says which resolved paths belong to the home.

    ``files`` has each file once, sorted. ``skipped`` is what was not looked at and is worth a
    word. ``barred`` has the routes that a pattern or the rule for links keeps out, and ``empty``
    the roots that are folders with nothing in them but clutter.
    """

    def __init__(
        self, roots: Sequence[PathSource], exclusions: Exclusions, is_ours: Callable[[Path], bool]
    ) -> None:
        self.roots, self.exclusions = roots, exclusions
        self.files: list[PathSource] = []
        self.skipped: list[Skipped] = []
        self.barred: set[Path] = set()
        self.empty: set[PathSource] = set()
        self._is_ours = is_ours
        self._seen: set[Path] = set()
        self._passed_over: set[Path] = set()
        self._pending: deque[_Pending] = deque((root, ()) for root in roots)
        # Links wait until the rest is done, so that a file goes by its own name where it has one.
        self._links: deque[_Pending] = deque()
        while self._pending or self._links:
            place, rules = (self._pending or self._links).popleft()
            try:
                self._visit(place, rules)
            except OSError as error:
                self._skip(place, reason_for(error))
        self.files.sort(key=lambda file: file.spelled)

    def _visit(self, place: PathSource, rules: tuple[Rules, ...]) -> None:
        if place.path in self._seen:
            return
        if place.is_link and (reason := self._why_not_follow(place)):
            self.barred.add(place.route)
            self._skip(place, reason)
            return
        self._seen.add(place.path)
        mode = place.path.stat().st_mode
        if stat.S_ISDIR(mode):
            self._enter(place, rules)
        elif not stat.S_ISREG(mode):
            self._skip(place, "it is not a regular file")
        elif not (place.named and self.exclusions.cover(place, place.route)):
            self.files.append(place)

    def _why_not_follow(self, link: PathSource) -> str | None:
        if not os.path.exists(link.path):  # noqa: PTH110 (pathlib's raises if access is denied)
            return "it is a link that leads nowhere"
        if not any(link.path.is_relative_to(root.path) for root in self.roots):
            return LEADS_OUT
        return None if self._passed_over.isdisjoint(lineage(link.path)) else LEADS_ASIDE

    def _enter(self, folder: PathSource, rules: tuple[Rules, ...]) -> None:
        with os.scandir(folder.path) as listing:
            entries = {entry.name: entry for entry in listing}
        if not folder.named and not _ENVIRONMENT_MARKS.isdisjoint(entries):
            self._passed_over.add(folder.path)
            return
        if GITIGNORE in entries and entries[GITIGNORE].is_file(follow_symlinks=False):
            rules = (Rules.of_gitignore(folder), *rules)
        clutter = {n for n in entries if is_clutter(n) or self._is_ours(folder.path / n)}
        self._passed_over.update(folder.path / n for n in clutter if not n.startswith(_MOUNTED))
        if folder.named and len(clutter) == len(entries):
            self.empty.add(folder)
        for name in sorted(entries.keys() - clutter):
            child = folder.child(name)
            if self._leaves_out(child, rules, entries[name].is_dir(follow_symlinks=False)):
                self.barred.add(child.route)
                self._passed_over.add(child.path)
            elif entries[name].is_symlink():
                target = Path(os.path.realpath(child.path))
                self._links.append((replace(child, path=target, is_link=True), rules))
            else:
                self._pending.append((child, rules))

    def _leaves_out(self, place: PathSource, rules: Iterable[Rules], is_folder: bool) -> bool:
        """The caller's patterns decide, then the nearest ``.gitignore`` that has a match."""
        verdict = self.exclusions.leave_out(place.root, place.route, is_folder)
        if verdict is not None:
            return verdict
        verdicts = (each.leave_out(place.route, is_folder) for each in rules)
        is_ignored = next((verdict for verdict in verdicts if verdict is not None), False)
        if is_ignored and all(place.path != root.path for root in self.roots):
            self._skip(place, IGNORED)
        return is_ignored

    def _skip(self, place: PathSource, reason: str) -> None:
        self.skipped.append(Skipped(printable(place.spelled), reason))


def lineage(path: Path) -> tuple[Path, ...]:
    """The path, and every folder above it."""
    return path, *path.parents
