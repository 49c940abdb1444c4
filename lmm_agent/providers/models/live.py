"""Which of a reply's words may be shown while the rest is still being written."""

from __future__ import annotations

import re

from lmm_agent.core.supervision import TextSink

NO_ANSWER = "NO ANSWER"
"""What a model is told to reply if it cannot answer."""

_THOUGHTS = {"<think>": "</think>", "<|channel>thought": "<channel|>"}
_MAY_BE_A_CALL = re.compile(r'<[|/]|<(?:minimax:)?tool_call|(?:```\w*\s*)?(?:\[\s*)?\{\s*"')
_MAY_BECOME_ONE = re.compile(r"(?:<[\w:]{0,20}|`{1,3}\w{0,10})?[\s\[{]*\Z")
_LOOK_BACK = 64


class LiveText:
    """A ``TextSink`` for a backend. What it holds back arrives with the answer, if it is in it.

    With ``has_markup``, that is a thought at the start, and all from where a call may begin.
    """

    def __init__(self, sink: TextSink, *, has_markup: bool) -> None:
        self._sink, self._has_markup = sink, has_markup
        self._held, self._has_begun, self._is_shut = "", False, False

    async def retract(self) -> None:
        self._held, self._has_begun, self._is_shut = "", False, False
        await self._sink.retract()

    async def write(self, text: str) -> None:
        if self._is_shut:
            return
        self._held += text
        if not (self._has_begun or self._begins()):
            return
        held, end = self._held, len(self._held)
        if self._has_markup and (call := _MAY_BE_A_CALL.search(held)):
            end, self._is_shut = call.start(), True
        elif self._has_markup and (tail := _MAY_BECOME_ONE.search(held, end - _LOOK_BACK)):
            end = tail.start()
        shown = held[:end].rstrip()  # an answer ends in no space
        self._held = held[len(shown) :]
        await self._sink.write(shown)

    def _begins(self) -> bool:
        held = self._held = self._held.lstrip()
        for opener, closer in _THOUGHTS.items() if self._has_markup else ():
            if opener.startswith(held):
                return False
            if held.startswith(opener):
                thought, found, rest = held.partition(closer)
                self._held = rest if found else opener + thought[len(opener) :][-len(closer) :]
                return bool(found) and self._begins()
        self._has_begun = not f"{NO_ANSWER}.".startswith(held.rstrip())
        return self._has_begun
