"""Whether a reading is certain enough to run unasked. If not, it is proposed."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable

from lmm_agent.calling.candidates import union
from lmm_agent.calling.commands import departure
from lmm_agent.calling.english import listed, listed_terms, name_words, verb_classes
from lmm_agent.calling.fit import NAMED, Account
from lmm_agent.calling.reading import Reading
from lmm_agent.calling.references import Referent
from lmm_agent.language import wordlists
from lmm_agent.language.terms import term_of
from lmm_agent.semantics.messages import members, span

CLOSE_FIT = 0.9
"""The fit at which a look-up may pass over a word."""

_LABELS = ("ordinal", "name", "code")


def doubt_about(reading: Reading) -> str:
    """Why the call may not be the one that was meant, or "" if it is."""
    if reading.guess or reading.profile.tool.read_only:
        return reading.guess or _other_question(reading)
    rules = _OF_AN_ACTION if reading.profile.acts else _OF_ANY_CALL
    return reading.licence.doubt or next(filter(None, (rule(reading) for rule in rules)), "")


def _dropped_value(reading: Reading) -> str:
    account = reading.account
    # Between several look-ups, "the second" and "Car A" only tell one from another.
    is_series = len(reading.rows) > 1 and not reading.profile.acts
    dropped = union(
        found
        for found in account.ignored_values
        if not (is_series and (found.kind in _LABELS or found.text.replace("-", "").isalpha()))
    )
    return f"it has no use for {account.scene.wording.quote(dropped)}" if dropped else ""


def _loose_fit(reading: Reading) -> str:
    """Words are left over, and either little names the tool or one of its parameters is unset."""
    account = reading.account
    if (left := account.ignored_words.bit_count()) < len(reading.rows):
        return ""
    is_sums = len(reading.rows) > 1 and all(o.slot.is_numeric or o.cue > 0 for o in account.chosen)
    if is_sums and account.aim.topic >= NAMED:  # the rest is the story of a word problem
        return ""
    has_room = len(account.chosen) < len(reading.profile.slots)
    is_loose = reading.score < CLOSE_FIT or account.guessed or (has_room and left > 1)
    return f"it has no use for {account.scene.wording.quote(account.ignored_words)}" * bool(
        is_loose
    )


def _unsure_series(reading: Reading) -> str:
    """Several calls are sure if each value has one place among them, and none is left to make."""
    wording, rows = reading.account.scene.wording, reading.rows
    spent = union(option.candidate for option in reading.account.chosen) | wording.quoted
    free = [wording.words[at] for at in members(span(0, len(wording.words)) & ~spent)]
    again = listed("limits", "repeating") - reading.profile.vocabulary
    if len(wording.clauses) > 1 and sum(word in again for word in free) >= len(rows):
        return "it may ask for more calls"
    sizes = {len({option.candidate for option in column}) for column in zip(*rows, strict=False)}
    is_listed = any(o.candidate.mask in reading.account.scene.chains for o in rows[0])
    is_uneven = is_listed and len(sizes - {1}) > 1 and len(rows) != math.prod(sizes)
    has_list = any(isinstance(option.value, list) for option in rows[0])
    is_unpaired = len(rows) > 1 and has_list and "respectively" in free
    return "the values may be paired in another way" if is_uneven or is_unpaired else ""


def _unset_flag(reading: Reading) -> str:
    """In "... and keep it private", a flag is spoken of that the call would leave as it is."""
    account, profile = reading.account, reading.profile
    wording, filled = account.scene.wording, {option.slot for option in account.chosen}
    flags = (s for s in profile.slots if s.type == "boolean" and s not in filled)
    terms = {t for s in flags for t in s.terms} - profile.named - profile.summary
    terms -= listed("flags", "prefixes")
    free = wording.content & ~union(option.candidate for option in account.chosen)
    said = sum(1 << at for at in members(free) if wording.terms[at] in terms) if terms else 0
    return f"it has no use for {wording.quote(said)}" if said else ""


def _common_noun_as_place(reading: Reading) -> str:
    """ "To a city" names no place."""
    words = reading.account.scene.wording.words
    for option in reading.account.chosen:
        found = option.candidate
        is_any = not {"a", "an"}.isdisjoint(words[max(found.first - 1, 0) : found.first + 1])
        if option.slot.role == "place" and found.kind == "phrase" and is_any:
            return f'"{found.text}" may not be the {option.slot.name}'
    return ""


def _own_name(reading: Reading) -> str:
    """In "use 'staff.fetch' to fetch ...", the name is the tool's and no value."""
    name = name_words(reading.profile.tool.name)
    same = (o for o in reading.account.chosen if name[1:] and name_words(o.candidate.text) == name)
    return next((f'"{o.candidate.text}" may not be the {o.slot.name}' for o in same), "")


