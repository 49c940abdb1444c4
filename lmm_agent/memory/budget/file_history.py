"""Keeps a long edit of files from filling the context with obsolete copies of them."""

from __future__ import annotations

import math
import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from lmm_agent.core.content import Reasoning
from lmm_agent.core.errors import UsageError
from lmm_agent.core.limits import READ_CUT_NOTICE
from lmm_agent.core.message import Message
from lmm_agent.memory.budget.transcripts import ToolExchange, exchanges, units

_NOTICE = "Some earlier edits are left out. Read these files again before relying on them: {}"


class Verdict(StrEnum):
    """What becomes of a call and its output."""

    KEEP = "keep"
    DROP = "drop"
    MOVE_TO_END = "move_to_end"


class Operation(NamedTuple):
    """A read, write or edit that succeeded. A read saw the lines from ``first`` up to ``end``."""

    kind: str
    path: str
    first: int
    end: float
    exchange: ToolExchange

    @property
    def shows_whole_file(self) -> bool:
        return self.kind != "edit" and (self.first, self.end) == (0, math.inf)


@dataclass(frozen=True, slots=True, kw_only=True)
class FileHistory:
    """``read``, ``write`` and ``edit`` name the tools, whose arguments are those of ``Workspace``.

    An edit that no later copy of the file shows is kept until ``keep_edits`` more have followed.
    """

    keep_edits: int = 3
    read: str = "read"
    write: str = "write"
    edit: str = "edit"

    def __post_init__(self) -> None:
        if type(self.keep_edits) is not int or self.keep_edits < 1:
            raise UsageError(f"keep_edits must be a whole number above 0, not {self.keep_edits!r}.")

    def classify(self, messages: Sequence[Message]) -> list[tuple[Operation, Verdict]]:
        """Each operation on a file, in order. Failed calls are none, and are always kept."""
        operations = list(filter(None, map(self._operation, exchanges(messages))))
        by_path: dict[str, list[Operation]] = {}
        for operation in operations:
            by_path.setdefault(operation.path, []).append(operation)
        return [(one, self._verdict(one, by_path[one.path])) for one in operations]

    def files_needing_read(self, messages: Sequence[Message]) -> list[str]:
        """The files that were changed after they were last read in full, sorted."""
        operations = [operation for operation, _ in self.classify(messages)]
        reads = (o for o in operations if o.kind == "read" and o.shows_whole_file)
        read_in = {read.path: read.exchange.called_in for read in reads}
        changes = (o for o in operations if o.kind != "read")
        return sorted({o.path for o in changes if o.exchange.answered_in > read_in.get(o.path, -1)})

    def fit(self, messages: Sequence[Message]) -> list[Message]:
        """The transcript with the verdicts applied, and a notice if it leaves a file unclear."""
        verdicts = self.classify(messages)
        dropped = [operation for operation, verdict in verdicts if verdict is Verdict.DROP]
        kept = _without(messages, [operation.exchange for operation in dropped])
        moved = [o.exchange for o, verdict in verdicts if verdict is Verdict.MOVE_TO_END]
        fitted = [kept[at] for at in _order(messages, moved) if at in kept]
        shown_in = {o.path: o.exchange.called_in for o, _ in verdicts if o.shows_whole_file}
        edits = (o for o in dropped if o.kind == "edit")
        if unclear := {o.path for o in edits if o.exchange.answered_in > shown_in.get(o.path, -1)}:
            after = next((at for at, m in enumerate(fitted) if m.role != "system"), 0)
            fitted.insert(after, Message("system", _NOTICE.format(", ".join(sorted(unclear)))))
        return fitted

    def _operation(self, exchange: ToolExchange) -> Operation | None:
        arguments, output = exchange.call.arguments, exchange.output
        kind = {self.read: "read", self.write: "write", self.edit: "edit"}.get(exchange.call.name)
        if kind is None or output.is_error or not isinstance(path := arguments.get("path"), str):
            return None
        first, end = 0, math.inf
        if kind == "read":
            first, limit = arguments.get("offset") or 0, arguments.get("limit") or math.inf
            if not (isinstance(first, int) and isinstance(limit, int | float)):
                return None
            shown = str(output.output)
            is_cut = shown.rpartition("\n")[2].startswith(READ_CUT_NOTICE)
            end = first + (shown.count("\n") if is_cut else limit)
        return Operation(kind, posixpath.normpath(path), first, end, exchange)

    def _verdict(self, one: Operation, same_file: list[Operation]) -> Verdict:
        # Calls of one turn run side by side, so none of them is later than another.
        later = [o for o in same_file if o.exchange.called_in > one.exchange.answered_in]
        if one.kind == "edit":
            followed = sum(o.kind == "edit" for o in later) >= self.keep_edits
            is_obsolete = followed or any(o.shows_whole_file for o in later)
        else:
            covers = (o.kind != "edit" and o.first <= one.first and o.end >= one.end for o in later)
            is_obsolete = one.kind == "read" and any(covers)
        if is_obsolete:
            return Verdict.DROP
        # Moved past a later change, a copy would pass for the newer of the two.
        since = (o for o in same_file if o.exchange.answered_in > one.exchange.called_in)
        is_current = not any(
            o is not one and (o.kind != "read" or o.shows_whole_file) for o in since
        )
        return Verdict.MOVE_TO_END if one.shows_whole_file and is_current else Verdict.KEEP


def _without(messages: Sequence[Message], dropped: Sequence[ToolExchange]) -> dict[int, Message]:
    """What is left of each message, by its position."""
    kept = dict(enumerate(messages))
    for call, called_in, output, answered_in in dropped:
        for at, gone in ((called_in, call), (answered_in, output)):
            parts = list(kept[at].parts)
            parts.remove(gone)
            kept[at] = replace(kept[at], content=parts)
    touched = {at for exchange in dropped for at in (exchange.called_in, exchange.answered_in)}
    spent = {at for at in touched if all(isinstance(p, Reasoning) for p in kept[at].parts)}
    return {at: message for at, message in kept.items() if at not in spent}


def _order(messages: Sequence[Message], moved: Sequence[ToolExchange]) -> list[int]:
    """The current copies go just before the last unit, which is what the model must respond to.

    Only a call that stands alone moves, for the others of its turn would be put out of order.
    """
    *earlier, last = units(messages) or [range(0)]
    pairs = {range(exchange.called_in, exchange.answered_in + 1) for exchange in moved}
    alone = {unit for unit in pairs if len(unit) == 2 == len(messages[unit[1]].parts) + 1}
    return [at for unit in (*sorted(earlier, key=alone.__contains__), last) for at in unit]
