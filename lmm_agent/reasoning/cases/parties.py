"""Whom a clause of the case is about, so that what is said of one is not taken of another."""

from __future__ import annotations

from collections.abc import Callable, Collection

from lmm_agent.language import wordlists
from lmm_agent.lexicon import Lexicon
from lmm_agent.logic import forms as f
from lmm_agent.logic.forms import Form, head_of
from lmm_agent.reasoning.cases.gists import Gist
from lmm_agent.reasoning.cases.word_entailment import (
    implies,
    is_person,
    is_provider,
    is_same,
    policy_words,
    shared,
)
from lmm_agent.reasoning.constants import key_of

ASKER = "i"
ANOTHER = "he or she"

_UNNAMED = tuple(map(f.Pronoun, ("it", "they", "he", "she")))


def party_of(phrase: Form | None) -> str:
    """``ASKER``, ``ANOTHER``, the noun for a person, or "" for a thing or for "we"."""
    head = head_of(phrase) if phrase else None
    if isinstance(head, f.Pronoun):
        is_another = head.text in policy_words("third_person")
        return ASKER if head.text in ("i", "me", "my") else ANOTHER if is_another else ""
    is_common = isinstance(head, f.Noun) or key_of(head) in policy_words("people")  # "Staff may"
    return key_of(head) if is_common and is_person(key_of(head)) else ""


def asked_about(question: Gist) -> str:
    """The party that is its subject: "I", "she" or "my son", but not "a driver"."""
    subject = question.phrase("subject")
    is_definite = isinstance(getattr(subject, "owner", subject), f.Pronoun)
    return party_of(subject) if is_definite else ""


def relevance(
    question: Gist, effect: Gist, rule: Collection[str], lexicon: Lexicon
) -> Callable[[str], bool]:
    """Whether what a party is or has bears on the question, under a rule that has these words.

    It does if the question is about them or mentions them, or the rule gives them a part beside its
    subject. Who asks what there is to pay may be paying for a child.
    """
    subject = question.phrase("subject")
    asked = "" if is_provider(subject) else asked_about(question)
    others = (inner for p in question.parts if p.form is not subject for inner in f.walk(p.form))
    present = {asked, *map(party_of, others)}
    is_paying = question.verb in policy_words("charges")
    named = set(rule) - {"" if is_paying else party_of(effect.phrase("subject"))}

    def is_relevant(party: str) -> bool:
        is_present = party in present or (party != ASKER and ANOTHER in present)
        is_unnamed = party == ANOTHER and present - {ASKER, ""}
        if not (party and asked) or is_present or is_unnamed:
            return True
        is_dependant = is_paying and implies(party, "child", lexicon)
        return is_dependant or bool(shared([asked if party == ASKER else party], named, lexicon))

    return is_relevant


def has_other_doer(question: Gist, effect: Gist, roles: Collection[str], lexicon: Lexicon) -> bool:
    """Whether the rule gives the deed to someone else than the question, whose doer has ``roles``.

    What the landlord may do the tenant may not, and who must not give may still receive.
    """
    asked, doer = question.phrase("subject"), effect.phrase("subject")
    if asked is None or doer is None or not effect.modal:
        return False
    is_provided = is_provider(doer) and party_of(doer) not in set(roles) - {""}
    verbs = {question.verb, effect.verb}
    if verbs & policy_words("giving") and verbs & policy_words("taking"):
        return not (is_provided or is_provider(asked, is_asked=True))
    is_duty = question.modal == effect.modal == "must"
    if len(verbs) > 1 and not (is_duty and is_same(question.verb, effect.verb, lexicon)):
        return False
    if is_provided:
        return not (is_provider(asked, is_asked=True) or asked in _UNNAMED)
    if is_provider(asked) and not isinstance(asked, f.Pronoun):
        return not is_provider(doer)
    return _is_turned_round(question, effect, lexicon)


def _is_turned_round(question: Gist, effect: Gist, lexicon: Lexicon) -> bool:
    """Whether its object is the rule's subject. Cars that may park may be parked, unlike prices."""
    asked, done, doer, own = (
        key_of(head_of(phrase)) if (phrase := gist.phrase(role)) else ""
        for gist in (question, effect)
        for role in ("subject", "object")
    )
    if not done or done != doer or doer in (asked, own) or doer in ("i", "you", "one"):
        return False
    return bool(own) or next(iter(lexicon.noun_classes(doer)), "") not in ("artifact", "animal")


def is_outsider(roles: Collection[str], effect: Gist) -> bool:
    """Whether who has these roles is not its subject: a visitor, under a rule for staff."""
    subject = effect.claim.subject
    kinds = subject.parts if isinstance(subject, f.Several | f.Or) else (subject,)
    return all(
        party not in roles and not _others(party).isdisjoint(roles)
        for party in map(party_of, kinds)
    )


def _others(role: str) -> set[str]:
    sides = [
        [side.split() for side in pair] for pair in wordlists.table("policies")["sides"]["pairs"]
    ]
    return {
        word for pair in sides for own, far in (pair, pair[::-1]) if role in own for word in far
    }
