"""Whether a reading is certain enough to run unasked. If not, it is proposed."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable

from lmm_agent.calling.candidates import union
from lmm_agent.calling.commands import hedged_number, is_setting, labelling_number, stray_words
from lmm_agent.calling.english import listed, listed_terms, name_words, verb_classes
from lmm_agent.calling.fit import NAMED, harmless
from lmm_agent.calling.options import Option, is_dictated
from lmm_agent.calling.reading import Reading
from lmm_agent.calling.references import Referent
from lmm_agent.language.spelling import is_ordinary
from lmm_agent.language.terms import term_of
from lmm_agent.semantics.frames import act_words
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
    dropped = union(c for c in account.ignored_values if not (is_series and c.kind in _LABELS))
    return f"it has no use for {account.scene.wording.quote(dropped)}" if dropped else ""


def _loose_fit(reading: Reading) -> str:
    """Words are left over, and either little names the tool or one of its parameters is unset."""
    account = reading.account
    if (left := account.ignored_words.bit_count()) < len(reading.rows):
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


def _dropped_word(reading: Reading) -> str:
    account = reading.account
    dropped = account.ignored_words and account.ignored_words & ~harmless(account, is_final=True)
    return f"it has no use for {account.scene.wording.quote(dropped)}" if dropped else ""


def _stray_word(reading: Reading) -> str:
    stray = stray_words(reading.account)
    return f"{reading.account.scene.wording.quote(stray)} may bear on it" if stray else ""


def _open_amount(reading: Reading) -> str:
    said = hedged_number(reading.account)
    return f'"{said}" is no exact amount' if said else ""


def _label_as_sum(reading: Reading) -> str:
    number = labelling_number(reading.account)
    return f'"{number}" may not be a sum' if number else ""


def _guessed_value(reading: Reading) -> str:
    guesses = (option for option in reading.account.chosen if _is_guess(reading, option))
    return next((f'"{o.candidate.text}" may not be the {o.slot.name}' for o in guesses), "")


def _is_guess(reading: Reading, option: Option) -> bool:
    """Ordinary words are sure as the object of the verb, or where a word near them says so.

    They are not in "book a table for lunch", nor as a name in "pay my landlord". "Send Bo the
    total" describes a message, and does not dictate it.
    """
    wording, found = reading.account.scene.wording, option.candidate
    is_described = wording.words[found.first] in ("the", "my", "our") and option.cue <= 0
    if found.kind == "text" and is_described and not is_dictated(reading.account.scene, option):
        return not wording.quoted >> found.first & 1
    if found.kind != "phrase" or found.kinds:
        return False
    before = wording.words[max(found.first - 2, 0) : found.first]
    is_owned = not {"my", "our"}.isdisjoint(before[-1:])
    if option.slot.role in ("person", "id", "name") and is_owned:
        return True
    is_purpose = "for" in before and is_ordinary(wording.terms[found.last - 1])
    return option.cue <= 0 and (is_purpose or not option.slot.required)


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
        is_plain = can_set and is_setting(reading.account)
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


def _inner_clause(reading: Reading) -> str:
    """ "Check that I checked in" has every word of check_in."""
    account = reading.account
    wording, spent = account.scene.wording, union(option.candidate for option in account.chosen)
    clause, idle = wording.clause(account.aim.trigger), wording.polite | account.scene.taught
    rest = members(span(account.aim.trigger + 1, clause.end) & ~spent & ~idle & ~wording.quoted)
    has_subject = any(wording.words[at] in act_words("agents") for at in rest)
    return "the request has a clause inside it" if has_subject else ""


def _in_general(reading: Reading) -> str:
    """ "Can you delete accounts?" is about no account."""
    wording, verb = reading.account.scene.wording, reading.account.aim.trigger
    noun = "".join(wording.words[verb + 1 : verb + 2])
    is_kind = (
        noun.endswith("s") and noun not in reading.profile.tool.name and wording.content >> verb & 2
    )
    is_open = "?" in wording.text and not reading.account.chosen
    return "it may only ask whether that is possible" if is_kind and is_open else ""


def _lent_value(reading: Reading) -> str:
    scene = reading.account.scene
    lent = (o for o in reading.account.chosen if scene.aside >> o.candidate.first & 1)
    outside = (o for o in lent if not is_dictated(scene, o))
    return next((f'"{o.candidate.text}" is not in the request itself' for o in outside), "")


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
    _dropped_word,
    _stray_word,
    _open_amount,
    _label_as_sum,
    _unset_flag,
    _guessed_value,
    _no_verb,
    _other_sense,
    _inner_clause,
    _in_general,
    _lent_value,
    _unasked_supply,
    _unsure_reference,
)
