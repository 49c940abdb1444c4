"""The forms of the grammar's rules for verb phrases, and for what follows "is"."""

from __future__ import annotations

from dataclasses import replace

from lmm_agent.language.units import dimension_of
from lmm_agent.logic import forms as f
from lmm_agent.logic.forms import Form, head_of
from lmm_agent.semantics.chart import Weighed, rule
from lmm_agent.semantics.domain import Domain
from lmm_agent.semantics.word_classes import is_gerund, is_past, lemma_of, may_be_passive, prose_set

MAX_CIRCUMSTANCES = 5

_NEVER_CHAINED = ("be", "have", "give", "pay", "charge", "owe", "cost", "spend")


def parts_of(predicate: Form) -> tuple[Form, ...]:
    """The verb with its object, or else the attribute, and then its circumstances."""
    return predicate.parts if isinstance(predicate, f.Event) else (predicate,)


def event(*parts: Form) -> Form:
    return parts[0] if len(parts) == 1 else f.Event(parts)


def within(predicate: Form, circumstance: Form) -> Form:
    """The predicate with one more circumstance, which goes inside "not" and "may"."""
    if isinstance(predicate, f.Not | f.Modal):
        return replace(predicate, part=within(predicate.part, circumstance))
    if isinstance(predicate, f.Several | f.Or) and isinstance(predicate.parts[0], f.Join | f.Event):
        return type(predicate)(tuple(within(part, circumstance) for part in predicate.parts))
    return f.Event((*parts_of(predicate), circumstance))


def circumstance_of(preposition: str, other: Form | None) -> f.Join:
    return f.Join(f.Relation(preposition=preposition), other)


def _verb_of(action: Form) -> f.Join:
    head = parts_of(action)[0]
    assert isinstance(head, f.Join)
    return head


def _may_be_object(phrase: Form) -> bool:
    last = head_of(phrase.parts[-1] if isinstance(phrase, f.Several | f.Or) else phrase)
    is_subject = isinstance(last, f.Pronoun) and last.text in ("i", "we", "he", "she", "they")
    return not (is_subject or isinstance(last, f.Superlative))


@rule(-0.1)
def acts(_: Domain, verb: f.Relation) -> Form | None:
    return None if verb.verb == "be" else f.Join(verb)


@rule(0.1)
def acts_on(_: Domain, verb: f.Relation, other: Form) -> Form | None:
    return f.Join(verb, other) if verb.verb != "be" and _may_be_object(other) else None


@rule(0.1)
def gives(_: Domain, verb: f.Relation, receiver: Form, other: Form) -> Form | None:
    """After a noun, only an article shows where the second object starts: "give guests a key"."""
    if isinstance(receiver, f.Pronoun):
        is_fitting = receiver.text in ("me", "you", "us", "him", "her", "them")
    else:
        is_marked = getattr(f.conjuncts(other)[0], "quantity", "") in ("a", "the")
        is_named = isinstance(head_of(receiver), f.Noun | f.Entity)
        is_fitting = is_marked and is_named and verb.referent in prose_set("giving")
    return f.Event((f.Join(verb, other), circumstance_of("to", receiver))) if is_fitting else None


@rule(0.1)
def but_not_there(_: Domain, action: Form, circumstance: Form) -> Form | None:
    other = _again(action, circumstance)
    return other and f.Several((action, f.Not(other)))


@rule(0.3)
def nor_there(_: Domain, action: Form, circumstance: Form) -> Form | None:
    other = _again(action, circumstance)
    is_left_out = isinstance(circumstance, f.Join) and isinstance(circumstance.object, f.Join)
    is_own = is_left_out or _preposition(circumstance) != _preposition(parts_of(action)[-1])
    return f.Not(f.Or((action, other))) if other and is_own else None


@rule(0.6)
def nor_done_there(domain: Domain, action: Form, circumstance: Form) -> Form | None:
    done = participle_of(action)
    return done and nor_there(domain, done, circumstance)


