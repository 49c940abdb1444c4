"""Every value that each parameter could take, and the best way to give them out.

No word is spent twice, and values overlap ("New York" and "New York, NY"), so this is no plain
assignment problem. A search with bounds solves it, exactly unless it runs out of its budget.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import accumulate, pairwise
from operator import itemgetter
from typing import Any, NamedTuple

from lmm_agent.calling.anaphora import Referent, names_a_thing
from lmm_agent.calling.candidates import CandidateValue, union
from lmm_agent.calling.choices import find_choices, find_flags, is_denied, is_flag
from lmm_agent.calling.cues import Surroundings, cues, surroundings
from lmm_agent.calling.gazetteer import region_of
from lmm_agent.calling.message_analysis import AnalysedMessage
from lmm_agent.calling.plain_values import cuts_name, find_phrases, find_texts, own_words
from lmm_agent.calling.slot_values import STRUCTURE, SlotValue, value_for
from lmm_agent.calling.slots import Slot
from lmm_agent.calling.tool_profile import ToolProfile
from lmm_agent.calling.tool_view import ToolView, aside_from, find_chains, outermost
from lmm_agent.calling.vocabulary import is_nominal, listed, listed_terms, tool_words
from lmm_agent.language.terms import word_terms
from lmm_agent.semantics.messages import members, span

LEAST_IF_OPTIONAL = 1.1
"""An optional parameter is left alone unless the request points to it. A required one needs 0."""

CLAIMED, UNCUED = 1.5, 0.3
"""A value with so strong a cue for one parameter is not given to another with next to none."""

LEAST_IF_ONLY_TAKER = 1.0
"""The same, for a name, a code or a quotation that no other parameter has a use for."""

MARKED = 0.9
"""Free text with so strong a cue gains as much again, and so runs on past a name at its start."""

PER_ITEM = 0.5

_SOLID = (
    "number",
    "moment",
    "aside",
    "quoted",
    "email",
    "url",
    "path",
    "code",
    "structure",
    "formula",
)
_WORDY = ("name", "place", "phrase")

REQUIRED = 0.8
"""What filling a required parameter is worth, beyond the score of its value."""

CROSSING = 0.12
"""The cost of two like values that come in the opposite order to their parameters."""

_LATER = 0.001  # for each word: of equal values, the earlier is taken
_MOST_OPTIONS = 8
_MOST_STEPS = 4_000
_FIRST = itemgetter(0)


class Option(NamedTuple):
    """A value for a slot. ``cue`` is the part of the ``score`` that nearby words gave."""

    slot: Slot
    candidate: CandidateValue
    value: Any
    score: float
    cue: float
    why: str
    doubt: str = ""


Options = Mapping[Slot, Sequence[Option]]


def spent_by(options: Iterable[Option]) -> int:
    """The words that these options spend."""
    mask = 0
    for option in options:
        mask |= option.candidate.mask
    return mask


def find_options(
    message: AnalysedMessage,
    profile: ToolProfile,
    given: Sequence[CandidateValue],
    now: datetime,
    *,
    slots: Sequence[Slot],
    taught: int = 0,
    leads: Mapping[str, str] | None = None,
) -> tuple[ToolView, Options]:
    """The options of each of these slots, best first, and the view that they were judged in."""
    solid = union(c for c in given if c.kind in _SOLID)
    offered = {slot: list(_offered(message, profile, slot, given)) for slot in slots}
    own = own_words(message, profile) | taught
    labels = {term for slot in slots for term in slot.terms}
    candidates = [c for c in given if c.kinds & labels or not _is_echo(message, profile, c, own)]
    if any(slot.type in ("string", "any") and slot.is_open for slot in slots):
        closed = (c for s in slots if not s.is_open or is_flag(s) for c, _ in offered[s])
        known = (c for c in given if c.kinds & labels or c.kind in ("duration", "reference"))
        phrases = find_phrases(message, solid | union(closed) | union(known), own)
        seen = {c.mask for c in candidates if c.kind in _WORDY}
        candidates += [p for p in phrases if p.mask not in seen and not cuts_name(p, candidates)]
    chains = find_chains(message, candidates)
    aside = aside_from(message, profile, taught)
    view = ToolView(message, profile, now, candidates, chains, solid, taught, leads or {}, aside)
    around: dict[CandidateValue, Surroundings] = {}
    options = {}
    for slot in slots:
        pairs = [*offered[slot], *_converted(view, slot, own)]
        if slot.role == "id":
            pairs = [pair for pair in pairs if not _is_bound(message, slot, pair[0])]
        found = [_option(view, slot, candidate, value, around) for candidate, value in pairs]
        found = _own_first(view, slot, found) if aside else found
        options[slot] = list(_lists(view, slot, found, around)) if slot.is_list else found
    return view, _plausible(options)


def _is_bound(message: AnalysedMessage, slot: Slot, found: CandidateValue) -> bool:
    """ "Orders over 100" gives no identifier, though "take over 100" and ``after_id`` do."""
    at = found.first - 1
    if at < 1 or message.words[at] not in listed("limits", "bounds"):
        return False
    is_particle = message.words[at - 1] in ("it", "them") or any(
        head.at == at - 1 and head.force == "order" for head in message.clauses
    )
    is_number = message.words[found.first].isdecimal()
    return is_number and not is_particle and message.words[at] not in slot.name.lower()


def _own_first(view: ToolView, slot: Slot, found: list[Option]) -> list[Option]:
    """What is said beside a request gives only what the request itself leaves open."""
    lent = [o for o in found if view.aside >> o.candidate.first & 1 and not is_dictated(view, o)]
    own = [o for o in found if o not in lent]
    if any(o.score >= 0 and o.candidate.kind not in ("phrase", "reference") for o in own):
        return own
    return [*own, *(o for o in lent if slot.required or o.cue >= CLAIMED or _is_ahead(view, o))]


def _is_ahead(view: ToolView, option: Option) -> bool:
    day = option.candidate.value.first if option.candidate.kind == "moment" else None
    return day is not None and day > view.now.date()


def is_dictated(view: ToolView, option: Option) -> bool:
    """Whether it is free text that a colon or a word such as "because" brings in."""
    is_set_off = ":" in view.message.gaps[option.candidate.first]
    return option.candidate.kind == "text" and (is_set_off or option.cue >= MARKED)


def _is_echo(
    message: AnalysedMessage, profile: ToolProfile, found: CandidateValue, own: int
) -> bool:
    """A name that only repeats the tool's words, like "Body Mass Index", is no value."""
    if found.kind not in ("name", "phrase"):
        return False
    for head in message.clauses:
        own |= span(head.start, head.at)
    return {message.terms[at] for at in members(found.mask & ~own)} - {""} <= profile.labels


