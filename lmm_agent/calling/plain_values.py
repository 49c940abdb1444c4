"""Values in plain words. Where one starts and ends depends on which words are the tool's own."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from string import digits

from lmm_agent.calling.candidates import CandidateValue, of_words, union
from lmm_agent.calling.message_analysis import AnalysedMessage
from lmm_agent.calling.slots import Slot
from lmm_agent.calling.tool_profile import ToolProfile
from lmm_agent.calling.vocabulary import (
    leads_of,
    listed,
    verb_classes,
)
from lmm_agent.language import wordlists
from lmm_agent.language.courtesy import courtesies
from lmm_agent.language.inflection import is_verb_form
from lmm_agent.language.terms import term_of
from lmm_agent.lexicon import CORE
from lmm_agent.semantics.messages import members, runs, span

_MOST_BOUNDS = 8  # starts or ends of free text that are tried


def own_words(message: AnalysedMessage, profile: ToolProfile) -> int:
    """The words that speak of the tool or its parameters."""
    own, named, mask = profile.own_words, profile.topics, 0
    for at, term in enumerate(message.terms):
        if term in own or not message.senses[at].keys().isdisjoint(named):
            mask |= 1 << at
    return mask


def find_phrases(message: AnalysedMessage, solid: int, taken: int) -> list[CandidateValue]:
    """The runs of meaningful words that are in no ``solid`` value and not otherwise ``taken``."""
    free = message.content & ~solid & ~taken & ~message.quoted
    for head in message.clauses:
        if _is_command(message, head.at, is_sure=head.opens_sentence or head.is_asked):
            free &= ~(1 << head.at)
    for at in members(free):
        is_operator = message.tokens[at].text in listed("queries", "operators")
        if is_operator or _introduces_text(message, at) or _is_predicate(message, at, taken):
            free &= ~(1 << at)
    for at in range(1, len(message.words)):  # "web-api" is one word, whatever its parts mean
        if message.gaps[at] == "-" and free >> (at - 1) & 3 and not solid >> (at - 1) & 3:
            free |= 3 << (at - 1)
    for at in members(free << 1 & free >> 1 & solid << 2):  # "2 bottles of milk"
        free |= (message.words[at] == "of") << at
    found = []
    for first, last in runs(free):
        cuts = [first, *(at for at in range(first + 1, last) if _is_parted(message, at)), last]
        for start, end in zip(cuts, cuts[1:], strict=False):  # noqa: RUF007
            is_name = all(token.text[0].isupper() for token in message.tokens[start:end])
            found.append(of_words(message, "name" if is_name and start else "phrase", start, end))
    return [*found, *_with_complements(message, found)]


def _with_complements(
    message: AnalysedMessage, phrases: list[CandidateValue]
) -> Iterator[CandidateValue]:
    """ "Theory of relativity" is one name."""
    for left, right in pairwise(phrases):
        between = message.words[left.last : right.first]
        if between in (("of",), ("of", "the")) and all(
            map(message.is_joined, range(left.last, right.first + 1))
        ):
            yield of_words(message, left.kind, left.first, right.last)


def _introduces_text(message: AnalysedMessage, at: int) -> bool:
    return message.words[at] in listed("links", "dictation") and at + 1 < len(message.words)


def _is_parted(message: AnalysedMessage, at: int) -> bool:
    """Whether a new value starts here: after punctuation, or after an owner such as "Ada's"."""
    before = message.tokens[at - 1].text
    is_owned = (
        before.endswith(("'s", "’s")) and before[0].isupper() and message.tokens[at].text.islower()
    )
    return is_owned or not message.is_joined(at)


def cuts_name(phrase: CandidateValue, others: Sequence[CandidateValue]) -> bool:
    """Whether a phrase holds only a part of a name in capitals, or has a plain word before one."""
    for name in others:
        if name.kind in ("name", "place") and name.mask & phrase.mask and name.text[0].isupper():
            is_solid = all(not word.islower() for word in name.text.split())
            is_run_on = name.kind == "place" and phrase.last > name.last  # "to Dublin cost"
            if (is_solid and name.mask & ~phrase.mask) or phrase.first < name.first or is_run_on:
                return True
    return False


def _is_command(message: AnalysedMessage, at: int, *, is_sure: bool) -> bool:
    if not message.is_verb(at):
        return False
    has_object = at + 1 < len(message.words) and not message.terms[at + 1]
    return is_sure or has_object or bool(verb_classes(message.terms[at]))


def _is_predicate(message: AnalysedMessage, at: int, own: int) -> bool:
    """Whether a word is a verb or an adverb in the middle of a sentence: "that serves fish"."""
    word, before = message.words[at], message.words[at - 1] if at else ""
    if not message.tokens[at].text.islower() or "-" in message.gaps[at] + message.gaps[at + 1]:
        return False
    if message.gaps[at + 1].startswith("("):
        return True  # the f of f(x)
    if before in listed("links", "before_verb") and is_verb_form(word) | message.is_verb(at):
        has_object = message.is_joined(at + 1) and not message.terms[at + 1]
        is_last = not message.is_joined(at + 1)
        return before != "to" or (word in wordlists.word_set("verbs") and (has_object or is_last))
    is_participle = word.endswith(("ing", "ed")) and is_verb_form(word)
    following = message.tokens[at + 1] if message.is_joined(at + 1) else None
    has_object = following is not None and not (following.term and following.text.islower())
    # "Events happening in", "trains leaving at", but not "quantum computing by".
    is_placed = following is not None and following.word in _prepositions()
    may_be_noun = word.endswith("ing") and is_placed and not (own << 1) >> at & 1
    follows_noun = bool(at and message.terms[at - 1]) and not (may_be_noun and before[-1] != "s")
    follows_noun = follows_noun and not (
        at - 1 == message.clauses[0].at and message.is_verb(at - 1)
    )
    return CORE.is_adverb(word) or (is_participle and has_object and follows_noun)


def _prepositions() -> frozenset[str]:
    return wordlists.function_words(word_class="prepositions")


def find_texts(
    message: AnalysedMessage,
    profile: ToolProfile,
    slot: Slot,
    others: Sequence[CandidateValue],
    own: int,
) -> Iterator[CandidateValue]:
    """Unquoted text that may be a message, a title or a query, with its small words."""
    ends = _text_ends(message, profile, slot, others, own)
    is_addressed = "acting.send" in profile.deeds and any(s.role == "person" for s in profile.slots)
    starts = _text_starts(message, slot, others, own, is_addressed=is_addressed)
    if slot.role == "subject" and not profile.acts:  # a keyword has no article
        starts = [
            at + (message.tokens[at].text == "the" and message.is_joined(at + 1)) for at in starts
        ]
    for start in starts[:_MOST_BOUNDS]:
        stop = len(message.words) if slot.role == "message" else message.sentence(start)[1]
        for end in (*(end for end in ends[-_MOST_BOUNDS:] if start < end < stop), stop):
            mask = span(start, end)
            is_bare = end - start < 3 and not any(
                message.terms[at].strip(digits) for at in members(mask & ~own)
            )
            # Words that run up to a quotation introduce it.
            if not (is_bare or (mask | 1 << end) & message.quoted):
                found = of_words(message, "text", start, end)
                is_cut = end == len(message.words) and message.gaps[end].strip() in ("!", ")", "%")
                text = found.text + message.gaps[end].strip() * is_cut
                yield replace(found, text=text, value=text)


def _text_starts(
    message: AnalysedMessage,
    slot: Slot,
    others: Sequence[CandidateValue],
    own: int,
    *,
    is_addressed: bool,
) -> list[int]:
    words, leads = message.words, leads_of("roles", slot.role)
    marked = {at for at in range(1, len(words)) if message.gaps[at].startswith(": ")}
    for at, word in enumerate(words):
        is_placing = word == "to" and not listed("links", "articles").isdisjoint(
            words[at + 1 : at + 2]
        )
        if (word in leads and not is_placing) or message.terms[at] in slot.terms:
            is_linked = words[at + 1 : at + 2] in (("is",), ("of",), ("that",), ("says",))
            marked.add(at + 1 + is_linked)
    # With no such mark, the text is what follows the command, or a person that it names.
    small = listed("links", "articles") | {"me", "us"}
    handles = [
        c for c in others if c.kind == "code" and c.text[0] in "#@" and slot.role == "message"
    ]
    bare = {c.last for c in others if c.kind in ("name", "email") and slot.role == "message"}
    bare |= {c.last for c in handles}
    for head in message.clauses[:1]:
        at = head.at + 1
        while at < len(words) and (own >> at & 1 or (words[at] in small and own >> at + 1 & 1)):
            at += 1
        bare |= {at} if message.is_verb(head.at) or own >> head.at & 1 else set()
    unfit = (
        listed("limits", "conditions")
        | listed("links", "lists")
        | {"me", "us", "it", "them", *leads}
    )
    unfit |= _prepositions()
    bare -= {c.first for c in handles}
    starts = marked | {at for at in bare if at < len(words) and words[at] not in unfit}
    if is_addressed:  # "a message to Bob" names who gets it
        starts -= {at + 2 for at in members(own) if words[at + 1 : at + 2] == ("to",)}
    verbs = {head.at for head in message.clauses if head.is_asked and own >> head.at & 1}
    return sorted(at for at in starts - verbs if at < len(words))


def _text_ends(
    message: AnalysedMessage,
    profile: ToolProfile,
    slot: Slot,
    others: Sequence[CandidateValue],
    own: int,
) -> list[int]:
    """Where something else may begin: another value, another label or the tool's own noun."""
    leading = _prepositions() | {"and"}
    labels = {term for other in profile.slots if other is not slot for term in other.terms}
    labels |= {term_of(word) for word in courtesies("thanks") if " " not in word}
    values = union(c for c in others if c.kind != "phrase" or c.kinds)
    openings = values & ~(values << 1) | own
    ends = {c.first for c in others if c.kind == "moment"}
    roles = {other.role for other in profile.slots} - {slot.role}
    leads = {word for role in roles for word in leads_of("roles", role)} - leading
    for at in range(1, len(message.words)):
        if message.words[at] in leads - listed("links", "weak_leads"):
            ends.add(at)
        elif openings >> at & 1 or message.terms[at] in labels:
            start = at - (message.words[at - 1] in listed("links", "articles"))
            if message.words[start - 1] in leading or "," in message.gaps[start]:
                ends.add(start)
    return sorted({end - (message.words[end - 1] in leading) for end in ends})
