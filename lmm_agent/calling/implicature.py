"""Whether a message may want a tool that it does not name outright.

A wish, a complaint or a new value can imply a request. Thanks, a supposition, a question about a
deed or a report that it was done cannot, and nor can an order for the opposite.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from lmm_agent.calling.anaphora import names_a_thing
from lmm_agent.calling.candidates import is_owner, union
from lmm_agent.calling.hypotheses import Hypothesis
from lmm_agent.calling.message_analysis import AnalysedMessage
from lmm_agent.calling.restrictions import exclusion, shortfall
from lmm_agent.calling.slot_filling import spent_by
from lmm_agent.calling.speech_acts import (
    SUPPOSED,
    is_about_a_deed,
    is_retracted,
    is_statement,
    own_words,
)
from lmm_agent.calling.tool_index import ToolIndex
from lmm_agent.calling.tool_profile import ToolProfile
from lmm_agent.calling.vocabulary import (
    SYNONYM,
    denying_words,
    listed,
    listed_phrases,
    listed_terms,
    verb_classes,
)
from lmm_agent.language import wordlists
from lmm_agent.language.inflection import is_verb_form
from lmm_agent.language.negation import negations
from lmm_agent.semantics.messages import MessageClause, members, runs, span
from lmm_agent.semantics.preambles import act_words, phrase_end

_Signs = Mapping[int, Mapping[str, float]]
_NEW_VALUES = ("email", "code", "address", "url")
_TELLING_KINDS = ("email", "address", "url", "moment", "choice")


def may_want(hypothesis: Hypothesis, signs: _Signs, catalogue: ToolIndex) -> bool:
    """Whether the acts of the message leave room for this hypothesis."""
    view = hypothesis.coverage.view
    message, profile = view.message, view.profile
    used = spent_by(hypothesis.coverage.chosen)
    said = message.quoted | span(0, hypothesis.coverage.relevance.trigger)
    if is_retracted(message, said) or _takes_anothers_number(hypothesis, catalogue):
        return False
    if not profile.acts:
        return hypothesis.objection in ("", SUPPOSED) and any(
            _seeks(message, clause, profile, catalogue) for clause in message.clauses
        )
    named = sum(1 << at for at, meanings in signs.items() if _is_its_deed(meanings, profile))
    requests = [c for c in message.clauses if _is_request(message, c) and c.at < c.end]
    texts = union(o.candidate for o in hypothesis.coverage.chosen if o.candidate.kind == "text")
    requests = [
        c
        for c in requests
        if not (
            is_statement(message, c, texts | own_words(view))
            or is_only_mentioned(message, c, named)
        )
    ]
    if not any(named & clause.mask for clause in requests) and any(
        named & clause.mask and not _states_a_need(hypothesis, clause, named, catalogue)
        for clause in message.clauses
    ):
        return False
    is_hung = any(c.force == "condition" and c.mask & ~message.polite for c in message.clauses)
    is_other = _says_the_opposite(hypothesis) or _shares_only_a_key(hypothesis, signs, catalogue)
    if is_hung or is_other:
        return False
    if any(
        c.kind == "moment" for c in hypothesis.coverage.ignored_values if not c.mask & view.aside
    ):
        return False
    if not requests or not any(message.content & clause.mask for clause in requests):
        is_told = not requests and any(_tells_of_deed(message, c, profile) for c in message.clauses)
        return not is_told and any(
            _states_a_need(hypothesis, clause, named, catalogue) for clause in message.clauses
        )
    if any(c.continues and message.words[c.start] == "but" for c in requests):
        return False  # "any day but Monday"
    free = sum(clause.mask for clause in requests) & ~used & ~message.quoted & ~message.polite
    free &= ~view.aside
    if shortfall(view, requests[0].at, free, is_strict=False):
        return False
    is_excluded = exclusion(view, hypothesis.coverage.chosen, free, len(message.words))
    if is_excluded or _is_for_another_thing(hypothesis, signs, requests):
        return False
    return any(_may_ask_for(hypothesis, clause, signs, catalogue) for clause in requests)


def _takes_anothers_number(hypothesis: Hypothesis, catalogue: ToolIndex) -> bool:
    """ "Zone 3" is not tank 3, where other tools take a zone."""
    coverage, message = hypothesis.coverage, hypothesis.coverage.view.message
    keys = (o.candidate for o in coverage.chosen if names_a_thing(o.slot))
    numbers = (c for c in keys if c.kind == "number" and message.is_joined(c.first))
    labels = sum({1 << (c.first - 1) for c in numbers})
    return any(
        slot.words[:1] == (message.words[at],) and names_a_thing(slot)
        for at in members(labels & coverage.ignored_words)
        for index in catalogue.places(message.terms[at])
        for slot in catalogue.profiles[index].slots
    )


def _shares_only_a_key(hypothesis: Hypothesis, signs: _Signs, catalogue: ToolIndex) -> bool:
    """ "Room 7" speaks for no tool of a room, beside a word that names another of them."""
    profile, message = hypothesis.profile, hypothesis.coverage.view.message
    keys = {term for slot in profile.slots if slot.role == "id" for term in slot.terms}
    own = (profile.vocabulary | profile.deeds) - keys
    if not keys or any(not own.isdisjoint(meanings) for meanings in signs.values()):
        return False
    return any(map(catalogue.is_named, {message.terms[at] for at in signs} - keys))


def _says_the_opposite(hypothesis: Hypothesis) -> bool:
    """Whether a request has "anticlockwise" for a tool that only goes "clockwise"."""
    coverage, profile = hypothesis.coverage, hypothesis.profile
    message = coverage.view.message
    asked = sum(clause.mask for clause in message.clauses if clause.is_request)
    return any(
        profile.lexicon.antonyms(message.terms[at]) & profile.summary
        for at in members(coverage.ignored_words & asked)
    )


def _is_for_another_thing(
    hypothesis: Hypothesis, signs: _Signs, requests: Sequence[MessageClause]
) -> bool:
    """ "Remove Rex's collar" removes no Rex, and "add a seat to booking 7" adds no driver."""
    coverage, profile = hypothesis.coverage, hypothesis.profile
    message, linked = coverage.view.message, _linked(signs, profile)
    strange = coverage.ignored & ~linked
    owners = (o.candidate for o in coverage.chosen if is_owner(message, o.candidate))
    if any(strange >> owner.last & 1 for owner in owners):
        return True
    objects = sum(_object_of(message, clause) for clause in requests)
    names = union(found for found in coverage.ignored_values if found.kind == "name") & strange
    is_for_them = names & objects and not any(map(names_a_thing, hypothesis.missing))
    if is_for_them or ("only" in message.words and coverage.ignored_values):
        return True
    is_other = coverage.relevance.verb == "agrees" and objects and not objects & ~strange
    is_other = is_other and not any(map(names_a_thing, hypothesis.missing))
    if is_other and profile.deeds & {"undoing.cancel", "undoing.delete"}:
        return True  # "cancel the drink on order 7"
    nouns = profile.topics.keys() - profile.verbs
    keys = {term for slot in profile.slots if names_a_thing(slot) for term in slot.terms}
    if not nouns or nouns <= keys or any(not nouns.isdisjoint(m) for m in signs.values()):
        return False
    given = [option for option in coverage.chosen if not option.doubt]
    strange |= union(o.candidate for o in given if o.candidate.kind == "phrase")
    has_key = sum(option.slot.role == "id" for option in given) == 1
    is_typed = any(option.candidate.kind in _TELLING_KINDS for option in coverage.chosen)
    orders = (c for c in requests if c.force == "order" and not _is_specific(signs, c, profile))
    return bool(is_other) or (has_key and not is_typed and any(strange & c.mask for c in orders))


def _object_of(message: AnalysedMessage, clause: MessageClause) -> int:
    """The meaningful words that follow the verb of an order, with only an article between."""
    first, last = next(runs(message.content & span(clause.at + 1, clause.end)), (0, 0))
    is_next = listed("links", "articles").issuperset(message.words[clause.at + 1 : first])
    return span(first, last) if clause.force == "order" and is_next else 0


def _is_specific(signs: _Signs, clause: MessageClause, profile: ToolProfile) -> bool:
    """Whether the verb alone says which tool it is, as "extend" does and "add" does not."""
    return any(
        verb in signs.get(clause.at, ()) and not verb_classes(verb) & listed("implying", "general")
        for verb in profile.verbs
    )


def _tells_of_deed(message: AnalysedMessage, clause: MessageClause, profile: ToolProfile) -> bool:
    """ "I topped it up" and "I do not give consent" ask for neither, whatever went wrong."""
    verb = next(filter(None, message.terms[clause.at : clause.end]), "")
    is_own = not act_words("speakers", "wishes").isdisjoint(message.words[clause.at :][:1])
    return clause.force == "report" and is_own and verb in profile.verbs


def _is_request(message: AnalysedMessage, clause: MessageClause) -> bool:
    """ "Can it come on Monday?" asks as much as "can you send it on Monday?" does."""
    if clause.force == "question":
        return message.words[clause.at] in ("can", "could") and not clause.is_asked
    return clause.is_request


def _is_its_deed(meanings: Mapping[str, float], profile: ToolProfile) -> bool:
    vague = listed_terms("names", "vague_verbs")
    deeds = {*profile.verbs, *(t for t in profile.topics if _is_undoing(verb_classes(t)))} - vague
    if profile.verbs and profile.verbs[0] in listed_terms("names", "inchoative"):
        deeds |= profile.topics.keys() & listed_terms("names", "events")  # start_return
    return any(meanings.get(term, 0) >= SYNONYM for term in deeds)


def _is_undoing(deeds: frozenset[str]) -> bool:
    return any(deed.startswith("undoing") for deed in deeds)


def _seeks(
    message: AnalysedMessage, clause: MessageClause, profile: ToolProfile, catalogue: ToolIndex
) -> bool:
    """Whether a clause wants to be told something: a question, or a complaint that it is late."""
    if clause.force == "question":
        return not is_about_a_deed(message, clause) and not _asks_how_to(message, clause)
    if clause.force == "report":
        is_withheld = listed("implying", "troubles").isdisjoint(message.words) and any(
            other.acts and _tells_of_deed(message, clause, other) for other in catalogue.profiles
        )  # "I won't pay it" is no complaint
        return _has_trouble(message, clause) and not is_withheld
    if not clause.is_request or clause.continues or clause.at >= clause.end:
        return False
    deeds = verb_classes(message.terms[clause.at]) if message.is_verb(clause.at) else frozenset()
    if any(deed.startswith("looking") for deed in deeds):
        term = message.terms[clause.at]  # "return" may be another tool's deed
        return term in profile.topics or not catalogue.is_named(term)
    is_order = clause.force != "fragment" and message.is_verb(clause.at)
    return not (is_order or deeds) or message.terms[clause.at] in profile.verbs


def _asks_how_to(message: AnalysedMessage, clause: MessageClause) -> bool:
    opening = message.words[clause.at : clause.at + 3]
    is_modal = opening[0] in ("can", "could", "should", "may") or clause.is_asked
    return is_modal or (opening[0] == "how" and not {"i", "to", "we"}.isdisjoint(opening))


def _has_trouble(message: AnalysedMessage, clause: MessageClause) -> bool:
    words = message.words[clause.at : clause.end]
    words = words[:-1] if words[-1:] == ("too",) else words  # which then means "also"
    troubles = [at for at, word in enumerate(words) if word in listed("implying", "troubles")]
    if not troubles:  # "it is not working", but "it is not bad"
        is_ill = not listed("implying", "ills").isdisjoint(words)
        return not (is_ill or denying_words().isdisjoint(words))
    denials = denying_words() | {"nothing", "none"}
    return any(denials.isdisjoint(words[max(at - 2, 0) : at]) for at in troubles)


def _states_a_need(
    hypothesis: Hypothesis, clause: MessageClause, named: int, catalogue: ToolIndex
) -> bool:
    """ "My new email is ...", "I lost my card", "I no longer need it"."""
    message, profile = hypothesis.coverage.view.message, hypothesis.profile
    if clause.force == "renunciation":
        return _reverses(profile) and "undoing.refund" not in profile.deeds
    words = message.words[clause.at : clause.end]
    is_due = clause.force == "supposition" and "should" in words and "be" in words
    bygone = listed_phrases("implying", "bygone")
    is_over = any(phrase_end(words, at, bygone) > at for at in range(len(words)))
    if is_over or not (clause.force == "report" or is_due):
        return False
    is_undone = not (denying_words() | {"forgot"}).isdisjoint(words) and "you" not in words
    if is_undone and named & clause.mask and any(c.is_asked for c in message.clauses):
        return True  # "I left without locking it. Can you do it?"
    if not listed("implying", "done").isdisjoint(words) or any(
        is_verb_form(message.words[at]) or not is_due for at in members(named & clause.mask)
    ):
        return False
    times = union(o.candidate for o in hypothesis.coverage.chosen if o.candidate.kind == "moment")
    is_ruled_out = times & clause.mask and not denying_words().isdisjoint(words)
    if is_ruled_out or _is_of_others(hypothesis, clause):
        return False
    return is_due or _has_trouble(message, clause) or _gives_news(hypothesis, clause, catalogue)


def _is_of_others(hypothesis: Hypothesis, clause: MessageClause) -> bool:
    """Whether a report is about somebody else: "his card", "Tom's card", "Tom is ill"."""
    coverage = hypothesis.coverage
    tokens = coverage.view.message.tokens[clause.at : clause.end]
    is_owned = any(token.term and token.text[-2:] in ("'s", "’s") for token in tokens)
    names = (found.first for found in coverage.ignored_values if found.kind == "name")
    has_pronoun = any(token.word in ("his", "her", "their") for token in tokens)
    return is_owned or has_pronoun or clause.at in names


def _gives_news(hypothesis: Hypothesis, clause: MessageClause, catalogue: ToolIndex) -> bool:
    """Whether a report in the present has a value that only this tool takes, or a new one."""
    words = hypothesis.coverage.view.message.words[clause.at : clause.end]
    if any(word in ("was", "were") or is_verb_form(word, past=True) for word in words):
        return False
    coverage = hypothesis.coverage
    is_whole = coverage.chosen[1:] and not (coverage.ignored or hypothesis.missing)
    is_recorded = not listed_terms("names", "reporting").isdisjoint(hypothesis.profile.verbs)
    if is_whole and is_recorded and words[0] in ("my", "our"):
        return True  # "my gas reading is 4821"
    return any(
        option.candidate.mask & clause.mask
        and catalogue.takers(option.slot.path[-1], acts=True) == 1
        and (
            "new" in words
            or (option.candidate.kind in _NEW_VALUES and hypothesis.profile.slots[1:])
        )
        for option in hypothesis.coverage.chosen
    )


def _reverses(profile: ToolProfile) -> bool:
    return profile.undoes or any(map(_is_reversal, profile.verbs))


def _is_reversal(verb: str) -> bool:
    return verb.startswith(("un", "dis", "deact")) or verb in listed_terms("names", "reversing")


def _may_ask_for(
    hypothesis: Hypothesis, clause: MessageClause, signs: _Signs, catalogue: ToolIndex
) -> bool:
    """Whether the clause's verb, and the thing that it acts on, can be the tool's."""
    message, profile = hypothesis.coverage.view.message, hypothesis.profile
    term, own_words = message.terms[clause.at], range(clause.at, clause.end)
    deeds_at = [at for at in own_words if _is_its_deed(signs.get(at, {}), profile)]
    has_deed, is_begun = bool(deeds_at), any(_is_begun(message, clause, at) for at in deeds_at)
    if clause.continues or is_begun or _asks_the_opposite(message, clause, profile):
        return False
    if clause.force == "fragment":
        if message.words[clause.at] == "no" and not _reverses(profile):
            return False
        if any(at > clause.at and _is_third_person(message, at, profile) for at in deeds_at):
            return False  # "the tank drains slowly"
        is_whole = not hypothesis.coverage.ignored_words & clause.mask & ~_linked(signs, profile)
        return has_deed or (
            is_whole and not _reverses(profile) and any(at in signs for at in own_words)
        )
    meanings = signs.get(clause.at, {})
    is_own = any(meanings.get(t, 0) >= SYNONYM for t in (*profile.verbs, *profile.topics))
    deeds = verb_classes(term) if message.is_verb(clause.at) else frozenset()
    if term in listed_terms("names", "obtaining"):
        wants_facts = not listed("implying", "facts").isdisjoint(message.words[clause.at :])
        return not wants_facts and (has_deed or not _reverses(profile))
    if not is_own and _is_another_verb(hypothesis, clause, deeds, catalogue):
        return False
    if not (deeds or has_deed) and _only_speaks(message, clause, profile, meanings):
        return False
    if profile.undoes and not has_deed:
        return (
            _is_undoing(deeds)
            and "undoing.refund" not in profile.deeds
            and not _is_of_another(hypothesis, clause, catalogue)
        )
    return not _is_of_another(hypothesis, clause, catalogue)


def _is_third_person(message: AnalysedMessage, at: int, profile: ToolProfile) -> bool:
    word = message.words[at]
    is_own = word in profile.name_words or word in profile.summary_words
    return word.endswith("s") and message.terms[at] in profile.verbs and not is_own


def _is_another_verb(
    hypothesis: Hypothesis, clause: MessageClause, deeds: frozenset[str], catalogue: ToolIndex
) -> bool:
    """Whether the verb is another tool's, only looks, or undoes where this tool does."""
    profile, term = hypothesis.profile, hypothesis.coverage.view.message.terms[clause.at]
    if not deeds:
        return clause.force == "order" and any(term in p.verbs[:1] for p in catalogue.profiles)
    is_light = not listed_terms("names", "inchoative").isdisjoint(profile.verbs)
    is_general = term in listed_terms("names", "vague_verbs")
    is_shared = is_general or (is_light and hypothesis.coverage.relevance.is_spoken)
    if catalogue.is_named(term) and not is_shared:
        return True
    is_looking = all(deed.startswith("looking") for deed in deeds)
    return is_looking or _is_undoing(deeds) != _reverses(profile)


