"""Tells a request to do something from a denial of it, a question about it or a mere thought."""

from __future__ import annotations

from lmm_agent.language import lexicon
from lmm_agent.providers.matching.english import listed, listed_phrases, phrase_end
from lmm_agent.providers.matching.scene import Scene
from lmm_agent.providers.matching.wording import Head, Wording, members, span

DENIED = "the request says not to"
ASKED_ABOUT = "the request asks about it, and does not ask for it"
SUPPOSED = "the request only supposes or reports it"


def objection(scene: Scene, trigger: int, used: int) -> str:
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
    if scene.profile.acts:
        return _to_action(scene, heads, trigger, free, end)
    return _to_look_up(wording, heads, trigger, free)


def is_question(wording: Wording, head: Head) -> bool:
    """Whether a clause asks something, other than politely for a deed."""
    if head.is_asked or head.at >= len(wording.words):
        return False
    word = wording.words[head.at]
    is_inverted = word in _auxiliaries() and wording.words[head.at + 1 : head.at + 2] != ("not",)
    return is_inverted or word in lexicon.function_words(word_class="interrogatives")


def _to_action(scene: Scene, heads: list[Head], trigger: int, free: int, end: int) -> str:
    wording, opening, own = scene.wording, heads[0], heads[-1]
    before = _words(wording, free & span(opening.start, trigger))
    # What is destroyed cannot be restored, so there a doubt in any sentence counts.
    around = _words(wording, free if scene.profile.undoes else free & span(opening.start, end))
    if not before.isdisjoint(listed("mood", "negations")):
        return DENIED
    if any(free >> head.at & 1 and is_question(wording, head) for head in (opening, own)):
        return ASKED_ABOUT
    in_clause = _words(wording, free & span(own.at, trigger))
    if before & listed("mood", "suppositions") or in_clause & listed("mood", "subjects"):
        return SUPPOSED
    is_command = own.is_asked or (own.at == trigger and wording.is_verb(trigger))
    following = _words(wording, free & span(own.at, trigger + 2 if is_command else end))
    if not own.is_asked and following & _auxiliaries():
        return SUPPOSED
    if any(wording.words[at] == "each" and wording.is_joined(at + 1) for at in members(free)):
        return 'it cannot honour "each"'
    changes = (at for at in members(free) if wording.words[at] == "by")
    is_setter = "set" in scene.profile.verbs
    if is_setter and any("".join(wording.terms[at + 1 : at + 2]).isdigit() for at in changes):
        return "it sets a value, and the request gives a change"
    if limits := around & (listed("mood", "conditions") | listed("mood", "negations")):
        return f'it cannot honour "{min(limits)}"'
    return ""


def _to_look_up(wording: Wording, heads: list[Head], trigger: int, free: int) -> str:
    opening, own = heads[0], heads[-1]
    first_words = _words(wording, free & span(own.at, min(own.at + 2, trigger)))
    is_denied = not first_words.isdisjoint(listed("mood", "denials"))
    if is_denied and not is_question(wording, own) and not wording.is_verb(own.at):
        return DENIED
    if wording.words[-1] in listed("mood", "workings") and is_question(wording, opening):
        return ASKED_ABOUT
    if free >> opening.at & 1 and _says(wording, opening.at, "about"):
        return ASKED_ABOUT
    if listed("mood", "copulas").isdisjoint(wording.words):
        return ""
    is_request = "?" in wording.text or any(
        head.is_asked or wording.is_verb(head.at) or is_question(wording, head)
        for head in wording.heads
    )
    is_remark = sum(head.opens_sentence for head in wording.heads) == 1 and not is_request
    said = _words(wording, span(0, len(wording.words)) if is_remark else 0)
    is_remark = is_remark and said.isdisjoint(listed("mood", "wishes"))
    return SUPPOSED if is_remark and _words(wording, free) & listed("mood", "copulas") else ""


def _says(wording: Wording, at: int, name: str) -> bool:
    return phrase_end(wording.words, at, listed_phrases("mood", name)) > at


def _words(wording: Wording, mask: int) -> set[str]:
    return {wording.words[at] for at in members(mask)}


def _auxiliaries() -> frozenset[str]:
    return lexicon.function_words(group="unindexed", word_class="auxiliaries")
