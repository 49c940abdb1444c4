"""Values that the schema itself offers: the members of an enum, and yes or no."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from lmm_agent.calling.candidates import CandidateValue
from lmm_agent.calling.message_analysis import AnalysedMessage
from lmm_agent.calling.slot_values import SlotValue
from lmm_agent.calling.slots import Slot
from lmm_agent.calling.tool_profile import ToolProfile
from lmm_agent.calling.vocabulary import SYNONYM, listed, verb_classes
from lmm_agent.language.negation import Negation, negations
from lmm_agent.language.terms import split_words, term_of
from lmm_agent.language.units import unit_named
from lmm_agent.semantics.messages import members, span

CHOICE, EXAMPLE, PART, PER_WORD, OWN_WORD, FLAG = 2.4, 1.7, 1.3, 0.3, 0.4, 2.0
AS_SPELT, LATER_PART, CLIPPED = 0.02, 0.8, 0.6

_NEGATION_REACH = 4
_AGAINST: tuple[Negation, ...] = "verbal", "nominal", "privative", "exceptive", "omitting"

Found = Iterator[tuple[CandidateValue, SlotValue]]


def is_flag(slot: Slot) -> bool:
    """Whether the slot is a boolean, or an enum that spells one."""
    if slot.type == "boolean":
        return True
    return bool(slot.choices) and {"true", "false"} <= {name.lower() for name in slot.choices}


def find_choices(
    message: AnalysedMessage, profile: ToolProfile, slot: Slot, units: list[CandidateValue]
) -> Found:
    """Each mention of one of the slot's choices: in full, by another word, or by a telling part."""
    keys = {name: _keys(name) for name in slot.choices if not slot.is_numeric or not name.isdigit()}
    shared = Counter(key for found in keys.values() for key in set(found))
    for name, wanted in keys.items():
        value, why = slot.choices[name], f'it names the choice "{name}"'
        worth = EXAMPLE if slot.is_open and not slot.is_numeric else CHOICE
        for first, strength in _whole(message, name, wanted, is_exact=slot.is_open):
            if name.endswith("ly") and slot.is_open and message.words[first] != name:
                continue  # "annual" shares its stem with "annually"
            said = message.terms[first : first + len(wanted)]
            own = profile.own_words if slot.is_open else profile.topics.keys() | slot.terms
            is_own = all(term in own for term in said)
            strength += AS_SPELT * (message.words[first] == name.lower())
            fit = worth * strength * (OWN_WORD if is_own else 1) + PER_WORD * (len(wanted) - 1)
            yield _mention(message, first, first + len(wanted), value), SlotValue(value, fit, why)
        if slot.is_open:
            continue
        telling = {key for key in wanted if shared[key] == 1} - profile.own_words
        for at in members(message.content if len(wanted) > 1 else 0):
            if message.terms[at] in telling:
                yield (
                    _mention(message, at, at + 1, value),
                    SlotValue(value, PART if message.terms[at] == wanted[0] else LATER_PART, why),
                )
        yield from ((u, SlotValue(value, CHOICE, why)) for u in units if u.unit == unit_named(name))


def _whole(
    message: AnalysedMessage, name: str, wanted: tuple[str, ...], *, is_exact: bool
) -> Iterator[tuple[int, float]]:
    for first in range(len(message.words) - len(wanted) + 1 if wanted else 0):
        strength = 1.0
        for at, key in enumerate(wanted, first):
            meanings = message.senses[at]
            strength = min(strength, meanings.get(key, float(message.words[at] == key)))
            if not strength:
                break
        if (
            len(wanted) == 1
            and strength < 1
            and message.is_verb(first)
            and any(head.at == first for head in message.clauses)
        ):
            strength = SYNONYM * bool(verb_classes(message.terms[first]) & verb_classes(wanted[0]))
        if not strength and len(wanted) == 1 and _is_clipped(message.words[first], name.lower()):
            strength = CLIPPED
        is_letter = len(name) == 1 and message.tokens[first].text != name
        if strength and not is_letter and (strength == 1 or not is_exact):
            yield first, strength if message.terms[first] or len(wanted) > 1 else strength / 2


def is_denied(message: AnalysedMessage, choice: CandidateValue) -> bool:
    """Whether it is as in "orders that have not shipped"."""
    before = message.words[max(choice.first - 2, 0) : choice.first]
    denials = negations("verbal", "exceptive") | {"non"}
    return message.is_joined(choice.first) and not denials.isdisjoint(before)


