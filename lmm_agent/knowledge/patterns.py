"""What a walk is told to leave out: the caller's ``exclude`` patterns, and ``.gitignore`` files."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from lmm_agent.core.errors import UsageError

if TYPE_CHECKING:
    import pathspec

    from lmm_agent.knowledge.sources import PathSource

Pattern = str | os.PathLike[str]
Patterns = Pattern | Iterable[Pattern]

GITIGNORE = ".gitignore"


class IgnorePattern(NamedTuple):
    """One line of a ``.gitignore``.

    pathspec has a pattern match all that lies under a match too. Git judges each file and folder
    by itself, which differs once a ``!`` is involved, so a rule knows the ``depth`` it speaks of:
    a number of names, 0 for the last name wherever it lies, or None if ``**`` leaves it open.
    """

    pattern: pathspec.Pattern
    depth: int | None
    is_for_folders: bool

    @classmethod
    def of(cls, line: str) -> IgnorePattern | None:
        """None for a blank line, a comment, or what git would pass over as malformed."""
        from pathspec import GitIgnoreSpec

        line = line if line.endswith("\\ ") else line.rstrip()
        try:
            (pattern,) = GitIgnoreSpec.from_lines([line.removesuffix("/")]).patterns
        except (ValueError, re.error):
            return None
        glob = line.removeprefix("!").removesuffix("/")
        depth = None if "**" in glob else glob.removeprefix("/").count("/") + 1
        if "/" not in glob.removeprefix("**/"):
            depth = 0
        return None if pattern.include is None else cls(pattern, depth, line.endswith("/"))

    def matches(self, names: Sequence[str], is_folder: bool) -> bool:
        if (self.is_for_folders and not is_folder) or self.depth not in (None, 0, len(names)):
            return False
        return bool(self.pattern.match_file(names[-1] if self.depth == 0 else "/".join(names)))


class Rules(NamedTuple):
    """Lines that speak of what is under ``folder``. The last that matches decides."""

    folder: Path
    rules: tuple[IgnorePattern, ...]

    @classmethod
    def of(cls, folder: Path, lines: Iterable[str]) -> Rules:
        return cls(folder, tuple(filter(None, map(IgnorePattern.of, lines))))

    @classmethod
    def of_gitignore(cls, folder: PathSource) -> Rules:
        # Git matches bytes, so a name that is not valid text must meet the same escapes.
        text = (folder.path / GITIGNORE).read_text("utf-8-sig", "surrogateescape")
        return cls.of(folder.route, text.splitlines())

    def leave_out(self, route: Path, is_folder: bool) -> bool | None:
        """True to leave it out, False if a ``!`` pattern takes it back, None if none matches."""
        names = route.parts[len(self.folder.parts) :]
        matching = (rule for rule in reversed(self.rules) if rule.matches(names, is_folder))
        return next((rule.pattern.include for rule in matching), None)


class Exclusions:
    """The caller's patterns. Each is read from the folder that was named, or else as a path."""

    def __init__(self, patterns: Patterns = ()) -> None:
        is_several = isinstance(patterns, Iterable) and not isinstance(patterns, str | bytes)
        given = patterns if isinstance(patterns, Iterable) and is_several else [patterns]
        self.patterns = tuple(map(_checked, given))
        self._rules: dict[PathSource, Rules] = {}

    def cover(self, root: PathSource, route: Path) -> bool:
        """Whether they leave out a file, or a folder on the way to it from ``root``."""
        if not self.patterns:
            return False
        folders = route.parents[: len(route.parts) - len(root.route.parts)][:-1]
        return any(self.leave_out(root, step, step != route) for step in (*folders, route))

    def leave_out(self, root: PathSource, route: Path, is_folder: bool) -> bool | None:
        """As ``Rules.leave_out``, for a file that was named or for what lies under ``root``."""
        if not self.patterns:
            return None
        if route == root.route:
            root = root.parent
        if root not in self._rules:
            lines = (line for pattern in self.patterns for line in _readings(pattern, root))
            self._rules[root] = Rules.of(root.route, lines)
        return self._rules[root].leave_out(route, is_folder)


def _readings(pattern: str, root: PathSource) -> list[str]:
    """The pattern and, if it begins with the folder's own path, the rest of it from there."""
    sign = "!" if pattern.startswith("!") else ""
    path = pattern.removeprefix(sign)
    starts = (f"{Path(root.spelled).as_posix()}/", f"{root.route.as_posix()}/")
    rests = [
        spelling.removeprefix(start)
        for spelling in (path, path.removeprefix("./"))
        for start in (*starts, "./")
        if spelling.startswith(start)
    ]
    return [pattern, *(f"{sign}/{rest or '*'}" for rest in rests)]


def _checked(pattern: object) -> str:
    if isinstance(pattern, os.PathLike):
        pattern = Path(pattern).as_posix()
    if not isinstance(pattern, str) or IgnorePattern.of(pattern) is None:
        raise UsageError(
            f'exclude takes patterns as in a .gitignore, such as "drafts/" or "*.log", '
            f"not {pattern!r}."
        )
    return pattern
