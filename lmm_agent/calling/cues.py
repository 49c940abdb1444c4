"""What the words around a value say about the parameter that it is meant for."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from lmm_agent.calling.candidates import CandidateValue, is_owner
from lmm_agent.calling.message_analysis import AnalysedMessage
from lmm_agent.calling.slots import Slot
from lmm_agent.calling.tool_view import ToolView
from lmm_agent.calling.vocabulary import (
    is_kind_of,
    leads_of,
    listed,
    listed_phrases,
    listed_terms,
    tool_words,
    verb_classes,
)
from lmm_agent.language.terms import term_of
from lmm_agent.semantics.preambles import phrase_end

LEAD, WEAK_LEAD, END, WRONG_END, TAUGHT, COUNTED, MODIFIER = 1.0, 0.6, 1.2, -1.5, 2.0, 0.9, 0.35
OBJECT, KIND, BOUND = 0.8, 1.6, -0.9

_WORDY = ("phrase", "name")
_OBJECTS = {"other": _WORDY, "name": _WORDY, "title": (*_WORDY, "text"), "person": ("name",)}
_OF_KINDS = ("other", "name", "year", "means")
_BEFORE = (1.0, 0.8, 0.6)  # the worth of the words of a label, from the nearest outwards
_AFTER = (1.0, 0.75, 0.5)
_FAR, _FARTHEST = 0.3, 7  # other words of the same phrase, up to so many away
_INSIDE = 1.0  # "Premier League" holds its own label
_FURTHER = 0.3  # the share that every label but the best adds
_SHARED = 0.9  # what is said of a list, for an item that it does not touch


class Surroundings(NamedTuple):
    """The words that may label a value, each with its worth, and the word that leads to it."""

    labels: tuple[tuple[int, float], ...]
    lead: str


class Cue(NamedTuple):
    worth: float
    why: str


def surroundings(view: ToolView, candidate: CandidateValue) -> Surroundings:
    """An item of a list also has the words before and after the whole list."""
    message, chain = view.message, view.chains.get(candidate.mask, (candidate,))
    labels = [*_before(view, candidate.first), *_after(view, candidate)]
    lead = _lead(message, candidate.first)
    if candidate.mask != chain[0].mask:
        labels += [(at, worth * _SHARED) for at, worth in _before(view, chain[0].first)]
        shared = _lead(message, chain[0].first)
        lead = "to" if shared == "between" else shared
    if candidate.mask != chain[-1].mask:
        labels += [(at, worth * _SHARED) for at, worth in _after(view, chain[-1])]
    if lead not in leads_of("ends", "target") and _opens_range(view, candidate):
        lead = "from"
    if candidate.kind in ("name", "number") and candidate.last - candidate.first > 1:
        labels.append((candidate.last - 1, _INSIDE))
        if message.words[candidate.first + 1] == "of":  # "Treaty of Rome"
            labels.append((candidate.first, _INSIDE))
    return Surroundings(tuple(labels), lead)


def _opens_range(view: ToolView, found: CandidateValue) -> bool:
    """ "Oslo to Rome" and "5 to 9" need no "from"."""
    if view.message.words[found.last : found.last + 1] != ("to",) or found.kind == "text":
        return False
    return any(c.first == found.last + 1 and c.kind == found.kind for c in view.candidates)


def cues(view: ToolView, slot: Slot, candidate: CandidateValue, around: Surroundings) -> list[Cue]:
    """Every cue for or against giving the value to the slot."""
    rules = _rules_for(candidate.kind)
    return [cue for rule in rules if (cue := rule(view, slot, candidate, around))]


def _label(view: ToolView, slot: Slot, _: CandidateValue, around: Surroundings) -> Cue | None:
    message, labels = view.message, slot.labels
    hits: dict[str, tuple[float, int]] = {}
    for at, worth in around.labels:
        if slot.role == "message" and at == message.clauses[0].at and _is_addressed(view, at):
            continue
        meanings = message.senses[at]
        for term in labels.keys() & meanings.keys():
            hit = worth * labels[term] * meanings[term], at
            hits[message.terms[at]] = max(hit, hits.get(message.terms[at], hit))
        if (message.words[at],) == slot.words and not meanings:  # "a = 3"
            hits[message.words[at]] = worth * TAUGHT, at
    if not hits:
        return None
    (best, at), *rest = sorted(hits.values(), reverse=True)
    return Cue(best + _FURTHER * sum(w for w, _ in rest), f'it is beside "{message.words[at]}"')


def _is_addressed(view: ToolView, verb: int) -> bool:
    """In "text Joe" the verb is no label, and what follows it is not the text."""
    has_person = any(slot.role == "person" for slot in view.profile.slots)
    return has_person and "acting.send" in verb_classes(view.message.terms[verb])


def _lead_word(
    view: ToolView, slot: Slot, found: CandidateValue, around: Surroundings
) -> Cue | None:
    lead = _lead_of_end(view, found, around.lead) if slot.end else around.lead
    why = f'it follows "{lead}"'
    if lead and view.leads.get(slot.name) == lead:
        return Cue(TAUGHT, f"{why}, as in an example")
    if slot.end and lead in leads_of("ends", slot.end):
        return Cue(END, why)
    if slot.end and any(lead in leads_of("ends", end) for end in tool_words("ends")):
        is_paired = any(other.end not in ("", slot.end) for other in view.profile.slots)
        return Cue(WRONG_END, f"though {why}") if is_paired else None
    if is_outgoing(view, found):
        return Cue(2 * WRONG_END, "though it is what is changed from")
    if lead == "from" and slot is view.profile.minuend:
        return Cue(END, why)
    if lead == "for" and slot.role == "other" and slot.required and slot.type == "string":
        return Cue(WEAK_LEAD, why) if view.profile.acts else None  # "record $9 for lunch"
    if lead in leads_of("roles", slot.role) and not slot.is_numeric:
        return Cue(WEAK_LEAD if lead in listed("links", "weak_leads") else LEAD, why)
    return None


def _lead_of_end(view: ToolView, found: CandidateValue, lead: str) -> str:
    """ "Into" leads to the 8 of "into ticket 8", and "replace a with b" goes from a to b."""
    message, profile = view.message, view.profile
    if found.first > 1 and message.terms[found.first - 1] in profile.named - {*profile.verbs}:
        lead = _lead(message, found.first - 1)
    is_exchange = not listed("links", "replacing").isdisjoint(message.words[: found.first])
    return "to" if is_exchange and lead in ("with", "by") else lead


def _setting(view: ToolView, slot: Slot, found: CandidateValue, around: Surroundings) -> Cue | None:
    """What is "in" or "at" something is in a game, a league or a museum, and not in a player."""
    lead = around.lead
    if lead.isdigit():  # "in the 2021 Premier League"
        lead = _lead(view.message, found.first - 1)
    if lead not in listed("links", "locating"):
        return None
    is_setting = slot.terms - {"name"} <= listed_terms("names", "settings") and slot.role != "place"
    return Cue(WEAK_LEAD, f'it follows "{lead}"') if is_setting and slot.terms - {"name"} else None


def _listed(view: ToolView, slot: Slot, found: CandidateValue, around: Surroundings) -> Cue | None:
    is_led = around.lead in listed("links", "listing") and found.mask in view.chains
    return Cue(WEAK_LEAD, f'it follows "{around.lead}"') if slot.is_list and is_led else None


def is_outgoing(view: ToolView, found: CandidateValue) -> bool:
    """Whether it is the "heat" of "switch from heat to cool", for a tool that takes one value."""
    profile, words = view.profile, view.message.words
    if "acting.change" not in profile.deeds or not found.first:
        return False
    is_between = (words[found.first - 1], *words[found.last : found.last + 1]) == ("from", "to")
    takes_both = any(slot.end == "source" or slot.is_list for slot in profile.slots)
    return is_between and not takes_both


def _what_it_is_of(
    view: ToolView, slot: Slot, found: CandidateValue, around: Surroundings
) -> Cue | None:
    """In "two ham pizzas" the number counts, and the word describes, what the tool is about."""
    message, topics = view.message, view.profile.topics
    if found.kind == "number" and slot.measure == "count" and not found.unit:
        is_quantity = view.profile.acts and slot.terms <= listed_terms("names", "quantities")
        if is_quantity and any(c.first == found.last and c.kind in _WORDY for c in view.candidates):
            return Cue(COUNTED, "it counts what follows")
        # "Two houses" does not count bedrooms.
        is_of_topic = slot.terms <= topics.keys() | listed_terms("measures", "count")
        worth, reach = COUNTED, 4 * is_of_topic
    elif found.kind in ("phrase", "name") and slot.role in ("other", "name", "place"):
        worth, reach = MODIFIER, 1
    else:
        return None
    for at in range(found.last, found.last + reach):
        if not message.is_joined(at) or not message.terms[at]:
            break
        if not message.senses[at].keys().isdisjoint(topics):
            return Cue(worth, f'it comes before "{message.words[at]}"')
    is_party = worth == COUNTED and around.lead == "for"
    is_party = is_party and not slot.labels.keys().isdisjoint(listed_terms("names", "party"))
    return Cue(COUNTED, 'it follows "for"') if is_party else None


def _object_of_verb(
    view: ToolView, slot: Slot, found: CandidateValue, _: Surroundings
) -> Cue | None:
    """In "play Yesterday" and "add 3 apples" the value is what the tool's verb acts on."""
    profile, message, verb = view.profile, view.message, found.first - 1
    if slot is not profile.slots[0] or not profile.acts or not message.is_joined(found.first):
        return None
    if message.terms[verb] in profile.verbs and message.terms[verb] in profile.topics:
        return Cue(OBJECT, "it is the object of the verb")
    if found.kind not in _OBJECTS.get(slot.role, ()):
        return None
    small = listed("links", "articles") | listed("links", "particles") | {"of"}
    while verb and (view.solid >> verb & 1 or message.words[verb] in small):
        verb -= 1
    is_own = (
        message.terms[verb] in profile.verbs or verb_classes(message.terms[verb]) & profile.deeds
    )
    is_verb = is_own and any(head.at == verb for head in message.clauses)
    return Cue(OBJECT, "it is the object of the verb") if is_verb else None


