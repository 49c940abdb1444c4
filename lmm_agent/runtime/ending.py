"""How a task or a tool call ended, in a form that can be stored or sent to another process."""

from __future__ import annotations

import pickle
import reprlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lmm_agent.agents.oversight import describe
from lmm_agent.core.errors import LmmError
from lmm_agent.core.task import Status

Dumps = Callable[[Any], bytes]


@dataclass(frozen=True, slots=True)
class Unpicklable:
    """Stands for a result that could not leave the process that made it. ``text`` shows it."""

    text: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Ending:
    """A value or an error. ``uncertain`` names the tool calls that began and did not end."""

    status: Status = Status.FAILED
    value: Any = None
    error: BaseException | None = None
    tries: int = 1
    uncertain: tuple[str, ...] = ()

    def pack(self, dumps: Dumps = pickle.dumps) -> bytes:
        """Bytes for ``unpack``. Neither fails over a value or an error that will not pickle."""
        value = _dumped(self.value, dumps), reprlib.repr(self.value)
        error = _dumped(self.error, dumps), "" if self.error is None else describe(self.error)
        # Built-in types alone, so that a stored record outlives any change to this class.
        return pickle.dumps((str(self.status), self.tries, self.uncertain, value, error))

    @classmethod
    def unpack(cls, data: bytes) -> Ending:
        status, tries, uncertain, value, error = pickle.loads(data)
        return cls(
            status=Status(status),
            value=_loaded(*value, stand_in=Unpicklable),
            error=_loaded(*error, stand_in=LmmError),
            tries=tries,
            uncertain=uncertain,
        )


def _dumped(value: object, dumps: Dumps) -> bytes:
    try:
        return dumps(value)
    except Exception:  # a user's __reduce__ may raise anything
        return b""


def _loaded(data: bytes, text: str, *, stand_in: Callable[[str], object]) -> Any:
    try:
        return pickle.loads(data)
    except Exception:  # it was never dumped, or its class has changed since
        return stand_in(text)
