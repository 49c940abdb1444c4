"""The forms of the grammar's rules for claims, questions and relative clauses."""

from __future__ import annotations

from dataclasses import replace

from lmm_agent.logic import forms as f
from lmm_agent.logic.forms import Form, head_of
from lmm_agent.semantics.chart import Weighed, rule
from lmm_agent.semantics.domain import Domain
from lmm_agent.semantics.noun_phrases import narrowed
from lmm_agent.semantics.predicates import (
    circumstance_of,
    event,
    modal,
    participle_of,
    parts_of,
    within,
)
from lmm_agent.semantics.word_classes import is_gerund, is_plural, lemma_of, prose_set

EXISTS = f.Property("there", "there")
"""The predicate of "there is"."""

_OBJECTS_ONLY = ("me", "us", "him", "her", "them")
_ROLE_ASKED = {"time": "when", "place": "where", "amount": "how"}


@rule(0.3)
def holds(_: Domain, subject: Form, predicate: Form) -> Weighed | None:
    head = head_of(subject)
    if isinstance(head, f.Wh | f.Superlative | f.Compare | f.Aggregate):
        return None
    if getattr(getattr(subject, "quantity", None), "sense", "") == "time":  # "after 30 days"
        return None
    if isinstance(subject, f.Pronoun) and subject.text in _OBJECTS_ONLY:
        return None
    return Weighed(f.Holds(subject, predicate), -0.45 * _disagree(subject, predicate))


def _disagree(subject: Form, predicate: Form) -> bool:
    """ "Dogs chases" is likelier to be two nouns, and a list to belong to the clause before."""
    head, verb = head_of(subject), parts_of(predicate)[0]
    if not isinstance(verb, f.Join):
        return isinstance(subject, f.Several)
    if not verb.relation.verb.endswith("s"):
        is_one = getattr(subject, "quantity", "") == "a" or (
            isinstance(subject, f.Noun) and not is_plural(subject.text)
        )
        is_base = verb.relation.verb == verb.relation.referent != "have"
        return isinstance(subject, f.Several) or (is_one and is_base)
    is_many = isinstance(subject, f.Several) or (isinstance(head, f.Noun) and is_plural(head.text))
    return is_many and lemma_of(verb.relation.verb, "verb") != verb.relation.verb


@rule(-0.2)
def doing(_: Domain, action: Form, predicate: Form) -> Form | None:
    verb = parts_of(action)[0]
    if not isinstance(verb, f.Join) or action == f.Join(verb.relation):
        return None
    return f.Holds(action, predicate) if is_gerund(verb.relation.verb) else None


@rule(0.3)
def exists(_: Domain, phrase: Form) -> Form:
    return f.Holds(phrase, EXISTS)


@rule(0.1)
def modal_clause(_: Domain, kind: str, claim: f.Holds) -> Form | None:
    is_plain = not isinstance(claim.predicate, f.Not | f.Modal)
    return replace(claim, predicate=f.Modal(kind, claim.predicate)) if is_plain else None


@rule(0.1)
def never(_: Domain, kind: str, claim: f.Holds) -> Form | None:
    forbidden = modal(_, kind, f.Not(claim.predicate))
    is_plain = not isinstance(claim.predicate, f.Not | f.Modal)
    return replace(claim, predicate=forbidden) if forbidden and is_plain else None


@rule(-0.6)
def fronted(_: Domain, circumstance: Form, claim: f.Holds) -> Form | None:
    if isinstance(circumstance, f.Adverb) and circumstance.kind in ("particle", "stranded"):
        return None
    return replace(claim, predicate=within(claim.predicate, circumstance))


@rule(-0.6)
def fronted_time(domain: Domain, preposition: str, time: Form, claim: f.Holds) -> Form | None:
    return fronted(domain, circumstance_of(preposition, time), claim)


@rule(-0.6)
def fronted_bare(
    domain: Domain, preposition: str, phrase: Form, subject: f.Pronoun, predicate: Form
) -> Form | None:
    if subject.text not in ("i", "we", "you", "he", "she", "it", "they"):
        return None
    return fronted_time(domain, preposition, phrase, f.Holds(subject, predicate))


