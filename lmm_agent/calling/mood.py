"""Tells a request to do something from a denial of it, a question about it or a mere thought."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from lmm_agent.calling.english import (
    denying_openers,
    denying_words,
    listed,
    listed_phrases,
    listed_terms,
    phrase_end,
)
from lmm_agent.calling.options import Option
from lmm_agent.calling.scene import Scene
from lmm_agent.calling.wording import Head, Wording, members, span
from lmm_agent.language import wordlists
from lmm_agent.language.courtesy import courtesies
from lmm_agent.language.inflection import is_verb_form
from lmm_agent.language.negation import Negation, negation_end, negations
from lmm_agent.language.terms import term_of

DENIED = "the request says not to"
ASKED_ABOUT = "the request asks about it, and does not ask for it"
SUPPOSED = "the request only supposes or reports it"

_EXCLUDING: tuple[Negation, ...] = "verbal", "nominal", "privative", "exceptive", "contrastive"


def objection(scene: Scene, trigger: int, used: int, chosen: Sequence[Option]) -> str:
    """Why the tool must not run although the request speaks of it, or "".

    ``trigger`` is the word that calls for the tool. Words that are ``used`` in values do not count.
    """
    wording = scene.wording
    start, end = wording.sentence(trigger)
    free = span(0, len(wording.words)) & ~used & ~scene.taught & ~wording.quoted & ~wording.polite
    heads = [head for head in wording.heads if start <= head.start <= trigger]
    retractions = listed_phrases("mood", "retractions")
    if any(phrase_end(wording.words, at, retractions) > at for at in members(free)):
        return DENIED
    if _gives_thanks(wording, heads[-1], trigger):
        return SUPPOSED
    if scene.profile.acts:
        reason = _to_action(scene, heads, trigger, free, end)
    else:
        reason = _to_look_up(wording, heads, trigger, free)
    return reason or _exclusion(scene, chosen, free, end)


def _gives_thanks(wording: Wording, head: Head, trigger: int) -> bool:
    """Whether the tool is only spoken of in what the asker is grateful for."""
    words = wording.words[head.at : trigger]
    return "for" in words and " ".join(words[: words.index("for")]) in courtesies("thanks")


def _exclusion(scene: Scene, chosen: Sequence[Option], free: int, end: int) -> str:
    """A call names what is wanted. It cannot say "except", nor take a value that is denied."""
    wording = scene.wording
    for at in members(free):
        if (after := negation_end(wording.words, at, *_EXCLUDING)) == at:
            continue
        governed = _governed(scene, after)
        has_object = after < len(wording.words)
        is_exception = has_object and negation_end(wording.words, at, "exceptive") > at
        # A value in doubt is asked about, and so is never used as it stands.
        heeded = [bool(o.doubt) or _excludes(o) for o in chosen if o.candidate.first in governed]
        if not all(heeded) or (is_exception and at < end and not heeded):
            return f'it cannot honour "{wording.written(at, after)}"'
    return ""


def _excludes(option: Option) -> bool:
    """Whether the parameter is for what is not wanted, as ``exclude`` and ``without`` are."""
    return any((term_of(word) or word) in _excluding_terms() for word in option.slot.words)


@cache
def _excluding_terms() -> frozenset[str]:
    words = negations(*_EXCLUDING, "omitting", "refraining")
    return frozenset(term_of(word) or word for word in words if " " not in word)


def _governed(scene: Scene, start: int) -> set[int]:
    """Where a value may begin that a negation applies to: "not [in the city of] Oslo"."""
    wording, places = scene.wording, set()
    for at in range(start, len(wording.words)):
        if "," in wording.gaps[at] or ". " in wording.gaps[at]:
            break
        places.add(at)
        is_link = wording.words[at] in _links() or wording.terms[at] in scene.profile.labels
        if not is_link:
            break
    return places


@cache
def _links() -> frozenset[str]:
    prepositions = wordlists.function_words(group="unindexed", word_class="prepositions")
    return prepositions | listed("links", "articles")


def is_question(wording: Wording, head: Head) -> bool:
    """Whether a clause asks something, other than politely for a deed."""
    if head.is_asked or head.at >= len(wording.words):
        return False
    word = wording.words[head.at]
    is_inverted = word in _auxiliaries() and wording.words[head.at + 1 : head.at + 2] != ("not",)
    return is_inverted or word in wordlists.function_words(word_class="interrogatives")


def _to_action(scene: Scene, heads: list[Head], trigger: int, free: int, end: int) -> str:
    wording, opening, own = scene.wording, heads[0], heads[-1]
    before = _words(wording, free & span(opening.start, trigger))
    # What is destroyed cannot be restored, so there a doubt in any sentence counts.
    around = _words(wording, free if scene.profile.undoes else free & span(opening.start, end))
    if not before.isdisjoint(denying_words()):
        return DENIED
    if any(free >> head.at & 1 and is_question(wording, head) for head in (opening, own)):
        return ASKED_ABOUT
    if any(_asks_first(wording, head, free) for head in wording.heads if head.at < opening.start):
        return "it may depend on the question before it. Ask that first"
    in_clause = _words(wording, free & span(own.at, trigger))
    if before & listed("mood", "suppositions") or in_clause & listed("mood", "subjects"):
        return SUPPOSED
    is_command = own.is_asked or (own.at == trigger and wording.is_verb(trigger))
    following = _words(wording, free & span(own.at, trigger + 2 if is_command else end))
    if not own.is_asked and following & _auxiliaries():
        return SUPPOSED
    if not is_command and any(_narrates(scene, at) for at in members(free & span(own.at + 1, end))):
        return SUPPOSED
    return _beyond_one_call(scene, around, free, span(trigger, end))


def _asks_first(wording: Wording, head: Head, free: int) -> bool:
    """Whether a sentence is like the first of "Who sold most? Send them a message."."""
    is_open = wording.words[head.at] in wordlists.function_words(word_class="interrogatives")
    return head.opens_sentence and is_open and bool(free >> head.at & 1)


def _narrates(scene: Scene, at: int) -> bool:
    """Whether the tool's verb is as in "the heater turns off by itself"."""
    wording, word = scene.wording, scene.wording.words[at]
    is_finite = wording.terms[at] in scene.profile.verbs and word.endswith(("s", "ed"))
    has_subject = bool(wording.terms[at - 1]) and wording.is_joined(at + 1)
    return is_finite and has_subject and is_verb_form(word)


