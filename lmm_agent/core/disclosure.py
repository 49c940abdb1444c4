"""How much a caller is told of an exception.

An exception's text may hold a connection string, a query or a path. Whoever runs the program may
see it, and a caller over the network may not. It is withheld where it is caught, so that no trace,
conversation or model's reply can pass it on.
"""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

E = TypeVar("E", bound=BaseException)

_log = logging.getLogger(__name__)
_is_withholding = ContextVar("is_withholding", default=False)


@contextmanager
def withholding_errors() -> Iterator[None]:
    """Within the block, and the tasks and threads it starts, ``disclose`` gives only the kind."""
    token = _is_withholding.set(True)
    try:
        yield
    finally:
        _is_withholding.reset(token)


def public(error: E) -> E:
    """Mark one of Python's own errors as ``LmmError.is_public`` marks a class of ours."""
    vars(error)["is_public"] = True
    return error


def describe(error: BaseException) -> str:
    """An exception in one line: its kind and its text."""
    return f"{type(error).__name__}: {error}" if str(error) else type(error).__name__


def disclose(error: BaseException, source: str) -> str:
    """What the caller being served may know of an exception in ``source``. The rest is logged."""
    if not _is_withholding.get() or getattr(error, "is_public", False) is True:
        return describe(error)
    _log.error("%s failed on a request.", source, exc_info=error)
    return f"{type(error).__name__}: the server's log says why"