@rule(-0.1)
def fronted_aim(domain: Domain, aim: Form, subject: f.Pronoun, predicate: Form) -> Form | None:
    return fronted_bare(domain, "to", aim, subject, predicate)


def _is_list(form: Form) -> bool:
    """Claims are joined by ``And``, and predicates by ``Several``."""
    return isinstance(form, f.Several) or (isinstance(form, f.And) and _is_claim(form))


def _is_claim(form: Form) -> bool:
    while isinstance(form, f.And | f.Or | f.Not):
        form = form.part if isinstance(form, f.Not) else form.parts[0]
    return isinstance(form, f.Holds | f.Rule)


@rule(0.04)
def all_of(_: Domain, first: Form, last: Form) -> Weighed | None:
    """In "are free to bring beds and toys", the toys are brought."""
    noun = f.conjuncts(last)[0]
    noun = noun.attribute if isinstance(noun, f.Of) else noun
    if isinstance(first, f.Event) and isinstance(noun, f.Noun) and is_plural(noun.text):
        return None
    kind = f.And if _is_claim(first) else f.Several
    parts = (form.parts if isinstance(form, kind) else (form,) for form in (first, last))
    is_mixed = any(isinstance(form, f.Or) and len(form.parts) > 1 for form in (first, last))
    return Weighed(kind(tuple(part for some in parts for part in some)), -0.05 * is_mixed)


@rule(0.04)
def any_of(_: Domain, first: Form, last: Form) -> Form:
    parts = (form.parts if isinstance(form, f.Or) else (form,) for form in (first, last))
    return f.Or(tuple(part for some in parts for part in some))


@rule(0.04)
def first_of(_: Domain, first: Form, rest: Form) -> Weighed | None:
    """A comma means what the "and" or the "or" further on does, and between verbs "and"."""
    if isinstance(rest, f.Or | f.Several) or (isinstance(rest, f.And) and _is_list(rest)):
        return Weighed(type(rest)((first, *rest.parts)), 0.0)
    is_verbal = all(isinstance(parts_of(part)[0], f.Join) for part in (first, rest))
    return Weighed(f.Several((first, rest)), -0.3) if is_verbal else None


@rule(0.5)
def elided(_: Domain, first: f.Holds, subject: Form, last: Form) -> Form | None:
    """The second clause has the verb of the first, with a figure in the place of its figure."""

    def is_like(part: Form) -> bool:
        if isinstance(part, f.Join) and isinstance(last, f.Join):
            is_same_role = part.relation == last.relation
            return is_same_role and type(part.object) is type(last.object) is f.Value
        is_measured = isinstance(part, f.Value) and isinstance(last, f.Value)
        return is_measured and getattr(part, "unit", "") == getattr(last, "unit", "") != ""

    if sum(map(is_like, f.walk(first.predicate))) != 1:
        return None
    predicate = f.rewrite(first.predicate, lambda part: last if is_like(part) else None)
    is_named = isinstance(head_of(subject), f.Noun | f.Entity)
    return f.And((first, f.Holds(subject, predicate))) if is_named else None


@rule(0.5)
def repriced(_: Domain, first: Form, last: Form) -> Form | None:
    """The verb holds again with another figure, and the circumstances that follow that."""
    if isinstance(first, f.Modal):
        inner = repriced(_, first.part, last)
        return inner and replace(first, part=inner)
    (figure, *rest), parts = parts_of(last), parts_of(first)
    if not (rest and isinstance(figure, f.Value) and figure.unit):
        return None
    for at, part in enumerate(parts):
        if isinstance(part, f.Join) and getattr(part.object, "unit", "") == figure.unit:
            return f.Several((first, event(*parts[:at], replace(part, object=figure), *rest)))
    return None


@rule(-0.05)
def be_either(domain: Domain, first: Form, last: Form) -> Form:
    return any_of(domain, first, last)


@rule()
def marked_either(_: Domain, choices: Form) -> Form | None:
    return choices if isinstance(choices, f.Or) else None


