"""The folder that a workspace is confined to."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from lmm_agent.core.errors import LmmError


class WorkspaceError(LmmError):
    """A workspace tool did not do what it was asked. Files are as they were."""

    is_public = True


@dataclass(frozen=True, slots=True)
class Root:
    """``folder`` is absolute and holds no symbolic link."""

    folder: Path

    def resolve(self, path: str) -> Path:
        """Where ``path`` really leads, whether or not a file is there yet. Nothing is guessed."""
        if "\0" in path:
            raise WorkspaceError(f"{path!r} is not a path: it holds a null character.")
        if (real := self.inside(self.folder / os.path.expanduser(path))) is None:  # noqa: PTH111
            raise WorkspaceError(f'"{path}" leads outside the workspace. Name a path inside it.')
        return real

    def inside(self, path: Path) -> Path | None:
        """The path with its links resolved, if that is under the root."""
        real = Path(os.path.realpath(path))
        # At a loop of links realpath gives up, and leaves the links after it unresolved.
        settled = Path(os.path.realpath(real)) == real and not os.path.islink(real)  # noqa: PTH114
        return real if settled and real.is_relative_to(self.folder) else None

    def name(self, path: Path) -> str:
        """How a result spells a path: from the root, with forward slashes."""
        return path.relative_to(self.folder).as_posix()


@contextmanager
def explained(verb: str, path: str) -> Iterator[None]:
    """Give the system's errors in terms of the caller's own path."""
    try:
        yield
    except OSError as error:
        raise WorkspaceError(f'Cannot {verb} "{path}": {error.strerror or error}.') from error
