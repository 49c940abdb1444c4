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

from lmm_agent.calling.candidates import union
from lmm_agent.calling.cues import is_outgoing
from lmm_agent.calling.english import (
    denying_words,
    leads_of,
    listed,
    listed_phrases,
    listed_terms,
    verb_classes,
)
from lmm_agent.calling.fit import Account
from lmm_agent.calling.options import Option, is_dictated
from lmm_agent.calling.reading import IN_PLACE
from lmm_agent.language import wordlists
from lmm_agent.language.courtesy import courtesies
from lmm_agent.language.inflection import is_verb_form
from lmm_agent.language.spelling import is_ordinary
from lmm_agent.language.terms import split_words
from lmm_agent.language.units import dimension_of
from lmm_agent.semantics.frames import act_words, phrase_end
from lmm_agent.semantics.messages import Clause, members, span

_MARKS = re.compile(r"""[\s,.!?:;'"‘’“”`$€£¥#@%&=°/~+\-–—]*""")
_LONGEST_NOUN_PHRASE = 4  # words
_MOSTLY = 0.6  # of the uses of a word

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


def departure(account: Account, condition: Clause | None) -> str:
    """Where a message departs from a plain command, or "". Its ``condition`` is checked apart."""
    wording = account.scene.wording
    spent = union(option.candidate for option in account.chosen) | account.scene.taught
    own, command = wording.clause(account.aim.trigger), 0
    for clause in wording.clauses:
        if clause is own or _goes_on(account, clause, own, spent):
            if not _has_plain_frame(account, clause, spent):
                return f'"{wording.written(clause.start, clause.end)}" may not be an order'
            command |= clause.mask
        elif clause is not condition and not _is_beside(account, clause, own):
            return f'"{wording.written(clause.start, clause.end)}" may bear on it'
    if mark := _strange_mark(account, spent):
        return f'"{mark}" may bear on it'
    phrases, stray = _parse(account, command)
    if stray:
        return f"it has no use for {wording.quote(stray)}"
    for phrase in phrases:
        for option in phrase.arguments:
            if not (option.doubt or _is_certain(account, phrase, option)):
                return f'"{option.candidate.text}" may not be the {option.slot.name}'
    return _other_object(account, phrases) or _old_value(account, phrases)


# Clauses


def _goes_on(account: Account, clause: Clause, own: Clause, spent: int) -> bool:
    """Whether another clause is more of the command: a value, or the label before one."""
    if clause.start < own.start:
        return clause.force == "fragment" and bool(spent & clause.mask) and not own.opens_sentence
    if spent >> clause.start & 1 or ":" in account.scene.wording.gaps[clause.end]:
        return True
    return not clause.corrects and bool(spent & clause.mask) and clause.force != "condition"


def _has_plain_frame(account: Account, clause: Clause, spent: int) -> bool:
    """ "Could you" and "I'd like to" ask for it now. "I have to" and "I need to?" may not."""
    wording = account.scene.wording
    frame = members(span(clause.start, clause.at) & ~spent)
    if not all(wording.words[at] in _framing_words() for at in frame):
        return False
    return not (clause.force == "wish" and "?" in wording.gaps[clause.end])


@cache
def _framing_words() -> frozenset[str]:
    polite = courtesies("greetings", "softeners", "requests", "thanks")
    return listed("commands", "frames").union(t.word for p in polite for t in split_words(p))


def _is_beside(account: Account, clause: Clause, own: Clause) -> bool:
    """Whether a clause leaves the command as it is: a courtesy, a reason or a piece of news."""
    scene, wording = account.scene, account.scene.wording
    said, is_later = clause.mask & ~wording.polite, clause.start > own.start
    if not said or (clause.corrects and is_later):
        return not (clause.corrects and is_later)
    words = wording.words[clause.at : clause.end]
    is_past = any(is_verb_form(word, past=True) or word in ("was", "were") for word in words)
    telling = ("number", "code", "quoted", *(() if is_past else ("moment",)))
    if any(found.mask & said for found in scene.candidates if found.kind in telling):
        return False
    if not (listed("commands", "restricting") | act_words("reporting")).isdisjoint(words):
        return False
    if any(not wording.senses[at].keys().isdisjoint(scene.profile.verbs) for at in members(said)):
        return False
    if clause.force != "report":
        return clause.force == "reason"
    is_polite = own.is_asked or "please" in wording.words[own.start : own.end + 1]
    if not is_later:
        return is_polite or (is_past and not scene.profile.undoes)
    is_turn = wording.words[clause.start] in act_words("joints") or denying_words() & {*words}
    return is_polite and is_past and not is_turn


