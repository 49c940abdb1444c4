"""The methods through which an agent's long-term memory is reached."""

from __future__ import annotations

import os

from lmm_agent.agents.state import AgentState
from lmm_agent.core.message import Message
from lmm_agent.lexicon import Lexicon


class Remembering:
    """Long-term memory is kept per persona within a ``home``, or else in the process."""

    __lmm_state__: AgentState
    lexicon: Lexicon

    def save_ltm(self, message: Message) -> None:
        """Keep a message for good: with a ``home``, it is on the disk when this returns."""
        self.__lmm_state__.ltm.save(message)

    def get_ltm(self, *, limit: int | None = None) -> list[Message]:
        """Long-term memory, or its last ``limit`` messages, in the order of saving."""
        return self.__lmm_state__.ltm.messages(limit=limit)

    def ltm_context(self, *, limit: int | None = None) -> str:
        """``get_ltm`` as text, with a line of "speaker: text" for each message."""
        return self.__lmm_state__.ltm.context(limit=limit)

    def recall(self, query: str, *, limit: int = 10) -> list[Message]:
        """The messages in long-term memory that best fit a query, best first."""
        return self.__lmm_state__.ltm.recall(query, limit=limit, lexicon=self.lexicon)

    def forget(self, *ids: str) -> int:
        """Erase messages from long-term memory and its search. Returns how many there were."""
        return self.__lmm_state__.ltm.forget(*ids)

    def export_ltm(self, path: str | os.PathLike[str]) -> int:
        """Write long-term memory, of every caller, as JSON Lines. Returns how many messages."""
        return self.__lmm_state__.ltm.export(path)

    def import_ltm(self, path: str | os.PathLike[str]) -> int:
        """Add the messages of a JSON Lines file, all or none. Returns how many were new."""
        return self.__lmm_state__.ltm.load(path)