def _beyond_one_call(scene: Scene, around: set[str], free: int, command: int) -> str:
    wording = scene.wording
    if any(wording.words[at] == "each" and wording.is_joined(at + 1) for at in members(free)):
        return 'it cannot honour "each"'
    if scene.profile.undoes and "all" in around and any(s.required for s in scene.profile.slots):
        return 'it cannot honour "all"'
    if any(_says(wording, at, "cycles") for at in members(command & ~wording.quoted)):
        return "it switches one way, and the request gives both"
    changes = (at for at in members(free) if wording.words[at] in listed("mood", "changes"))
    is_setter = not listed_terms("names", "setters").isdisjoint(scene.profile.verbs)
    if is_setter and any("".join(wording.terms[at + 1 : at + 2]).isdigit() for at in changes):
        return "it sets a value, and the request gives a change"
    is_stepper = not listed_terms("names", "steppers").isdisjoint(scene.profile.verbs)
    is_stepper = is_stepper and any(
        s.terms <= listed_terms("names", "steps") for s in scene.profile.slots
    )
    levels = (at for at in members(free) if wording.words[at] == "to")
    if is_stepper and any("".join(wording.terms[at + 1 : at + 2]).isdigit() for at in levels):
        return "it makes a change, and the request gives a level"
    if limits := around & (listed("mood", "conditions") | denying_words()):
        return f'it cannot honour "{min(limits)}"'
    return ""


def _to_look_up(wording: Wording, heads: list[Head], trigger: int, free: int) -> str:
    opening, own = heads[0], heads[-1]
    first_words = _words(wording, free & span(own.at, min(own.at + 2, trigger)))
    is_denied = not first_words.isdisjoint(denying_openers())
    if is_denied and not is_question(wording, own) and not wording.is_verb(own.at):
        return DENIED
    if wording.words[-1] in listed("mood", "workings") and is_question(wording, opening):
        return ASKED_ABOUT
    if free >> opening.at & 1 and _says(wording, opening.at, "about"):
        return ASKED_ABOUT
    subject, verb, *_ = *wording.words[opening.at : opening.at + 2], "", ""
    is_report = subject in listed("mood", "subjects") and (
        verb in listed("mood", "feelings") or is_verb_form(verb, past=True)
    )
    if not is_report and listed("mood", "copulas").isdisjoint(wording.words):
        return ""
    is_request = "?" in wording.text or any(
        head.is_asked or wording.is_verb(head.at) or is_question(wording, head)
        for head in wording.heads
    )
    is_remark = sum(head.opens_sentence for head in wording.heads) == 1 and not is_request
    said = _words(wording, span(0, len(wording.words)) if is_remark else 0)
    is_remark = is_remark and said.isdisjoint((*listed("mood", "wishes"), *courtesies("softeners")))
    is_stated = is_report or _words(wording, free) & listed("mood", "copulas")
    return SUPPOSED if is_remark and is_stated else ""


def _says(wording: Wording, at: int, name: str) -> bool:
    return phrase_end(wording.words, at, listed_phrases("mood", name)) > at


def _words(wording: Wording, mask: int) -> set[str]:
    return {wording.words[at] for at in members(mask)}


def _auxiliaries() -> frozenset[str]:
    return wordlists.function_words(group="unindexed", word_class="auxiliaries")