def _again(action: Form, circumstance: Form) -> Form | None:
    """The deed with this circumstance in the place of its last, if both are times or neither."""
    *deed, last = parts_of(action)
    if not (deed and _preposition(last) and _preposition(circumstance)):
        return None
    is_dated = [any(isinstance(p, f.Value) for p in f.walk(one)) for one in (last, circumstance)]
    return event(*deed, circumstance) if is_dated[0] == is_dated[1] else None


def _preposition(circumstance: Form) -> str:
    return circumstance.relation.preposition if isinstance(circumstance, f.Join) else ""


@rule(0.1, adjacent=True)
def phrasal_on(_: Domain, verb: f.Relation, particle: f.Adverb, other: Form) -> Form | None:
    is_particle = particle.kind == "particle" and particle.text not in ("in", "on", "through")
    is_fitting = is_particle and verb.verb != "be" and _may_be_object(other)
    return f.Event((f.Join(verb, other), particle)) if is_fitting else None


@rule(0.05)
def chained(_: Domain, verb: f.Relation, action: Form) -> Form | None:
    """ "Wants to leave" has an action for its object."""
    second = _verb_of(action).relation.verb
    is_fitting = lemma_of(second, "verb") == second and verb.referent not in _NEVER_CHAINED
    return f.Join(verb, action) if is_fitting else None


@rule(0.05)
def continued(_: Domain, verb: f.Relation, action: Form) -> Form | None:
    is_fitting = is_gerund(_verb_of(action).relation.verb) and verb.verb not in ("be", "have")
    return f.Join(verb, action) if is_fitting else None


@rule(-0.2)
def becomes(_: Domain, verb: f.Relation, state: f.Property) -> Form | None:
    return None if verb.verb in ("be", "have") else f.Join(verb, state)


@rule(0.05)
def circumstanced(_: Domain, action: Form, circumstance: Form) -> Form | None:
    parts = parts_of(action)
    is_owned = isinstance(circumstance, f.Join) and circumstance.relation.preposition == "of"
    if len(parts) > MAX_CIRCUMSTANCES or (is_owned and (len(parts) > 1 or _verb_of(action).object)):
        return None
    return f.Event((*parts, circumstance))


@rule(-0.05)
def described(_: Domain, attribute: Form, circumstance: Form) -> Form | None:
    """A verb has taken its circumstances already, and a noun its prepositions."""
    head = parts_of(attribute)[0]
    if isinstance(head, f.Join) and head.relation.verb != "be":
        return None
    if isinstance(circumstance, f.Join) and isinstance(head_of(head), f.Noun):
        return None
    return f.Event((*parts_of(attribute), circumstance))


@rule()
def active(_: Domain, action: Form) -> Form | None:
    return None if is_gerund(_verb_of(action).relation.verb) else action


@rule(0.25)
def participial(_: Domain, action: Form) -> Weighed | None:
    """Few verbs keep an object in the passive, so "are painted ladies" has an adjective."""
    head, predicate = _verb_of(action), participle_of(action)
    is_kept = isinstance(head.object and head_of(head.object), f.Noun) and predicate is not action
    is_odd = is_kept and head.relation.referent not in prose_set("ditransitive")
    agents = sum(
        getattr(getattr(p, "relation", None), "preposition", "") == "by" for p in parts_of(action)
    )
    return Weighed(predicate, -0.8 * is_odd - 0.3 * (agents > 1)) if predicate else None


def participle_of(action: Form) -> Form | None:
    """ "Is leaving" is active. In "is led by Ann", Ann is the one who acts."""
    head, rest = _verb_of(action), list(parts_of(action)[1:])
    if is_gerund(head.relation.verb):
        return action
    if not may_be_passive(head.relation.verb):
        return None
    agents = (p for p in rest if isinstance(p, f.Join) and p.relation.preposition == "by")
    by = next((p for p in agents if not isinstance(p.object, f.Value)), None)  # "by 1 May"
    if by is not None:
        rest.remove(by)
    if head.object is not None:  # "is fined $2", "is required to leave"
        rest.insert(0, circumstance_of("with", head.object))
    return event(f.Join(replace(head.relation, is_inverse=True), by and by.object), *rest)


@rule(0.05)
def is_a(_: Domain, phrase: Form) -> Form | None:
    return phrase if _may_be_object(phrase) else None


