"""The methods through which an agent is taught."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import cast

from lmm_agent.agents.engine import Engine
from lmm_agent.agents.state import Agent, AgentState
from lmm_agent.core.call import ToolCall
from lmm_agent.core.callers import current_caller
from lmm_agent.core.errors import UsageError
from lmm_agent.core.toolset import ToolSet
from lmm_agent.language.nearest import did_you_mean
from lmm_agent.teaching.lessons import Lesson, Meaning, lesson


class Teachable:
    """Lessons are kept per persona within a ``home``, or else in the process.

    ``caller`` is by default whoever is being served, and outside a request the local user, whose
    lessons hold for everybody.
    """

    __lmm_state__: AgentState

    def teach(self, text: str, meaning: Meaning, *, caller: str | None = None) -> Lesson:
        """Say what some words mean. It replaces an earlier lesson with the same words.

        A ``ToolCall`` makes the text an example of that call, a phrase defines it for tables and
        documents, and ``None`` says that requests like it mean none of the tools.
        """
        new = lesson(text, meaning, _whose(caller))
        self._add([new])
        return new

    def lessons(self, *, caller: str | None = None) -> list[Lesson]:
        """What one caller has taught, oldest first."""
        return self.__lmm_state__.lessons.lessons(_whose(caller))

    def forget_lessons(self, *texts: str, caller: str | None = None) -> int:
        """Erase the lessons with these words. Returns how many there were."""
        if not all(isinstance(text, str) for text in texts):
            raise UsageError("Name each lesson by its text, as a str.")
        return self.__lmm_state__.lessons.remove(texts, _whose(caller))

    def export_lessons(self, path: str | os.PathLike[str]) -> int:
        """Write the lessons of every caller as JSON Lines. Returns how many."""
        from lmm_agent.teaching.files import write_lessons

        write_lessons(path, lessons := self.__lmm_state__.lessons.lessons(None))
        return len(lessons)

    def import_lessons(self, path: str | os.PathLike[str]) -> int:
        """Teach all or none of an export, or of a glossary with lines of "word: meaning"."""
        from lmm_agent.teaching.files import read_lessons

        self._add(lessons := read_lessons(path))
        return len(lessons)

    def _add(self, lessons: Sequence[Lesson]) -> None:
        for each in lessons:
            if isinstance(each.meaning, ToolCall):
                _check_call(each.meaning, Engine(cast(Agent, self)).all_tools())
        self.__lmm_state__.lessons.add(lessons)


def _whose(caller: str | None) -> str:
    return current_caller() if caller is None else caller


def _check_call(call: ToolCall, tools: ToolSet) -> None:
    plain = {name: tool for name, tool in tools.items() if tool.bidder is None and tool.symbolic}
    if call.name not in plain:
        hint = did_you_mean(str(call.name), plain)
        raise UsageError(f'No tool called "{call.name}" takes examples. {hint}'.strip())
    known = plain[call.name].parameters.get("properties", {})
    if unknown := [str(name) for name in call.arguments if name not in known]:
        hint = did_you_mean(unknown[0], known)
        raise UsageError(f'{call.name} has no parameter "{unknown[0]}". {hint}'.strip())
