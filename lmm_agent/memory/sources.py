"""What a caller's memories say about a question, as facts and as messages to quote."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING

from lmm_agent.core.answer import Evidence
from lmm_agent.core.limits import MAX_QUESTION_CHARS
from lmm_agent.core.message import Message

if TYPE_CHECKING:
    from lmm_agent.memory.facts import Fact
    from lmm_agent.memory.hot import HotMemory
    from lmm_agent.memory.long_term import LongTermMemory
    from lmm_agent.reasoning.statements import Statement

RECALLED = 20
"""How many saved messages are read for one question."""

MOST_CHARS = 20_000
"""How much of one message is read."""

_PLACE = "#chars="


@dataclass(frozen=True, slots=True)
class Memories:
    """Both memories of the caller who is being served."""

    hot: HotMemory
    saved: LongTermMemory

    @property
    def is_blank(self) -> bool:
        """Whether it is sure, at no cost, that neither has anything to answer from."""
        return self.saved.is_blank and not any(self._hot())

    def messages(self, question: str) -> list[Message]:
        """Those in hot memory, and the saved ones that fit best. No fact is among them.

        The agent's own exchanges are left out. A case that was put in one request is no premise of
        the next, and a fact that was forgotten must not come back from the request that stated it.
        """
        held = {m.id: m for m in self.saved.plain_messages(question[:MAX_QUESTION_CHARS], RECALLED)}
        held.update((message.id, message) for message in self._hot())
        return [message for message in held.values() if message.text]

    def facts(self, question: str) -> tuple[Fact, ...]:
        """The remembered facts, with what the caller's own messages state, the newest last."""
        facts = self.saved.facts()
        own = [m for m in self.messages(question) if m.role == "user" and not m.name]
        if not own:
            return facts
        from lmm_agent.memory.facts import may_bear_on, standing

        told = [message for fact in facts for message in (*fact.history, fact.message)]
        said = (sentence for message in own for sentence in statements_in(message))
        return standing([*told, *(one for one in said if may_bear_on(question, one.text))])

    def premises(self, question: str) -> list[Statement]:
        """The facts and rules that stand, and what others have said in the third person."""
        facts = self.facts(question)
        others = [m for m in self.messages(question) if m.role != "user" or m.name]
        if not (facts or others):
            return []
        from lmm_agent.memory.facts import in_force
        from lmm_agent.reasoning.requests import is_first_person
        from lmm_agent.reasoning.statements import statements_of

        messages = [fact.message for fact in in_force(facts)]
        messages += (s for m in others for s in statements_in(m) if not is_first_person(s.text))
        return [said for m in messages for said in statements_of(m.text, evidence_of(m))]

    def _hot(self) -> Iterator[Message]:
        for message, following in pairwise([*self.hot, None]):
            if message and not (self._is_own(message) or self._is_own(following)):
                yield message

    def _is_own(self, message: Message | None) -> bool:
        return bool(message and message.role == "assistant" and message.name == self.saved.persona)


def statements_in(message: Message) -> Iterator[Message]:
    """Each sentence that is no question, as a message whose id holds its place."""
    from lmm_agent.language.sentences import sentence_spans

    for start, end in sentence_spans(message.text[:MOST_CHARS]):
        text = message.text[start:end]
        if not text.endswith("?") and len(text) <= MAX_QUESTION_CHARS:
            yield replace(message, content=text, id=f"{message.id}{_PLACE}{start}")


def evidence_of(message: Message) -> Evidence:
    """A remembered message, or one of its ``statements_in``, as a quote."""
    id_, is_part, place = message.id.rpartition(_PLACE)
    id_, start = (id_, int(place)) if is_part and place.isdecimal() else (message.id, 0)
    return Evidence(f"memory:{id_}", message.text, start, start + len(message.text))