def _offered(
    message: AnalysedMessage, profile: ToolProfile, slot: Slot, given: Sequence[CandidateValue]
) -> Iterable[tuple[CandidateValue, SlotValue]]:
    if is_flag(slot):
        return find_flags(message, profile, slot)
    if slot.words in (("state",), ("country",)) and slot.required and not slot.choices:
        return () if profile.acts else _regions(message, profile, slot, given)
    if not slot.choices:
        return _one(message, profile, slot) if slot.required and slot.type == "integer" else ()
    units = [c for c in given if c.kind in ("unit", "currency")]
    # A choice is not read out of a longer value: "Rock" in "Little Rock" or in a quoted title.
    wholes = [
        c.mask for c in given if c.kind in (*_SOLID, "place", "address") and c.kind != "moment"
    ]
    mentions = list(find_choices(message, profile, slot, units))
    wholes += (c.mask for c, _ in mentions if "-" in c.text)  # nor "drama" from "comedy-drama"
    return (
        (found, value)
        for found, value in mentions
        if not any(found.mask & whole and whole & ~found.mask for whole in wholes)
    )


def _regions(
    message: AnalysedMessage, profile: ToolProfile, slot: Slot, given: Sequence[CandidateValue]
) -> Iterator[tuple[CandidateValue, SlotValue]]:
    """A well-known city implies its state or country. That spends a bit past the words."""
    has_city = any(other.words[:1] == ("city",) for other in profile.slots)
    for city in (found for found in given if found.kind == "place" and has_city):
        if region := region_of(city.text, is_state=slot.words == ("state",)):
            beyond = 1 << (len(message.words) + city.first)
            yield replace(city, mask=beyond), SlotValue(region, 0.0, "the city is in it")


