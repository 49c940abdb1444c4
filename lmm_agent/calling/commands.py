"""The forms in which a clause plainly commands one tool. Only these run an action unasked.

A command is a verb with its objects, a wish for a thing, or a setting with its new value. Each of
its words is a value, a word of the tool or one that only joins those.
"""

from __future__ import annotations

from functools import cache

from lmm_agent.calling.candidates import union
from lmm_agent.calling.english import listed, listed_phrases, listed_terms
from lmm_agent.calling.fit import Account, harmless
from lmm_agent.calling.scene import Scene
from lmm_agent.calling.wording import Wording
from lmm_agent.language import wordlists
from lmm_agent.language.inflection import is_verb_form
from lmm_agent.language.terms import split_words
from lmm_agent.semantics.frames import act_words, phrase_end
from lmm_agent.semantics.messages import Clause, members, span


def stray_words(account: Account) -> int:
    """The words of the request that have no place in a command: "deploy to staging [done]"."""
    scene, wording = account.scene, account.scene.wording
    own = wording.clause(account.aim.trigger)
    clauses = sum(c.mask for c in wording.clauses if c is own or (c.is_request and c.continues))
    spent = union((*(o.candidate for o in account.chosen), *account.ignored_values))
    free = clauses & ~(spent | wording.polite | wording.quoted | scene.taught | scene.aside)
    why = harmless(account, is_final=True)
    return sum(1 << at for at in members(free) if not _has_place(account, at, why, own))


def _has_place(account: Account, at: int, why: int, clause: Clause) -> bool:
    wording, profile = account.scene.wording, account.scene.profile
    word = wording.words[at]
    if word in _joining_words():
        return True
    if at > clause.at and is_verb_form(word, past=True) and word not in act_words("participles"):
        described = (token.word for token in split_words(profile.tool.description))
        return word in described or _is_attribute(wording, at, clause)
    is_meant = bool((account.content | why) >> at & 1)  # other rules weigh what these mean
    return is_meant or not profile.vocabulary.isdisjoint(wording.senses[at])


@cache
def _joining_words() -> frozenset[str]:
    return listed("commands", "joining") | listed("links", "articles")


def _is_attribute(wording: Wording, at: int, clause: Clause) -> bool:
    """Whether a participle stands before its noun, as in "the saved card"."""
    following = "".join(wording.words[at + 1 : min(at + 2, clause.end)])
    is_noun = bool(wording.content >> at & 2) and following not in listed("commands", "verdicts")
    return bool(following) and (is_noun or clause.is_asked)


def is_setting(account: Account) -> bool:
    """Whether verbless words give a thing and then its value: "timer 5 min", not "6 workers"."""
    wording = account.scene.wording
    last = max((option.candidate.last for option in account.chosen), default=0)
    has_unit = any(option.candidate.unit for option in account.chosen)
    is_switch = not wordlists.grammar("requests")["particles"].keys().isdisjoint(wording.words)
    has_level = any(o.candidate.kind not in ("code", "name") for o in account.chosen)
    is_plain = (has_level and last > account.aim.trigger) or has_unit or is_switch
    is_remark = not listed("commands", "remarking").isdisjoint(wording.words)
    return (is_plain and not is_remark) or "please" in wording.words


def hedged_number(account: Account) -> str:
    """A bound or a guess, as in "up to 500". But a level may be turned "up to" 21."""
    wording = account.scene.wording
    is_setter = "acting.change" in account.scene.profile.deeds
    hedges = listed_phrases("commands", "hedges")
    for option in (o for o in account.chosen if o.slot.is_numeric and o.slot.role != "id"):
        first = option.candidate.first
        for at in range(max(first - 2, account.aim.trigger + 1), first):
            is_turned = is_setter and wording.words[at] == "up"
            if phrase_end(wording.words, at, hedges) == first and not is_turned:
                return wording.written(at, option.candidate.last)
    return ""


def labelling_number(account: Account) -> str:
    """A number that may name the thing before it, and be no sum: "deposit check 4411"."""
    wording, profile = account.scene.wording, account.scene.profile
    if not profile.deeds.isdisjoint(("acting.change", "acting.start")):
        return ""
    for option in account.chosen:
        found, noun = option.candidate, option.candidate.first - 1
        is_bare = found.text.isdigit() and noun > account.aim.trigger
        is_sum = not option.slot.terms.isdisjoint(listed_terms("measures", "money") | {"amount"})
        if is_bare and is_sum and wording.terms[noun] in profile.named - option.slot.terms:
            return found.text
    return ""


def own_words(scene: Scene) -> int:
    """The words for a result that are the tool's own: "task 3 done" may ask for complete_task."""
    wording, results = scene.wording, listed("commands", "results")
    found = (at for at, word in enumerate(wording.words) if word in results)
    known = scene.profile.named | scene.profile.summary
    return sum(1 << at for at in found if not known.isdisjoint(wording.senses[at]))


def is_statement(wording: Wording, clause: Clause, spent: int) -> bool:
    """Whether what opens like a command is the subject of a later verb: "clear cache did nothing".

    Words that are ``spent`` on a value, such as a message, may hold any verb.
    """
    if clause.is_asked or clause.force not in ("order", "fragment") or clause.continues:
        return False
    if wording.words[clause.at + 1 : clause.at + 2] == ("of",):  # "transfer of $40"
        return clause.force == "order" and not spent >> clause.at & 2
    is_marking = not listed("commands", "marking").isdisjoint(wording.words[clause.at :][:1])
    for at in members(span(clause.at + 1, clause.end) & ~spent & ~wording.quoted):
        word = wording.words[at]
        if word in _other_subjects() or wording.polite >> at & 1:
            return False
        if at == clause.end - 1 and _is_result(word, clause):
            return not is_marking and wording.words[at - 1] not in ("as", "to")
        is_outcome = word in act_words("outcomes") and not _is_attribute(wording, at, clause)
        if at > clause.at + 1 and (is_outcome or word in listed("commands", "predicates")):
            return not spent >> at & 2  # "is" may lead to a value
    return False


def _is_result(word: str, clause: Clause) -> bool:
    """ "I want it cancelled" is a wish, but with no frame "order 7 cancelled" is news."""
    is_participle = is_verb_form(word, past=True) and word not in act_words("participles")
    return word in listed("commands", "results") or (is_participle and clause.force == "fragment")


@cache
def _other_subjects() -> frozenset[str]:
    return act_words("subjects") | act_words("determiners") | act_words("embedding") - {"to"}


def is_only_mentioned(wording: Wording, clause: Clause, deeds: int) -> bool:
    """Whether the words for a deed lie in a clause that is talked of: "ask Dana to close it"."""
    first = next(members(deeds & clause.mask), clause.at)
    before = wording.words[clause.at : first]
    if not listed("commands", "mentioning").isdisjoint(before):
        return True
    if wording.words[clause.start : clause.at] == ("let",) and before:  # "let Dana close it"
        return not wording.is_verb(clause.at)
    is_for_another = not {"me", "us", "you"} & {*before[1:2]} and len(before) > 1
    return is_for_another and before[0] in listed("commands", "delegating")
