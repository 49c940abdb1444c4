"""The files of a home folder, and the lock that gives its documents one writer at a time."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from lmm_agent.core.errors import StorageError, UsageError

# A home may be a folder with other things in it, so all that is ours shares one prefix.
_PREFIX = "lmm-agent."


@dataclass(frozen=True, slots=True)
class Home:
    """Names the files in a home. Nothing is made until ``create`` or ``lock`` is called."""

    folder: Path

    @classmethod
    def at(cls, path: str | os.PathLike[str]) -> Home:
        """The home at ``path``, which stays put if the working directory changes."""
        name = os.fspath(path) if isinstance(path, str | os.PathLike) else None
        if not isinstance(name, str) or not name or "\0" in name:
            raise UsageError(f"A home must be the path of a folder, not {path!r}.")
        return cls(Path(os.path.realpath(os.path.expanduser(name))))  # noqa: PTH111

    @property
    def database(self) -> Path:
        return self.folder / f"{_PREFIX}sqlite3"

    @property
    def secret(self) -> Path:
        return self.folder / f"{_PREFIX}secret"

    @property
    def index(self) -> Path:
        return self.folder / f"{_PREFIX}index"

    def run_lock(self, token: str) -> Path:
        """The file that one run of a scheduled job keeps locked while it lasts."""
        return self.folder / f"{_PREFIX}run-{token}"

    def owns(self, path: Path) -> bool:
        """Whether a resolved path is the home itself, or something that we keep in it."""
        return path == self.folder or (path.name.startswith(_PREFIX) and path.parent == self.folder)

    def create(self) -> None:
        """Make the folder if it is missing: for its owner alone, as it holds copies of texts."""
        with self.writing():
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Report a failure of the file system as a ``StorageError``."""
        try:
            yield
        except (FileExistsError, NotADirectoryError) as error:
            raise StorageError(
                f"Cannot use {self.folder} as a home: a file stands where a folder is needed "
                f"({error.filename}). Give the path of a folder."
            ) from error
        except OSError as error:
            raise StorageError(
                f"Cannot write to the home {self.folder}: {error.strerror or error}. "
                "Check its permissions and the free space, or choose another home."
            ) from error

    @contextmanager
    def lock(self, *, wait: bool = True) -> Iterator[bool]:
        """Exclude other writers, in any thread or process. Yields whether the lock was taken.

        The system frees the lock when its holder dies, so a crash leaves nothing to clean up.
        """
        from filelock import FileLock, Timeout

        self.create()
        lock = FileLock(self.folder / f"{_PREFIX}lock")
        with self.writing():
            try:
                lock.acquire(blocking=wait)
            except Timeout:
                taken = False
            else:
                taken = True
        try:
            yield taken
        finally:
            lock.release()