def _one(
    message: AnalysedMessage, profile: ToolProfile, slot: Slot
) -> Iterator[tuple[CandidateValue, SlotValue]]:
    """ "Add a bag" gives a quantity of 1, though "book a table" seats no one guest."""
    if not (profile.acts and slot.terms and slot.terms <= listed_terms("names", "quantities")):
        return
    for at, word in enumerate(message.words):
        noun = next(
            (n for n in range(at + 1, at + 3) if profile.named & {*message.terms[n : n + 1]}), 0
        )
        if word in ("a", "an", "another") and noun and not message.words[noun].endswith("s"):
            yield (
                CandidateValue("number", at, at + 1, 1 << at, word, 1),
                SlotValue(1, 0.0, "it is one"),
            )


def _converted(view: ToolView, slot: Slot, own: int) -> Iterator[tuple[CandidateValue, SlotValue]]:
    if is_flag(slot):
        return
    candidates = [c for c in view.candidates if not _is_misplaced(view, slot, c)]
    if not slot.is_open and not slot.is_numeric:
        candidates = [c for c in candidates if c.kind == "reference"]
    is_text = slot.type == "string" and slot.is_open and not slot.is_list
    if is_text and "text" in tool_words("roles")[slot.role]["takes"]:
        candidates += find_texts(view.message, view.profile, slot, view.candidates, own)
    for candidate in candidates:
        if value := value_for(view, slot, candidate):
            yield candidate, value


def _is_misplaced(view: ToolView, slot: Slot, candidate: CandidateValue) -> bool:
    message = view.message
    if candidate.kind == "phrase" and slot.role in ("message", "subject", "title", "person"):
        # "An urgent e-mail" does not give the e-mail its subject.
        describes = message.is_joined(candidate.last) and view.profile.acts
        describes = describes and (slot.role != "person" or "acting.send" in view.profile.deeds)
        return describes and message.terms[candidate.last] in view.profile.named
    if candidate.kind == "number" and slot.unit not in ("", candidate.unit):
        # Degrees Fahrenheit are what celsius_to_fahrenheit gives, and no value to convert for it.
        unit = word_terms(candidate.unit.replace("_", " "))[-1:]
        return any(term in view.profile.named for term in unit)
    if candidate.kind in ("unit", "currency") and candidate.mask >> len(message.words):
        # The unit of one amount is that of the whole call only if no amount has another.
        is_mixed = len({c.unit for c in view.candidates if c.unit}) > 1
        return slot.role != candidate.kind or (is_mixed and slot.role == "unit" and not slot.end)
    return False


def _option(
    view: ToolView,
    slot: Slot,
    candidate: CandidateValue,
    value: SlotValue,
    around: dict[CandidateValue, Surroundings],
) -> Option:
    if candidate not in around:
        around[candidate] = surroundings(view, candidate)
    cue, why = 0.0, value.why
    for worth, reason in cues(view, slot, candidate, around[candidate]):
        cue, why = cue + worth, f"{why} and {reason}"
    if candidate.kind == "text" and cue >= MARKED:
        cue += MARKED
    doubt = value.doubt
    if slot.role == "path":
        doubt = _doubt_about_path(view, slot, candidate, around[candidate])
    elif candidate.kind == "choice" and not is_flag(slot) and is_denied(view.message, candidate):
        doubt = f'the request only rules out "{candidate.text}"'
    elif slot.words[-1:] == ("address",) and slot.role == "place" and view.profile.acts:
        doubt = (
            ""
            if any(map(str.isdigit, candidate.text))
            or "," in candidate.text
            or candidate.kind in ("quoted", "reference")
            else f'"{candidate.text}" is not a whole address'
        )
    elif candidate.kind == "phrase" and _only_relates(view, slot, candidate):
        doubt = f'"{view.message.written(candidate.first - 1, candidate.last)}" is not a name'
    elif candidate.kind == "phrase" and _names_nothing(view, slot, candidate):
        doubt = f'"{candidate.text}" is not a name'
    elif candidate.kind == "phrase" and _picks_several(view, slot, candidate):
        doubt = f'"{view.message.written(candidate.first, candidate.last + 1)}" may be several'
    return Option(slot, candidate, value.value, value.fit + cue, cue, why, doubt)


