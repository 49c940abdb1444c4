"""An ``Ending`` as the bytes of one row of the journal, and back."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from lmm_agent.core.disclosure import describe
from lmm_agent.core.errors import LmmError
from lmm_agent.core.task import Status
from lmm_agent.records.values import decode, encode
from lmm_agent.runtime.ending import Ending

_PICKLE = b"\x80"


@dataclass(frozen=True, slots=True)
class _Later:
    """A value that is restored when it is needed, as ``setup`` may yet import its class."""

    restore: Callable[[], Any]


def to_record(ending: Ending) -> bytes:
    """Never fails over a value or an error that has no form as data."""
    error = ending.error
    fields = {
        "status": ending.status,
        "value": encode(ending.value),
        "error": None if error is None else [encode(error), describe(error)],
        "tries": ending.tries,
        "uncertain": ending.uncertain,
        "sources": dict(ending.sources),
    }
    return json.dumps(fields, separators=(",", ":")).encode()


def from_record(record: bytes) -> Ending:
    """The ending, to be passed through ``restored`` before use. Raises on a damaged record."""
    if record.startswith(_PICKLE):
        return _from_format_1(record)
    fields = json.loads(record)
    error = fields["error"]
    return Ending(
        status=Status(fields["status"]),
        value=_Later(partial(decode, fields["value"])),
        error=None if error is None else _error(decode(error[0]), error[1]),
        tries=int(fields["tries"]),
        uncertain=tuple(map(str, fields["uncertain"])),
        sources=dict(fields["sources"]),
    )


def restored(ending: Ending) -> Ending:
    """The ending with its value as an object."""
    value = ending.value
    return replace(ending, value=value.restore()) if isinstance(value, _Later) else ending


def _from_format_1(record: bytes) -> Ending:
    from lmm_agent.runtime.records.pickles import outline, value_of

    status, tries, uncertain, value, error = outline(record)
    return Ending(
        status=Status(status),
        value=_Later(partial(value_of, *value)),
        error=_error(value_of(*error), error[1]) if error[1] else None,
        tries=int(tries),
        uncertain=tuple(map(str, uncertain)),
        sources={"": None},  # it does not say what the task had read
    )


def _error(error: object, text: str) -> BaseException:
    return error if isinstance(error, BaseException) else LmmError(text)
