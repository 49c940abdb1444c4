"""What other packages may know of how a clause or a plain tool is read here."""

from __future__ import annotations

from dataclasses import dataclass

from lmm_agent.calling.message_analysis import analyse_message
from lmm_agent.calling.speech_acts import is_retracted
from lmm_agent.calling.tool_profile import ToolProfile
from lmm_agent.calling.vocabulary import denying_words, listed, verb_classes
from lmm_agent.core.tool import Tool

__all__ = ["ClauseSummary", "ToolSummary", "verb_classes"]


@dataclass(frozen=True, slots=True)
class ToolSummary:
    """What a tool does, by its name and schema. ``deeds`` are the classes of its verb."""

    acts: bool
    undoes: bool
    takes_text: bool
    deeds: frozenset[str]

    @classmethod
    def of(cls, tool: Tool) -> ToolSummary:
        profile = ToolProfile(tool)
        takes_text = any(slot.type == "string" for slot in profile.slots)
        return cls(profile.acts, bool(profile.undoes), takes_text, frozenset(profile.deeds))


class ClauseSummary:
    """A clause that is read with no tool in mind. All but ``words`` need it to have a word."""

    __slots__ = ("_message",)

    def __init__(self, text: str) -> None:
        self._message = analyse_message(text, ())

    @property
    def text(self) -> str:
        return self._message.text

    @property
    def words(self) -> tuple[str, ...]:
        return self._message.words

    @property
    def head(self) -> int:
        """The place of its first word after any courtesy."""
        return self._message.clauses[0].at

    @property
    def is_question(self) -> bool:
        return self._message.clauses[0].is_question

    @property
    def is_asked(self) -> bool:
        """Whether it opens as a request does: "please", "could you"."""
        return self._message.clauses[0].is_asked

    @property
    def is_command(self) -> bool:
        return self.is_asked or self._message.is_verb(self.head)

    @property
    def has_content(self) -> bool:
        return bool(self._message.content)

    @property
    def deeds(self) -> frozenset[str]:
        """The classes of the verb that it opens with."""
        return verb_classes("".join(self._message.terms[self.head : self.head + 1]))

    def unquoted(self) -> list[tuple[int, str]]:
        """The words that stand outside quotation marks, with their places."""
        return [
            (at, word) for at, word in enumerate(self.words) if not self._message.quoted >> at & 1
        ]

    def is_hedged(self, start: int = 0) -> bool:
        """Whether it has a denial, a condition or a change of mind from that word on."""
        hedges = denying_words() | listed("limits", "conditions")
        words = [word for at, word in self.unquoted() if at >= start]
        return bool(words) and (
            not hedges.isdisjoint(words) or is_retracted(self._message, self._message.quoted)
        )