def _kind_of(view: ToolView, slot: Slot, found: CandidateValue, _: Surroundings) -> Cue | None:
    """ "Autumn" is a season, wherever it stands."""
    if found.kinds & slot.terms or slot.role not in _OF_KINDS:
        return None
    words, lexicon = view.message.words[found.first : found.last], view.profile.lexicon
    noun = next((noun for noun in slot.words if is_kind_of(words, noun, lexicon)), "")
    return Cue(KIND, f"it is a kind of {noun}") if noun else None


def _comparison(
    view: ToolView, slot: Slot, found: CandidateValue, around: Surroundings
) -> Cue | None:
    """ "More than 10" is a bound, and so suits few parameters that do not say they are one."""
    if slot.end or slot.is_list:
        return None
    before = view.message.words[max(found.first - 1, 0) : found.first]
    is_range = around.lead == "between" and slot.role == "id"
    is_bound = is_range or not listed("links", "bounds").isdisjoint(before)
    return Cue(BOUND, "though it is a bound") if is_bound else None


def _side(view: ToolView, slot: Slot, found: CandidateValue, _: Surroundings) -> Cue | None:
    """A size such as "800 by 600" gives the width first, whatever the order of the parameters."""
    if slot.terms.isdisjoint(listed_terms("names", "sides")):
        return None
    named = {term for other in view.profile.slots for term in other.terms}
    if named & listed_terms("names", "extents") != listed_terms("names", "sides"):
        return None
    numbers = [c for c in view.candidates if c.kind == "number" and c is not found]
    is_first = any(_are_sides(view.message, found, other) for other in numbers)
    if not (is_first or any(_are_sides(view.message, other, found) for other in numbers)):
        return None
    is_apt = term_of(tool_words("names")["sides"].split()[not is_first]) in slot.terms
    return Cue(LEAD, "it is that side of a size") if is_apt else None