@rule()
def marked_both(_: Domain, parts: Form) -> Form | None:
    return f.Or((parts,)) if _is_list(parts) else None  # which keeps them together under "not"


@rule(0.1)
def marked_neither(_: Domain, choices: Form) -> Form | None:
    return f.Not(choices) if isinstance(choices, f.Or) else None


@rule()
def denied(_: Domain, form: Form) -> Weighed | None:
    """ "Not A and B" denies A alone, and "not A or B" denies both."""
    if isinstance(form, f.Not | f.Modal) or _is_list(form):
        return None
    if not isinstance(form, f.Or):
        return Weighed(f.Not(form), 0.0)
    verbs = [
        head for part in form.parts[1:] if isinstance(head := parts_of(part)[0], f.Join | f.Not)
    ]
    is_own = any(isinstance(v, f.Not) or v.relation.verb.endswith("s") for v in verbs)
    return None if is_own else Weighed(f.Not(form), 0.02)


@rule()
def not_all(_: Domain, claim: f.Holds) -> Form | None:
    is_universal = getattr(claim.subject, "quantity", "") in ("all", "each")
    return f.Not(claim) if is_universal else None


@rule()
def rule_if(_: Domain, condition: Form, conclusion: Form) -> Form:
    return f.Rule(condition, conclusion)


@rule()
def if_rule(_: Domain, conclusion: Form, condition: Form) -> Form:
    return f.Rule(condition, conclusion)


@rule(-0.4)
def if_so(_: Domain, conclusion: Form, state: Form) -> Form | None:
    """With no subject, the condition is said of that of the main clause."""
    is_state = isinstance(parts_of(state)[0], f.Join | f.Property)
    return f.Rule(f.Holds(f.Pronoun("it"), state), conclusion) if is_state else None


@rule(-0.4)
def unless_so(domain: Domain, conclusion: Form, state: Form) -> Form | None:
    found = if_so(domain, conclusion, state)
    return unless_rule(domain, conclusion, found.condition) if isinstance(found, f.Rule) else None


@rule(-0.4)
def so_unless(domain: Domain, state: Form, conclusion: Form) -> Form | None:
    return unless_so(domain, conclusion, state)


@rule(0.4)
def proviso(_: Domain, conclusion: Form, needed: Form) -> Form | None:
    """It holds if there is such a thing, and not otherwise. An amount is a cap, and no proviso."""
    is_amount = any(isinstance(part, f.Value) for part in f.walk(needed))
    return None if is_amount else f.Rule(f.Holds(needed, EXISTS), conclusion, "iff")


@rule(0.4)
def proviso_first(domain: Domain, needed: Form, conclusion: Form) -> Form | None:
    return proviso(domain, conclusion, needed)


@rule()
def only_if_rule(_: Domain, condition: Form, conclusion: Form) -> Form:
    return f.Rule(condition, conclusion, "only if")


@rule()
def iff_rule(_: Domain, conclusion: Form, condition: Form) -> Form:
    return f.Rule(condition, conclusion, "iff")


@rule()
def unless_rule(_: Domain, conclusion: Form, exception: Form) -> Form:
    return f.Rule(f.Not(exception), conclusion, "unless")


@rule()
def rule_unless(domain: Domain, exception: Form, conclusion: Form) -> Form:
    return unless_rule(domain, conclusion, exception)


@rule()
def unless_then(domain: Domain, conclusion: Form, exception: Form, instead: Form) -> Form:
    return f.And((unless_rule(domain, conclusion, exception), f.Rule(exception, instead)))


@rule()
def even_if_rule(_: Domain, conclusion: Form, obstacle: Form) -> Form:
    return f.Rule(obstacle, conclusion, "even if")


@rule()
def except_rule(_: Domain, conclusion: Form, excepted: Form) -> Form:
    return f.Rule(excepted, conclusion, "except")


@rule()
def rule_except(domain: Domain, excepted: Form, conclusion: Form) -> Form:
    return except_rule(domain, conclusion, excepted)


@rule(0.3)
def subject_except(_: Domain, subject: Form, excepted: Form, predicate: Form) -> Form:
    return f.Rule(excepted, f.Holds(subject, predicate), "except")


