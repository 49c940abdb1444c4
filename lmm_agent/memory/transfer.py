"""Long-term memory as JSON Lines: one message to a line."""

from __future__ import annotations

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from lmm_agent.core.errors import ReadError
from lmm_agent.core.limits import MAX_UNPACKED_BYTES
from lmm_agent.memory.records import from_data
from lmm_agent.memory.store import MemoryKind, MemoryRow
from lmm_agent.storage.text_files import read_text, write_text

MAX_IMPORT_BYTES = 5 * MAX_UNPACKED_BYTES

_FIELDS: dict[str, tuple[Any, str]] = {
    "role": (str, "text"),
    "content": (str | list, "text or a list of parts"),
    "name": (str, "text"),
    "time": (str, 'text such as "2026-01-31T09:30:00+00:00"'),
    "id": (str | int, "text"),
    "caller": (str, "text"),
    "fact": (bool, "true or false"),
}
_REQUIRED = ("role", "content")


def write_lines(path: str | os.PathLike[str], rows: Iterable[tuple[str, MemoryRow]]) -> None:
    """Write a file that only its owner can read. An earlier one stays until this one is whole."""
    write_text(path, (_line(caller, row) for caller, row in rows))


def read_lines(path: str | os.PathLike[str], now: datetime) -> Iterator[tuple[str, MemoryRow]]:
    """Each line's caller and row, or a ``ReadError`` that names the first bad line.

    A line with no time is dated ``now``. One with no id gets the same id at every import.
    """
    repeats: Counter[str] = Counter()
    seen: dict[tuple[str, str], tuple[int, MemoryRow]] = {}
    for number, line in enumerate(read_text(path, MAX_IMPORT_BYTES).split("\n"), 1):
        if not line.strip():
            continue
        try:
            data = _fields(json.loads(line))
            if "id" not in data:
                repeats[said := json.dumps(data, sort_keys=True)] += 1
                data["id"] = hashlib.sha256(f"{repeats[said]} {said}".encode()).hexdigest()[:32]
            caller, row = data.get("caller", ""), _row(data, now)
            first, earlier = seen.setdefault((caller, row.id), (number, row))
            if earlier != row:
                raise ValueError(f"its id {row.id!r} is that of another message, on line {first}")
        except json.JSONDecodeError as error:
            cause = "opens a JSON array" if line.strip() == "[" else f"is not JSON ({error.msg})"
            reason = f"line {number} {cause}. Put one object on each line, and nothing else."
            raise ReadError(str(path), reason) from error
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            reason = f"line {number} is not a message: {str(error).rstrip('.')}."
            raise ReadError(str(path), reason) from error
        yield caller, row


def _line(caller: str, row: MemoryRow) -> str:
    data = json.loads(row.record)
    data |= {"caller": caller} if caller else {}
    data |= {"fact": True} if row.kind is MemoryKind.FACT else {}
    return json.dumps(data, ensure_ascii=False) + "\n"


def _fields(parsed: object) -> dict[str, Any]:
    if not isinstance(parsed, dict):
        raise TypeError('it must be an object with a "role" and a "content"')
    data = {name: parsed[name] for name in _FIELDS if parsed.get(name) is not None}
    for name, (kind, wanted) in _FIELDS.items():
        if name in _REQUIRED and name not in data:
            raise ValueError(f'it has no "{name}"')
        if name in data and not isinstance(data[name], kind):
            raise TypeError(f'its "{name}" must be {wanted}')
    return data


def _row(data: dict[str, Any], now: datetime) -> MemoryRow:
    try:
        time = datetime.fromisoformat(data["time"].strip()) if "time" in data else now
    except ValueError:
        raise ValueError(f'its "time" must be {_FIELDS["time"][1]}, not {data["time"]!r}') from None
    message = from_data({"name": None, **data, "id": str(data["id"]), "time": time.isoformat()})
    return MemoryRow.of(message, MemoryKind.FACT if data.get("fact") else MemoryKind.MESSAGE)