def _are_sides(message: AnalysedMessage, one: CandidateValue, other: CandidateValue) -> bool:
    if one.first >= other.first:
        return one.first == other.first and other.part == "side"
    between = message.text[message.tokens[one.last - 1].end : message.tokens[other.first].start]
    return between.strip().lower() in listed("links", "crosses")


def _owner(view: ToolView, slot: Slot, found: CandidateValue, _: Surroundings) -> Cue | None:
    is_somebody = slot.role in ("person", "maker") and is_owner(view.message, found)
    return Cue(WEAK_LEAD, "it is the owner") if is_somebody else None


def _own_unit(
    view: ToolView, slot: Slot, found: CandidateValue, around: Surroundings
) -> Cue | None:
    """The unit that an amount is given in is the one to convert from, wherever it stands."""
    if not slot.end or around.lead in ("to", "into"):
        return None
    if not found.mask >> len(view.message.words):
        return None
    is_source = slot.end == "source"
    return Cue(END, "the amount is in it") if is_source else Cue(WRONG_END, "though it is given")


_Rule = Callable[[ToolView, Slot, CandidateValue, Surroundings], Cue | None]
_ANY_KIND = None
_RULES: dict[_Rule, tuple[str, ...] | None] = {
    _label: _ANY_KIND,
    _lead_word: _ANY_KIND,
    _what_it_is_of: ("number", *_WORDY),
    _object_of_verb: _ANY_KIND,
    _kind_of: _WORDY,
    _setting: ("name", "quoted"),
    _listed: _ANY_KIND,
    _comparison: ("number",),
    _side: ("number",),
    _owner: _ANY_KIND,
    _own_unit: ("unit", "currency"),
}
"""Each rule, with the kinds of value that it holds for."""


