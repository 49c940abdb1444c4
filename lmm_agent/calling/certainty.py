"""Whether a hypothesis is certain enough to run unasked. If not, it is proposed."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable

from lmm_agent.calling.anaphora import Referent
from lmm_agent.calling.candidates import union
from lmm_agent.calling.commands import departure
from lmm_agent.calling.hypotheses import Hypothesis
from lmm_agent.calling.scoring import NAMED, Coverage
from lmm_agent.calling.slot_filling import spent_by
from lmm_agent.calling.vocabulary import listed, listed_terms, name_words, verb_classes
from lmm_agent.language import wordlists
from lmm_agent.language.terms import term_of
from lmm_agent.semantics.messages import members, span

CLOSE_FIT = 0.9
"""The fit at which a look-up may pass over a word."""

_LABELS = ("ordinal", "name", "code")


def doubt_about(hypothesis: Hypothesis) -> str:
    """Why the call may not be the one that was meant, or "" if it is."""
    if hypothesis.guess or hypothesis.profile.tool.read_only:
        return hypothesis.guess or _other_question(hypothesis)
    rules = _OF_AN_ACTION if hypothesis.profile.acts else _OF_ANY_CALL
    doubt = hypothesis.act_check.doubt
    for rule in rules:
        doubt = doubt or rule(hypothesis)
    return doubt


def _dropped_value(hypothesis: Hypothesis) -> str:
    if not (coverage := hypothesis.coverage).ignored_values:
        return ""
    # Between several look-ups, "the second" and "Car A" only tell one from another.
    is_series = len(hypothesis.rows) > 1 and not hypothesis.profile.acts
    dropped = union(
        found
        for found in coverage.ignored_values
        if not (is_series and (found.kind in _LABELS or found.text.replace("-", "").isalpha()))
    )
    return f"it has no use for {coverage.view.message.quote(dropped)}" if dropped else ""


def _loose_fit(hypothesis: Hypothesis) -> str:
    """Words are left over, and either little names the tool or one of its parameters is unset."""
    coverage = hypothesis.coverage
    if (left := coverage.ignored_words.bit_count()) < len(hypothesis.rows):
        return ""
    is_sums = len(hypothesis.rows) > 1 and all(
        o.slot.is_numeric or o.cue > 0 for o in coverage.chosen
    )
    if is_sums and coverage.relevance.topic >= NAMED:  # the rest is the story of a word problem
        return ""
    has_room = len(coverage.chosen) < len(hypothesis.profile.slots)
    is_loose = hypothesis.score < CLOSE_FIT or coverage.guessed or (has_room and left > 1)
    return f"it has no use for {coverage.view.message.quote(coverage.ignored_words)}" * bool(
        is_loose
    )


def _unsure_series(hypothesis: Hypothesis) -> str:
    """Several calls are sure if each value has one place among them, and none is left to make."""
    message, rows = hypothesis.coverage.view.message, hypothesis.rows
    if len(rows) == 1 and listed("limits", "repeating").isdisjoint(message.words):
        return ""
    spent = spent_by(hypothesis.coverage.chosen) | message.quoted
    free = [message.words[at] for at in members(span(0, len(message.words)) & ~spent)]
    again = listed("limits", "repeating") - hypothesis.profile.vocabulary
    if len(message.clauses) > 1 and sum(word in again for word in free) >= len(rows):
        return "it may ask for more calls"
    sizes = {len({option.candidate for option in column}) for column in zip(*rows, strict=False)}
    is_listed = any(o.candidate.mask in hypothesis.coverage.view.chains for o in rows[0])
    is_uneven = is_listed and len(sizes - {1}) > 1 and len(rows) != math.prod(sizes)
    has_list = any(isinstance(option.value, list) for option in rows[0])
    is_unpaired = len(rows) > 1 and has_list and "respectively" in free
    return "the values may be paired in another way" if is_uneven or is_unpaired else ""


def _unset_flag(hypothesis: Hypothesis) -> str:
    """In "... and keep it private", a flag is spoken of that the call would leave as it is."""
    coverage, profile = hypothesis.coverage, hypothesis.profile
    message, filled = coverage.view.message, {option.slot for option in coverage.chosen}
    if not (flags := [s for s in profile.slots if s.type == "boolean" and s not in filled]):
        return ""
    terms = {t for s in flags for t in s.terms} - profile.named - profile.summary
    terms -= listed("flags", "prefixes")
    free = message.content & ~spent_by(coverage.chosen)
    said = sum(1 << at for at in members(free) if message.terms[at] in terms) if terms else 0
    return f"it has no use for {message.quote(said)}" if said else ""


def _common_noun_as_place(hypothesis: Hypothesis) -> str:
    """ "To a city" names no place."""
    words = hypothesis.coverage.view.message.words
    for option in hypothesis.coverage.chosen:
        found = option.candidate
        is_any = not {"a", "an"}.isdisjoint(words[max(found.first - 1, 0) : found.first + 1])
        if option.slot.role == "place" and found.kind == "phrase" and is_any:
            return f'"{found.text}" may not be the {option.slot.name}'
    return ""


def _own_name(hypothesis: Hypothesis) -> str:
    """In "use 'staff.fetch' to fetch ...", the name is the tool's and no value."""
    if len(hypothesis.profile.name_words) < 2:
        return ""
    name = name_words(hypothesis.profile.tool.name)
    same = (o for o in hypothesis.coverage.chosen if name_words(o.candidate.text) == name)
    return next((f'"{o.candidate.text}" may not be the {o.slot.name}' for o in same), "")


