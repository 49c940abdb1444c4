"""Lessons as tools. Whose lessons they touch is settled by the request being served."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from lmm_agent.core.answer import Answer
from lmm_agent.core.call import ToolCall
from lmm_agent.core.callers import current_caller
from lmm_agent.core.errors import UsageError
from lmm_agent.core.tool import Tool
from lmm_agent.teaching.lessons import lesson
from lmm_agent.teaching.store import LessonStore

LEARN, LIST, FORGET = "learn_lesson", "list_lessons", "forget_lesson"

_MOST_LISTED = 50


def lesson_tools(store: LessonStore) -> list[Tool]:
    """They do not bid. ``agents.learning`` reads the requests that are for them."""
    lessons, text = _Lessons(store), {"type": "string"}
    meaning = {"phrase": text, "tool": text, "arguments": {"type": "object"}}

    def schema(*required: str, **optional: object) -> dict[str, object]:
        properties = {**dict.fromkeys(required, text), **optional}
        return {"type": "object", "properties": properties, "required": list(required)}

    return [
        Tool(
            LEARN,
            "When the user says what a word means, keep that: as a phrase, or as a call to a tool.",
            schema("text", **meaning),
            lessons.learn,
            symbolic=False,
        ),
        Tool(
            LIST,
            "List what the user taught.",
            schema(),
            lessons.list,
            symbolic=False,
            read_only=True,
        ),
        Tool(
            FORGET,
            "Forget what the user said a word means.",
            schema("text"),
            lessons.forget,
            symbolic=False,
        ),
    ]


def told(text: str, value: object = None) -> Answer:
    return Answer(answered=True, text=text, value=value, kind="lesson", confidence=1.0)


@dataclass(frozen=True, slots=True)
class _Lessons:
    """The tools' functions. They are plain, since a write waits for the disk."""

    store: LessonStore

    def learn(
        self,
        text: str,
        phrase: str = "",
        tool: str = "",
        arguments: Mapping[str, Any] | None = None,
    ) -> Answer:
        try:
            new = lesson(
                text, ToolCall(tool, arguments or {}) if tool else phrase, current_caller()
            )
            self.store.add([new])
        except UsageError as error:
            return Answer.refusal(str(error))
        shown = f'"{new.text}" means to {tool.replace("_", " ")}' if tool else new
        return told(f"From now on, {shown}.")

    def list(self) -> Answer:
        lessons = self.store.lessons(current_caller())
        lines = [f"{each}." for each in lessons[-_MOST_LISTED:]]
        lines += [f"And {len(lessons) - len(lines):,} more."] * (len(lessons) > len(lines))
        return told("\n".join(lines) or "You have taught me nothing.", [x.text for x in lessons])

    def forget(self, text: str) -> Answer:
        if self.store.remove([text], current_caller()):
            return told(f'I have forgotten what "{text}" means.')
        return Answer.refusal(f'You have not taught me "{text}".')