def _is_begun(message: AnalysedMessage, clause: MessageClause, deed: int) -> bool:
    """ "Drop my dispute" and "any news on my dispute" open none."""
    if deed < clause.at + 2 or message.words[deed - 1] not in ("my", "our", "the"):
        return False
    asking = listed_terms("names", "inchoative") | listed_terms("names", "obtaining")
    return message.terms[clause.at] not in asking | listed_terms("names", "vague_verbs")


def _linked(signs: _Signs, profile: ToolProfile) -> int:
    return sum(
        1 << at for at, meanings in signs.items() if not profile.vocabulary.isdisjoint(meanings)
    )


def _only_speaks(
    message: AnalysedMessage,
    clause: MessageClause,
    profile: ToolProfile,
    meanings: Mapping[str, float],
) -> bool:
    """To "explain" or "review" a bill is not to do anything to it."""
    if not message.is_verb(clause.at) or not profile.vocabulary.isdisjoint(meanings):
        return False
    verbs = (s for s in profile.lexicon.senses(message.words[clause.at]) if s.word_class == "verb")
    is_talk = any(s.rank == 1 and s.category in listed("implying", "talk") for s in verbs)
    return is_talk and profile.deeds.isdisjoint(("acting.send", "acting.call"))


def _asks_the_opposite(
    message: AnalysedMessage, clause: MessageClause, profile: ToolProfile
) -> bool:
    if message.words[clause.at] in listed("implying", "keeping") | listed("implying", "resuming"):
        return message.is_joined(clause.at + 1) and message.words[clause.at + 1] not in (
            "from",
            "on",
            "for",
        )
    is_setter = not listed_terms("names", "setters").isdisjoint(profile.verbs[:1])
    if is_setter and message.words[clause.at] == "add" and "to" not in message.words:
        return True  # "add 3 seats" sets no number of them
    is_ceasing = message.words[clause.at] in negations("ceasing")  # "stop trying to delete it"
    if is_ceasing and not set(profile.verbs).isdisjoint(message.terms[clause.at + 1 : clause.end]):
        return True
    if wordlists.grammar("requests")["particles"].get(profile.particle) in message.words:
        return True
    return any(_is_contrary(message.terms[clause.at], verb, profile) for verb in profile.verbs)


