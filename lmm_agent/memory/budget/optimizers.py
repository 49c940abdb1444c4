"""Three ways to fit a transcript into a budget of tokens.

All of them keep the order of what they keep, never part a tool call from its output, and leave the
protected messages whole: system messages, pinned ones, the latest request and the most recent few.
"""

from __future__ import annotations

import json
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace

from lmm_agent.core.content import ContentPart, Text, ToolOutput
from lmm_agent.core.errors import LmmError, UsageError
from lmm_agent.core.message import Message
from lmm_agent.core.plain import plain_data
from lmm_agent.memory.budget.transcripts import estimate_tokens, units

CUT_MARK = " [cut]"
_SHORTEST_CUT = 200  # characters; anything shorter tells a model too little to be worth keeping


class BudgetError(LmmError):
    """The protected messages alone are over the budget."""


@dataclass(frozen=True, slots=True)
class _Budget:
    """``keep_recent`` counts messages, and ``pinned`` holds message ids.

    ``count`` gives the tokens of one message. The default is an estimate; pass the model's own
    tokenizer where the limit is hard.
    """

    tokens: int = 4096
    _: KW_ONLY
    keep_recent: int = 2
    pinned: Collection[str] = ()
    count: Callable[[Message], int] = estimate_tokens

    def __post_init__(self) -> None:
        for name, least in (("tokens", 1), ("keep_recent", 0)):
            if type(value := getattr(self, name)) is not int or value < least:
                raise UsageError(f"{name} must be a whole number, {least} or more, not {value!r}.")
        if isinstance(self.pinned, str):
            raise UsageError(f"pinned is a collection of message ids, such as [{self.pinned!r}].")

    def _expendable(self, messages: Sequence[Message]) -> list[range]:
        """The units that may be changed or dropped, oldest first."""
        requests = [at for at, message in enumerate(messages) if _is_request(message)]

        def is_protected(at: int) -> bool:
            is_kept = messages[at].role == "system" or messages[at].id in self.pinned
            return is_kept or at >= len(messages) - self.keep_recent or at in requests[-1:]

        return [unit for unit in units(messages) if not any(map(is_protected, unit))]

    def _dropping(self, messages: Sequence[Message], in_turn: Iterable[range]) -> list[Message]:
        sizes = list(map(self.count, messages))
        total, dropped = sum(sizes), set[int]()
        for unit in in_turn:
            if total <= self.tokens:
                break
            total -= sum(sizes[at] for at in unit)
            dropped.update(unit)
        if total > self.tokens:
            raise BudgetError(
                f"The messages that must be kept take {total:,} tokens, and the budget is "
                f"{self.tokens:,}. Raise the budget, or lower keep_recent or pin fewer."
            )
        return [message for at, message in enumerate(messages) if at not in dropped]


@dataclass(frozen=True, slots=True)
class RecencyBudget(_Budget):
    """Drops the oldest messages."""

    def fit(self, messages: Sequence[Message]) -> list[Message]:
        """What fits, or ``BudgetError``."""
        return self._dropping(messages, self._expendable(messages))


def default_priority(message: Message) -> float:
    """What people said, then what the model said, then its tool calls, and failed calls last."""
    outputs = [part for part in message.parts if isinstance(part, ToolOutput)]
    if outputs:
        return 0 if all(output.is_error for output in outputs) else 1
    return 3 if message.role == "user" else 2


@dataclass(frozen=True, slots=True)
class PriorityBudget(_Budget):
    """Drops the least important messages, and of equals the oldest.

    A call and its outputs are as important as the least of them.
    """

    _: KW_ONLY
    priority: Callable[[Message], float] = default_priority

    def fit(self, messages: Sequence[Message]) -> list[Message]:
        """What fits, or ``BudgetError``."""

        def importance(unit: range) -> float:
            return min(self.priority(messages[at]) for at in unit)

        return self._dropping(messages, sorted(self._expendable(messages), key=importance))


@dataclass(frozen=True, slots=True)
class TruncationBudget(_Budget):
    """Shortens the longest texts and tool outputs as little as it can, then drops the oldest."""

    def fit(self, messages: Sequence[Message]) -> list[Message]:
        """What fits, or ``BudgetError``."""
        if self._size(messages) <= self.tokens:
            return list(messages)
        expendable = self._expendable(messages)
        changeable = {at for unit in expendable for at in unit}

        def cut_to(length: int) -> list[Message]:
            return [_cut(m, length) if at in changeable else m for at, m in enumerate(messages)]

        longest = max(len(_text_of(part)) for m in messages for part in (*m.parts, Text("")))
        lengths = range(_SHORTEST_CUT, max(longest, _SHORTEST_CUT) + 1)
        fitting = bisect_right(lengths, self.tokens, key=lambda n: self._size(cut_to(n)))
        return self._dropping(cut_to(lengths[max(fitting - 1, 0)]), expendable)

    def _size(self, messages: Sequence[Message]) -> int:
        return sum(map(self.count, messages))


def _is_request(message: Message) -> bool:
    is_output = any(isinstance(part, ToolOutput) for part in message.parts)
    return message.role == "user" and not is_output


def _cut(message: Message, length: int) -> Message:
    parts = [_cut_part(part, length) for part in message.parts]
    if all(new is old or new == old for new, old in zip(parts, message.parts, strict=True)):
        return message
    return replace(
        message, content=_text_of(parts[0]) if isinstance(message.content, str) else parts
    )


def _cut_part(part: ContentPart, length: int) -> ContentPart:
    if len(text := _text_of(part)) <= length:
        return part
    shorter = text[: length - len(CUT_MARK)] + CUT_MARK
    return replace(part, output=shorter) if isinstance(part, ToolOutput) else Text(shorter)


def _text_of(part: ContentPart) -> str:
    """What may be cut. Reasoning may be signed, and a call's arguments must stay valid."""
    if not isinstance(part, ToolOutput):
        return part.text if isinstance(part, Text) else ""
    output = part.output
    return output if isinstance(output, str) else json.dumps(plain_data(output), ensure_ascii=False)
