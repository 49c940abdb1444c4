"""A message as plain data: the one form in which it is stored, exported and imported."""

from __future__ import annotations

import json
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from lmm_agent.core.content import parts_from_data, parts_to_data
from lmm_agent.core.errors import UsageError
from lmm_agent.core.limits import MAX_FILE_BYTES, MEBIBYTE
from lmm_agent.core.message import Message

_FIELDS = {"id": str, "name": str | None, "time": datetime}


def to_data(message: Message) -> dict[str, Any]:
    """JSON types that ``from_data`` turns into an equal message."""
    if not isinstance(message, Message):
        raise UsageError(
            f"Memory holds messages, not {type(message).__name__}. "
            'Wrap text as Message("user", text).'
        )
    for name, kind in _FIELDS.items():
        if not isinstance(value := getattr(message, name), kind):
            wanted = "datetime" if kind is datetime else "str"
            raise UsageError(f"The {name} of a message must be a {wanted}, not {value!r}.")
    return {
        "id": message.id,
        "role": message.role,
        "name": message.name,
        "time": message.time.isoformat(),
        "content": parts_to_data(message.content),
    }


def from_data(data: Mapping[str, Any]) -> Message:
    """The message that ``to_data`` was given."""
    content = parts_from_data(data["content"])
    time = datetime.fromisoformat(data["time"])
    return Message(data["role"], content, name=data["name"], time=time, id=data["id"])


def to_record(message: Message) -> str:
    """The message as JSON in ASCII, which can hold even half of a surrogate pair."""
    record = json.dumps(to_data(message), separators=(",", ":"))
    if len(record) > MAX_FILE_BYTES:
        raise UsageError(
            f"The message takes {len(record) / MEBIBYTE:,.0f} MiB and the limit is "
            f"{MAX_FILE_BYTES // MEBIBYTE}. Split it, or ingest its text as a document."
        )
    return record
