"""What is said to the caller about a call: a question, a proposal, or what was not done."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from string import Formatter
from typing import Any

from lmm_agent.calling.call_plan import Intent, OpenSlot, ResultOf
from lmm_agent.calling.slots import Slot
from lmm_agent.calling.tool_profile import ToolProfile
from lmm_agent.calling.vocabulary import name_words
from lmm_agent.core.readable import inline
from lmm_agent.language import wordlists
from lmm_agent.semantics.forces import is_base_verb

MOST_LISTED = 12
"""The most abilities, or choices for a value, in one reply."""

ONLY_IMPLIED, NOTHING_FITS = "the request does not name it", "no other tool fits"
"""The doubts of a plan that was not asked for outright, and of one that hands the caller over."""

_MAIN_CLAUSE = re.compile(r"(?:[^.:;,(\n]|\.(?=\S))*")
_PURPOSE = re.compile(r" (?:so|using|given|based on|according to) ")
_LONGEST_SUMMARY = 12  # words


def say(sentence: str, /, **parts: object) -> str:
    """One of the sentences in ``vocab/replies.toml``."""
    return str(wordlists.table("replies")[sentence]).format(**parts)


def summary(profile: ToolProfile) -> str:
    """What a tool does, as an order in lower case: "cancel an order"."""
    found = _MAIN_CLAUSE.match(profile.tool.description.strip())
    first, *rest = _PURPOSE.split(found.group() if found else "")[0].split() or [""]
    for verb in (first.lower(), first.lower().removesuffix("s"), first.lower().removesuffix("es")):
        is_verb = is_base_verb(verb) or [verb] == name_words(profile.tool.name)[:1]
        if is_verb and rest and len(rest) < _LONGEST_SUMMARY:
            return " ".join((verb, *rest))
    name = " ".join(name_words(profile.tool.name))
    return name if profile.verbs else f"get the {name}"


def describe(intent: Intent) -> str:
    """A call as an order, with every argument: "cancel order 7 (reason: too late)"."""
    text, details = summary(intent.profile), []
    for argument in intent.arguments:
        slot, value = argument.slot, argument.value
        shown = say("earlier_result") if isinstance(value, ResultOf) else inline(value)
        noun = " ".join(slot.words[:-1] if slot.role == "id" and slot.words[1:] else slot.words)
        is_id = slot.role == "id" or _numbers_a_thing(slot, text)
        is_short = is_id and not isinstance(value, ResultOf) and " " not in shown
        if is_short and (
            place := re.search(
                rf"\b(?:an?|the) {re.escape(noun)}(?!\s+(?!to|for|by|from|and)\w)\b(?!['’])", text
            )
        ):
            text = f"{text[: place.start()]}{noun} {shown}{text[place.end() :]}"
        else:
            details.append(f"{noun or slot.name}: {shown}")
    return f"{text} ({'; '.join(details)})" if details else text


def _numbers_a_thing(slot: Slot, deed: str) -> bool:
    """Whether it says which, as ``order: int`` does for "cancel an order"."""
    return slot.type == "integer" and bool(re.search(rf"\ban? {re.escape(slot.name)}\b", deed))


def proposal(intent: Intent) -> str:
    """The question to which "yes" runs the call."""
    own = filled_in(intent.profile.tool.confirmation, intent.call().arguments)
    return own or f"{capital(describe(intent))}?"


def filled_in(template: str, values: Any) -> str:
    """An author's wording with its values, or "" if one of them is missing."""
    try:
        return Formatter().vformat(template, (), values)
    except (LookupError, AttributeError, TypeError, ValueError):
        return ""


def question(intent: Intent) -> str:
    """What to ask for the first value that a call lacks."""
    gap = first_gap(intent)
    asked = intent.profile.tool.questions.get(gap.slot.name)
    if not asked and _numbers_a_thing(gap.slot, summary(intent.profile)):
        asked = say("which_one", name=gap.slot.name)
    asked = asked or _question_for(gap.slot)
    return f"{capital(gap.doubt)}. {asked}" if gap.doubt else asked


def first_gap(intent: Intent) -> OpenSlot:
    """The gap that is asked about: a doubtful value before a missing one."""
    return next((gap for gap in intent.gaps if gap.doubt), intent.gaps[0])


def _question_for(slot: Slot) -> str:
    name = " ".join(slot.words) or slot.name
    found = _MAIN_CLAUSE.match(slot.description.strip())
    told = found.group().strip() if found else ""
    choices = list(dict.fromkeys(map(inline, slot.choices.values())))
    if not slot.is_open and 1 < len(choices) <= MOST_LISTED:
        return say("which", name=name, choices=listing(choices, "or"))
    if slot.type == "boolean":
        return say("whether", name=capital(told or name))
    if told.startswith(("How many ", "How much ")):
        return f"{told}?"
    if told.startswith("The ") and len(told.split()) <= _LONGEST_SUMMARY:
        return say("what", name=told[4:])
    if slot.is_numeric and name in ("count", "quantity", "number", "n"):
        return say("quantity")
    if slot.is_numeric and slot.counts and name.endswith(("s", "people")):
        return say("how_many", name=name.removeprefix("number of ").removeprefix("number "))
    if not slot.terms and slot.end:  # "to"
        return say("to_whom" if slot.end == "target" else "from_where")
    if slot.role == "moment" and name in ("when", "at", "start", "due"):
        return say("when")
    if slot.words[1:] and slot.words[0] in ("from", "to"):
        return say("which_end", end=capital(slot.words[0]), name=" ".join(slot.words[1:]))
    return say("what", name=name)


def abilities(profiles: Sequence[ToolProfile]) -> str:
    """The reply to "what can you do?"."""
    lines = [f"- {capital(summary(profile))}" for profile in profiles[:MOST_LISTED]]
    more = [say("more", count=len(profiles) - MOST_LISTED)] * (len(profiles) > MOST_LISTED)
    return "\n".join([say("abilities"), *lines, *more])


def listing(items: Iterable[str], joint: str) -> str:
    *first, last = items
    return f"{', '.join(first)} {joint} {last}" if first else last


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