def _other_question(hypothesis: Hypothesis) -> str:
    """ "How much was order 7?" names the thing of get_order_status, but asks for no status."""
    relevance, profile, words = (
        hypothesis.coverage.relevance,
        hypothesis.profile,
        hypothesis.coverage.view.message.words,
    )
    if (
        words[:2] != ("how", "much")
        or relevance.topic >= NAMED
        or profile.named.isdisjoint(_states())
    ):
        return ""
    is_told = not profile.vocabulary.isdisjoint(listed_terms("measures", "money"))
    return "" if is_told else "it asks for an amount"


def _not_asked(hypothesis: Hypothesis) -> str:
    """A tool that only seems to look things up may do more, so it too needs to be asked for."""
    view = hypothesis.coverage.view
    is_asked = any(c.is_request or c.force == "question" for c in view.message.clauses)
    return "" if is_asked or view.taught else "the message asks for nothing"


def _states() -> Iterable[str]:
    return map(term_of, listed("checking", "states"))


def _blind_prerequisite(hypothesis: Hypothesis) -> str:
    """A look-up that takes nothing from the request may find any thing of that kind."""
    blind = (prerequisite for prerequisite in hypothesis.prerequisites if not prerequisite.options)
    return next(
        (f"the request does not say which {prerequisite.slot.name}" for prerequisite in blind), ""
    )


def _not_plain(hypothesis: Hypothesis) -> str:
    return departure(hypothesis.coverage, hypothesis.act_check.condition)


def _is_setting(coverage: Coverage) -> bool:
    """Whether verbless words give a thing and then its value: "timer 5 min", not "6 workers"."""
    message = coverage.view.message
    last = max((option.candidate.last for option in coverage.chosen), default=0)
    has_unit = any(option.candidate.unit for option in coverage.chosen)
    is_switch = not wordlists.grammar("requests")["particles"].keys().isdisjoint(message.words)
    has_level = any(o.candidate.kind not in ("code", "name") for o in coverage.chosen)
    is_plain = (has_level and last > coverage.relevance.trigger) or has_unit or is_switch
    is_remark = not listed("commands", "remarking").isdisjoint(message.words)
    return (is_plain and not is_remark) or "please" in message.words


def _no_verb(hypothesis: Hypothesis) -> str:
    """ "Thermostat 20" sets and "I'd like a latte" orders, but "I need the invoice" pays none."""
    relevance, message = hypothesis.coverage.relevance, hypothesis.coverage.view.message
    clause, deeds = message.clause(relevance.trigger), hypothesis.profile.deeds
    opening = "".join(message.words[clause.at : clause.at + 1])
    is_its_name = [opening] == name_words(hypothesis.profile.tool.name)[:1]
    if (
        relevance.verb == "agrees"
        or is_its_name
        or message.gaps[relevance.trigger + 1].startswith(":")
    ):
        return ""
    if opening in listed("pointing", "definite"):
        is_plain = False
    elif clause.is_asked:
        is_named = message.terms[relevance.trigger] in hypothesis.profile.verbs
        is_plain = is_named or not deeds.isdisjoint(listed("implying", "providing"))
    else:
        can_set = not deeds.isdisjoint(("acting.change", "acting.start"))
        is_plain = can_set and _is_setting(hypothesis.coverage)
    return "" if is_plain else "the request has no verb for it"


def _other_sense(hypothesis: Hypothesis) -> str:
    """ "Send" pays only where there is money, and "send me" is seldom a deed to a third party."""
    coverage, profile = hypothesis.coverage, hypothesis.profile
    message, verb = coverage.view.message, coverage.relevance.trigger
    deeds = verb_classes(message.terms[verb])
    if (
        coverage.relevance.verb != "agrees"
        or message.terms[verb] in profile.verbs
        or len(deeds) < 2
    ):
        return ""
    has_sum = any(option.slot.is_numeric and option.slot.role != "id" for option in coverage.chosen)
    is_unpaid = deeds & profile.deeds == {"acting.pay"} and not has_sum
    is_for_me = "acting.send" in deeds and message.words[verb + 1 : verb + 2] in (("me",), ("us",))
    return f'"{message.words[verb]}" may mean something else' if is_unpaid or is_for_me else ""


def _in_general(hypothesis: Hypothesis) -> str:
    """ "Can you delete accounts?" is about no account."""
    message, verb = hypothesis.coverage.view.message, hypothesis.coverage.relevance.trigger
    noun = "".join(message.words[verb + 1 : verb + 2])
    is_kind = (
        noun.endswith("s")
        and noun not in hypothesis.profile.tool.name
        and message.content >> verb & 2
    )
    is_open = "?" in message.text and not hypothesis.coverage.chosen
    return "it may only ask whether that is possible" if is_kind and is_open else ""


def _unsure_reference(hypothesis: Hypothesis) -> str:
    """After a deed, "cancel that" may be about the deed and not about its thing."""
    for referent in (o.value for o in hypothesis.coverage.chosen if isinstance(o.value, Referent)):
        is_undoing = referent.was_acted_on and hypothesis.profile.undoes
        return referent.doubt or "it may mean to undo the last call" * is_undoing
    return ""


_Rule = Callable[[Hypothesis], str]
_OF_ANY_CALL: tuple[_Rule, ...] = (
    _dropped_value,
    _loose_fit,
    _unsure_series,
    _own_name,
    _unset_flag,
    _common_noun_as_place,
    _other_question,
    _not_asked,
)
_OF_AN_ACTION: tuple[_Rule, ...] = (
    _dropped_value,
    _not_plain,
    _no_verb,
    _other_sense,
    _in_general,
    _blind_prerequisite,
    _unsure_reference,
)