def _only_relates(view: ToolView, slot: Slot, found: CandidateValue) -> bool:
    """ "My brother" says whose name is wanted, and does not give it."""
    is_owned = not {"my", "our"}.isdisjoint(view.message.words[: found.first][-1:])
    if not (is_owned and view.profile.acts and "name" in slot.words):
        return False
    return not {"person", "animal"}.isdisjoint(view.profile.lexicon.noun_classes(found.text))


def _names_nothing(view: ToolView, slot: Slot, found: CandidateValue) -> bool:
    """ "Old stuff" names no project for an action, and "duplicates" no member."""
    message, profile = view.message, view.profile
    is_named = slot.role in ("person", "name") or not slot.terms.isdisjoint(profile.named)
    if not (profile.acts and is_named and names_a_thing(slot)) or found.kinds or view.taught:
        return False
    word = message.words[found.last - 1]
    if word in listed("commands", "relative"):
        return True
    is_modifier = message.is_joined(found.last) and message.terms[found.last] in profile.named
    if (
        is_modifier
        or found.mask == span(0, len(message.words))
        or word in listed("commands", "kin")
    ):
        return False
    is_person = slot.role == "person" or (slot.role == "name" and profile.is_about_people)
    classes = profile.lexicon.noun_classes(word)
    is_a_thing = bool(classes) and {"person", "group"}.isdisjoint(classes)
    return (is_person and is_a_thing and not slot.end) or not is_nominal(word, profile.lexicon)


def _picks_several(view: ToolView, slot: Slot, found: CandidateValue) -> bool:
    """ "The old projects" is not the project that is called "old"."""
    message, profile, noun = view.message, view.profile, found.last
    if not (profile.acts and message.is_joined(noun) and message.terms[noun] in profile.named):
        return False
    is_plural = message.words[noun].endswith("s") and message.words[noun] not in profile.tool.name
    return is_plural and (slot.words == ("name",) or message.terms[noun] in slot.terms)


def _doubt_about_path(
    view: ToolView, slot: Slot, found: CandidateValue, around: Surroundings
) -> str:
    """ "A letter to Sam" names no file: for an action, a plain word must be called one."""
    if not view.profile.acts or found.kind not in _WORDY:
        return ""
    nouns = {*word_terms(tool_words("implied")["path"]), *slot.terms}
    is_labelled = any(not nouns.isdisjoint(view.message.senses[at]) for at, _ in around.labels)
    return "" if is_labelled else f'"{found.text}" may not be a file or a folder'


