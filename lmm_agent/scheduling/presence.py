"""Tells a run that is still going from one whose process has died, with no clock or heartbeat.

A run holds the lock of a file of its own, and the system frees a lock when its holder dies.
"""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from filelock import BaseFileLock, FileLock, Timeout

from lmm_agent.storage.home import Home

_held: dict[str, BaseFileLock | None] = {}


def enter(home: Home | None) -> str:
    """A new token, which is present until ``leave`` or the end of this process."""
    token, lock = uuid4().hex, None
    if home is not None:
        lock = _lock(home, token)
        with home.writing():
            lock.acquire()
    _held[token] = lock
    return token


def leave(token: str) -> None:
    if (lock := _held.pop(token)) is not None:
        _discard(lock)


def is_present(home: Home | None, token: str) -> bool:
    if token in _held or home is None:
        return token in _held
    lock = _lock(home, token)
    with home.writing():
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return True
    _discard(lock)
    return False


def _lock(home: Home, token: str) -> BaseFileLock:
    return FileLock(home.run_lock(token), thread_local=False)


def _discard(lock: BaseFileLock) -> None:
    lock.release()
    with suppress(OSError):  # a token is never used again, so a file left over does no harm
        Path(lock.lock_file).unlink()
