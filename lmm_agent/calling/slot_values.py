"""Turns a candidate into the value that a slot wants, and says how well the two suit each other."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from lmm_agent.calling.anaphora import Referent
from lmm_agent.calling.candidates import CandidateValue, is_owner
from lmm_agent.calling.gazetteer import with_region
from lmm_agent.calling.message_analysis import AnalysedMessage
from lmm_agent.calling.slots import Slot, glob_slots, units_in
from lmm_agent.calling.times import Unclear, clock_of, moment_for, month_for
from lmm_agent.calling.tool_view import ToolView
from lmm_agent.calling.vocabulary import listed, listed_terms, tool_words
from lmm_agent.language import wordlists
from lmm_agent.language.amounts import YEARS
from lmm_agent.language.spelling import is_ordinary
from lmm_agent.language.terms import term_of, word_terms
from lmm_agent.language.units import (
    as_money,
    convert,
    dimension_of,
    months_in,
    plural_of,
    seconds_in,
    unit_named,
)
from lmm_agent.semantics.messages import members

NUMBER, ORDINAL, SAME_UNIT, SAME_MEASURE, OTHER_MEASURE = 0.4, -0.5, 2.0, 1.5, -1.2
KNOWN_KIND, STRUCTURE, REFERENCE, PER_WORD = 2.0, 2.0, 0.3, 0.04
UNKNOWN_WORD, SPELT_OUT, DOUBTED, OWN_WORDS = 0.5, 0.5, 0.2, 0.3
PER_MEANING = 0.15  # for each further meaningful word that free text takes in

_MEASURES = {"currency": "money", "ratio": "percent", "angle": "temperature"}
_SCALES = {"K": "kelvin", "C": "celsius", "F": "fahrenheit"}
_AS_FRACTION = re.compile(r"decimal|fraction|0\.\d|\b0 (?:and|to) 1\b", re.IGNORECASE)
_AS_PERCENT = re.compile(r"percent|%|\b100\b", re.IGNORECASE)
_WITH_REGION = re.compile(r"(?i:city(?:,| and) (?:state|country))|[a-z], [A-Z]{2}\b")
_MOST_REWARDED_WORDS, _MOST_MEANINGS = 8, 4
_TALLY_REACH = 3


class SlotValue(NamedTuple):
    """``doubt`` says what to ask about if the value cannot be used as it stands."""

    value: Any
    fit: float
    why: str
    doubt: str = ""


def value_for(view: ToolView, slot: Slot, candidate: CandidateValue) -> SlotValue | None:
    """The candidate as a value of the slot, or of an item if the slot is a list."""
    if isinstance(candidate.value, Referent):
        known = candidate.value.values_for(slot)
        return SlotValue(candidate.value, REFERENCE, "it was spoken of before") if known else None
    if candidate.kind == "reference":
        return SlotValue(candidate.value, REFERENCE, "it refers to the step before")
    if slot.type in ("object", "array"):
        wanted = dict if slot.type == "object" else list
        fits = candidate.kind == "structure" and isinstance(candidate.value, wanted)
        return SlotValue(candidate.value, STRUCTURE, "it is written out") if fits else None
    # The "two" of "two numbers" is no number1.
    if is_tally(view.message, candidate) and (slot.name[-1:].isdigit() or not slot.counts):
        return None
    if _is_only_a_piece(view, slot, candidate) or _counts_its_own(view, slot, candidate):
        return None
    if candidate.kind == "path" and "*" in candidate.text and slot.type == "string":
        return _glob(view, slot, candidate)
    if slot.is_numeric and candidate.kind == "moment":
        return _clock_part(slot, candidate)
    if slot.is_numeric or (slot.type == "any" and candidate.kind == "number"):
        found = _checked_number(view, slot, candidate)
    else:
        found = None if slot.type == "boolean" else _textual(view, slot, candidate)
    is_closed = slot.choices and not slot.is_open
    return None if found and is_closed and found.value not in slot.choices.values() else found


def _checked_number(view: ToolView, slot: Slot, candidate: CandidateValue) -> SlotValue | None:
    """The number, with a doubt if it may measure something else than the slot does."""
    if not slot.unit and slot.measure == "count" and _has_own_unit(view, candidate):
        return SlotValue(candidate.value, NUMBER + SAME_MEASURE, "another parameter takes its unit")
    if candidate.unit and view.profile.acts and not slot.unit:
        slot = _with_stated_unit(view, slot, candidate)
    found, acts = _numeric(slot, candidate), view.profile.acts
    if found and slot.measure == "temperature" and (unit := scale_after(view.message, candidate)):
        found = _numeric(slot, replace(candidate, unit=unit))
    if not found or (candidate.unit and acts and _is_no_count(slot, candidate)):
        return None
    if slot.measure in ("money", "currency") and _is_share(view.message, candidate):
        return found._replace(doubt=f'"{candidate.text}" is a share and not an amount')
    if slot.unit and acts and _counts_others(view, candidate):
        return found._replace(doubt=f'"{candidate.text}" is not in {plural_of(slot.unit)}')
    if acts and _counts_the_slot(view.message, slot, candidate):
        return found._replace(doubt=f'"{candidate.text}" says how many, and not which')
    if slot.role == "id" and _may_be_a_sum(view, candidate):
        return found._replace(doubt=f'"{candidate.text}" may be an amount of money')
    return found


def _with_stated_unit(view: ToolView, slot: Slot, found: CandidateValue) -> Slot:
    """ "Set the price in dollars" gives the unit of the only parameter for such an amount."""
    profile, dimension = view.profile, dimension_of(found.unit)
    said = filter(None, units_in(profile.tool.description))
    units = map(as_money, said) if dimension == "currency" else said  # "in pounds"
    stated = {unit for unit in units if dimension_of(unit) == dimension}
    amounts = [s for s in profile.slots if s.is_numeric and s.role != "id"]
    is_open = any(s.role in ("unit", "currency") for s in profile.slots)
    is_only = len(stated) == 1 and amounts == [slot] and not is_open
    return replace(slot, unit=stated.pop()) if is_only else slot


def _has_own_unit(view: ToolView, found: CandidateValue) -> bool:
    takers = (slot for slot in view.profile.slots if slot.role == "unit" and slot.required)
    return found.kind == "number" and bool(found.unit) and any(True for _ in takers)


def scale_after(message: AnalysedMessage, found: CandidateValue) -> str:
    """The unit of "280 K" or "68 F". The letter is one only where a temperature is wanted."""
    is_bare = found.kind == "number" and not found.unit and message.is_joined(found.last)
    return unit_named(_SCALES.get(message.tokens[found.last].text, "")) if is_bare else ""


def _glob(view: ToolView, slot: Slot, found: CandidateValue) -> SlotValue | None:
    """``*.txt`` is for a pattern. Only a tool that has none may take it as a path, and weakly."""
    if takers := glob_slots(view.profile.slots):
        fit = tool_words("roles")["path"]["takes"]["path"]
        return SlotValue(found.text, fit, "it has a wildcard") if slot in takers else None
    if slot.role == "path" and not view.profile.acts:
        return SlotValue(found.text, 0.0, "it may stand for files")
    return _textual(view, slot, found)


def is_tally(message: AnalysedMessage, found: CandidateValue) -> bool:
    """Whether a number in words only counts things, as in "the area of two circles"."""
    if found.kind != "number" or found.unit or not found.text.isalpha():
        return False
    for at in range(found.last, found.last + _TALLY_REACH):
        if not (message.is_joined(at) and message.terms[at]) or message.gaps[at] == "-":
            break
        if message.words[at].endswith("s") and message.words[at] != message.terms[at]:
            return True
    return False


def _is_only_a_piece(view: ToolView, slot: Slot, found: CandidateValue) -> bool:
    """ "1 hour and 15 minutes" is one value, unless the tool takes hours and minutes apart."""
    if not (found.is_piece and slot.unit):
        return False
    alike = {s.unit for s in view.profile.slots if dimension_of(s.unit) == dimension_of(slot.unit)}
    return len(alike) < 2


def _counts_its_own(view: ToolView, slot: Slot, found: CandidateValue) -> bool:
    """The 2 of "my 2 orders" or "2 of my orders" is not the number of an order."""
    message, topics = view.message, view.profile.topics
    if slot.role != "id" or found.kind != "number" or not message.is_joined(found.last):
        return False
    noun = found.last
    if message.words[noun] == "of":
        if not listed("pointing", "several").isdisjoint(message.words[noun + 1 : noun + 2]):
            return True
        noun = next(members(message.content >> noun << noun), noun)
    word, term = message.words[noun], message.terms[noun]
    is_plural = word.endswith("s") and word != term
    return is_plural and (term in slot.terms or term in topics)


def _may_be_a_sum(view: ToolView, found: CandidateValue) -> bool:
    """In "refund me 50" the number is what is given, if the tool takes money too."""
    before = view.message.words[: found.first][-1:]
    is_given = view.profile.acts and not listed("links", "receivers").isdisjoint(before)
    return is_given and any(s.measure in ("money", "currency") for s in view.profile.slots)


def _is_no_count(slot: Slot, found: CandidateValue) -> bool:
    """ "$500" is not a number of shares, nor "2 kg" one of portions."""
    if slot.unit or slot.type != "integer" or slot.measure not in ("", "count"):
        return False
    return slot.counts and slot.labels.keys().isdisjoint(word_terms(found.text))


def _counts_others(view: ToolView, found: CandidateValue) -> bool:
    """The 2 of "2 tablets" is no dose in milligrams."""
    message, noun = view.message, found.last
    if found.kind != "number" or found.unit or not message.is_joined(noun):
        return False
    is_plural = message.content >> noun & 1 and message.words[noun].endswith("s")
    return bool(is_plural) and view.profile.vocabulary.isdisjoint(message.senses[noun])


def _counts_the_slot(message: AnalysedMessage, slot: Slot, found: CandidateValue) -> bool:
    """ "3 crates" is no value for a parameter ``crate``, though it is for ``crates``."""
    if found.unit or slot.counts or slot.unit or not message.is_joined(found.last):
        return False
    return message.words[found.last].endswith("s") and slot.terms == {message.terms[found.last]}


def _is_share(message: AnalysedMessage, found: CandidateValue) -> bool:
    """Whether it is as in "half of my savings" or "10% of the bill"."""
    is_fraction = (
        found.kind == "number" and not found.unit and found.value < 1 and found.text[-1].isalpha()
    )
    return is_fraction or (found.unit == "percent" and message.words[found.last :][:1] == ("of",))


def _clock_part(slot: Slot, candidate: CandidateValue) -> SlotValue | None:
    """A tool may take a time of day as two numbers."""
    if not candidate.part or slot.terms != {term_of(candidate.part)}:
        return None
    try:
        return SlotValue(
            getattr(clock_of(candidate), candidate.part), SAME_UNIT, "it is a time of day"
        )
    except Unclear as error:
        return SlotValue(candidate.text, SAME_UNIT, "it is a time of day", str(error))


def _numeric(slot: Slot, candidate: CandidateValue) -> SlotValue | None:
    if candidate.kind == "duration" and dimension_of(slot.unit) == "time":
        found = _length_of_time(slot, candidate)
    elif candidate.kind in ("number", "ordinal"):
        found = _amount(slot, candidate)
    else:
        return None
    if found and slot.type == "integer" and type(found.value) is not int:
        is_whole = found.value == int(found.value)
        is_converted = slot.unit and candidate.unit not in ("", slot.unit)
        unit = f" in {slot.unit.replace('_', ' ')}" if is_converted else ""
        doubt = found.doubt if is_whole else f'"{candidate.text}" is not a whole number{unit}'
        fit = found.fit if is_whole else found.fit + OTHER_MEASURE
        return SlotValue(int(found.value) if is_whole else found.value, fit, found.why, doubt)
    return found


def _length_of_time(slot: Slot, candidate: CandidateValue) -> SlotValue | None:
    length = candidate.value
    if seconds := seconds_in(slot.unit):
        count = length.value.total_seconds() / float(seconds)
    elif length.exact:
        return None
    else:
        count = length.months / months_in(slot.unit)
    longer = PER_WORD * (candidate.last - candidate.first - 3)  # "1 hour 30 minutes" is one value
    return SlotValue(count, NUMBER + SAME_UNIT + longer, f"it is a length of time, in {slot.unit}s")


def _amount(slot: Slot, candidate: CandidateValue) -> SlotValue | None:
    number, wanted = candidate.value, _MEASURES.get(slot.measure, slot.measure)
    if candidate.kind == "ordinal":
        return None if slot.role == "id" else SlotValue(number, ORDINAL, "it is an ordinal")
    if candidate.unit:
        return _quantity(slot, candidate, wanted)
    if wanted == "temperature" and candidate.text.endswith("K"):
        return SlotValue(number / 1000, NUMBER + SAME_MEASURE, "it is in kelvin")  # not thousands
    if wanted == "year":
        is_year = isinstance(number, int) and number in YEARS and "," not in candidate.text
        return SlotValue(number, NUMBER + SAME_MEASURE if is_year else ORDINAL, "it is a year")
    return SlotValue(number, NUMBER, "it is a number")


def _quantity(slot: Slot, candidate: CandidateValue, wanted: str) -> SlotValue | None:
    number = candidate.value
    unit = as_money(candidate.unit) if wanted == "money" else candidate.unit
    dimension = dimension_of(unit)
    measure = _MEASURES.get(dimension, dimension)
    if unit == "percent" and _wants_fraction(slot):
        number = round(number / 100, 12)
    if ("per", unit) in pairwise(slot.words):
        return None  # "10 years" is no number of payments per year
    if unit == slot.unit:
        return SlotValue(number, NUMBER + SAME_UNIT, f"its unit is {unit}")
    if (slot.role == "id" and wanted != "count") or dimension == dimension_of(slot.unit) == "time":
        return None
    if dimension == dimension_of(slot.unit):
        return _converted(slot, candidate, unit)
    if measure == wanted and unit in ("cent", "penny"):
        return SlotValue(number / 100, NUMBER + SAME_MEASURE, "it is money")
    if measure == wanted or (wanted, unit) == ("year", "year"):
        return SlotValue(number, NUMBER + SAME_MEASURE, f"it measures {measure}")
    doubt = (
        _not_in(slot, candidate) if slot.unit or (wanted == "money" and unit != "percent") else ""
    )
    return SlotValue(
        number, NUMBER + OTHER_MEASURE if wanted else NUMBER / 2, "it is a number", doubt
    )


def _converted(slot: Slot, candidate: CandidateValue, unit: str) -> SlotValue:
    fit, value = NUMBER + SAME_MEASURE, convert(candidate.value, unit, slot.unit)
    if value is None:  # there is no rate to go by
        return SlotValue(candidate.value, fit, "it is money", _not_in(slot, candidate))
    value = float(f"{value:.14g}")  # 5 ft 10 in is 177.8 cm, though its feet are no exact float
    return SlotValue(value, fit, f"it converts to {slot.unit.replace('_', ' ')}")


def _not_in(slot: Slot, candidate: CandidateValue) -> str:
    wanted = f"in {slot.unit.replace('_', ' ')}" if slot.unit else "an amount of money"
    return f'"{candidate.text}" is not {wanted}'


def _wants_fraction(slot: Slot) -> bool:
    """Whether 5% is passed as 0.05. It is, unless the schema speaks of percentages."""
    said = f"{slot.name} {slot.description}"
    if slot.type == "integer" or slot.schema.get("maximum") == 100:
        return False
    is_named = "percent" in slot.words or slot.measure in ("percent", "ratio")
    is_named = is_named or "rate" in word_terms(slot.description)
    return bool(_AS_FRACTION.search(said)) or (is_named and not _AS_PERCENT.search(said))


def _textual(view: ToolView, slot: Slot, candidate: CandidateValue) -> SlotValue | None:
    kind, text = candidate.kind, candidate.text
    month = month_for(slot, candidate) if kind == "moment" else ""
    if month or not candidate.kinds.isdisjoint(slot.terms):
        return SlotValue(
            month or text, KNOWN_KIND + PER_WORD * len(text.split()), "it is one of that kind"
        )
    if kind == "phrase" and _only_describes(view.message, slot, candidate):
        return None
    fit = tool_words("roles")[slot.role]["takes"].get(kind)
    if fit is None or candidate.part not in ("", "half" if slot.role == "moment" else ""):
        return None
    fit += PER_WORD * min(candidate.last - candidate.first - 1, _MOST_REWARDED_WORDS)
    why = tool_words("kinds")[kind]
    if slot.role == "moment" and kind == "moment":
        return _moment(view, slot, candidate, fit, why)
    if slot.role == "moment" and "format" in slot.schema:
        return None
    if kind in ("phrase", "text"):
        fit = _fit_of_words(view, slot, candidate, fit)
    elif kind == "code" and slot.words in (("city",), ("country",)):
        fit += OTHER_MEASURE
    elif kind == "name" and slot.words == ("country",):
        fit -= 2 * OWN_WORDS  # most countries are in the gazetteer
    elif slot.role == "year" and kind == "number":
        fit += SAME_MEASURE if candidate.value in YEARS else OTHER_MEASURE
    return SlotValue(_spelt(view, slot, candidate), fit, why)


def _only_describes(message: AnalysedMessage, slot: Slot, candidate: CandidateValue) -> bool:
    """ "The heaviest pet" says how to find one, and is not its name."""
    is_superlative = message.words[candidate.first] in _superlatives()
    following = message.terms[candidate.first + 1 : candidate.first + 2]
    return is_superlative and not slot.terms.isdisjoint(following)


@cache
def _superlatives() -> frozenset[str]:
    scales = wordlists.table("comparatives")["scales"]
    listed = (scale.get(end, "") for scale in scales for end in ("most", "least"))
    return frozenset(word.strip() for words in listed for word in words.split(","))


def _moment(
    view: ToolView, slot: Slot, candidate: CandidateValue, fit: float, why: str
) -> SlotValue | None:
    fit += SPELT_OUT * any(map(str.isdigit, candidate.text))  # "Friday, 3 May" is the 3rd
    try:
        written = moment_for(view, slot, candidate)
    except Unclear as error:
        return SlotValue(candidate.text, fit - DOUBTED, why, str(error))
    return None if written is None else SlotValue(written, fit, why)


def _fit_of_words(view: ToolView, slot: Slot, candidate: CandidateValue, fit: float) -> float:
    said = view.message.terms[candidate.first : candidate.last]
    if candidate.kind == "text":
        meanings = (candidate.mask & view.message.content).bit_count()
        runs_over = said[-1] in view.profile.summary  # "... to my list"
        runs_over = runs_over or (said[0] in view.profile.topics and not view.profile.acts)
        return fit + PER_MEANING * min(meanings - 1, _MOST_MEANINGS) - 2 * OWN_WORDS * runs_over
    if not any(map(is_ordinary, said)):  # perhaps a name, typed without its capital
        as_name: float = tool_words("roles")[slot.role]["takes"].get("name", fit)
        return max(fit, min(as_name, UNKNOWN_WORD))
    if not slot.terms.isdisjoint(listed_terms("names", "proper")):
        return fit + OTHER_MEASURE
    return fit - OWN_WORDS * view.profile.labels.issuperset(said)


def _spelt(view: ToolView, slot: Slot, candidate: CandidateValue) -> str:
    text = candidate.text
    if candidate.kind == "currency":
        return candidate.unit
    if candidate.kind == "duration" and slot.schema.get("format") == "duration":
        return f"PT{candidate.value.value.total_seconds():.0f}S"
    if candidate.kind in ("name", "place", "phrase") and is_owner(view.message, candidate):
        text = text[:-2]
    if slot.role == "place" and _WITH_REGION.search(slot.description):
        return with_region(text)
    return text
