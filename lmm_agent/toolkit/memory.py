"""Long-term memory as tools: to remember a fact, to answer from it, and to forget it.

Whose memory they use is settled by the request being served, and is never an argument.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from lmm_agent.core.answer import Answer
from lmm_agent.core.call import NotMine
from lmm_agent.core.confidence import FAINT, LIKELY, SURE, UNDERSTOOD
from lmm_agent.core.limits import MAX_QUESTION_CHARS
from lmm_agent.core.message import Message
from lmm_agent.core.request import Request, current_request
from lmm_agent.core.tool import Bid, Bidder, Tool
from lmm_agent.language import wordlists
from lmm_agent.language.terms import split_words
from lmm_agent.lexicon import lexicon_of
from lmm_agent.memory.sources import Memories, evidence_of
from lmm_agent.memory.store import MemoryKind

if TYPE_CHECKING:
    from lmm_agent.memory.long_term import LongTermMemory
    from lmm_agent.memory.requests import Deed


MOST_LISTED = 50
"""The most facts in one answer."""

_MESSAGES_LISTED = 5


def memory_tools(memories: Memories) -> list[Tool]:
    """The three tools. They bid on the wording of a request, and on a question if a fact fits."""
    desk = _Desk(memories.saved, memories)
    return [
        _tool(desk.remember, _REMEMBER, desk.bid_to_remember),
        _tool(desk.recall, _RECALL, desk.bid_to_recall, read_only=True),
        _tool(desk.forget, _FORGET, desk.bid_to_forget),
    ]


_Declaration = tuple[str, str, dict[str, Any]]


def _declare(name: str, description: str, argument: str, meaning: str) -> _Declaration:
    text = {"type": "string", "description": meaning, "maxLength": MAX_QUESTION_CHARS}
    schema = {"type": "object", "properties": {argument: text}, "required": [argument]}
    return name, description, {**schema, "additionalProperties": False}


_REMEMBER = _declare(
    "remember_fact",
    "Keep a fact that the user states. It replaces an earlier fact about the same thing.",
    "statement",
    'In the user\'s words, such as "my desk is B12".',
)
_RECALL = _declare(
    "recall_facts",
    "Answer from the facts that the user asked to have remembered.",
    "question",
    'In the user\'s words, such as "where is my desk?" or "what do you remember about me?".',
)
_FORGET = _declare(
    "forget_facts",
    "Erase remembered facts and their history, when the user asks for that.",
    "topic",
    'Such as "my desk", "everything about Priya" or "everything".',
)


def _tool(
    function: Callable[..., object], declared: _Declaration, bidder: Bidder, read_only: bool = False
) -> Tool:
    return Tool(*declared, function, read_only=read_only, bidder=bidder, highest_bid=UNDERSTOOD)


@dataclass(frozen=True, slots=True)
class _Desk:
    """The tools' functions. They are plain, since a write waits for the disk."""

    memory: LongTermMemory
    memories: Memories

    def bid_to_remember(self, request: Request) -> Bid | None:
        if self.memory.is_blank and not _has_cue(request.text):
            return None
        if statement := (deeds := _deeds(request.text)).get("keep"):
            return Bid({"statement": statement}, UNDERSTOOD, reason="it says to remember")
        if statement := deeds.get("keep clause"):
            from lmm_agent.memory.statements import read_statement

            if read_statement(statement).is_clause:
                return Bid({"statement": statement}, UNDERSTOOD, reason="it says to remember")
        if statement := deeds.get("keep task"):
            return Bid({"statement": statement}, SURE, reason="it says to remember")
        if statement := deeds.get("report"):
            from lmm_agent.memory.requests import may_be_news

            if not may_be_news(statement, has_facts=bool(self.memory.facts())):
                return None
            from lmm_agent.memory.facts import is_plainly_fact

            if is_plainly_fact(statement, self.memory.facts()):
                return Bid({"statement": statement}, SURE, reason="it states a fact")
        return None

    def bid_to_recall(self, request: Request) -> Bid | None:
        if self.memories.is_blank and not _has_cue(request.text):
            return None
        arguments = {"question": request.text}
        if "review" in _deeds(request.text):
            return Bid(arguments, UNDERSTOOD, reason="it asks what is remembered")
        if self._known_topic(request.text):
            return Bid(arguments, FAINT, reason="a fact mentions it")
        question = _deeds(request.text).get("ask")
        if not question:
            return None
        if facts := self.memories.facts(question):
            from lmm_agent.memory.answering import find_answer

            if finding := find_answer(question, facts):
                return Bid(arguments, LIKELY if finding.direct else FAINT, reason="a fact fits")
        if self._from_messages(question):
            return Bid(arguments, FAINT, reason="a message answers it")
        return None

    def bid_to_forget(self, request: Request) -> Bid | None:
        if not (_has_cue(request.text) and (topic := _deeds(request.text).get("forget"))):
            return None
        from lmm_agent.memory.facts import to_forget
        from lmm_agent.memory.requests import is_personal

        if to_forget(topic, self.memory.facts()) or is_personal(topic):
            return Bid({"topic": topic}, UNDERSTOOD, reason="it says to forget")
        return None

    def remember(self, statement: str) -> Answer:
        from lmm_agent.memory.statements import split_statements

        now = self.memory.now()
        messages = [Message("user", text, time=now) for text in split_statements(statement)]
        if not messages:
            return Answer.refusal('That names nothing to remember. Try "remember that X is Y".')
        before = [fact.message for fact in self.memory.facts()]
        self.memory.save(*messages, kind=MemoryKind.FACT)
        kept = {fact.message.id for fact in self.memory.facts()} | {m.id for m in messages}
        said = {message.text for message in messages}
        replaced = [old for old in before if old.id not in kept and old.text not in said]
        text = f"I will remember: {_quoted(messages)}."
        text += f" That replaces {_quoted(replaced)}." if replaced else ""
        return _answer(text, "; ".join(message.text for message in messages), messages)

    def recall(self, question: str) -> Answer | NotMine:
        from lmm_agent.memory.answering import find_answer

        if (topic := _deeds(question).get("review")) is not None:
            return self._review(topic)
        if topic := self._known_topic(question):
            return self._review(topic)
        asked = _deeds(question).get("ask") or question
        if (finding := find_answer(asked, self.memories.facts(asked))) is None:
            return self._from_messages(asked) or NotMine("I remember nothing that answers this.")
        messages = finding.messages[-MOST_LISTED:]
        if finding.rival:
            return Answer.refusal(
                f"You told me {_quoted(messages)}, and later {_quoted([finding.rival])}. I cannot "
                'tell which holds. Settle it with "remember that X is Y".'
            )
        days = [self._day_of(message) for message in messages]
        values = zip(finding.values[-MOST_LISTED:], days, strict=True)
        value = ", ".join(v + day for v, day in values if v) or messages[-1].text + days[-1]
        quotes = ", ".join(_quoted([m]) + day for m, day in zip(messages, days, strict=True))
        text = f"You told me: {quotes}.{_left_out(finding.messages)}"
        if finding.verdict is not None:
            text = f"{'Yes' if finding.verdict else 'No'}. {text}"
        given = value if finding.verdict is None else finding.verdict
        return _answer(text, given, messages, confidence=1.0 if finding.direct else 0.5)

    def forget(self, topic: str) -> Answer:
        from lmm_agent.memory.facts import to_forget

        if not (doomed := to_forget(topic, self.memory.facts())):
            return Answer.refusal(f'I remember no fact about "{topic}", so nothing was forgotten.')
        self.memory.forget(*(message.id for messages in doomed for message in messages))
        # The reply goes into logs and conversations, so it does not repeat what was erased.
        count = "1 fact" if len(doomed) == 1 else f"{len(doomed):,} facts"
        return _answer(f"I have forgotten {count}, with any history.", len(doomed), ())

    def _from_messages(self, question: str) -> Answer | None:
        if not (messages := self.memories.messages(question)):
            return None
        from lmm_agent.memory.quoting import quote_from

        if not (found := quote_from(messages, question, lexicon_of(current_request.get()))):
            return None
        answer, message = found
        day = self._day_of(replace(message, content=answer.evidence[0].quote))
        speaker = f"{message.name} said" if message.name else "I remember"
        text = f'{speaker}: "{answer.evidence[0].quote}"{day}'
        return replace(answer, text=text, value=f"{answer.value}{day}", kind="memory")

    def _day_of(self, message: Message) -> str:
        """When a message was said, if that was not today and it has a word like "tomorrow"."""
        from lmm_agent.memory.value_sorts import counts_from_its_day

        now = self.memory.now()
        said = message.time.astimezone(now.tzinfo).date()
        is_dated = said != now.date() and counts_from_its_day(message.text)
        return f" (said on {said})" if is_dated else ""

    def _known_topic(self, text: str) -> str:
        """The X of "what do you know about X", if a fact mentions it."""
        if not (topic := _deeds(text).get("enquire")):
            return ""
        from lmm_agent.memory.facts import mentioning

        return topic if mentioning(topic, self.memory.facts()) else ""

    def _review(self, topic: str) -> Answer | NotMine:
        from lmm_agent.memory.facts import mentioning, mentions
        from lmm_agent.memory.requests import topic_in

        topic = topic if topic_in(topic).text else ""
        facts = self.memory.facts()
        found = [fact.message for fact in mentioning(topic, facts)]
        if not found and not topic:
            return Answer.refusal("I remember no facts about you.")
        if not found:
            replaced = {message.id for fact in facts for message in fact.history}
            lexicon = lexicon_of(current_request.get())
            recalled = self.memory.recall(topic, limit=MOST_LISTED, lexicon=lexicon)
            said = (m for m in recalled if m.id not in replaced and m.role != "document")
            found = [m for m in said if mentions(topic, f"{m.name or ''} {m.text}")]
            del found[_MESSAGES_LISTED:]
        if not found:
            return NotMine(f'I remember nothing about "{topic}".')
        listed = found[-MOST_LISTED:]
        lines = "".join(
            f"\n- {f'{m.name}: ' if m.name else ''}{m.text}{self._day_of(m)}" for m in listed
        )
        return _answer(f"I remember:{lines}{_left_out(found)}", [m.text for m in listed], listed)


@lru_cache(maxsize=64)
def _has_cue(request: str) -> bool:
    """Whether it could be for a memory that holds nothing. Most requests are then not read."""
    cues = wordlists.table("memory")["cues"].split()
    return not {token.word for token in split_words(request)}.isdisjoint(cues)


def _deeds(request: str) -> dict[Deed, str]:
    from lmm_agent.memory.requests import deeds_in

    return deeds_in(request)


def _quoted(messages: Sequence[Message]) -> str:
    return ", ".join(f'"{message.text.rstrip(".")}"' for message in messages)


def _left_out(messages: Sequence[Message]) -> str:
    more = len(messages) - MOST_LISTED
    return f"\nThere are {more:,} older ones." if more > 0 else ""


def _answer(
    text: str, value: object, messages: Sequence[Message], confidence: float = 1.0
) -> Answer:
    evidence = tuple(map(evidence_of, messages))
    return Answer(
        answered=True,
        text=text,
        value=value,
        kind="memory",
        confidence=confidence,
        evidence=evidence,
    )
