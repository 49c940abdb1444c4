"""What a request may say that a plain call cannot honour: exceptions, repeats and changes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from lmm_agent.calling.slot_filling import Option
from lmm_agent.calling.tool_view import ToolView
from lmm_agent.calling.vocabulary import denying_words, listed, listed_phrases, listed_terms
from lmm_agent.language import wordlists
from lmm_agent.language.negation import Negation, negation_end, negations
from lmm_agent.language.terms import term_of
from lmm_agent.semantics.messages import members, span
from lmm_agent.semantics.preambles import phrase_end

_EXCLUDING: tuple[Negation, ...] = "verbal", "nominal", "privative", "exceptive", "contrastive"


def exclusion(view: ToolView, chosen: Sequence[Option], free: int, end: int) -> str:
    """A call names what is wanted. It cannot say "except", nor take a value that is denied."""
    message = view.message
    for at in members(free):
        if (after := negation_end(message.words, at, *_EXCLUDING)) == at:
            continue
        governed = _governed(view, after)
        has_object = after < len(message.words)
        is_exception = has_object and negation_end(message.words, at, "exceptive") > at
        # A value in doubt is asked about, and so is never used as it stands.
        heeded = [o.doubt or _excludes(o) for o in chosen if o.candidate.first in governed]
        if not all(heeded) or (is_exception and at < end and not heeded):
            return f'I cannot honour "{message.written(at, after)}"'
    return ""


def _excludes(option: Option) -> bool:
    """Whether the parameter is for what is not wanted, as ``exclude`` is, or is switched off."""
    if option.value is False:
        return True
    return any((term_of(word) or word) in _excluding_terms() for word in option.slot.words)


@cache
def _excluding_terms() -> frozenset[str]:
    words = negations(*_EXCLUDING, "omitting", "refraining")
    return frozenset(term_of(word) or word for word in words if " " not in word)


def _governed(view: ToolView, start: int) -> set[int]:
    """Where a value may begin that a negation applies to: "not [in the city of] Oslo"."""
    message, places = view.message, set()
    for at in range(start, len(message.words)):
        if "," in message.gaps[at] or ". " in message.gaps[at]:
            break
        places.add(at)
        is_link = message.words[at] in _links() or message.terms[at] in view.profile.labels
        if not is_link:
            break
    return places


@cache
def _links() -> frozenset[str]:
    prepositions = wordlists.function_words(group="unindexed", word_class="prepositions")
    return prepositions | listed("links", "articles")


def _ends_in_comparative(view: ToolView, free: int) -> bool:
    """Whether an amount is as in "2 degrees higher"."""
    message = view.message
    ends = (found.last for found in view.candidates if found.kind in ("number", "duration"))
    return any(
        message.words[at] in listed("limits", "moves") and message.gaps[at] in (" ", "% ", "° ")
        for at in ends
        if free >> at & 1
    )


def shortfall(view: ToolView, trigger: int, free: int, *, is_strict: bool = True) -> str:
    """What the ``free`` words ask of an action beyond one call, or "".

    Unless it ``is_strict``, words such as "instead" and "only" pass, which may or may not limit it.
    """
    message, profile = view.message, view.profile
    start, end = message.sentence(trigger)
    free &= ~profile.echoes(message.words)  # "the weekly report" may be what the tool sends
    # What is destroyed cannot be restored, so there a doubt in any sentence counts.
    around = {
        message.words[at] for at in members(free if profile.undoes else free & span(start, end))
    }
    if any(message.words[at] == "each" and message.is_joined(at + 1) for at in members(free)):
        return 'I cannot honour "each"'
    rates = (
        at for at in members(free & span(start, end - 1)) if message.words[at] in ("a", "an", "per")
    )
    rates = (at for at in rates if message.words[at - 1] not in ("by", "for"))  # a length of time
    periods = (at + 1 for at in rates if message.words[at + 1] in listed("time", "periods"))
    if any(free >> at & 1 and profile.vocabulary.isdisjoint(message.senses[at]) for at in periods):
        return "it acts once, and the request gives a rate"
    if profile.undoes and "all" in around and any(slot.required for slot in profile.slots):
        return 'I cannot honour "all"'
    command, cycles = span(trigger, end) & ~message.quoted, listed_phrases("limits", "cycles")
    if any(phrase_end(message.words, at, cycles) > at for at in members(command)):
        return "it switches one way, and the request gives both"
    leads = {
        message.words[at]
        for at in members(free)
        if "".join(message.terms[at + 1 : at + 2]).isdigit()
    }
    is_change = leads & listed("limits", "changes") or _ends_in_comparative(view, free)
    if is_change and listed_terms("names", "setters") & {*profile.verbs}:
        return "it sets a value, and the request gives a change"
    has_step = any(slot.terms <= listed_terms("names", "steps") for slot in profile.slots)
    has_step = has_step or "by" in profile.summary_words
    if "to" in leads and has_step and listed_terms("names", "steppers") & {*profile.verbs}:
        return "it makes a change, and the request gives a level"
    limits = around & (listed("limits", "conditions") | denying_words())
    valued = {message.words[at] for at in members(free) if not free >> at & 2}
    limits -= valued & {"assuming"}  # it brings in an argument
    limits -= set() if is_strict else listed("limits", "weak")
    return f'I cannot honour "{min(limits)}"' if limits else ""
