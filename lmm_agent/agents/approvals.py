"""Calls that wait for another person's yes or no. With a home, they wait over a restart."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from hashlib import sha256
from typing import Any, Literal

from lmm_agent.core.answer import Step
from lmm_agent.core.call import ToolCall
from lmm_agent.core.disclosure import public
from lmm_agent.core.errors import UsageError
from lmm_agent.core.limits import MAX_WAITING_APPROVALS
from lmm_agent.core.plain import plain_data
from lmm_agent.core.request import Request
from lmm_agent.storage.database import Database

Verdict = Literal["waiting", "approved", "rejected"]

_MESSAGES_SHOWN = 5  # the last may be only "1043", in reply to a question


@dataclass(frozen=True, slots=True, kw_only=True)
class Approval:
    """``caller`` asked for ``call`` at ``time``, and ``words`` are their latest messages.

    ``by`` is who decided. ``outcome`` is the text of the answer that followed. If that is ``None``
    for an approved call, the call is running or was cut off, and will not be made again.
    """

    id: str
    call: ToolCall
    caller: str
    words: tuple[str, ...]
    time: datetime
    status: Verdict = "waiting"
    by: str = ""
    outcome: str | None = None
    conversation: str | None = field(default=None, repr=False)
    metadata: Mapping[str, Any] = field(default_factory=dict, repr=False)
    unchecked: ToolCall | None = field(default=None, repr=False)
    sequel: Mapping[str, Any] | None = field(default=None, repr=False)


class ApprovalStore:
    """The approvals of one persona. Any thread or process may call any method."""

    __slots__ = ("_database", "_persona")

    def __init__(self, database: Database, persona: str) -> None:
        self._database, self._persona = database, persona

    def add(
        self, call: ToolCall, unchecked: ToolCall, request: Request, trace: Sequence[Step]
    ) -> str:
        """Keep a call and give its id. One that the caller is waiting for is not kept twice."""
        conversation = request.conversation
        said = [m.text for m in conversation.messages if m.role == "user"] if conversation else []
        new = Approval(
            id=os.urandom(6).hex(),
            call=ToolCall(call.name, plain_data(call.arguments)),
            caller=request.caller,
            words=(*said, request.text)[-_MESSAGES_SHOWN:],
            time=request.now,
            conversation=conversation.name if conversation else None,
            metadata=dict(request.metadata),
            unchecked=ToolCall(call.name, dict(unchecked.arguments)),
            sequel=_sequel(unchecked, trace),
        )
        own, digest = (self._persona, new.caller), _digest(call)
        with self._database.transaction() as connection:
            sql = "SELECT digest, id FROM approvals WHERE persona = ? AND caller = ?"
            waiting = dict(connection.execute(f"{sql} AND status = 'waiting'", own).fetchall())
            if digest in waiting:
                return str(waiting[digest])
            if len(waiting) >= MAX_WAITING_APPROVALS:
                raise public(
                    UsageError(f"{len(waiting)} requests are waiting for approval already.")
                )
            row = *own, new.id, new.status, digest, _record(new)
            connection.execute("INSERT INTO approvals VALUES (?, ?, ?, ?, ?, ?)", row)
        return new.id

    def listed(self, status: Verdict | None, caller: str | None) -> list[Approval]:
        """Oldest first. ``None`` stands for any status, or any caller."""
        if self._database.is_blank:
            return []
        sql = (
            "SELECT record FROM approvals WHERE persona = ? AND status = coalesce(?, status)"
            " AND caller = coalesce(?, caller) ORDER BY rowid"
        )
        rows = self._database.query(sql, (self._persona, status, caller))
        return [self._read(record) for (record,) in rows]

    def claim(self, id_: str, status: Verdict, by: str) -> Approval:
        """Record the one decision on a call, or raise ``UsageError`` if it has had one."""
        with self._database.transaction() as connection:
            sql = "SELECT record FROM approvals WHERE persona = ? AND id = ?"
            if (row := connection.execute(sql, (self._persona, id_)).fetchone()) is None:
                raise UsageError(
                    f"There is no approval {id_!r}. approvals() lists those that wait."
                )
            if (found := self._read(row[0])).status != "waiting":
                raise UsageError(f"{found.call} was {found.status} already.")
            decided = replace(found, status=status, by=by)
            connection.execute(*self._update(decided))
        return decided

    def close(self, approval: Approval, outcome: str) -> None:
        """Record what came of a decision."""
        with self._database.transaction() as connection:
            connection.execute(*self._update(replace(approval, outcome=outcome)))

    def _update(self, approval: Approval) -> tuple[str, tuple[str, ...]]:
        sql = "UPDATE approvals SET status = ?, record = ? WHERE persona = ? AND id = ?"
        return sql, (approval.status, _record(approval), self._persona, approval.id)

    def _read(self, record: str) -> Approval:
        from lmm_agent.records.values import decode

        if not isinstance(found := decode(json.loads(record)), Approval):
            raise self._database.failure()
        return found


def _sequel(call: ToolCall, trace: Sequence[Step]) -> Mapping[str, Any] | None:
    """The plan of the steps that wait for this call, if the provider has noted one."""
    key = call.name, plain_data(call.arguments)
    noted = (step.data for step in trace if step.kind == "sequel")
    return next((data["plan"] for data in noted if (data["tool"], data["arguments"]) == key), None)


def _record(approval: Approval) -> str:
    from lmm_agent.records.values import encode

    return json.dumps(encode(approval))


def _digest(call: ToolCall) -> bytes:
    data = call.name, plain_data(call.arguments)
    return sha256(json.dumps(data, sort_keys=True).encode()).digest()