def _strange_mark(account: Account, spent: int) -> str:
    """An emoji, or the ">" of a quoted line."""
    wording = account.scene.wording
    inside = spent | spent << 1 | wording.quoted | wording.quoted << 1
    for at, gap in enumerate(wording.gaps):
        is_within = inside >> at & 1 and (at < len(wording.words) or gap.isascii())
        if gap != " " and not is_within and not _MARKS.fullmatch(gap):
            return gap.strip()
    return ""


# Words


def _parse(account: Account, command: int) -> tuple[list[_Phrase], int]:
    """The phrases of the command, and the words that have no place in one."""
    wording = account.scene.wording
    phrases, stray, opener = [_Phrase()], 0, 0
    for at, tag in _tags(account, command):
        word, last = wording.words[at], phrases[-1]
        if tag == "preposition":
            phrases.append(_Phrase(word))
        elif tag == "determiner":
            phrases += [] if last.is_empty else [_Phrase()]
            phrases[-1].determiner = word
        elif tag == "noun":
            last.nouns |= 1 << at
        elif tag == "argument":
            _add_arguments(account, phrases, at)
        is_dangling = tag == "preposition" or (tag == "pronoun" and last.preposition)
        stray |= (tag == "stray") << at | opener * bool(is_dangling)
        opener = 1 << at if tag in ("preposition", "determiner") else 0
    return phrases, (stray | opener) & ~account.scene.taught


def _tags(account: Account, command: int) -> Iterator[tuple[int, _Tag]]:
    """What each word is in the command. The verb, links and the rest of a value are left out."""
    scene, wording = account.scene, account.scene.wording
    starts = {option.candidate.first: option for option in account.chosen}
    spent = union(option.candidate for option in account.chosen) | wording.quoted
    nouns = _nouns(account) | scene.taught
    for at in members(command & ~_idle(account, spent)):
        word = wording.words[at]
        is_verb = at == account.aim.trigger and account.aim.verb == "agrees"
        is_said = spent >> at & 1 or (is_verb and at == wording.clause(at).at)
        if at in starts:
            yield at, "argument"
        elif is_said or _goes_with_verb(account, at) or _brings_in(word, starts.get(at + 1)):
            continue
        elif word in _prepositions() and wording.gaps[at + 1] != "-":
            yield at, "preposition"
        elif word in listed("commands", "determiners") and not _is_pronoun(account, at):
            yield at, "determiner"
        elif nouns >> at & 1:
            yield at, "noun"
        elif word not in listed("commands", "links") or word == "that":
            yield at, "pronoun" if word in listed("commands", "pronouns") else "stray"


def _add_arguments(account: Account, phrases: list[_Phrase], at: int) -> None:
    """A time, and an "on" or "off", are no part of the phrase before them."""
    options, last = [o for o in account.chosen if o.candidate.first == at], phrases[-1]
    kind = options[0].candidate.kind
    is_switch = kind == "choice" and _is_particle(account.scene.wording.words[at])
    if is_switch or (last.arguments and kind == "moment"):
        phrases.append(_Phrase(last.preposition * _is_listed(account, at)))
    phrases[-1].arguments += [] if is_switch else options


def _brings_in(word: str, option: Option | None) -> bool:
    """As "saying" and "because" bring in a text."""
    is_lead = option is not None and word in leads_of("roles", option.slot.role)
    return is_lead and word not in _prepositions()


def _idle(account: Account, spent: int) -> int:
    """The courtesies, and such words as "now"."""
    wording, phrases = account.scene.wording, listed_phrases("commands", "idle")
    idle = wording.polite | union(c for c in account.scene.candidates if c.kind == "aside")
    for at, word in enumerate(wording.words):
        if word in phrases:
            idle |= span(at, phrase_end(wording.words, at, phrases))
    return (idle | _purpose(account, spent)) & ~spent


def _purpose(account: Account, spent: int) -> int:
    """A closing "for lunch" limits no payment or purchase that has all of its arguments."""
    wording, profile = account.scene.wording, account.scene.profile
    last, is_whole = len(wording.words) - 1, len(account.chosen) >= len(profile.slots)
    if not (is_whole and _is_after(account, last, "for")) or spent >> last & 1:
        return 0
    is_common = wording.tokens[last].text.islower() and _is_nominal(account, last)
    is_spending = not profile.deeds.isdisjoint(listed("commands", "spending"))
    return 3 << (last - 1) if is_common and is_spending else 0