@rule(0.1)
def contrasted(_: Domain, first: Form, rule: Form) -> Form | None:
    """In "A, but B unless C" the exception is B's alone."""
    return f.And((first, rule)) if isinstance(rule, f.Rule) else None


@rule()
def being_implies(_: Domain, first: Form, second: Form) -> Form:
    return f.Rule(f.Holds(f.Pronoun("something"), first), f.Holds(f.Pronoun("it"), second))


@rule()
def not_otherwise(_: Domain, rule: Form) -> Form | None:
    return replace(rule, kind="iff") if isinstance(rule, f.Rule) and rule.kind == "if" else None


@rule()
def otherwise(_: Domain, conclusion: Form) -> Form:
    return f.Rule(f.Adverb("otherwise", "otherwise"), conclusion, "otherwise")


@rule(0.2)
def asked_kind(_: Domain, unknown: f.Wh, kind: Form) -> Form | None:
    is_bare = isinstance(f.conjuncts(kind)[0], f.Noun | f.Of)
    return f.And((unknown, kind)) if is_bare and unknown.kind in ("thing", "amount") else None


@rule(0.3)
def asked_subject(_: Domain, asked: Form, predicate: Form) -> Form | None:
    unknown = head_of(asked)
    assert isinstance(unknown, f.Wh)
    if unknown.kind not in ("time", "place"):
        return f.Holds(asked, predicate)
    if isinstance(head_of(predicate), f.Noun | f.Entity | f.Pronoun):  # "where is the key"
        return f.Holds(predicate, f.Join(f.Relation("be", _ROLE_ASKED[unknown.kind]), asked))
    return None


@rule(0.05)
def asked_object(_: Domain, asked: Form, claim: f.Holds) -> Form | None:
    unknown = head_of(asked)
    assert isinstance(unknown, f.Wh)
    if unknown.kind not in ("time", "place") and (filled := _filled(claim.predicate, asked)):
        return replace(claim, predicate=filled)
    if unknown.kind not in _ROLE_ASKED:
        return None
    role = circumstance_of(_ROLE_ASKED[unknown.kind], asked)
    return replace(claim, predicate=within(claim.predicate, role))


@rule()
def asked_role(_: Domain, preposition: str, asked: Form, claim: f.Holds) -> Form:
    return replace(claim, predicate=within(claim.predicate, circumstance_of(preposition, asked)))


def _filled(predicate: Form, missing: Form) -> Form | None:
    """The predicate with this in its gap: after a last preposition, or else as the object."""
    if isinstance(predicate, f.Not | f.Modal):
        inner = _filled(predicate.part, missing)
        return inner and replace(predicate, part=inner)
    head, *rest = parts_of(predicate)
    if rest and isinstance(last := rest[-1], f.Adverb) and last.kind == "stranded":
        if last.text == "by" and isinstance(head, f.Join) and head.relation.is_inverse:
            return event(replace(head, object=missing), *rest[:-1])
        return event(head, *rest[:-1], circumstance_of(last.text, missing))
    if not isinstance(head, f.Join) or head.relation.is_inverse or head.relation.verb == "be":
        return None
    if head.object is None:
        return event(replace(head, object=missing), *rest)
    if getattr(head.object, "text", "") in _OBJECTS_ONLY and _is_giving(head):  # "give me"
        return event(replace(head, object=missing), circumstance_of("to", head.object), *rest)
    inner = _filled(head.object, missing) if isinstance(head.object, f.Join | f.Event) else None
    return inner and event(replace(head, object=inner), *rest)


def _is_giving(verb: f.Join) -> bool:
    return verb.relation.referent in prose_set("ditransitive")


@rule(0.05)
def with_article(_: Domain, article: f.Quantifier, phrase: Form) -> Form | None:
    if isinstance(phrase, f.Entity) and article == "the":
        return phrase
    if isinstance(phrase, f.Pronoun | f.Superlative | f.Several | f.Or):
        return None
    is_counted = isinstance(phrase, f.Quantified) and not isinstance(phrase.quantity, str)
    is_owned = isinstance(phrase, f.Of) and not isinstance(phrase.owner, f.Noun)
    is_determined = is_owned or (isinstance(phrase, f.Quantified) and not is_counted)
    return None if is_determined and article != "only" else f.Quantified(article, phrase)