@rule(0.05)
def is_at(_: Domain, preposition: str, place: Form) -> Form:
    return f.Join(f.Relation("be", preposition), place)


@rule()
def is_there(_: Domain, place: f.Adverb) -> Form:
    return f.Join(f.Relation("be", "at"), f.Entity(place.text))


@rule(0.3)
def measured(_: Domain, bound: Form, scale: f.Property) -> Form:
    return f.Event((scale, circumstance_of("by", bound)))


@rule()
def in_manner(_: Domain, manner: f.Adverb, predicate: Form) -> Form:
    return within(predicate, manner)


@rule(0.1)
def modal(_: Domain, kind: str, predicate: Form) -> Form | None:
    """ "May not" and "must not" both forbid, so both are the denial of "may"."""
    if isinstance(predicate, f.Not):
        return f.Not(f.Modal("will" if kind == "will" else "may", predicate.part))
    head = parts_of(predicate)[0]
    is_tensed = (
        isinstance(head, f.Join) and not head.relation.is_inverse and is_past(head.relation.verb)
    )
    return None if is_tensed or isinstance(predicate, f.Modal) else f.Modal(kind, predicate)


@rule(0.2)
def modal_perfect(_: Domain, kind: str, predicate: Form) -> Form | None:
    head = parts_of(predicate)[0]
    is_done = isinstance(head, f.Join) and not head.relation.is_inverse
    return f.Modal(kind, predicate) if is_done and is_past(_verb_of(head).relation.verb) else None


@rule(0.15)
def not_modal(_: Domain, kind: str, predicate: Form) -> Form | None:
    return None if isinstance(predicate, f.Not) else f.Not(f.Modal(kind, predicate))


@rule()
def circumstance(_: Domain, preposition: str, other: Form) -> Form | None:
    return circumstance_of(preposition, other) if _may_be_object(other) else None


@rule(-0.05)
def either_circumstance(_: Domain, first: str, one: Form, second: str, other: Form) -> Form | None:
    return circumstance_of(first, f.Or((one, other))) if first == second else None


@rule(0.2)
def ago(_: Domain, length: Form) -> Form | None:
    return circumstance_of("ago", length) if isinstance(length, f.Value | f.Compare) else None


@rule(-0.05)
def during(_: Domain, period: Form) -> Form | None:
    """With no preposition, a length of time, a date or a limit."""
    if isinstance(period, f.Adverb | f.Join):
        return period
    values = [part for part in f.walk(period) if isinstance(part, f.Value)]
    is_time = any(
        v.kind not in ("number", "ordinal") or dimension_of(v.unit) == "time" for v in values
    )
    is_year = isinstance(period, f.Compare) and period.sense == "time"
    is_often = any(value.unit == "times" for value in values)
    is_limit = isinstance(period, f.Compare) and period.operator == "le" and values[0].unit
    return circumstance_of("for", period) if is_time or is_year or is_often or is_limit else None


@rule(0.1)
def reckoned(_: Domain, length: Form, start: Form) -> Form | None:
    verb = parts_of(start)[0]
    is_finite = isinstance(verb, f.Join) and not is_gerund(verb.relation.verb)
    return None if is_finite else f.Quantified(length, start)


@rule(-0.05)
def purpose(_: Domain, action: Form) -> Form | None:
    verb = _verb_of(action).relation.verb
    return circumstance_of("to", action) if lemma_of(verb, "verb") == verb else None


@rule()
def subordinate(_: Domain, conjunction: str, claim: Form) -> Weighed:
    return Weighed(circumstance_of(conjunction, claim), -0.3 * (conjunction == "that"))


@rule(-0.05)
def by_doing(_: Domain, preposition: str, action: Form) -> Form | None:
    is_doing = is_gerund(_verb_of(action).relation.verb)
    return circumstance_of(preposition, action) if is_doing else None


@rule(-0.2)
def by_being(_: Domain, preposition: str, state: Form) -> Form | None:
    is_state = isinstance(parts_of(state)[0], f.Join | f.Property)
    return circumstance_of(preposition, state) if is_state else None