def _is_clipped(word: str, choice: str) -> bool:
    """ "Prod" for the choice "production", or "descending" for the choice "desc"."""
    is_short = 3 < len(word) < len(choice) / 2 and choice.startswith(word)
    return is_short or (choice in listed("links", "clipped") and word.startswith(choice))


@lru_cache(maxsize=1 << 12)
def _keys(choice: str) -> tuple[str, ...]:
    return tuple(token.term or token.word for token in split_words(choice.replace("_", " ")))


def _mention(
    message: AnalysedMessage, first: int, last: int, value: Any, extra: int = 0
) -> CandidateValue:
    mask = span(first, last) | extra
    return CandidateValue("choice", first, last, mask, message.written(first, last), value)


def find_flags(message: AnalysedMessage, profile: ToolProfile, slot: Slot) -> Found:
    """Each mention of what a flag stands for. It is true unless a word nearby denies it."""
    spelt: Mapping[str, Any] = {name.lower(): value for name, value in slot.choices.items()}
    for first, last, extra, truth, fit in _flag_mentions(message, profile, slot):
        value = truth if slot.type == "boolean" else spelt[str(truth).lower()]
        found = _mention(message, first, last, value, extra)
        yield found, SlotValue(value, fit, f"the request says {message.quote(found.mask)}")


def _flag_mentions(
    message: AnalysedMessage, profile: ToolProfile, slot: Slot
) -> Iterator[tuple[int, int, int, bool, float]]:
    if listed("flags", "switches").issuperset(slot.words[-1:]):
        yield from _switch_mentions(message)
    if not (totals := listed("flags", "totals")).isdisjoint(slot.words[-1:]):
        for at in members(span(0, len(message.words)) & ~message.quoted):
            if message.words[at] in totals:
                denial = _denial(message, at)
                yield at, at + 1, denial, not denial, FLAG
    idle = listed("flags", "prefixes") | listed("flags", "switches")
    named = {term_of(word) for word in slot.words if word not in idle} - {""}
    telling = named - profile.topics.keys()
    shared = {term for other in profile.slots if other is not slot for term in other.terms}
    telling = telling - shared or telling
    opposite = {other for term in telling for other in profile.lexicon.antonyms(term)}
    is_inverse = not negations(*_AGAINST).isdisjoint(slot.words)
    hits = 0
    for at, meanings in enumerate(message.senses):
        if message.terms[at] in profile.topics and message.terms[at] not in telling:
            continue
        if not (message.quoted >> at & 1 or telling.isdisjoint(meanings)):
            hits |= 1 << at
        elif message.terms[at] in opposite:
            yield at, at + 1, 0, is_inverse, FLAG * SYNONYM
    said = {term for at in members(hits) for term in message.senses[at]}
    share = len(telling & said) / max(len(telling), 1)
    for at in members(hits):
        denial = _denial(message, at)
        yield at, at + 1, hits | denial, is_inverse or not denial, FLAG * (0.2 + 0.8 * share)


def _switch_mentions(message: AnalysedMessage) -> Iterator[tuple[int, int, int, bool, float]]:
    yes, no = listed("flags", "yes"), listed("flags", "no")
    for at, word in enumerate(message.words):
        # The second "on" of "turn on the light on the porch" only places it.
        is_placing = word == "on" and at > 1 and message.is_joined(at + 1)
        if word in yes or word in no:
            yield at, at + 1, 0, word in yes, FLAG / 2 if is_placing else FLAG


def _denial(message: AnalysedMessage, at: int) -> int:
    """The word that makes this mention a "no", if there is one."""
    for before in range(at - 1, max(at - 1 - _NEGATION_REACH, -1), -1):
        if message.words[before] in ("and", "but", "with") or not message.is_joined(before + 1):
            break
        is_contrast = message.words[before : before + 2] in (("rather", "than"), ("instead", "of"))
        if message.words[before] in negations(*_AGAINST) or is_contrast:
            return 1 << before
    for after in range(at + 1, min(at + _NEGATION_REACH, len(message.words))):
        if message.words[after] in listed("flags", "no"):
            return 1 << after
        if message.words[after] not in listed("links", "after_label"):
            break
    return 0