@rule(0.3)
def also_premodified(_: Domain, quality: f.Property, phrase: Form) -> Form | None:
    is_next = isinstance(phrase, f.And) and isinstance(phrase.parts[-1], f.Property)
    return f.conjoin(phrase, quality) if is_next else None


def _may_be_restricted(phrase: Form) -> bool:
    head = head_of(phrase)
    if isinstance(head, f.Pronoun):
        return head.text.endswith(("one", "body", "thing", "those", "all"))
    return isinstance(head, f.Noun | f.Entity)


@rule(0.05)
def restricted(_: Domain, phrase: Form, predicate: Form) -> Form | None:
    """The clause is kept as a claim about "that", apart from the noun's other modifiers."""
    return narrowed(phrase, f.Holds(THAT, predicate)) if _may_be_restricted(phrase) else None


THAT = f.Pronoun("that")
"""In a relative clause, the thing that it is about."""


@rule(-0.45)
def reduced(domain: Domain, phrase: Form, action: Form) -> Form | None:
    """A participle with its circumstances, and no "that is" before it."""
    is_long = len(parts_of(action)) > 2 and isinstance(head_of(phrase), f.Noun)
    predicate = participle_of(action) if is_long else None
    return predicate and restricted(domain, phrase, predicate)


@rule()
def whoever(domain: Domain, predicate: Form) -> Form | None:
    return restricted(domain, f.Pronoun("anyone"), predicate)


@rule(0.06)
def with_aside(domain: Domain, phrase: Form, predicate: Form) -> Form | None:
    return restricted(domain, phrase, f.Modal("aside", predicate))


@rule(-0.2)
def gapped(_: Domain, phrase: Form, claim: f.Holds) -> Form | None:
    filled = _filled(claim.predicate, THAT) if _may_be_restricted(phrase) else None
    return filled and narrowed(phrase, replace(claim, predicate=filled))


@rule(-0.45)
def gapped_pronoun(
    domain: Domain, phrase: Form, subject: f.Pronoun, predicate: Form
) -> Form | None:
    is_personal = subject.text in ("i", "we", "you", "he", "she", "they")
    return gapped(domain, phrase, f.Holds(subject, predicate)) if is_personal else None


@rule()
def owning(_: Domain, phrase: Form, claim: f.Holds) -> Form | None:
    is_fitting = _may_be_restricted(phrase) and isinstance(
        f.conjuncts(claim.subject)[0], f.Noun | f.Of
    )
    return (
        narrowed(phrase, replace(claim, subject=f.Of(claim.subject, THAT))) if is_fitting else None
    )


@rule(-0.2)
def circumscribed(_: Domain, phrase: Form, claim: f.Holds) -> Form | None:
    placed = replace(claim, predicate=within(claim.predicate, circumstance_of("in", THAT)))
    return narrowed(phrase, placed) if _may_be_restricted(phrase) else None


@rule(0.2)
def apposed(_: Domain, name: f.Entity, phrase: Form) -> Form | None:
    is_described = isinstance(phrase, f.Quantified | f.Of)
    return f.And((name, f.Holds(THAT, phrase))) if is_described else None


@rule()
def excepted(_: Domain, anyone: f.Pronoun, others: Form) -> Form | None:
    return f.And((anyone, f.Not(others))) if _may_be_restricted(anyone) else None


@rule(-0.1)
def placed(_: Domain, town: f.Entity, region: f.Entity) -> Form:
    return f.And((town, circumstance_of("in", region)))


@rule()
def lived(_: Domain, name: f.Entity, dates: list[f.Value]) -> Form:
    verbs = f.Relation("born", "", True, "bear"), f.Relation("died", referent="die")
    events = (
        f.Event((f.Join(verb), circumstance_of("in" if day.kind == "number" else "on", day)))
        for verb, day in zip(verbs, dates, strict=False)
    )
    return f.And((name, *(f.Holds(THAT, happened) for happened in events)))