def _lists(
    view: ToolView, slot: Slot, items: list[Option], around: dict[CandidateValue, Surroundings]
) -> Iterator[Option]:
    """A list is written out, or is a run of items, or is every mention of the slot's choices."""
    for written in view.candidates:
        is_result = written.kind == "reference" and not isinstance(written.value, Referent)
        if is_result or _is_written_list(slot, written):
            fit = STRUCTURE + PER_ITEM * written.mask.bit_count()
            value = SlotValue(written.value, fit, "it is a whole list")
            yield _option(view, slot, written, value, around)
    best = {o.candidate: o for o in sorted(items, key=lambda o: o.score)}
    best = {c: o for c, o in best.items() if c.kind != "reference"}
    groups = [[o] for c, o in best.items() if c.mask not in view.chains]
    chains = dict.fromkeys(view.chains.values())
    groups += [[best[c] for c in chain] for chain in chains if all(c in best for c in chain)]
    numbers = sorted((c for c in best if c.kind == "number"), key=lambda c: c.first)
    for low, high in pairwise(numbers):  # "from 1 to 3" may be one interval
        if high.first - low.last <= 2 and view.message.words[low.last] == "to":
            groups.append([best[low], best[high]])
    by_worth = sorted(best, key=lambda c: -best[c].score)
    groups.append([best[c] for c in outermost([c for c in by_worth if c.kind == "choice"])])
    for group in filter(None, groups):
        found, strongest = [o.candidate for o in group], max(group, key=lambda o: o.score)
        text = ", ".join(c.text for c in found)
        whole = replace(found[0], last=found[-1].last, mask=union(found), text=text)
        values = [o.value for o in group]
        values = values if slot.is_open else list(dict.fromkeys(values))
        score = strongest.score + PER_ITEM * (len(group) - 1)
        doubt = next((o.doubt for o in group if o.doubt), "")
        yield strongest._replace(candidate=whole, value=values, score=score, doubt=doubt)


def _is_written_list(slot: Slot, candidate: CandidateValue) -> bool:
    if candidate.kind != "structure" or not isinstance(candidate.value, list):
        return False
    return not slot.is_numeric or all(isinstance(item, int | float) for item in candidate.value)


def _plausible(options: Options) -> Options:
    every = [option for found in options.values() for option in found]
    claimed = union(o.candidate for o in every if o.cue >= CLAIMED and o.candidate.kind in _SOLID)
    taken = [o.candidate for o in every if o.score >= LEAST_IF_ONLY_TAKER]

    def is_plausible(option: Option) -> bool:
        found = option.candidate
        if found.mask & claimed and max(option.cue, option.score - 1) < UNCUED:
            return False
        if option.slot.required:
            return option.score >= 0
        if not LEAST_IF_ONLY_TAKER <= option.score < LEAST_IF_OPTIONAL:
            return option.score >= LEAST_IF_OPTIONAL
        return found.kind in ("name", "code", "quoted") and taken.count(found) == 1

    return {
        slot: sorted(filter(is_plausible, found), key=lambda o: (-o.score, o.candidate.first))
        for slot, found in options.items()
    }


def best_filling(options: Options) -> list[Option]:
    """At most one option for each slot, with the highest total, in the order of the slots."""
    rows = [[(_worth(o), o) for o in found[:_MOST_OPTIONS]] for found in options.values() if found]
    highest = [max(row, key=_FIRST)[0] for row in reversed(rows)]
    ceilings = [*accumulate(highest, initial=0.0)][::-1]
    best: tuple[Option, ...] = ()
    best_total, steps = -1.0, 0
    stack: list[tuple[int, int, float, tuple[Option, ...]]] = [(0, 0, 0.0, ())]
    while stack and steps < _MOST_STEPS + len(rows):
        depth, spent, total, chosen = stack.pop()
        if total + ceilings[depth] <= best_total + 1e-9:
            continue
        steps += 1
        if depth == len(rows):
            best, best_total = chosen, total
            continue
        stack.append((depth + 1, spent, total, chosen))
        for worth, option in reversed(rows[depth]):
            if not (mask := option.candidate.mask) & spent:
                gain = worth - CROSSING * _crossings(option, chosen)
                stack.append((depth + 1, spent | mask, total + gain, (*chosen, option)))
    return list(best)


def _worth(option: Option) -> float:
    return option.score + REQUIRED * option.slot.required - _LATER * option.candidate.first


def _crossings(option: Option, earlier: tuple[Option, ...]) -> int:
    kind, first, count = option.candidate.kind, option.candidate.first, 0
    for other in earlier:
        if other.candidate.first > first:
            count += {kind, other.candidate.kind} in ({kind}, {"reference", "number"})
    return count
