"""Requests that are known to mean a tool, with the places of their values."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lmm_agent.core.call import ToolCall
from lmm_agent.language.courtesy import without_closing, without_greeting
from lmm_agent.language.terms import Token, split_words
from lmm_agent.teaching.lessons import Lesson

PLACEHOLDER = re.compile(r"\{([A-Za-z_][\w.]*)\}")


class MarkedValue(NamedTuple):
    """The value of ``parameter`` is ``text[start:end]``."""

    parameter: str
    start: int
    end: int

    def holds(self, token: Token) -> bool:
        return self.start <= token.start < self.end


@dataclass(frozen=True, slots=True, eq=False)
class Example:
    """``tool`` is empty if the text means nothing that the agent does.

    In a template, a place holds no value but the parameter's name in braces. ``implied`` are the
    arguments that were taught with the text, and do not stand in it. One that ``is_name`` is
    only the name of its tool.
    """

    text: str
    tool: str
    places: tuple[MarkedValue, ...] = ()
    is_template: bool = False
    is_name: bool = False
    implied: Mapping[str, Any] = field(default_factory=dict)

    @property
    def is_marked(self) -> bool:
        """Whether it says where its values are."""
        return bool(self.places)

    def tokens(self) -> list[Token]:
        """Its words, less its courtesies and the names in a template's braces."""
        bare = without_closing(without_greeting(self.text))
        start = self.text.find(bare)
        tokens = [
            t for t in split_words(self.text) if start < 0 or 0 <= t.start - start < len(bare)
        ]
        if not self.is_template:
            return tokens
        return [t for t in tokens if not any(place.holds(t) for place in self.places)]

    def template(self, form: str = "{{{}}}") -> str:
        """The text with each value replaced by its parameter, in that form."""
        text = self.text
        for parameter, start, end in reversed(self.places):
            text = f"{text[:start]}{form.format(parameter)}{text[end:]}"
        return text


def written(text: str, tool: str) -> Example:
    """One of a tool's ``examples``, such as "ping {host} every {seconds} seconds"."""
    places = tuple(MarkedValue(found[1], *found.span()) for found in PLACEHOLDER.finditer(text))
    return Example(text, tool, places, is_template=bool(places))


def taught(lesson: Lesson) -> Example:
    """A lesson's example. Each argument is looked for in its text, the longest first."""
    if not isinstance(call := lesson.meaning, ToolCall):
        return Example(lesson.text, "")
    if not call.arguments and (template := written(lesson.text, call.name)).is_template:
        return template
    tokens = split_words(lesson.text)
    places: list[MarkedValue] = []
    implied = {}
    for name, value in sorted(call.arguments.items(), key=lambda item: -len(str(item[1]))):
        if place := _find(name, value, tokens, places):
            places.append(place)
        else:
            implied[name] = value
    places.sort(key=lambda place: place.start)
    return Example(lesson.text, call.name, tuple(places), implied=implied)


def _find(
    name: str, value: object, tokens: list[Token], taken: list[MarkedValue]
) -> MarkedValue | None:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    text = f"{value:g}" if isinstance(value, float) else str(value)
    wanted = [token.term or token.word for token in split_words(text)]
    for at in range(len(tokens) if wanted else 0):
        run = tokens[at : at + len(wanted)]
        is_free = not any(place.holds(token) for place in taken for token in run)
        if is_free and [token.term or token.word for token in run] == wanted:
            return MarkedValue(name, run[0].start, run[-1].end)
    return None
