"""Keeping SQLite's connections out of a forked child.

A child can neither use nor close a connection that it inherits: it holds none of the locks that
the connection believes in, and closing it deletes a log that others have committed to. So every
database is closed just before a fork, and each process opens it again when it next needs it.
"""

from __future__ import annotations

import os
import threading
import time
from contextlib import ExitStack
from typing import Protocol
from weakref import WeakSet

_RETRY_SECONDS = 0.005


class Pausable(Protocol):
    def pause(self, until: ExitStack) -> bool:
        """Close, and keep other threads out until the stack unwinds. False if one is at work."""


_watched: WeakSet[Pausable] = WeakSet()
_watching = threading.RLock()
_paused = ExitStack()


def watch(database: Pausable) -> None:
    """Have a database paused during every fork. Call it before taking the database's lock."""
    if database not in _watched:
        with _watching:
            _watched.add(database)


def _pause_all() -> None:
    # All or none: a thread that is at work in one database may be waiting for another.
    while True:
        with ExitStack() as until:
            until.enter_context(_watching)
            if all(database.pause(until) for database in list(_watched)):
                _paused.push(until.pop_all())
                return
        time.sleep(_RETRY_SECONDS)


def _resume_all() -> None:
    _paused.pop_all().close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_pause_all, after_in_parent=_resume_all, after_in_child=_resume_all)