def _is_contrary(term: str, verb: str, profile: ToolProfile) -> bool:
    if term in profile.verbs:
        return False
    if term in listed_terms("names", "reversing") and not _reverses(profile):
        return True
    prefixed = (verb == prefix + term or term == prefix + verb for prefix in ("un", "de", "dis"))
    return any(prefixed) or term in profile.lexicon.antonyms(verb)


def _is_of_another(hypothesis: Hypothesis, clause: MessageClause, catalogue: ToolIndex) -> bool:
    """ "Cancel my refund" and "remove Bo from task 7" have a noun that is another tool's."""
    message, coverage = hypothesis.coverage.view.message, hypothesis.coverage
    guessed = union(o.candidate for o in coverage.chosen if o.candidate.kind == "phrase")
    dropped, is_object = union(coverage.ignored_values), True
    for at in range(clause.at + 1, clause.end):
        is_strange = (coverage.ignored_words | guessed) >> at & 1
        if (
            is_strange
            and catalogue.is_named(message.terms[at])
            and (is_object or dropped >> at & 2)
        ):
            return coverage.relevance.verb == "agrees"
        is_object &= message.words[at] not in wordlists.function_words(word_class="prepositions")
    return False


def is_only_mentioned(message: AnalysedMessage, clause: MessageClause, deeds: int) -> bool:
    """Whether the words for a deed lie in a clause that is talked of: "ask Dana to close it"."""
    first = next(members(deeds & clause.mask), clause.at)
    before = message.words[clause.at : first]
    if not listed("commands", "mentioning").isdisjoint(before):
        return True
    if message.words[clause.start : clause.at] == ("let",) and before:  # "let Dana close it"
        return not message.is_verb(clause.at)
    is_for_another = not {"me", "us", "you"} & {*before[1:2]} and len(before) > 1
    return is_for_another and before[0] in listed("commands", "delegating")
