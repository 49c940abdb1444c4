"""Turns a candidate into the value that a slot wants, and says how well the two suit each other."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from lmm_agent.language import lexicon
from lmm_agent.language.units import dimension_of
from lmm_agent.providers.matching.candidates import Candidate, without_possessive
from lmm_agent.providers.matching.english import tool_words
from lmm_agent.providers.matching.gazetteer import with_region
from lmm_agent.providers.matching.scene import Scene
from lmm_agent.providers.matching.slots import Slot
from lmm_agent.providers.matching.times import Unclear, moment_for

NUMBER, ORDINAL, SAME_UNIT, SAME_MEASURE, OTHER_MEASURE = 0.4, -0.5, 2.0, 1.5, -1.2
KNOWN_KIND, STRUCTURE, REFERENCE, PER_WORD = 2.0, 2.0, 0.3, 0.04

_MEASURES = {"currency": "money", "ratio": "percent", "angle": "temperature"}
_YEARS = range(1000, 2200)
_AS_FRACTION = re.compile(r"decimal|fraction|0\.\d|\b0 (?:and|to) 1\b", re.IGNORECASE)
_AS_PERCENT = re.compile(r"percent|%|\b100\b", re.IGNORECASE)
_WITH_REGION = re.compile(r"city(?:,| and) (?:state|country)", re.IGNORECASE)
_MOST_REWARDED_WORDS = 8


class Value(NamedTuple):
    """``doubt`` says what to ask about if the value cannot be used as it stands."""

    value: Any
    fit: float
    why: str
    doubt: str = ""


def value_for(scene: Scene, slot: Slot, candidate: Candidate) -> Value | None:
    """The candidate as a value of the slot, or of an item if the slot is a list."""
    if candidate.kind == "reference":
        return Value(candidate.value, REFERENCE, "it refers to the step before")
    if slot.type in ("object", "array"):
        wanted = dict if slot.type == "object" else list
        fits = candidate.kind == "structure" and isinstance(candidate.value, wanted)
        return Value(candidate.value, STRUCTURE, "it is written out") if fits else None
    if slot.is_numeric or (slot.type == "any" and candidate.kind == "number"):
        found = _numeric(slot, candidate)
    else:
        found = None if slot.type == "boolean" else _textual(scene, slot, candidate)
    is_closed = slot.choices and not slot.is_open
    return None if found and is_closed and found.value not in slot.choices.values() else found


def _numeric(slot: Slot, candidate: Candidate) -> Value | None:
    if candidate.kind == "duration" and dimension_of(slot.unit) == "time":
        found = _length_of_time(slot, candidate)
    elif candidate.kind in ("number", "ordinal"):
        found = _amount(slot, candidate)
    else:
        return None
    if found and slot.type == "integer":
        is_whole = found.value == int(found.value)
        doubt = found.doubt if is_whole else f'"{candidate.text}" is not a whole number'
        fit = found.fit if is_whole else found.fit + OTHER_MEASURE
        return Value(int(found.value) if is_whole else found.value, fit, found.why, doubt)
    return found


def _length_of_time(slot: Slot, candidate: Candidate) -> Value | None:
    calendar, length = lexicon.table("calendar"), candidate.value
    if slot.unit in calendar["seconds_in"]:
        count = length.value.total_seconds() / calendar["seconds_in"][slot.unit]
    elif length.exact:
        return None
    else:
        count = length.months / calendar["months_in"][slot.unit]
    longer = PER_WORD * (candidate.last - candidate.first - 3)  # "1 hour 30 minutes" is one value
    return Value(count, NUMBER + SAME_UNIT + longer, f"it is a length of time, in {slot.unit}s")


def _amount(slot: Slot, candidate: Candidate) -> Value | None:
    number, unit = candidate.value, candidate.unit
    dimension = dimension_of(unit)
    measure, wanted = (_MEASURES.get(name, name) for name in (dimension, slot.measure))
    if candidate.kind == "ordinal":
        return Value(number, ORDINAL, "it is an ordinal")
    if not unit:
        is_year = isinstance(number, int) and number in _YEARS and "," not in candidate.text
        if wanted == "year":
            return Value(number, NUMBER + SAME_MEASURE if is_year else 0, "it is a year")
        return Value(number, NUMBER, "it is a number")
    if unit == "percent" and _wants_fraction(slot):
        number = round(number / 100, 12)
    if unit == slot.unit:
        return Value(number, NUMBER + SAME_UNIT, f"its unit is {unit}")
    if (slot.role == "id" and wanted != "count") or dimension == dimension_of(slot.unit) == "time":
        return None
    if dimension == dimension_of(slot.unit):
        doubt = f'"{candidate.text}" is not in {slot.unit.replace("_", " ")}'
        return Value(number, NUMBER + SAME_MEASURE, f"it measures {measure}", doubt)
    if measure == wanted or (wanted, unit) == ("year", "year"):
        return Value(number, NUMBER + SAME_MEASURE, f"it measures {measure}")
    return Value(number, NUMBER + OTHER_MEASURE if wanted else NUMBER / 2, "it is a number")


def _wants_fraction(slot: Slot) -> bool:
    """Whether 5% is passed as 0.05. It is, unless the schema speaks of percentages."""
    said = f"{slot.name} {slot.description}"
    if slot.type == "integer" or slot.schema.get("maximum") == 100:
        return False
    is_named = "percent" in slot.words or slot.measure in ("percent", "ratio")
    return bool(_AS_FRACTION.search(said)) or (is_named and not _AS_PERCENT.search(said))


def _textual(scene: Scene, slot: Slot, candidate: Candidate) -> Value | None:
    kind, text = candidate.kind, candidate.text
    if not candidate.kinds.isdisjoint(slot.terms):
        return Value(text, KNOWN_KIND + PER_WORD * len(text.split()), "it is one of that kind")
    fit = tool_words("roles")[slot.role]["takes"].get(kind)
    is_strict = slot.role == "moment" and "format" in slot.schema
    if fit is None or (is_strict and kind != "moment"):
        return None
    fit += PER_WORD * min(candidate.last - candidate.first - 1, _MOST_REWARDED_WORDS)
    why = tool_words("kinds")[kind]
    if kind == "moment" and slot.role == "moment":
        try:
            written = moment_for(slot, candidate, scene.now)
        except Unclear as error:
            return Value(text, fit - PER_WORD * _MOST_REWARDED_WORDS, why, str(error))
        return None if written is None else Value(written, fit, why)
    if slot.role == "year" and kind == "number":
        fit += SAME_MEASURE if candidate.value in _YEARS else OTHER_MEASURE
    return Value(_spelt(scene, slot, candidate), fit, why)


def _spelt(scene: Scene, slot: Slot, candidate: Candidate) -> str:
    text = candidate.text
    if candidate.kind == "currency":
        return candidate.unit
    if candidate.kind == "duration" and slot.schema.get("format") == "duration":
        return f"PT{candidate.value.value.total_seconds():.0f}S"
    if candidate.kind == "formula":
        return text.replace("^", "**") if "^" not in slot.description else text
    if candidate.kind in ("name", "place", "phrase"):
        text = without_possessive(candidate, scene.wording)
    if slot.role == "place" and _WITH_REGION.search(slot.description):
        return with_region(text)
    return text