@cache
def _rules_for(kind: str) -> tuple[_Rule, ...]:
    return tuple(rule for rule, kinds in _RULES.items() if kinds is _ANY_KIND or kind in kinds)


@cache
def lead_words() -> frozenset[str]:
    """Every word that may lead to a value."""
    found = (
        leads_of(section, name) for section in ("roles", "ends") for name in tool_words(section)
    )
    return frozenset().union(*found)


def _lead(message: AnalysedMessage, first: int) -> str:
    if message.gaps[first].startswith(": "):
        return ":"
    at, articles = first - 1, listed("links", "articles")
    while at > 0 and message.words[at] in articles and message.words[at] != "that":
        at -= 1
    return message.words[at] if at >= 0 and "," not in message.gaps[at + 1] else ""


def _is_break(gap: str) -> bool:
    return gap != " " and any(mark in gap for mark in (",", ";", ". ", "?", "\n"))


def _before(view: ToolView, first: int) -> list[tuple[int, float]]:
    message, links = view.message, listed("links", "after_label")
    found: list[tuple[int, float]] = []
    near = 0
    for at in range(first - 1, max(first - 1 - _FARTHEST, -1), -1):
        word, gap = message.words[at], message.gaps[at + 1]
        if view.solid >> at & 1 or _is_break(gap) or word == "and":
            break
        if message.terms[at] or "=" in gap:
            found.append((at, _BEFORE[near] if near < len(_BEFORE) else _FAR))
            near += word not in links
        elif word == "of" and near:
            near += near > 1  # "number of guests"
        elif near or word not in links:
            near = max(near + 1, 2) + bool(near)
    return found


def _after(view: ToolView, candidate: CandidateValue) -> list[tuple[int, float]]:
    message, links = view.message, listed("links", "before_label")
    if candidate.kind == "text" or is_owner(message, candidate):
        return []
    at, words = candidate.last, message.words
    if words[at : at + 1] == ("as",) or (
        candidate.unit and words[at : at + 1] in (("in",), ("of",))
    ):
        at += 1
        while at < len(words) and words[at] in links:
            at += 1
    at = phrase_end(words, at, listed_phrases("links", "hedges"))
    found = []
    for worth in _AFTER:
        if at >= len(words) or _is_break(message.gaps[at]) or view.solid >> at & 1:
            break
        if not message.terms[at]:
            break
        # In "width 3 height 5" a label with a value after it is that value's.
        is_spoken_for = view.solid >> (at + 1) & 1 and not _is_break(message.gaps[at + 1])
        found.append((at, worth * (_FAR if is_spoken_for else 1)))
        at += 1
    return found