def _other_question(reading: Reading) -> str:
    """ "How much was order 7?" names the thing of get_order_status, but asks for no status."""
    aim, profile, words = reading.account.aim, reading.profile, reading.account.scene.wording.words
    if words[:2] != ("how", "much") or aim.topic >= NAMED or profile.named.isdisjoint(_states()):
        return ""
    is_told = not profile.vocabulary.isdisjoint(listed_terms("measures", "money"))
    return "" if is_told else "it asks for an amount"


def _not_asked(reading: Reading) -> str:
    """A tool that only seems to look things up may do more, so it too needs to be asked for."""
    scene = reading.account.scene
    is_asked = any(c.is_request or c.force == "question" for c in scene.wording.clauses)
    return "" if is_asked or scene.taught else "the message asks for nothing"


def _states() -> Iterable[str]:
    return map(term_of, listed("checking", "states"))


def _unasked_supply(reading: Reading) -> str:
    """A look-up that takes nothing from the request may find any thing of that kind."""
    blind = (supply for supply in reading.supplies if not supply.options)
    return next((f"the request does not say which {supply.slot.name}" for supply in blind), "")


def _not_plain(reading: Reading) -> str:
    return departure(reading.account, reading.licence.condition)


def _is_setting(account: Account) -> bool:
    """Whether verbless words give a thing and then its value: "timer 5 min", not "6 workers"."""
    wording = account.scene.wording
    last = max((option.candidate.last for option in account.chosen), default=0)
    has_unit = any(option.candidate.unit for option in account.chosen)
    is_switch = not wordlists.grammar("requests")["particles"].keys().isdisjoint(wording.words)
    has_level = any(o.candidate.kind not in ("code", "name") for o in account.chosen)
    is_plain = (has_level and last > account.aim.trigger) or has_unit or is_switch
    is_remark = not listed("commands", "remarking").isdisjoint(wording.words)
    return (is_plain and not is_remark) or "please" in wording.words


def _no_verb(reading: Reading) -> str:
    """ "Thermostat 20" sets and "I'd like a latte" orders, but "I need the invoice" pays none."""
    aim, wording = reading.account.aim, reading.account.scene.wording
    clause, deeds = wording.clause(aim.trigger), reading.profile.deeds
    opening = "".join(wording.words[clause.at : clause.at + 1])
    is_its_name = [opening] == name_words(reading.profile.tool.name)[:1]
    if aim.verb == "agrees" or is_its_name or wording.gaps[aim.trigger + 1].startswith(":"):
        return ""
    if opening in listed("pointing", "definite"):
        is_plain = False
    elif clause.is_asked:
        is_named = wording.terms[aim.trigger] in reading.profile.verbs
        is_plain = is_named or not deeds.isdisjoint(listed("implying", "providing"))
    else:
        can_set = not deeds.isdisjoint(("acting.change", "acting.start"))
        is_plain = can_set and _is_setting(reading.account)
    return "" if is_plain else "the request has no verb for it"


def _other_sense(reading: Reading) -> str:
    """ "Send" pays only where there is money, and "send me" is seldom a deed to a third party."""
    account, profile = reading.account, reading.profile
    wording, verb = account.scene.wording, account.aim.trigger
    deeds = verb_classes(wording.terms[verb])
    if account.aim.verb != "agrees" or wording.terms[verb] in profile.verbs or len(deeds) < 2:
        return ""
    has_sum = any(option.slot.is_numeric and option.slot.role != "id" for option in account.chosen)
    is_unpaid = deeds & profile.deeds == {"acting.pay"} and not has_sum
    is_for_me = "acting.send" in deeds and wording.words[verb + 1 : verb + 2] in (("me",), ("us",))
    return f'"{wording.words[verb]}" may mean something else' if is_unpaid or is_for_me else ""


def _in_general(reading: Reading) -> str:
    """ "Can you delete accounts?" is about no account."""
    wording, verb = reading.account.scene.wording, reading.account.aim.trigger
    noun = "".join(wording.words[verb + 1 : verb + 2])
    is_kind = (
        noun.endswith("s") and noun not in reading.profile.tool.name and wording.content >> verb & 2
    )
    is_open = "?" in wording.text and not reading.account.chosen
    return "it may only ask whether that is possible" if is_kind and is_open else ""


def _unsure_reference(reading: Reading) -> str:
    """After a deed, "cancel that" may be about the deed and not about its thing."""
    for referent in (o.value for o in reading.account.chosen if isinstance(o.value, Referent)):
        is_undoing = referent.was_acted_on and reading.profile.undoes
        return referent.doubt or "it may mean to undo the last call" * is_undoing
    return ""


_Rule = Callable[[Reading], str]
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
    _unset_flag,
    _no_verb,
    _other_sense,
    _in_general,
    _unasked_supply,
    _unsure_reference,
)
