"""Whether a request is meant for a tool: by its verb, and by what it says it is about."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from lmm_agent.calling.candidates import union
from lmm_agent.calling.slot_filling import Option
from lmm_agent.calling.tool_view import ToolView
from lmm_agent.calling.vocabulary import (
    SYNONYM,
    is_kind_of,
    is_prefixed_verb,
    listed,
    listed_terms,
    tool_words,
    verb_classes,
)
from lmm_agent.language import wordlists
from lmm_agent.language.terms import term_of, word_terms
from lmm_agent.language.units import dimension_of
from lmm_agent.semantics.messages import members

BY_DESCRIPTION, BY_CHOICE = 0.9, 0.45
"""What the description's subject, and a named choice, are worth beside the tool's own name."""

PER_DETAIL, MOST_BY_DETAILS, LABELLED, CERTAIN = 0.2, 0.7, 1.5, 3.0
"""What each other word of the description is worth, and each value with a clear label."""

BY_PARAMETER = 0.5
"""What a proper name says for the noun that its parameter is called by."""

_WORDY = ("phrase", "name")
_IMPLYING = {"currency": "money", "angle": "degrees", "temperature": "degrees"}

Verdict = Literal["agrees", "absent", "differs"]


class Relevance(NamedTuple):
    """``topic`` runs from 0 to 1.

    ``trigger`` is the verb, or else the first word about the tool.
    The tool's noun ``is_spoken``, or else a value may imply it, which also sets ``is_thing_named``.
    """

    verb: Verdict
    topic: float
    trigger: int
    is_thing_named: bool
    is_spoken: bool = True


def find_relevance(view: ToolView, chosen: Sequence[Option], texts: int) -> Relevance:
    """``texts`` are the words of values such as messages, which say nothing about the tool."""
    message, profile = view.message, view.profile
    said: dict[str, float] = {}
    mentions = []
    for at, meanings in enumerate(message.senses):
        if not texts >> at & 1 and (shared := meanings.keys() & profile.keywords):
            mentions.append(at)
            said.update({term: max(meanings[term], said.get(term, 0)) for term in shared})
    verb, position = _verb(
        view, texts, union(o.candidate for o in chosen if o.candidate.kind == "choice")
    )
    doing = {*profile.verbs, profile.particle}
    is_spoken = not said.keys() <= doing
    implied = _implied(chosen)
    said = {**_instanced(view, chosen), **dict.fromkeys(implied, SYNONYM), **said}
    if verb == "agrees" and (profile.acts or "looking.compute" in profile.deeds):
        said = {**dict.fromkeys(profile.verbs, SYNONYM), **said}
    if verb == "agrees" and message.terms[position] in profile.verbs:
        said.update(dict.fromkeys(profile.verbs, 1.0))
    if verb == "agrees" and profile.acts and (end := _end_of_object(chosen)):
        # "Milk" is the item of add_item, and "the list" may be all that is said of the tool.
        rest = members(message.content >> end << end)
        is_spoken |= any(message.terms[at] in profile.summary for at in rest)
        is_meant = is_spoken or message.terms[position] in profile.verbs
        said = {**dict.fromkeys(listed_terms("names", "anything"), SYNONYM * is_meant), **said}
    for short, spelt_out in profile.acronyms.items():
        if short in said or spelt_out <= said.keys():
            said.update(dict.fromkeys((short, *spelt_out), 1.0))
    by_name = _share(said, profile.topics)
    by_subject = BY_DESCRIPTION * _share(said, dict.fromkeys(profile.subject, 1.0))
    if (topic := max(by_name, by_subject)) < MOST_BY_DETAILS:
        topic = max(topic, _by_details(view, chosen, texts))
    topic += (1 - topic) * min(by_name, by_subject) / 2
    things = profile.topics.keys() - doing
    is_thing_named = is_spoken or not things or not things.isdisjoint(implied)
    # An example lends its nouns to no other verb: "add milk to the list" does not show the list.
    if view.taught and (verb != "differs" or view.taught >> message.clauses[0].at & 1):
        return Relevance("agrees", 1.0, next(members(view.taught)), is_thing_named=True)
    mentions = [at for at in mentions if not view.aside >> at & 1] or mentions
    trigger = position if verb == "agrees" or not mentions else mentions[0]
    return Relevance(verb, topic, trigger, is_thing_named, is_spoken)


def _end_of_object(chosen: Sequence[Option]) -> int:
    """Where the values end, if one of them is in plain words and has a cue. Otherwise 0."""
    has_object = any(o.candidate.kind in _WORDY and o.cue > 0 for o in chosen)
    return max(option.candidate.last for option in chosen) if has_object else 0


def _by_details(view: ToolView, chosen: Sequence[Option], texts: int) -> float:
    """How far a request that hardly names the tool still speaks of it."""
    message, profile = view.message, view.profile
    has_choice = any(o.candidate.kind == "choice" and not o.slot.is_open for o in chosen)
    typed = (o for o in chosen if o.candidate.kind not in ("phrase", "text"))
    labelled = len({o.slot for o in typed if o.cue >= LABELLED or o.score >= CERTAIN})
    echoes = {message.terms[at] for at in members(message.content & ~texts)} & profile.summary
    echoes -= {*profile.verbs, *listed_terms("names", "common")}
    details = labelled + len(echoes) if echoes or labelled > 1 else 0
    return max(BY_CHOICE * has_choice, min(PER_DETAIL * details, MOST_BY_DETAILS))


def _share(said: Mapping[str, float], wanted: Mapping[str, float]) -> float:
    found = sum(worth * said.get(term, 0) for term, worth in wanted.items())
    return found / sum(wanted.values()) if found else 0.0


def _instanced(view: ToolView, chosen: Sequence[Option]) -> dict[str, float]:
    """To a look-up, "armchair" speaks of furniture, and a name of what it is taken for."""
    message, profile = view.message, view.profile
    found: dict[str, float] = {}
    for option in () if profile.acts else chosen:
        value = option.candidate
        if value.kind in ("name", "quoted", "structure"):
            found |= dict.fromkeys(option.slot.terms, BY_PARAMETER)
        if value.kind in _WORDY:
            words = message.words[value.first : value.last]
            nouns = (n for n in profile.name_words if is_kind_of(words, n, profile.lexicon))
            found |= dict.fromkeys(map(term_of, nouns), SYNONYM)
    return found


def _implied(chosen: Sequence[Option]) -> list[str]:
    implied = tool_words("implied")
    found: list[str] = []
    for option in chosen:
        value = option.candidate
        kind = _IMPLYING.get(dimension_of(value.unit), value.kind) if value.unit else value.kind
        if option.slot.role == "message" and kind in ("quoted", "reference"):
            found += word_terms(implied["utterance"])
        if kind == "reference":
            found += value.kinds
        elif kind in implied:
            found += word_terms(implied[kind])
    return found


def _verb(view: ToolView, texts: int, choices: int) -> tuple[Verdict, int]:
    """How the verbs that open the request's clauses compare with the tool's, and where."""
    message, profile = view.message, view.profile
    verdict: Verdict = "absent"
    if profile.particle and profile.particle not in message.words:
        opposite = wordlists.grammar("requests")["particles"][profile.particle]
        within = {f"{profile.particle}to", *(verb + profile.particle for verb in profile.verbs)}
        is_inside = not within.isdisjoint(message.words)  # "into", "checkout"
        if opposite in message.words or (profile.needs_particle and not is_inside):
            return "differs", 0
    for head in message.clauses:
        at = head.at
        if at >= len(message.words) or (texts | view.aside) >> at & 1:
            continue
        # As with action="delete", or with "disable" for a flag.
        is_chosen = choices >> at & 1 and (
            verb_classes(message.terms[at]) or message.words[at] in listed("flags", "verbs")
        )
        if is_chosen or (head.is_question and not profile.acts):
            return "agrees", at
        if _is_light(view, at) and not _is_own(view, at):
            if _has_deed_noun(view, at):
                return "agrees", at
        elif _is_own(view, at):
            return "agrees", at
        elif (head.opens_sentence or head.is_asked) and _is_foreign(view, at):
            verdict = "differs"
    return verdict, 0


def _is_own(view: ToolView, at: int) -> bool:
    message, profile = view.message, view.profile
    term, word = message.terms[at], message.words[at]
    deeds = verb_classes(term)
    is_looking = any(deed.startswith("looking") for deed in deeds)
    if is_looking and (not profile.acts or _asks_to_be_told(view, at)):
        return not profile.acts and not _hands_over(view, at)
    if _labels_a_key(view, at):
        return False
    is_inflected = word.endswith(("ed", "s")) and not message.is_verb(at)
    if (is_inflected or (word.endswith("ing") and at == message.clause(at).start)) and word != term:
        return False
    if term not in profile.verbs and any(
        term in profile.lexicon.antonyms(verb) for verb in profile.verbs
    ):
        return False
    return bool(deeds & profile.deeds) or not message.senses[at].keys().isdisjoint(profile.verbs)


def _labels_a_key(view: ToolView, at: int) -> bool:
    """ "Order 7" orders nothing from a tool that takes an ``order_id``."""
    message = view.message
    keys = (slot for slot in view.profile.slots if slot.role == "id")
    is_numbered = any(map(str.isdigit, "".join(message.words[at + 1 : at + 2])))
    return is_numbered and view.profile.acts and any(message.terms[at] in s.terms for s in keys)


def _is_light(view: ToolView, at: int) -> bool:
    """Whether the noun after a verb may say what to do, as in "make a booking" or "leave a tip"."""
    term, following = view.message.terms[at], view.message.words[at + 1 : at + 2]
    is_new = following in (("a",), ("an",)) and view.profile.acts
    return term in listed_terms("names", "light_verbs") or (
        is_new and term in listed_terms("names", "bestowing") and _has_deed_noun(view, at)
    )


def _has_deed_noun(view: ToolView, verb: int) -> bool:
    senses, verbs = view.message.senses[verb + 1 : verb + 5], view.profile.verbs
    return any(not meanings.keys().isdisjoint(verbs) for meanings in senses)


def _hands_over(view: ToolView, at: int) -> bool:
    """ "Give ticket 7 to Ann" looks nothing up."""
    message = view.message
    is_giving = "acting.assign" in verb_classes(message.terms[at])
    return is_giving and "to" in message.words[at + 2 : at + 5] and not _asks_to_be_told(view, at)


def _asks_to_be_told(view: ToolView, at: int) -> bool:
    """ "Tell me" sends no message."""
    message = view.message
    is_looking = any(deed.startswith("looking") for deed in verb_classes(message.terms[at]))
    is_phrasal = view.profile.particle in message.words[at + 2 : at + 3]  # "check me in"
    return is_looking and not is_phrasal and message.words[at + 1 : at + 2] in (("me",), ("us",))


def _is_order(view: ToolView, at: int) -> bool:
    """Whether a verb of no class has the tool's noun for its object: "reopen ticket 7"."""
    message, topics = view.message, view.profile.topics
    word, noun = message.words[at], at + 1
    noun += not listed("links", "articles").isdisjoint(message.words[noun : noun + 1])
    if not (
        message.is_joined(noun) and message.terms[noun] in topics and message.content >> at & 1
    ):
        return False
    is_known = not message.senses[at].keys().isdisjoint(view.profile.vocabulary)
    is_verb = is_prefixed_verb(word) or word.endswith(tuple(listed("links", "verb_endings")))
    return not is_known and (is_verb or message.is_verb(at))


def _is_foreign(view: ToolView, at: int) -> bool:
    message, profile = view.message, view.profile
    deeds = verb_classes(message.terms[at])
    if not profile.acts:
        is_known = message.terms[at] in profile.vocabulary
        if is_known and not listed("links", "articles").isdisjoint(message.words[at + 1 : at + 2]):
            # "Book a car" has the stem of list_bookings, but not its word.
            is_looking = any(deed.startswith("looking") for deed in deeds)
            is_own = is_looking or message.words[at] in profile.summary_words
            return profile.tool.read_only and not is_own
        return (bool(deeds) or _is_order(view, at)) and not is_known
    if "acting.send" in profile.deeds and _asks_to_be_told(view, at):
        return True
    is_topic = not message.senses[at].keys().isdisjoint(profile.topics)
    return message.is_verb(at) and not is_topic
