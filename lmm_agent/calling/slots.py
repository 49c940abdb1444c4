"""What a parameter's schema says about the value that it wants."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any

from lmm_agent.calling.vocabulary import (
    filler_terms,
    listed,
    listed_terms,
    name_words,
    tool_words,
)
from lmm_agent.language.terms import term_of, word_terms
from lmm_agent.language.units import as_money, dimension_of, unit_at, unit_named

NAMED, DESCRIBED, TOPICAL = 2.0, 1.0, 0.3
"""What a word beside a value is worth: one of the parameter's name, one of its description, and
one of its description that only repeats what the whole tool is about."""

_TYPES = {
    "float": "number",
    "int": "integer",
    "bool": "boolean",
    "dict": "object",
    "tuple": "array",
}
_FORMAT_ROLES = {
    "date": "moment", "time": "moment", "date-time": "moment", "duration": "span", "email": "email",
    "uri": "url", "path": "path", "file-path": "path", "directory-path": "path", "uuid": "id",
}  # fmt: skip
_EXAMPLES = re.compile(r"\b(?:e\.g|eg|for example|for instance|such as|example|like|default)", re.I)
_QUOTED = re.compile(r"""(?<!\w)['"]([^'"]{1,40})['"](?!\w)""")
_DEFAULT = re.compile(
    r"""\bdefaults? (?:value )?(?:is|to) (?:['"]([^'"]+)['"]|(-?\d+(?:\.\d+)?|true|false)\b)""",
    re.I,
)
_CODED = re.compile(
    r"'?\b(\d+)'? ?(?:for|represents|corresponds to|means|=|:) "
    r"'?([^\W\d][\w -]*?)'?(?=[,.;)]| and |$)"
)
_UNIT_LEAD = re.compile(r"(?:\b(?:in|number of|or) |\()", re.I)
_ON_OR_OFF = re.compile(r"\bon\W+(?:or\W+)?off\b", re.I)
_GLOB = re.compile(r"\b(?:glob|wildcard)s?\b", re.I)
_DEEPEST = 3


@dataclass(frozen=True, eq=False)
class Slot:
    """A parameter, or a field of one. For a list, ``type`` and ``choices`` describe its items.

    ``choices`` maps each way to name an allowed value to the value; if ``is_open`` they are only
    the description's examples. ``labels`` weighs the terms that may stand beside the value.
    """

    path: tuple[str, ...]
    schema: Mapping[str, Any]
    type: str
    is_list: bool
    required: bool
    description: str
    words: tuple[str, ...]
    terms: frozenset[str]
    role: str
    end: str
    measure: str
    unit: str
    choices: Mapping[str, Any]
    is_open: bool
    labels: dict[str, float] = field(default_factory=dict)

    @cached_property
    def name(self) -> str:
        return ".".join(self.path)

    @cached_property
    def is_numeric(self) -> bool:
        return self.type in ("integer", "number")

    @cached_property
    def counts(self) -> bool:
        """Whether it may hold how many there are of something."""
        plurals = (word for word in self.words if not word.endswith(("ss", "us")))
        return self.measure == "count" or any(word.endswith("s") for word in plurals)

    @cached_property
    def stated_default(self) -> Any:
        """The default in the schema or, as text, in its description. ``None`` if there is none."""
        if "default" in self.schema or not (said := _DEFAULT.search(self.description)):
            return self.schema.get("default")
        return said[1] or said[2]


def read_slots(
    parameters: Mapping[str, Any], topics: frozenset[str], *, is_switch: bool
) -> tuple[Slot, ...]:
    """The slots of a tool that is about ``topics``. A label that several share is worth less."""
    slots = tuple(_slots(parameters, (), required=True))
    slots = tuple(
        _as_switch(s) if is_switch or _ON_OR_OFF.search(s.description) else s for s in slots
    )
    described = [set(word_terms(_EXAMPLES.split(s.description)[0])) - filler_terms() for s in slots]
    in_names = Counter(term for slot in slots for term in slot.terms)
    in_descriptions = Counter(term for found in described for term in found)
    for slot, found in zip(slots, described, strict=True):
        for term in found:
            worth = TOPICAL if term in topics or term in in_names else DESCRIBED
            slot.labels[term] = worth / in_descriptions[term]
        slot.labels.update({term: NAMED / in_names[term] ** 0.5 for term in slot.terms})
    return slots


def glob_slots(slots: Sequence[Slot]) -> list[Slot]:
    """Those that hold a pattern such as ``*.txt``: said to be a glob, or else named as patterns."""
    texts = [slot for slot in slots if slot.type == "string"]
    said = [slot for slot in texts if _GLOB.search(" ".join((*slot.words, slot.description)))]
    return said or [slot for slot in texts if "pattern" in slot.words]


def _as_switch(slot: Slot) -> Slot:
    """The ``state: str`` of a tool that turns things on or off is one of those two words."""
    if (
        slot.type != "string"
        or not slot.is_open
        or listed("flags", "switches").isdisjoint(slot.words)
    ):
        return slot
    return replace(slot, choices={"true": "on", "false": "off"}, is_open=False)


def _slots(schema: Mapping[str, Any], path: tuple[str, ...], *, required: bool) -> Iterator[Slot]:
    properties, needed = schema.get("properties"), schema.get("required")
    for name, given in properties.items() if isinstance(properties, Mapping) else ():
        part = _plain(given)
        is_needed = required and isinstance(needed, list | tuple) and name in needed
        if part.get("properties") and len(path) < _DEEPEST:
            yield from _slots(part, (*path, name), required=is_needed)
        else:
            yield _slot((*path, name), part, required=is_needed)


def _plain(schema: Any) -> Mapping[str, Any]:
    """The schema with "this or null" reduced to "this"."""
    if not isinstance(schema, Mapping):
        return {}
    options = schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf") or ()
    first = next((o for o in map(_plain, options) if o.get("type") != "null"), {})
    return {**first, **schema}


def _type(schema: Mapping[str, Any]) -> str:
    stated = schema.get("type")
    names = stated if isinstance(stated, list) else [stated]
    name = next((name for name in names if isinstance(name, str) and name != "null"), "any")
    return _TYPES.get(name, name)


def _slot(path: tuple[str, ...], schema: Mapping[str, Any], *, required: bool) -> Slot:
    is_list = _type(schema) == "array"
    item = _plain(schema.get("items") or next(iter(schema.get("prefixItems", ())), None))
    item = item if is_list else schema
    kind, description = _type(item), str(schema.get("description", ""))
    words = tuple(name_words(path[-1]))
    keys = [term_of(word) or word for word in words]
    described = word_terms(_EXAMPLES.split(description)[0])[:3]
    choices, is_open = _choices(item, kind, description)
    unit = _unit(words, description) if kind in ("integer", "number") else ""
    measures = (_by_term("measures").get(key) for key in (*reversed(keys), *described[:1]))
    measure = next(filter(None, measures), "")
    unit = as_money(unit) if unit and measure == "money" else unit  # "Pounds to pay"
    ends = (_by_term("ends").get(key) for key in keys)
    role = _FORMAT_ROLES.get(str(item.get("format"))) or _role(keys, described)
    if kind in ("integer", "number") and role == "id" and not {"id", "identifier"} & {*words}:
        role = "other"  # a "number of guests" identifies nothing
    if kind == "integer" and " ".join(words) in tool_words("names")["numbered"].split():
        role = "id"
    if kind in ("integer", "number") and not choices:
        choices = _named_numbers({*keys, *word_terms(description)})
    if role == "language":
        choices = _with_languages(choices, is_open=is_open)
    return Slot(
        path,
        {**item, **schema},
        kind,
        is_list,
        required,
        description,
        words,
        frozenset(filter(None, map(term_of, words))),
        role,
        next(filter(None, ends), ""),
        dimension_of(unit) or measure,
        unit,
        choices,
        is_open,
    )


def _role(keys: list[str], described: list[str]) -> str:
    by_term = _by_term("roles")
    roles = [by_term[key] for key in reversed(keys) if key in by_term]
    told = [by_term[term] for term in described if term in by_term]
    if "means" in roles:
        return "means"
    if "email" in roles or (roles[:1] == ["person"] and told[:1] == ["email"]):
        return "email"
    # "city_name" is a place and "from_city" too: some words only say which, or what about it.
    loose = listed_terms("names", "loose")
    firm = [by_term[key] for key in reversed(keys) if key in by_term and key not in loose]
    if roles[:1] == ["name"]:
        return next((role for role in firm if role in ("place", "person", "maker", "path")), "name")
    if roles[:1] == ["place"]:  # a destination is still a place if it is called an endpoint
        told = [by_term[term] for term in described if term in by_term and term not in loose]
    inferred = [role for role in told if role in ("place", "path", "moment", "id", "maker", "url")]
    return next(iter(firm or inferred or roles), "other")


def _unit(words: tuple[str, ...], description: str) -> str:
    """The one unit that the name or the description gives the number in."""
    named = [unit_named(w) for w in words if len(w) > 1 and (w != "second" or len(words) == 1)]
    if words[1:] and (compound := unit_named(" ".join(words[-2:]))):  # distance_in_light_years
        return compound
    if "year" in words[:-1]:  # start_year_revenue
        named = [unit for unit in named if unit != "year"]
    if len(words) > 1 and (unit := tool_words("unit_letters").get(words[-1])):  # height_m
        is_apt = _by_term("measures").get(term_of(words[-2])) == dimension_of(unit_named(unit))
        named += [unit_named(unit)] * is_apt
    said = units_in(description)
    opener, end = unit_at(description, 0)  # "Dollars to refund", but not "Second number"
    said = said or [opener] * (description[:end].endswith("s") and description[end:][:1] != "/")
    is_rate = ("per" in words and words[0] != "per") or words[-1:] in (
        ("year",),
        ("month",),
        ("day",),
    )
    units = set() if is_rate else set(filter(None, named)) or set(filter(None, said))
    return units.pop() if len(units) == 1 else ""


def units_in(description: str) -> list[str]:
    """What may be the units of a description, as "in dollars" is. Some are empty."""
    found = (unit_at(description, lead.end()) for lead in _UNIT_LEAD.finditer(description))
    return [unit for unit, end in found if description[end : end + 1] not in ("^", "/", "²", "³")]


def _choices(schema: Mapping[str, Any], kind: str, description: str) -> tuple[dict[str, Any], bool]:
    allowed = [schema["const"]] if "const" in schema else schema.get("enum")
    allowed = [value for value in allowed if value is not None] if isinstance(allowed, list) else []
    coded = {said: int(code) for code, said in _CODED.findall(description)}
    if kind == "integer" and len(coded) > 1:
        return coded, not allowed
    if allowed:
        return {str(value): value for value in allowed}, False
    examples = _QUOTED.findall(description) if kind == "string" else []
    return {example: example for example in examples}, True


def _named_numbers(said: set[str]) -> dict[str, Any]:
    """The words that stand for a number in such a parameter: "monthly" is 12 times a year."""
    for entry in tool_words("named_numbers").values():
        if any(said.issuperset(word_terms(words)) for words in entry["where"].split(",")):
            return dict(entry["values"])
    return {}


def _with_languages(choices: dict[str, Any], *, is_open: bool) -> dict[str, Any]:
    """Where a schema has "fr", a request has "French"."""
    codes = tool_words("languages")
    if choices.keys().isdisjoint(codes):
        return choices
    named = {name: code for code, name in codes.items() if is_open or code in choices}
    return named | {said: value for said, value in choices.items() if said not in codes}


@cache
def _by_term(section: str) -> dict[str, str]:
    """From a word of a parameter's name to the first entry of a section that lists it."""
    found: dict[str, str] = {}
    for name, entry in tool_words(section).items():
        for word in (entry if isinstance(entry, str) else entry["names"]).split():
            found.setdefault(term_of(word) or word, name)
    return found
