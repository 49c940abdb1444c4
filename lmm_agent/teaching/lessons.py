"""A lesson: some words, and what they mean to this agent."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, time
from typing import Any

from lmm_agent.core.call import ToolCall
from lmm_agent.core.errors import UsageError
from lmm_agent.core.limits import MAX_QUESTION_CHARS
from lmm_agent.core.plain import plain_data
from lmm_agent.language.terms import split_words

Meaning = ToolCall | str | None


@dataclass(frozen=True, slots=True)
class Lesson:
    """``text`` is an example of a call, a word for a phrase, or (``None``) nothing that it does.

    It holds for one ``caller``, or for everybody if that is empty.
    """

    text: str
    meaning: Meaning
    caller: str = ""

    def __str__(self) -> str:
        if self.meaning is None:
            return f'"{self.text}" means nothing that I do'
        meaning = f'"{self.meaning}"' if isinstance(self.meaning, str) else self.meaning
        return f'"{self.text}" means {meaning}'


def lesson(text: object, meaning: object, caller: object = "") -> Lesson:
    """The lesson as it is kept, or ``UsageError`` with what is wrong."""
    if not isinstance(caller, str):
        raise UsageError(f"caller must be a str, not {type(caller).__name__}.")
    text = _words(text, "The text of a lesson")
    if meaning is None:
        return Lesson(text, None, caller)
    if isinstance(meaning, str):
        if key_of(phrase := _words(meaning, f'The meaning of "{text}"')) == key_of(text):
            raise UsageError(f'"{text}" cannot be defined as itself.')
        return Lesson(text, phrase, caller)
    if not (isinstance(meaning, ToolCall) and isinstance(meaning.arguments, Mapping)):
        raise UsageError(
            f'The meaning of "{text}" must be a ToolCall, a phrase or None, not {meaning!r}.'
        )
    # "Tomorrow" is another day each time that it is said, so a date is always read afresh.
    lasting = {k: v for k, v in meaning.arguments.items() if not isinstance(v, date | time)}
    return Lesson(text, ToolCall(meaning.name, plain_data(lasting)), caller)


def key_of(text: str) -> str:
    """What two wordings of one lesson share. Case, spacing and punctuation do not count."""
    return " ".join(token.word for token in split_words(text))


def to_json(lesson: Lesson) -> str:
    """One line of JSON, as it is stored and exported."""
    meaning: Any = lesson.meaning
    if isinstance(meaning, ToolCall):
        meaning = {"tool": meaning.name, "arguments": meaning.arguments}
    caller = {"caller": lesson.caller} if lesson.caller else {}
    return json.dumps({"text": lesson.text, "meaning": meaning, **caller}, ensure_ascii=False)


def from_json(line: str) -> Lesson:
    """The lesson that ``to_json`` was given. Raises ``ValueError`` if the line is none."""
    match json.loads(line):
        case {"text": text, "meaning": {"tool": str(name), **call}, **rest}:
            arguments: Any = call.get("arguments", {})
            return lesson(text, ToolCall(name, arguments), rest.get("caller", ""))
        case {"text": text, "meaning": meaning, **rest}:
            return lesson(text, meaning, rest.get("caller", ""))
    raise ValueError('it is not an object with a "text" and a "meaning"')


def _words(text: object, what: str) -> str:
    if not isinstance(text, str):
        raise UsageError(f"{what} must be a str, not {type(text).__name__}.")
    if len(text) > MAX_QUESTION_CHARS:
        raise UsageError(f"{what} has over {MAX_QUESTION_CHARS:,} characters, which is the limit.")
    if not key_of(text):
        raise UsageError(f"{what} has no word in it.")
    return " ".join(text.encode(errors="replace").decode().split())