def _nouns(account: Account) -> int:
    """The words that speak of the tool. A choice that the call does not make is none of them."""
    scene, wording, profile = account.scene, account.scene.wording, account.scene.profile
    old = union(c for c in scene.candidates if is_outgoing(scene, c))
    choices = {name.lower() for slot in profile.slots if not slot.is_open for name in slot.choices}
    nouns = 0
    for at, word in enumerate(wording.words):
        if wording.terms[at] in profile.own_words or word in profile.name_words:
            is_event = word.endswith("ed") and word not in profile.summary_words
            is_event = is_event and wording.gaps[at] != "-"
            nouns |= (not is_event) << at
        elif wording.content >> at & 1:
            is_other = word in choices and not _is_after(account, at, "from")
            nouns |= (account.explained >> at & 1 and not is_other) << at
        elif "-" in wording.gaps[at] + wording.gaps[at + 1] or word == "done":  # "to-do"
            nouns |= (word in profile.summary_words) << at
        elif word not in wordlists.function_words():
            nouns |= (not wording.senses[at].keys().isdisjoint(account.vocabulary)) << at
    return nouns | old


def _is_listed(account: Account, at: int) -> bool:
    return _is_after(account, at, "and") or "," in account.scene.wording.gaps[at]


def _is_before(account: Account, end: int, word: str) -> bool:
    return account.scene.wording.words[end : end + 1] == (word,)


def _is_after(account: Account, at: int, *words: str) -> bool:
    return bool(at) and account.scene.wording.words[at - 1] in words


def _is_pronoun(account: Account, at: int) -> bool:
    wording = account.scene.wording
    return wording.words[at] in listed("commands", "pronouns") and not (
        wording.is_joined(at + 1) and wording.terms[at + 1] and not wording.polite >> at & 2
    )


def _is_particle(word: str) -> bool:
    return word in listed("links", "particles") or word in ("on", "in")


def _goes_with_verb(account: Account, at: int) -> bool:
    """As in "check out", "take it off" and "turn it up to 21", but not in "pay up to 21"."""
    wording, profile = account.scene.wording, account.scene.profile
    word, verb = wording.words[at], account.aim.trigger
    if not _is_particle(word):
        return False
    if word == profile.particle or not wording.senses[at].keys().isdisjoint(profile.aims):
        return True
    if word in ("up", "down") and wording.words[at + 1 : at + 2] == ("to",):
        return "acting.change" in profile.deeds
    if word in profile.summary_words and word not in _prepositions():
        return True
    has_no_object = not _prepositions().isdisjoint(wording.words[at + 1 : at + 2])
    is_booking = word == "in" and has_no_object and "acting.book" in profile.deeds  # "book Bo in"
    return (word == "up" or is_booking) and at <= verb + 2 and not profile.particle


@cache
def _prepositions() -> frozenset[str]:
    return listed("prepositions", "general").union(
        *(listed("prepositions", name) for name in ("source", "target", "topic", "agent"))
    )


# Arguments


def _is_certain(account: Account, phrase: _Phrase, option: Option) -> bool:
    found = option.candidate
    if account.scene.taught and option.score >= IN_PLACE:
        return True
    if found.kind in ("unit", "currency"):
        return True
    if not (phrase.preposition in _leads(account, option) or _follows_label(account, option)):
        return False
    is_shouted = found.kind == "name" and account.scene.wording.text.isupper()
    rule = _BY_KIND.get("phrase" if is_shouted else found.kind)
    return rule is None or rule(account, phrase, option)


def _leads(account: Account, option: Option) -> set[str]:
    """The prepositions that can bring in this value, and "" if it needs none."""
    profile, slot, found = account.scene.profile, option.slot, option.candidate
    leads = {"", *leads_of("roles", slot.role)}
    if found.kind == "moment":
        leads |= listed("prepositions", "moment")
    elif slot.is_numeric and slot.role != "id":
        leads |= _leads_of_amount(account, option)
    else:
        leads |= listed("prepositions", "general")
    if slot.end:
        leads |= listed("prepositions", slot.end)
    if "acting.change" in profile.deeds or "acting.move" in profile.deeds:
        leads.add("to")
    if not slot.end and found.kind != "moment":
        leads |= {"from", "by", "about"} & profile.summary_words
    return leads


