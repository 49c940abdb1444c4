"""The files of a home folder, and the lock that gives its documents one writer at a time."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from lmm_agent.core.errors import StorageError, UsageError

# A home may be a folder with other things in it, so all that is ours shares one prefix.
_PREFIX = "lmm-agent."
_OTHERS = stat.S_IRWXG | stat.S_IRWXO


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
    def logs(self) -> tuple[Path, ...]:
        """What SQLite keeps beside the database while it is open."""
        return tuple(Path(f"{self.database}-{kind}") for kind in ("wal", "shm"))

    @property
    def secret(self) -> Path:
        return self.folder / f"{_PREFIX}secret"

    @property
    def index(self) -> Path:
        return self.folder / f"{_PREFIX}index"

    def run_lock(self, token: str) -> Path:
        """The file that one run of a scheduled job keeps locked while it lasts."""
        # A token comes from the database, and must not be able to name a file elsewhere.
        return self.folder / f"{_PREFIX}run-{quote(token, safe='')}"

    def owns(self, path: Path) -> bool:
        """Whether a resolved path is the home itself, or something that we keep in it."""
        return path == self.folder or (path.name.startswith(_PREFIX) and path.parent == self.folder)

    def create(self) -> None:
        """Make the folder if it is missing, and keep all that holds text for its owner alone.

        A folder that was already there keeps its permissions, and is refused if it is open to all.
        """
        with self.writing():
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if os.name != "posix":
                return
            if self.folder.stat().st_mode & stat.S_IWOTH:
                raise StorageError(
                    f"Cannot use {self.folder} as a home: anyone can write to it, and so replace "
                    "what it holds. Run chmod o-w on it, or name a new folder inside it."
                )
            for path in (self.database, *self.logs, self.index):
                with suppress(FileNotFoundError):
                    if (mode := stat.S_IMODE(path.stat().st_mode)) & _OTHERS:
                        path.chmod(mode & ~_OTHERS)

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
    def lock(self, name: str = "lock", *, wait: bool = True) -> Iterator[bool]:
        """Exclude other writers, in any thread or process. Yields whether the lock was taken.

        The system frees the lock when its holder dies, so a crash leaves nothing to clean up.
        """
        from filelock import FileLock, Timeout

        self.create()
        lock = FileLock(self.folder / f"{_PREFIX}{name}", mode=0o600)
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
