"""Where the paths in a command line lead, as far as can be told without running it."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

_MAX_FOLDERS = 16
_MAX_PATH_CHARS = 4_096

_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)(?::?[-?][^}]*)?\}")
_ASSIGNMENT = re.compile(r"(\w+)=(.*)", re.DOTALL)
_PRINTED_FOLDER = re.compile(r"\$\(\s*pwd(?: -[LP])?\s*\)|`pwd(?: -[LP])?`")
_EVERYTHING = re.compile(r"(?:^|(?<=/))\.?\*+/?$")
_BROAD = re.compile(r"\.|\.\.(?:/\.\.)*|/+[^/]*|/(?:home|Users|usr|var)/[^/]+")
_HOME = re.compile(r"^(?:~\w*|\$HOME\b|\$\{HOME\})")


def with_folder_as_variable(line: str) -> str:
    """The line with ``$PWD`` for ``$(pwd)``, which then stays part of its word."""
    return _PRINTED_FOLDER.sub("${PWD}", line)


@dataclass(frozen=True, slots=True)
class ShellState:
    """What the commands so far may have done to the shell that starts in the workspace, ``root``.

    A ``cd`` may fail or be undone, so every folder that was ``entered`` stays a possibility.
    """

    root: Path
    entered: tuple[str, ...] = ()
    variables: Mapping[str, str] = field(default_factory=dict)

    def after(self, words: Sequence[str], entering: str | None) -> ShellState:
        """The place after a command with these words, which may be ``entering`` a folder."""
        matches = filter(None, map(_ASSIGNMENT.fullmatch, words))
        here = self._folders[-1]
        assigned = {match[1]: self._expanded(match[2], here) for match in matches}
        entered = self.entered if entering is None else (*self.entered, *self.targets(entering))
        latest = tuple(dict.fromkeys(reversed(entered)))[:_MAX_FOLDERS][::-1]
        return replace(self, entered=latest, variables={**self.variables, **assigned})

    def targets(self, path: str, *, follow: bool = True) -> list[str]:
        """Each absolute path that ``path`` may be. Without ``follow``, a last link is itself."""
        found = []
        for folder in self._folders:
            whole = posixpath.join(folder, self._expanded(path, folder))
            parent, name = posixpath.split(whole)
            if follow or name in ("", ".", ".."):
                found.append(os.path.realpath(whole))
            else:
                found.append(posixpath.join(os.path.realpath(parent), name))
        return found

    def is_broad(self, path: str, *, follow: bool = False) -> bool:
        """The top of the system, a home, the workspace or what is above it, or all in one."""
        whole = _EVERYTHING.sub(".", path)
        if not whole:
            return False
        if _BROAD.fullmatch(posixpath.normpath(_HOME.sub("/home/user", whole))):
            return True
        targets = self.targets(whole, follow=follow)
        return any(_BROAD.fullmatch(target) or self._holds_root(target) for target in targets)

    def outside(self, path: str) -> list[str]:
        """The targets of a path that are not in the workspace, also as it names them."""
        targets = [t for t in self.targets(path) if not PurePosixPath(t).is_relative_to(self.root)]
        return [path, *targets] if targets else []

    @property
    def _folders(self) -> tuple[str, ...]:
        return (str(self.root), *self.entered)

    def _holds_root(self, pattern: str) -> bool:
        parts = PurePosixPath(pattern).parts
        pairs = zip(self.root.parts, parts, strict=False)
        return len(parts) <= len(self.root.parts) and all(
            name == part or fnmatchcase(name, part) for name, part in pairs
        )

    def _expanded(self, word: str, folder: str) -> str:
        def value(match: re.Match[str]) -> str:
            name = match[1] or match[2]
            if name in ("PWD", "OLDPWD"):
                return folder if name == "PWD" else str(self.root)
            return self.variables.get(name, os.environ.get(name, match[0]))

        return posixpath.expanduser(_VARIABLE.sub(value, word))[:_MAX_PATH_CHARS]