def _leads_of_amount(account: Account, option: Option) -> set[str]:
    profile, found = account.scene.profile, option.candidate
    leads = {*listed("prepositions", "amount")}
    is_time = found.kind == "duration" or dimension_of(found.unit) == "time"
    if found.unit or "acting.change" in profile.deeds:
        leads |= set() if is_time else {"at"}
    if is_time and not listed_terms("time", "recording").isdisjoint(profile.verbs):
        leads.add("in")  # "log 5 km in 28 minutes", but not "mute it in 2 hours"
    is_size = _is_after(account, found.first, "by") and account.scene.solid << 2 >> found.first & 1
    if option.slot.counts and "between" in profile.summary_words:
        leads.add("between")
    is_step = not listed_terms("names", "steppers").isdisjoint(profile.verbs)
    leads |= {"by"} if is_size or is_step else set()
    is_level = not (is_step or "by" in profile.summary_words or profile.deeds)  # "resize to"
    return leads | {"to"} if is_level or "acting.start" in profile.deeds else leads


def _follows_label(account: Account, option: Option) -> bool:
    """ "In zone 3" is as good as "zone 3". "From order 3" still needs a place for "from"."""
    wording, at = account.scene.wording, option.candidate.first - 1
    while at > 0 and wording.words[at] in listed("commands", "links") | {"of"}:
        at -= 1
    labels = option.slot.terms
    if option.slot.words in (("id",), ("number",), ("name",)):
        labels |= account.scene.profile.named.difference(account.scene.profile.verbs)
    if at < 0 or wording.senses[at].keys().isdisjoint(labels):
        return False
    before = (w for w in reversed(wording.words[:at]) if w in _prepositions())
    return next(before, "in") in listed("prepositions", "general")


def _number(account: Account, phrase: _Phrase, option: Option) -> bool:
    """A bare number needs a word that says what it is, unless it can be only one thing."""
    scene, wording, found = account.scene, account.scene.wording, option.candidate
    if found.unit or option.slot.is_list or not found.text[-1].isalnum():
        return True
    if _follows_label(account, option) or wording.gaps[found.first].endswith("#"):
        return True
    is_counting = phrase.nouns >> found.last & 1 and option.cue > 0  # "6 people"
    if is_counting or (option.slot.counts and _is_before(account, found.last, "ways")):
        return option.slot.role != "id"
    is_setter = not scene.profile.deeds.isdisjoint(("acting.change", "acting.start"))
    if option.slot.role != "id" and phrase.nouns >> (found.first - 1 if found.first else 0) & 1:
        return is_setter or option.cue >= 1  # "deposit cheque 2207" may give no sum
    rivals = (s for s in scene.profile.slots if s.is_numeric or s.role == "id")
    taken = {o.slot for o in account.chosen if o.cue > 0 or o.candidate.unit or o is option}
    is_alone = all(slot in taken for slot in rivals) or wording.words[found.first] in ("a", "an")
    is_pair = "by" in wording.words[found.first - 1 : found.last + 1] or "x" in wording.text
    return is_alone or is_pair or (option.cue > 0 and option.slot.role != "id")


def _plain_words(account: Account, phrase: _Phrase, option: Option) -> bool:
    """Ordinary words are a value after a label, before the tool's noun, or as a plain object."""
    wording, profile = account.scene.wording, account.scene.profile
    found, slot = option.candidate, option.slot
    is_modifier = bool(phrase.nouns >> found.last & 1)  # "the kitchen lights"
    is_known = found.kinds & slot.terms or (found.kinds and is_modifier)
    if is_known or _is_after(account, found.first, *leads_of("roles", "name")):
        return True
    is_proper = not any(map(is_ordinary, wording.terms[found.first : found.last]))
    is_proper = is_proper or found.text in listed("commands", "kin")
    is_long = found.last - found.first > _LONGEST_NOUN_PHRASE and not slot.is_list
    if is_long or not (is_proper or _is_nominal(account, found.last - 1)):
        return False
    if not listed("commands", "relative").isdisjoint(wording.words[found.first : found.last]):
        return False
    if _follows_label(account, option) and phrase.nouns << 1 >> found.first & 1:
        return is_proper or not profile.undoes
    if is_modifier:
        return not profile.undoes and slot.role != "id"
    return _stands_alone(account, phrase, option, is_proper=is_proper)


