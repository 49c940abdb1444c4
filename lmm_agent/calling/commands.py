"""The grammar of a plain command, which is all that runs an action unasked.

    message = [story] frame command [reason] [thanks]
    command = verb, then phrases that "and" or commas may join
    phrase  = [preposition] [determiner] the tool's nouns and its arguments

It is an allow-list. Every clause, word and mark needs a place in it, and every argument a
construction that is known to give such a value.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

from lmm_agent.calling.candidates import is_owner, union
from lmm_agent.calling.cues import is_outgoing
from lmm_agent.calling.hypotheses import IN_PLACE
from lmm_agent.calling.scoring import Coverage
from lmm_agent.calling.slot_filling import Option, is_dictated, spent_by
from lmm_agent.calling.vocabulary import (
    denying_words,
    is_nominal,
    leads_of,
    listed,
    listed_phrases,
    listed_terms,
    verb_classes,
)
from lmm_agent.language import wordlists
from lmm_agent.language.courtesy import courtesies
from lmm_agent.language.inflection import is_verb_form
from lmm_agent.language.spelling import is_ordinary
from lmm_agent.language.terms import split_words
from lmm_agent.language.units import dimension_of
from lmm_agent.semantics.messages import MessageClause, members, span
from lmm_agent.semantics.preambles import act_words, phrase_end

_MARKS = re.compile(r"""[\s,.!?:;'"‘’“”`$€£¥#@%&=°/~+\-–—]*""")
_SIDES = re.compile(r"\d(?:px)? ?x ?\d")  # "800x600"
_LONGEST_NOUN_PHRASE = 4  # words

_Tag = Literal["argument", "preposition", "determiner", "noun", "pronoun", "stray"]


@dataclass(slots=True)
class _Phrase:
    """``nouns`` are the tool's own words in it. An object of the verb has no ``preposition``."""

    preposition: str = ""
    determiner: str = ""
    nouns: int = 0
    arguments: list[Option] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not (self.nouns or self.arguments)


def departure(coverage: Coverage, condition: MessageClause | None) -> str:
    """Where a message departs from a plain command, or "". Its ``condition`` is checked apart."""
    message = coverage.view.message
    spent = spent_by(coverage.chosen) | coverage.view.taught
    own, command = message.clause(coverage.relevance.trigger), 0
    for clause in message.clauses:
        if clause is own or _goes_on(coverage, clause, own, spent):
            if not _has_plain_frame(coverage, clause, spent):
                return f'"{message.written(clause.start, clause.end)}" may not be an order'
            command |= clause.mask
        elif clause is not condition and not _is_beside(coverage, clause, own):
            return f'"{message.written(clause.start, clause.end)}" may bear on it'
    if mark := _strange_mark(coverage, spent):
        return f'"{mark}" may bear on it'
    phrases, stray = _parse(coverage, command)
    if stray:
        return f"it has no use for {message.quote(stray)}"
    for phrase in phrases:
        for option in phrase.arguments:
            if not (option.doubt or _is_certain(coverage, phrase, option)):
                return f'"{option.candidate.text}" may not be the {option.slot.name}'
    doubt = _other_object(coverage, phrases) or _other_means(coverage, phrases)
    return doubt or _old_value(coverage, phrases)


# Clauses


def _goes_on(coverage: Coverage, clause: MessageClause, own: MessageClause, spent: int) -> bool:
    """Whether another clause is more of the command: a value, or the label before one."""
    if clause.start < own.start:
        return clause.force == "fragment" and bool(spent & clause.mask) and not own.opens_sentence
    if spent >> clause.start & 1 or ":" in coverage.view.message.gaps[clause.end]:
        return True
    return not clause.corrects and bool(spent & clause.mask) and clause.force != "condition"


def _has_plain_frame(coverage: Coverage, clause: MessageClause, spent: int) -> bool:
    """ "Could you" and "I'd like to" ask for it now. "I have to" and "I need to?" may not."""
    message = coverage.view.message
    frame = members(span(clause.start, clause.at) & ~spent)
    if not all(message.words[at] in _framing_words() for at in frame):
        return False
    return not (clause.force == "wish" and "?" in message.gaps[clause.end])


@cache
def _framing_words() -> frozenset[str]:
    polite = courtesies("greetings", "softeners", "requests", "thanks")
    return listed("commands", "frames").union(t.word for p in polite for t in split_words(p))


def _is_beside(coverage: Coverage, clause: MessageClause, own: MessageClause) -> bool:
    """Whether a clause leaves the command as it is: a courtesy, a reason or a piece of news."""
    view, message = coverage.view, coverage.view.message
    said, is_later = clause.mask & ~message.polite, clause.start > own.start
    if not said or (clause.corrects and is_later):
        return not (clause.corrects and is_later)
    words = message.words[clause.at : clause.end]
    is_past = any(is_verb_form(word, past=True) or word in ("was", "were") for word in words)
    telling = ("number", "code", "quoted", *(() if is_past else ("moment",)))
    if any(found.mask & said for found in view.candidates if found.kind in telling):
        return False
    if not (listed("commands", "restricting") | act_words("reporting")).isdisjoint(words):
        return False
    if any(not message.senses[at].keys().isdisjoint(view.profile.verbs) for at in members(said)):
        return False
    if clause.force != "report":
        return clause.force == "reason"
    is_polite = own.is_asked or "please" in message.words[own.start : own.end + 1]
    if not is_later:
        return is_polite or (is_past and not view.profile.undoes)
    is_turn = message.words[clause.start] in act_words("joints") or denying_words() & {*words}
    return is_polite and is_past and not is_turn


def _strange_mark(coverage: Coverage, spent: int) -> str:
    """An emoji, or the ">" of a quoted line."""
    message = coverage.view.message
    inside = spent | spent << 1 | message.quoted | message.quoted << 1
    for at, gap in enumerate(message.gaps):
        is_within = inside >> at & 1 and (at < len(message.words) or gap.isascii())
        if gap != " " and not is_within and not _MARKS.fullmatch(gap):
            return gap.strip()
    return ""


# Words


def _parse(coverage: Coverage, command: int) -> tuple[list[_Phrase], int]:
    """The phrases of the command, and the words that have no place in one."""
    message = coverage.view.message
    phrases, stray, opener = [_Phrase()], 0, 0
    for at, tag in _tags(coverage, command):
        word, last = message.words[at], phrases[-1]
        if tag == "preposition":
            phrases.append(_Phrase(word))
        elif tag == "determiner":
            phrases += [] if last.is_empty else [_Phrase()]
            phrases[-1].determiner = word
        elif tag == "noun":
            last.nouns |= 1 << at
        elif tag == "argument":
            _add_arguments(coverage, phrases, at)
        is_dangling = tag == "preposition" or (tag == "pronoun" and last.preposition)
        stray |= (tag == "stray") << at | opener * bool(is_dangling)
        opener = 1 << at if tag in ("preposition", "determiner") else 0
    return phrases, (stray | opener) & ~coverage.view.taught


def _tags(coverage: Coverage, command: int) -> Iterator[tuple[int, _Tag]]:
    """What each word is in the command. The verb, links and the rest of a value are left out."""
    view, message = coverage.view, coverage.view.message
    starts = {option.candidate.first: option for option in coverage.chosen}
    spent = spent_by(coverage.chosen) | message.quoted
    nouns = _nouns(coverage) | view.taught | view.profile.echoes(message.words)
    for at in members(command & ~_idle(coverage, spent)):
        word = message.words[at]
        is_verb = at == coverage.relevance.trigger and coverage.relevance.verb == "agrees"
        is_said = spent >> at & 1 or (is_verb and at == message.clause(at).at)
        if at in starts:
            yield at, "argument"
        elif is_said or _goes_with_verb(coverage, at) or _brings_in(word, starts.get(at + 1)):
            continue
        elif word in _prepositions() and message.gaps[at + 1] != "-":
            yield at, "preposition"
        elif word in listed("commands", "determiners") and not _is_pronoun(coverage, at):
            yield at, "determiner"
        elif nouns >> at & 1:
            yield at, "noun"
        elif word not in listed("commands", "links") or word == "that":
            yield at, "pronoun" if word in listed("commands", "pronouns") else "stray"


def _add_arguments(coverage: Coverage, phrases: list[_Phrase], at: int) -> None:
    """A time, and an "on" or "off", are no part of the phrase before them."""
    options, last = [o for o in coverage.chosen if o.candidate.first == at], phrases[-1]
    kind = options[0].candidate.kind
    is_switch = kind == "choice" and _is_particle(coverage.view.message.words[at])
    if is_switch or (last.arguments and kind == "moment"):
        phrases.append(_Phrase(last.preposition * _is_listed(coverage, at)))
    phrases[-1].arguments += [] if is_switch else options


def _brings_in(word: str, option: Option | None) -> bool:
    """As "saying" and "because" bring in a text."""
    is_lead = option is not None and word in leads_of("roles", option.slot.role)
    return is_lead and word not in _prepositions()


def _idle(coverage: Coverage, spent: int) -> int:
    """The courtesies, and such words as "now"."""
    message, phrases = coverage.view.message, listed_phrases("commands", "idle")
    idle = message.polite | union(c for c in coverage.view.candidates if c.kind == "aside")
    for at, word in enumerate(message.words):
        if word in phrases:
            idle |= span(at, phrase_end(message.words, at, phrases))
    return (idle | _purpose(coverage, spent)) & ~spent


def _purpose(coverage: Coverage, spent: int) -> int:
    """A closing "for lunch" limits no payment or purchase that has all of its arguments."""
    message, profile = coverage.view.message, coverage.view.profile
    last, is_whole = len(message.words) - 1, len(coverage.chosen) >= len(profile.slots)
    if not (is_whole and _is_after(coverage, last, "for")) or spent >> last & 1:
        return 0
    is_common = message.tokens[last].text.islower() and _is_nominal(coverage, last)
    is_spending = not profile.deeds.isdisjoint(listed("commands", "spending"))
    return 3 << (last - 1) if is_common and is_spending else 0


def _nouns(coverage: Coverage) -> int:
    """The words that speak of the tool. A choice that the call does not make is none of them."""
    view, message, profile = coverage.view, coverage.view.message, coverage.view.profile
    old = union(c for c in view.candidates if is_outgoing(view, c))
    choices = {name.lower() for slot in profile.slots if not slot.is_open for name in slot.choices}
    nouns = 0
    for at, word in enumerate(message.words):
        if message.terms[at] in profile.own_words or word in profile.name_words:
            is_event = word.endswith("ed") and word not in profile.summary_words
            is_event = is_event and message.gaps[at] != "-"
            nouns |= (not is_event) << at
        elif message.content >> at & 1:
            is_other = word in choices and not _is_after(coverage, at, "from")
            nouns |= (coverage.explained >> at & 1 and not is_other) << at
        elif "-" in message.gaps[at] + message.gaps[at + 1] or word == "done":  # "to-do"
            nouns |= (word in profile.summary_words) << at
        elif word not in wordlists.function_words():
            nouns |= (not message.senses[at].keys().isdisjoint(coverage.vocabulary)) << at
    return nouns | old


def _is_listed(coverage: Coverage, at: int) -> bool:
    return _is_after(coverage, at, "and") or "," in coverage.view.message.gaps[at]


def _is_before(coverage: Coverage, end: int, word: str) -> bool:
    return coverage.view.message.words[end : end + 1] == (word,)


def _is_after(coverage: Coverage, at: int, *words: str) -> bool:
    return bool(at) and coverage.view.message.words[at - 1] in words


def _is_pronoun(coverage: Coverage, at: int) -> bool:
    message = coverage.view.message
    return message.words[at] in listed("commands", "pronouns") and not (
        message.is_joined(at + 1) and message.terms[at + 1] and not message.polite >> at & 2
    )


def _is_particle(word: str) -> bool:
    return word in listed("links", "particles") or word in ("on", "in")


def _goes_with_verb(coverage: Coverage, at: int) -> bool:
    """As in "check out", "take it off" and "turn it up to 21", but not in "pay up to 21"."""
    message, profile = coverage.view.message, coverage.view.profile
    word, verb = message.words[at], coverage.relevance.trigger
    if not _is_particle(word):
        return False
    if word == profile.particle or not message.senses[at].keys().isdisjoint(profile.keywords):
        return True
    if word in ("up", "down") and message.words[at + 1 : at + 2] == ("to",):
        return "acting.change" in profile.deeds
    if word in profile.summary_words and word not in _prepositions():
        return True
    has_no_object = not _prepositions().isdisjoint(message.words[at + 1 : at + 2])
    is_booking = word == "in" and has_no_object and "acting.book" in profile.deeds  # "book Bo in"
    return (word == "up" or is_booking) and at <= verb + 2 and not profile.particle


@cache
def _prepositions() -> frozenset[str]:
    return listed("prepositions", "general").union(
        *(listed("prepositions", name) for name in ("source", "target", "topic", "agent"))
    )


# Arguments


def _is_certain(coverage: Coverage, phrase: _Phrase, option: Option) -> bool:
    found = option.candidate
    if coverage.view.taught and option.score >= IN_PLACE:
        return True
    if found.kind in ("unit", "currency"):
        return True
    if option.slot.end == "target" and is_owner(coverage.view.message, found):
        return False  # "reassign Jo's case" does not give it to Jo
    if not (phrase.preposition in _leads(coverage, option) or _follows_label(coverage, option)):
        return False
    is_shouted = found.kind == "name" and coverage.view.message.text.isupper()
    rule = _BY_KIND.get("phrase" if is_shouted else found.kind)
    return rule is None or rule(coverage, phrase, option)


def _leads(coverage: Coverage, option: Option) -> set[str]:
    """The prepositions that can bring in this value, and "" if it needs none."""
    profile, slot, found = coverage.view.profile, option.slot, option.candidate
    leads = {"", *leads_of("roles", slot.role)}
    if found.kind == "moment":
        leads |= listed("prepositions", "moment") | ({"of"} & profile.summary_words)
    elif slot.is_numeric and slot.role != "id":
        leads |= _leads_of_amount(coverage, option)
    else:
        leads |= listed("prepositions", "general")
    if slot.role == "place" and "via" not in slot.words:
        leads.discard("via")
    if slot.end:
        leads |= listed("prepositions", slot.end)
    if "acting.change" in profile.deeds or "acting.move" in profile.deeds:
        leads.add("to")
    if not slot.end and found.kind != "moment":
        leads |= {"from", "by", "about"} & profile.summary_words
    return leads


def _leads_of_amount(coverage: Coverage, option: Option) -> set[str]:
    profile, found = coverage.view.profile, option.candidate
    leads = {*listed("prepositions", "amount")}
    is_time = found.kind == "duration" or dimension_of(found.unit) == "time"
    if found.unit or "acting.change" in profile.deeds:
        leads |= set() if is_time else {"at"}
    if is_time and not listed_terms("time", "recording").isdisjoint(profile.verbs):
        leads.add("in")  # "log 5 km in 28 minutes", but not "mute it in 2 hours"
    is_size = _is_after(coverage, found.first, "by") and coverage.view.solid << 2 >> found.first & 1
    if option.slot.counts and "between" in profile.summary_words:
        leads.add("between")
    is_step = not listed_terms("names", "steppers").isdisjoint(profile.verbs)
    is_shift = is_time and not profile.deeds  # "delay it by 2 hours"
    leads |= {"by"} if is_size or is_step or is_shift else set()
    is_level = not (is_step or "by" in profile.summary_words or profile.deeds)  # "resize to"
    return leads | {"to"} if is_level or "acting.start" in profile.deeds else leads


def _follows_label(coverage: Coverage, option: Option) -> bool:
    """ "In zone 3" is as good as "zone 3". "From order 3" still needs a place for "from"."""
    message, at = coverage.view.message, option.candidate.first - 1
    while at > 0 and message.words[at] in listed("commands", "links") | {"of"}:
        at -= 1
    labels = option.slot.terms
    if option.slot.words in (("id",), ("number",), ("name",)):
        labels |= coverage.view.profile.named.difference(coverage.view.profile.verbs)
    if at < 0 or message.senses[at].keys().isdisjoint(labels):
        return False
    before = (w for w in reversed(message.words[:at]) if w in _prepositions())
    return next(before, "in") in listed("prepositions", "general")


def _number(coverage: Coverage, phrase: _Phrase, option: Option) -> bool:
    """A bare number needs a word that says what it is, unless it can be only one thing."""
    view, message, found = coverage.view, coverage.view.message, option.candidate
    if message.text[: message.tokens[found.first].start].endswith(" +"):
        return False  # "+5" may be a change
    if found.unit or option.slot.is_list or not found.text[-1].isalnum():
        return True
    if _follows_label(coverage, option) or message.gaps[found.first].endswith("#"):
        return True
    is_counting = phrase.nouns >> found.last & 1 and option.cue > 0  # "6 people"
    if is_counting or (option.slot.counts and _is_before(coverage, found.last, "ways")):
        return option.slot.role != "id"
    is_setter = not view.profile.deeds.isdisjoint(("acting.change", "acting.start"))
    if option.slot.role != "id" and phrase.nouns >> (found.first - 1 if found.first else 0) & 1:
        return is_setter or option.cue >= 1  # "deposit cheque 2207" may give no sum
    rivals = (s for s in view.profile.slots if s.is_numeric or s.role == "id")
    taken = {o.slot for o in coverage.chosen if o.cue > 0 or o.candidate.unit or o is option}
    is_alone = all(slot in taken for slot in rivals) or message.words[found.first] in ("a", "an")
    is_pair = "by" in message.words[found.first - 1 : found.last + 1]
    is_pair = is_pair or _SIDES.search(message.text) is not None
    return is_alone or is_pair or (option.cue > 0 and option.slot.role != "id")


def _plain_words(coverage: Coverage, phrase: _Phrase, option: Option) -> bool:
    """Ordinary words are a value after a label, before the tool's noun, or as a plain object."""
    message, profile = coverage.view.message, coverage.view.profile
    found, slot = option.candidate, option.slot
    is_modifier = bool(phrase.nouns >> found.last & 1)  # "the kitchen lights"
    is_known = found.kinds & slot.terms or (found.kinds and is_modifier)
    if is_known or _is_after(coverage, found.first, *leads_of("roles", "name")):
        return True
    is_proper = not any(map(is_ordinary, message.terms[found.first : found.last]))
    is_proper = is_proper or found.text in listed("commands", "kin")
    is_long = found.last - found.first > _LONGEST_NOUN_PHRASE and not slot.is_list
    if is_long or not (is_proper or _is_nominal(coverage, found.last - 1)):
        return False
    if not listed("commands", "relative").isdisjoint(message.words[found.first : found.last]):
        return False
    if _follows_label(coverage, option) and phrase.nouns << 1 >> found.first & 1:
        return is_proper or not profile.undoes
    if is_modifier:
        return not profile.undoes and slot.role != "id"
    return _stands_alone(coverage, phrase, option, is_proper=is_proper)


def _stands_alone(coverage: Coverage, phrase: _Phrase, option: Option, *, is_proper: bool) -> bool:
    """Whether words with no label are a value. "The late fee" is no name, though "milk" may be."""
    profile, slot = coverage.view.profile, option.slot
    is_definite = phrase.determiner in listed("pointing", "definite")
    is_one_end = slot.end and option.cue > 0 and slot.words[1:]  # to_account
    if slot.role in ("person", "id", "name") and not is_one_end:
        if slot.role == "person" and phrase.determiner == "the":  # "to the team"
            is_group = "group" in profile.lexicon.noun_classes(option.candidate.text)
            return is_group and "acting.send" in profile.deeds and phrase.preposition == "to"
        is_placed = not profile.undoes or coverage.relevance.is_spoken  # "take milk off the list"
        return not is_definite and (is_proper or (slot.role != "person" and is_placed))
    if phrase.preposition == "for" and len(phrase.arguments) == 1:
        return option.cue > 0
    is_object = not phrase.preposition
    return (option.cue > 0 or slot.required) and not (is_object and is_definite and profile.undoes)


def _is_nominal(coverage: Coverage, at: int) -> bool:
    return is_nominal(coverage.view.message.words[at], coverage.view.profile.lexicon)


def _free_text(coverage: Coverage, phrase: _Phrase, option: Option) -> bool:
    """Text must be brought in as such, and hold no clause that may be meant for the agent."""
    message, found = coverage.view.message, option.candidate
    inner = (c for c in message.clauses if found.first < c.start < found.last)
    if not all(
        c.force in ("report", "fragment", "reason", "thanks")
        and not (c.corrects or c.opens_sentence or message.words[c.start] == "but")
        for c in inner
    ):
        return False
    is_led = _is_after(coverage, found.first, *leads_of("roles", option.slot.role))
    if is_led or is_dictated(coverage.view, option) or _follows_label(coverage, option):
        return True
    tokens = message.tokens[found.first : found.last]
    is_title = all(token.text[0].isupper() for token in tokens) and not message.text.isupper()
    is_noun = all(token.term for token in tokens) and _is_nominal(coverage, found.last - 1)
    return not phrase.determiner and (is_title or is_noun)


_BY_KIND: dict[str, Callable[[Coverage, _Phrase, Option], bool]] = {
    "number": _number,
    "phrase": _plain_words,
    "text": _free_text,
    "ordinal": lambda coverage, _, option: _follows_label(coverage, option) or option.cue > 0,
}


# The command as a whole


def _other_object(coverage: Coverage, phrases: list[_Phrase]) -> str:
    """ "Cancel booking 7" does not cancel its insurance, nor "cancel its refund" the booking."""
    message, profile = coverage.view.message, coverage.view.profile
    objects = next((p.nouns for p in phrases if not (p.preposition or p.is_empty)), 0)
    if not objects & ~profile.echoes(message.words) or coverage.view.taught:
        return ""
    named = [at for at in members(objects) if message.words[at] not in listed("commands", "links")]
    head = message.senses[max(named)].keys() if named else profile.named
    if not profile.named.union(profile.subject).isdisjoint(head):
        return ""
    if any(
        o.cue > 0 and o.slot.counts and objects >> o.candidate.last & 1 for o in coverage.chosen
    ):
        return ""  # "print 3 copies"
    unsaid = profile.topics.keys() - profile.verbs - {t for s in message.senses for t in s}
    is_label = not profile.own_words.isdisjoint(head)
    unsaid -= {t for o in coverage.chosen if o.candidate.kind == "choice" for t in o.slot.terms}
    verb = message.terms[coverage.relevance.trigger]
    is_general = profile.undoes or verb in listed_terms("names", "vague_verbs")
    if is_label and not (unsaid and is_general):
        return ""
    return f"it may not be for {message.quote(objects)}"


def _other_means(coverage: Coverage, phrases: list[_Phrase]) -> str:
    """ "In cash" is akin to "pay", and yet says how to pay, which the call cannot."""
    message, profile = coverage.view.message, coverage.view.profile
    adjuncts = sum(p.nouns for p in phrases if p.preposition and not p.arguments)
    for at in members(adjuncts & ~coverage.view.taught):
        shared = message.senses[at].keys() & coverage.vocabulary
        if shared and message.terms[at] not in shared and shared <= {*profile.verbs}:
            return f"it has no use for {message.quote(1 << at)}"
    return ""


def _old_value(coverage: Coverage, phrases: list[_Phrase]) -> str:
    """In "move my visit on Monday", the day may be the one to move it from."""
    message = coverage.view.message
    verb = message.words[coverage.relevance.trigger]
    is_change = verb in listed("commands", "changing") or "acting.move" in verb_classes(verb)
    if not is_change or ":" in message.text:
        return ""
    if any(phrase.preposition in ("to", "into", "for") and phrase.arguments for phrase in phrases):
        return ""
    values = (o for o in coverage.chosen if o.candidate.kind in ("moment", "email", "choice"))
    values = (o for o in values if o.slot.type != "boolean")
    return next((f'"{o.candidate.text}" may be the old {o.slot.name}' for o in values), "")
