"""What "it", "the second one" and "the kettle" stand for: earlier arguments and results."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from lmm_agent.calling.candidates import CandidateValue
from lmm_agent.calling.message_analysis import AnalysedMessage
from lmm_agent.calling.slots import Slot
from lmm_agent.calling.vocabulary import listed, name_words
from lmm_agent.language import wordlists
from lmm_agent.language.terms import term_of, word_terms
from lmm_agent.semantics.messages import span
from lmm_agent.semantics.preambles import act_phrases, act_words, phrase_end

Fields = Mapping[str, Any]
"""A thing that was spoken of: the arguments of a call, or a record that a call returned."""

_IDENTIFYING = ("id", "path", "url", "email")
_NAMING = ("name", "place", "other", "person", "title", "symbol")


@dataclass(frozen=True, slots=True)
class Antecedents:
    """The things of the last calls (``focus``), and the last list of several (``listed``).

    ``topics`` are the terms for what they are, and ``tools`` name those calls.
    It ``is_fresh`` if nothing was said since.
    """

    focus: Sequence[Fields] = ()
    listed: Sequence[Fields] = ()
    topics: Sequence[str] = ()
    is_fresh: bool = False
    was_acted_on: bool = False
    tools: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Referent:
    """The things that some words stand for. With a ``doubt`` they may stand for another."""

    things: Sequence[Fields]
    topics: Sequence[str]
    doubt: str = ""
    was_acted_on: bool = False

    def values_for(self, slot: Slot) -> list[Any]:
        """What each of the things gives the slot, or nothing unless all of them do."""
        values = [value_of(thing, slot, self.topics) for thing in self.things]
        return [] if None in values else values


def names_a_thing(slot: Slot) -> bool:
    """Whether the slot says which thing a call is about, and not what becomes of it."""
    if (
        slot.is_list
        or slot.type == "boolean"
        or not listed("flags", "settings").isdisjoint(slot.words)
    ):
        return False
    is_named = not slot.is_numeric and slot.role in _NAMING
    return slot.role in _IDENTIFYING or is_named or slot.words[-1:] == ("number",)


def value_of(thing: Fields, slot: Slot, topics: Iterable[str] = ()) -> Any:
    """The field of the slot's name. A plain ``id`` serves for ``order_id`` among orders."""
    if not names_a_thing(slot):
        return None
    noun, last = frozenset(map(term_of, slot.words[:-1])), "".join(slot.words[-1:])
    names = [slot.path[-1], *([last] if noun and noun <= {*topics} else [])]
    if len(slot.words) == 1:
        names += [f"{last}_id", f"{last}_name", *(["name"] if slot.terms & {*topics} else [])]
    value = next((thing[name] for name in names if name in thing), None)
    is_allowed = slot.is_open or value in slot.choices.values()
    return value if isinstance(value, str | int) and is_allowed else None


def described(things: Sequence[Fields], words: str) -> list[Fields]:
    """The things whose fields hold all of these words."""
    wanted = set(word_terms(words))
    return [
        thing
        for thing in things
        if wanted and wanted <= set(word_terms(" ".join(map(str, thing.values()))))
    ]


def find_mentions(
    message: AnalysedMessage, context: Antecedents, current: Fields | None = None
) -> list[CandidateValue]:
    """The first words that point at things of the context. "The other" is not ``current``."""
    if not (context.focus or context.listed):
        return []
    for at in range(len(message.words)):
        if not message.quoted >> at & 1 and (found := _pointing(message, at, context, current)):
            end, things, doubt = found
            fields = (term_of(word) for name in things[0] for word in name_words(name)[:1])
            referent = Referent(things, context.topics, doubt, context.was_acted_on)
            return [_reference(message, at, end, referent, (*context.topics, *fields))]
    return []


def _pointing(
    message: AnalysedMessage, at: int, context: Antecedents, current: Fields | None
) -> tuple[int, Sequence[Fields], str] | None:
    word, following = message.words[at], "".join(message.words[at + 1 : at + 2])
    has_noun = following == "one" or "".join(message.terms[at + 1 : at + 2]) in context.topics
    end = at + 1 + has_noun
    is_alone = not (message.is_joined(end) and message.content >> end & 1)
    if at and message.words[at - 1] == "the" and (has_noun or is_alone):
        things = _among(context, word, current)
        if len(things) == 1 and (is_alone or not message.words[end][0].isdigit()):
            return end, things, f'"{message.written(at - 1, end)}" may be another'
    doubt = "" if context.is_fresh else f'"{word}" may be something else'
    if word in listed("pointing", "several") and len(context.focus) > 1:
        return at + 1, context.focus, f'"{word}" may be others'
    is_pronoun = word in listed("pointing", "pronouns")
    if word in listed("pointing", "demonstratives") and not _is_conjunction(message, at):
        is_pronoun = (
            has_noun or not message.is_joined(at + 1) or not message.content >> (at + 1) & 1
        )
    if is_pronoun and len(context.focus) == 1:
        return end if word != "it" else at + 1, context.focus, doubt
    return None


def _among(context: Antecedents, word: str, current: Fields | None) -> Sequence[Fields]:
    if word == "other":
        known = current or (context.focus[0] if len(context.focus) == 1 else {})
        return [t for t in context.listed if all(t.get(k, ()) != v for k, v in known.items())]
    place = place_named(word, len(context.listed))
    return [] if place is None else [context.listed[place]]


def place_named(word: str, count: int) -> int | None:
    """The index that "second" or "last" names in a list of so many."""
    if word in ("last", "latter"):
        return count - 1 if count else None
    places = wordlists.grammar("requests")["pointing"]["places"].split(",")[:count]
    return next((at for at, names in enumerate(places) if word in names.split()), None)


def _is_conjunction(message: AnalysedMessage, at: int) -> bool:
    """In "say that I left" nothing is pointed at."""
    return message.words[at] == "that" and not act_words("subjects").isdisjoint(
        message.words[at + 1 : at + 2]
    )


def find_reference(
    message: AnalysedMessage, result: object, topics: Iterable[str]
) -> list[CandidateValue]:
    """The first "it", "that" or "the result" in a later step, as the ``result`` of an earlier one.

    It stands for the ``topics`` of that step too, so "cancel it" may be about an order.
    """
    for at in range(message.clauses[0].at, len(message.words)):
        end = phrase_end(message.words, at, act_phrases("references"))
        if end > at and not (message.quoted >> at & 1 or _is_conjunction(message, at)):
            return [_reference(message, at, end, result, topics)]
    return []


def _reference(
    message: AnalysedMessage, at: int, end: int, value: object, topics: Iterable[str]
) -> CandidateValue:
    text = message.written(at, end)
    return CandidateValue("reference", at, end, span(at, end), text, value, kinds=frozenset(topics))