def _stands_alone(account: Account, phrase: _Phrase, option: Option, *, is_proper: bool) -> bool:
    """Whether words with no label are a value. "The late fee" is no name, though "milk" may be."""
    profile, slot = account.scene.profile, option.slot
    is_definite = phrase.determiner in listed("pointing", "definite")
    is_one_end = slot.end and option.cue > 0 and slot.words[1:]  # to_account
    if slot.role in ("person", "id", "name") and not is_one_end:
        if slot.role == "person" and phrase.determiner == "the":  # "to the team"
            is_group = "group" in profile.lexicon.noun_classes(option.candidate.text)
            return is_group and "acting.send" in profile.deeds and phrase.preposition == "to"
        is_placed = not profile.undoes or account.aim.is_spoken  # "take milk off the list"
        return not is_definite and (is_proper or (slot.role != "person" and is_placed))
    if phrase.preposition == "for" and len(phrase.arguments) == 1:
        return option.cue > 0
    is_object = not phrase.preposition
    return (option.cue > 0 or slot.required) and not (is_object and is_definite and profile.undoes)


def _is_nominal(account: Account, at: int) -> bool:
    """Whether a word can name a thing. "Late", "unused" and "broken" only describe one."""
    word, lexicon = account.scene.wording.words[at], account.scene.profile.lexicon
    if word in listed("commands", "positions") or not (classes := lexicon.word_classes(word)):
        return True
    is_describing = classes.get("adjective", 0) + classes.get("adverb", 0) > _MOSTLY
    is_noun = "noun" in classes or word.endswith("ing")
    return is_noun and not is_describing and not is_verb_form(word, past=True)


def _free_text(account: Account, phrase: _Phrase, option: Option) -> bool:
    """Text must be brought in as such, and hold no clause that may be meant for the agent."""
    wording, found = account.scene.wording, option.candidate
    inner = (c for c in wording.clauses if found.first < c.start < found.last)
    if not all(
        c.force in ("report", "fragment", "reason", "thanks")
        and not (c.corrects or c.opens_sentence or wording.words[c.start] == "but")
        for c in inner
    ):
        return False
    if is_dictated(account.scene, option):
        return True
    is_described = wording.words[found.first] in listed("pointing", "definite")
    return option.cue > 0 or not (is_described or phrase.determiner)


_BY_KIND: dict[str, Callable[[Account, _Phrase, Option], bool]] = {
    "number": _number,
    "phrase": _plain_words,
    "text": _free_text,
    "ordinal": lambda account, _, option: _follows_label(account, option) or option.cue > 0,
}


# The command as a whole


def _other_object(account: Account, phrases: list[_Phrase]) -> str:
    """ "Cancel booking 7" does not cancel its insurance, nor "cancel its refund" the booking."""
    wording, profile = account.scene.wording, account.scene.profile
    objects = next((p.nouns for p in phrases if not (p.preposition or p.is_empty)), 0)
    if not objects or account.scene.taught:
        return ""
    named = [at for at in members(objects) if wording.words[at] not in listed("commands", "links")]
    head = wording.senses[max(named, default=objects.bit_length() - 1)].keys()
    if not head.isdisjoint(profile.named | profile.subject):
        return ""
    if any(o.cue > 0 and o.slot.counts and objects >> o.candidate.last & 1 for o in account.chosen):
        return ""  # "print 3 copies"
    unsaid = profile.topics.keys() - profile.verbs - {t for s in wording.senses for t in s}
    is_label = not head.isdisjoint(profile.own_words)
    verb = wording.terms[account.aim.trigger]
    is_general = profile.undoes or verb in listed_terms("names", "vague_verbs")
    if is_label and not (unsaid and is_general):
        return ""
    return f"it may not be for {wording.quote(objects)}"


def _old_value(account: Account, phrases: list[_Phrase]) -> str:
    """In "move my visit on Monday", the day may be the one to move it from."""
    wording = account.scene.wording
    verb = wording.words[account.aim.trigger]
    is_change = verb in listed("commands", "changing") or "acting.move" in verb_classes(verb)
    if not is_change or ":" in wording.text:
        return ""
    if any(phrase.preposition in ("to", "into", "for") and phrase.arguments for phrase in phrases):
        return ""
    values = (o for o in account.chosen if o.candidate.kind in ("moment", "email", "choice"))
    return next((f'"{o.candidate.text}" may be the old {o.slot.name}' for o in values), "")
