"""Whether a message may want a tool that it does not name outright.

A wish, a complaint or a new value can imply a request. Thanks, a supposition, a question about a
deed or a report that it was done cannot, and nor can an order for the opposite.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from lmm_agent.calling.candidates import is_owner, union
from lmm_agent.calling.catalogue import Catalogue
from lmm_agent.calling.coverage import exclusion, shortfall
from lmm_agent.calling.english import (
    SYNONYM,
    denying_words,
    listed,
    listed_phrases,
    listed_terms,
    verb_classes,
)
from lmm_agent.calling.licence import (
    SUPPOSED,
    is_about_a_deed,
    is_retracted,
    is_statement,
    own_words,
)
from lmm_agent.calling.profile import Profile
from lmm_agent.calling.reading import Reading
from lmm_agent.calling.references import names_a_thing
from lmm_agent.calling.wording import Wording
from lmm_agent.language import wordlists
from lmm_agent.language.inflection import is_verb_form
from lmm_agent.language.negation import negations
from lmm_agent.semantics.frames import phrase_end
from lmm_agent.semantics.messages import Clause, members, runs, span

_Signs = Mapping[int, Mapping[str, float]]
_NEW_VALUES = ("email", "code", "address", "url")
_TELLING_KINDS = ("email", "address", "url", "moment", "choice")


def may_want(reading: Reading, signs: _Signs, catalogue: Catalogue) -> bool:
    """Whether the acts of the message leave room for this reading."""
    scene = reading.account.scene
    wording, profile = scene.wording, scene.profile
    used = union(option.candidate for option in reading.account.chosen)
    if is_retracted(wording, wording.quoted | span(0, reading.account.aim.trigger)):
        return False
    if not profile.acts:
        return reading.objection in ("", SUPPOSED) and any(
            _seeks(wording, clause, profile, catalogue) for clause in wording.clauses
        )
    named = sum(1 << at for at, meanings in signs.items() if _is_its_deed(meanings, profile))
    requests = [c for c in wording.clauses if _is_request(wording, c) and c.at < c.end]
    texts = union(o.candidate for o in reading.account.chosen if o.candidate.kind == "text")
    requests = [
        c
        for c in requests
        if not (
            is_statement(wording, c, texts | own_words(scene))
            or is_only_mentioned(wording, c, named)
        )
    ]
    if not any(named & clause.mask for clause in requests) and any(
        named & clause.mask and not _states_a_need(reading, clause, named, catalogue)
        for clause in wording.clauses
    ):
        return False
    if any(c.force == "condition" and c.mask & ~wording.polite for c in wording.clauses):
        return False
    if any(c.kind == "moment" for c in reading.account.ignored_values if not c.mask & scene.aside):
        return False
    if not requests or not any(wording.content & clause.mask for clause in requests):
        return any(_states_a_need(reading, clause, named, catalogue) for clause in wording.clauses)
    if any(c.continues and wording.words[c.start] == "but" for c in requests):
        return False  # "any day but Monday"
    free = sum(clause.mask for clause in requests) & ~used & ~wording.quoted & ~wording.polite
    free &= ~scene.aside
    if shortfall(scene, requests[0].at, free, is_strict=False):
        return False
    is_excluded = exclusion(scene, reading.account.chosen, free, len(wording.words))
    if is_excluded or _is_for_another_thing(reading, signs, requests):
        return False
    return any(_may_ask_for(reading, clause, signs, catalogue) for clause in requests)


def _is_for_another_thing(reading: Reading, signs: _Signs, requests: Sequence[Clause]) -> bool:
    """ "Remove Rex's collar" removes no Rex, and "add a seat to booking 7" adds no driver."""
    account, profile = reading.account, reading.profile
    wording, linked = account.scene.wording, _linked(signs, profile)
    strange = account.ignored & ~linked
    owners = (o.candidate for o in account.chosen if is_owner(wording, o.candidate))
    if any(strange >> owner.last & 1 for owner in owners):
        return True
    objects = sum(_object_of(wording, clause) for clause in requests)
    names = union(found for found in account.ignored_values if found.kind == "name") & strange
    is_for_them = names & objects and not any(map(names_a_thing, reading.missing))
    if is_for_them or ("only" in wording.words and account.ignored_values):
        return True
    is_other = account.aim.verb == "agrees" and objects and not objects & ~strange
    if is_other and not reading.missing and profile.deeds & {"undoing.cancel", "undoing.delete"}:
        return True  # "cancel the drink on order 7"
    nouns = profile.topics.keys() - profile.verbs
    keys = {term for slot in profile.slots if names_a_thing(slot) for term in slot.terms}
    if not nouns or nouns <= keys or any(not nouns.isdisjoint(m) for m in signs.values()):
        return False
    given = [option for option in account.chosen if not option.doubt]
    strange |= union(o.candidate for o in given if o.candidate.kind == "phrase")
    has_key = sum(option.slot.role == "id" for option in given) == 1
    is_typed = any(option.candidate.kind in _TELLING_KINDS for option in account.chosen)
    orders = (c for c in requests if c.force == "order" and not _is_specific(signs, c, profile))
    return bool(is_other) or (has_key and not is_typed and any(strange & c.mask for c in orders))


def _object_of(wording: Wording, clause: Clause) -> int:
    """The meaningful words that follow the verb of an order, with only an article between."""
    first, last = next(runs(wording.content & span(clause.at + 1, clause.end)), (0, 0))
    is_next = listed("links", "articles").issuperset(wording.words[clause.at + 1 : first])
    return span(first, last) if clause.force == "order" and is_next else 0


def _is_specific(signs: _Signs, clause: Clause, profile: Profile) -> bool:
    """Whether the verb alone says which tool it is, as "extend" does and "add" does not."""
    return any(
        verb in signs.get(clause.at, ()) and not verb_classes(verb) & listed("implying", "general")
        for verb in profile.verbs
    )


def _is_request(wording: Wording, clause: Clause) -> bool:
    """ "Can it come on Monday?" asks as much as "can you send it on Monday?" does."""
    if clause.force == "question":
        return wording.words[clause.at] in ("can", "could") and not clause.is_asked
    return clause.is_request


def _is_its_deed(meanings: Mapping[str, float], profile: Profile) -> bool:
    vague = listed_terms("names", "vague_verbs")
    deeds = {*profile.verbs, *(t for t in profile.topics if _is_undoing(verb_classes(t)))} - vague
    if profile.verbs and profile.verbs[0] in listed_terms("names", "inchoative"):
        deeds |= profile.topics.keys() & listed_terms("names", "events")  # start_return
    return any(meanings.get(term, 0) >= SYNONYM for term in deeds)


def _is_undoing(deeds: frozenset[str]) -> bool:
    return any(deed.startswith("undoing") for deed in deeds)


def _seeks(wording: Wording, clause: Clause, profile: Profile, catalogue: Catalogue) -> bool:
    """Whether a clause wants to be told something: a question, or a complaint that it is late."""
    if clause.force == "question":
        return not is_about_a_deed(wording, clause) and not _asks_how_to(wording, clause)
    if clause.force == "report":
        return _has_trouble(wording, clause)
    if not clause.is_request or clause.continues or clause.at >= clause.end:
        return False
    deeds = verb_classes(wording.terms[clause.at]) if wording.is_verb(clause.at) else frozenset()
    if any(deed.startswith("looking") for deed in deeds):
        term = wording.terms[clause.at]  # "return" may be another tool's deed
        return term in profile.topics or not catalogue.is_named(term)
    is_order = clause.force != "fragment" and wording.is_verb(clause.at)
    return not (is_order or deeds) or wording.terms[clause.at] in profile.verbs


def _asks_how_to(wording: Wording, clause: Clause) -> bool:
    opening = wording.words[clause.at : clause.at + 3]
    is_modal = opening[0] in ("can", "could", "should", "may") or clause.is_asked
    return is_modal or (opening[0] == "how" and not {"i", "to", "we"}.isdisjoint(opening))


def _has_trouble(wording: Wording, clause: Clause) -> bool:
    words = wording.words[clause.at : clause.end]
    words = words[:-1] if words[-1:] == ("too",) else words  # which then means "also"
    troubles = [at for at, word in enumerate(words) if word in listed("implying", "troubles")]
    if not troubles:  # "it is not working", but "it is not bad"
        is_ill = not listed("implying", "ills").isdisjoint(words)
        return not (is_ill or denying_words().isdisjoint(words))
    denials = denying_words() | {"nothing", "none"}
    return any(denials.isdisjoint(words[max(at - 2, 0) : at]) for at in troubles)


def _states_a_need(reading: Reading, clause: Clause, named: int, catalogue: Catalogue) -> bool:
    """ "My new email is ...", "I lost my card", "I no longer need it"."""
    wording, profile = reading.account.scene.wording, reading.profile
    if clause.force == "renunciation":
        return _reverses(profile) and "undoing.refund" not in profile.deeds
    words = wording.words[clause.at : clause.end]
    is_due = clause.force == "supposition" and "should" in words and "be" in words
    bygone = listed_phrases("implying", "bygone")
    is_over = any(phrase_end(words, at, bygone) > at for at in range(len(words)))
    if is_over or not (clause.force == "report" or is_due):
        return False
    is_undone = not (denying_words() | {"forgot"}).isdisjoint(words) and "you" not in words
    if is_undone and named & clause.mask and any(c.is_asked for c in wording.clauses):
        return True  # "I left without locking it. Can you do it?"
    if not listed("implying", "done").isdisjoint(words) or any(
        is_verb_form(wording.words[at]) or not is_due for at in members(named & clause.mask)
    ):
        return False
    times = union(o.candidate for o in reading.account.chosen if o.candidate.kind == "moment")
    is_ruled_out = times & clause.mask and not denying_words().isdisjoint(words)
    if is_ruled_out or _is_of_others(reading, clause):
        return False
    return is_due or _has_trouble(wording, clause) or _gives_news(reading, clause, catalogue)


def _is_of_others(reading: Reading, clause: Clause) -> bool:
    """Whether a report is about somebody else: "his card", "Tom's card", "Tom is ill"."""
    account = reading.account
    tokens = account.scene.wording.tokens[clause.at : clause.end]
    is_owned = any(token.term and token.text[-2:] in ("'s", "’s") for token in tokens)
    names = (found.first for found in account.ignored_values if found.kind == "name")
    has_pronoun = any(token.word in ("his", "her", "their") for token in tokens)
    return is_owned or has_pronoun or clause.at in names


def _gives_news(reading: Reading, clause: Clause, catalogue: Catalogue) -> bool:
    """Whether a report in the present has a value that only this tool takes, or a new one."""
    words = reading.account.scene.wording.words[clause.at : clause.end]
    if any(word in ("was", "were") or is_verb_form(word, past=True) for word in words):
        return False
    account = reading.account
    is_whole = account.chosen[1:] and not (account.ignored or reading.missing)
    is_recorded = not listed_terms("names", "reporting").isdisjoint(reading.profile.verbs)
    if is_whole and is_recorded and words[0] in ("my", "our"):
        return True  # "my gas reading is 4821"
    return any(
        option.candidate.mask & clause.mask
        and catalogue.takers(option.slot.path[-1], acts=True) == 1
        and ("new" in words or (option.candidate.kind in _NEW_VALUES and reading.profile.slots[1:]))
        for option in reading.account.chosen
    )


def _reverses(profile: Profile) -> bool:
    return profile.undoes or any(map(_is_reversal, profile.verbs))


def _is_reversal(verb: str) -> bool:
    return verb.startswith(("un", "dis", "deact")) or verb in listed_terms("names", "reversing")


def _may_ask_for(reading: Reading, clause: Clause, signs: _Signs, catalogue: Catalogue) -> bool:
    """Whether the clause's verb, and the thing that it acts on, can be the tool's."""
    wording, profile = reading.account.scene.wording, reading.profile
    term, own_words = wording.terms[clause.at], range(clause.at, clause.end)
    deeds_at = [at for at in own_words if _is_its_deed(signs.get(at, {}), profile)]
    has_deed, is_begun = bool(deeds_at), any(_is_begun(wording, clause, at) for at in deeds_at)
    if clause.continues or is_begun or _asks_the_opposite(wording, clause, profile):
        return False
    if clause.force == "fragment":
        if wording.words[clause.at] == "no" and not _reverses(profile):
            return False
        is_whole = not reading.account.ignored_words & clause.mask & ~_linked(signs, profile)
        return has_deed or (
            is_whole and not _reverses(profile) and any(at in signs for at in own_words)
        )
    meanings = signs.get(clause.at, {})
    is_own = any(meanings.get(t, 0) >= SYNONYM for t in (*profile.verbs, *profile.topics))
    deeds = verb_classes(term) if wording.is_verb(clause.at) else frozenset()
    if term in listed_terms("names", "obtaining"):
        return has_deed or not _reverses(profile)
    if deeds and not is_own:
        is_light = not listed_terms("names", "inchoative").isdisjoint(profile.verbs)
        is_rivalled = catalogue.is_named(term) and not (is_light and reading.account.aim.is_spoken)
        if is_rivalled and term not in listed_terms("names", "vague_verbs"):
            return False  # it is the verb of another tool
        is_looking = all(deed.startswith("looking") for deed in deeds)
        if is_looking or _is_undoing(deeds) != _reverses(profile):
            return False
    if not (deeds or has_deed) and _only_speaks(wording, clause, profile, meanings):
        return False
    if profile.undoes and not has_deed:
        return (
            _is_undoing(deeds)
            and "undoing.refund" not in profile.deeds
            and not _is_of_another(reading, clause, catalogue)
        )
    return not _is_of_another(reading, clause, catalogue)


def _is_begun(wording: Wording, clause: Clause, deed: int) -> bool:
    """ "Drop my dispute" and "any news on my dispute" open none."""
    if deed < clause.at + 2 or wording.words[deed - 1] not in ("my", "our", "the"):
        return False
    asking = listed_terms("names", "inchoative") | listed_terms("names", "obtaining")
    return wording.terms[clause.at] not in asking | listed_terms("names", "vague_verbs")


def _linked(signs: _Signs, profile: Profile) -> int:
    return sum(
        1 << at for at, meanings in signs.items() if not profile.vocabulary.isdisjoint(meanings)
    )


def _only_speaks(
    wording: Wording, clause: Clause, profile: Profile, meanings: Mapping[str, float]
) -> bool:
    """To "explain" or "review" a bill is not to do anything to it."""
    if not wording.is_verb(clause.at) or not profile.vocabulary.isdisjoint(meanings):
        return False
    verbs = (s for s in profile.lexicon.senses(wording.words[clause.at]) if s.word_class == "verb")
    is_talk = any(s.rank == 1 and s.category in listed("implying", "talk") for s in verbs)
    return is_talk and profile.deeds.isdisjoint(("acting.send", "acting.call"))


def _asks_the_opposite(wording: Wording, clause: Clause, profile: Profile) -> bool:
    if wording.words[clause.at] in listed("implying", "keeping") | listed("implying", "resuming"):
        return wording.is_joined(clause.at + 1) and wording.words[clause.at + 1] not in (
            "from",
            "on",
            "for",
        )
    is_ceasing = wording.words[clause.at] in negations("ceasing")  # "stop trying to delete it"
    if is_ceasing and not set(profile.verbs).isdisjoint(wording.terms[clause.at + 1 : clause.end]):
        return True
    if wordlists.grammar("requests")["particles"].get(profile.particle) in wording.words:
        return True
    return any(_is_contrary(wording.terms[clause.at], verb, profile) for verb in profile.verbs)


def _is_contrary(term: str, verb: str, profile: Profile) -> bool:
    if term in profile.verbs:
        return False
    if term in listed_terms("names", "reversing") and not _reverses(profile):
        return True
    prefixed = (verb == prefix + term or term == prefix + verb for prefix in ("un", "de", "dis"))
    return any(prefixed) or term in profile.lexicon.antonyms(verb)


def _is_of_another(reading: Reading, clause: Clause, catalogue: Catalogue) -> bool:
    """ "Cancel my refund" and "refund status" end in a noun that is another tool's."""
    wording, account = reading.account.scene.wording, reading.account
    for at in range(clause.at + 1, clause.end):
        if account.ignored_words >> at & 1 and catalogue.is_named(wording.terms[at]):
            return wording.terms[clause.at] in reading.profile.verbs
        if wording.words[at] in wordlists.function_words(word_class="prepositions"):
            break
    return False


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
