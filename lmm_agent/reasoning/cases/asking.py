"""What a question wants of a provision, and which of that provision's phrases are conditions."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

from lmm_agent.language.units import dimension_of, unit_words
from lmm_agent.lexicon import Lexicon
from lmm_agent.logic import forms as f
from lmm_agent.logic.clauses import Amount
from lmm_agent.logic.forms import Form, head_of
from lmm_agent.reasoning.cases.conditions import Condition, Limit, Negated, all_of, kind_of
from lmm_agent.reasoning.cases.gists import Figure, Gist, Part, gists_of, words_of
from lmm_agent.reasoning.cases.provisions import Provision, with_modal
from lmm_agent.reasoning.cases.words import is_same, policy_words, shared
from lmm_agent.reasoning.frames import UnreadError
from lmm_agent.reasoning.phrases import key_of, wording

MONEY = "money"
_TIMES = ("how long", "how soon", "how quickly")


@dataclass(frozen=True, slots=True)
class Query:
    """``wanted`` is "verdict", "amount", "deadline" or the role of the phrase that is asked for.

    An amount has a ``measure``, or "" for any. ``core`` are the words that say what is asked about.
    """

    gist: Gist
    wanted: str
    core: frozenset[str]
    measure: str = ""


def query_of(claim: f.Holds) -> Query:
    gist, *others = map(with_modal, gists_of(claim))
    if others or not gist.is_positive:
        raise UnreadError
    asked = next((part for part in gist.parts if isinstance(head_of(part.form), f.Unknown)), None)
    if asked is None:
        return Query(gist, "verdict", core_of(gist))
    unknown, *kind = f.conjuncts(asked.form)
    assert isinstance(unknown, f.Unknown)
    core = core_of(gist) | frozenset().union(*map(words_of, kind)) - unit_words().keys()
    if unknown.kind == "time" or (
        kind and asked.role == "by" and key_of(kind[0]) in ("date", "day")
    ):
        core = core_of(gist)
        return Query(gist, "deadline", core)
    if unknown.kind != "amount" and not (gist.verb == "be" and unknown.kind == "thing"):
        return Query(gist, asked.role, core)
    noun = key_of(head_of(kind[0])) if kind else ""
    how = unknown.scale.text if unknown.scale else ""
    measure = "time" if how in _TIMES else dimension_of(unit_words().get(noun, ""))
    if not measure and how == "how many":
        measure = f"#{noun}"
    is_money = (how == "how much" and not noun) or bool(
        core & policy_words("paying") - {"get", "receive", "rate", "amount"}
    )
    return Query(gist, "amount", core, measure or (MONEY if is_money else ""))


def core_of(gist: Gist) -> frozenset[str]:
    """The verb or, if that says little, the word that it leads to: "refund" in "get a refund"."""
    if gist.own_words:
        return gist.own_words
    phrases = (
        part.form
        for role in ("is", "object", "heading")
        for part in gist.parts
        if part.role == role
    )
    for phrase in (*phrases, *(part.form for part in gist.parts if part.role != "subject")):
        choices = phrase.parts if isinstance(phrase, f.Several | f.Or) else (phrase,)
        if heads := frozenset().union(*(words_of(_head(choice)) for choice in choices)):
            return heads
    return frozenset({gist.verb} - {"be", "have", ""})


def _head(phrase: Form) -> Form:
    head = head_of(phrase)
    return f.Event(head.parts[:1]) if isinstance(head, f.Event) else head


def is_about(provision: Provision, query: Query, lexicon: Lexicon) -> bool:
    """Whether its effect is of the kind that the question asks about."""
    effect, asked = provision.effect, query.gist
    own = core_of(effect) | {effect.verb}
    if _is_another_party(asked, effect, lexicon):
        return False
    if query.wanted == "amount":
        topic = query.core - policy_words("paying")
        if not outcome_of(provision, query):
            return False
        return not topic or any(is_same(a, b, lexicon) for a in topic for b in effect.words | own)
    if query.wanted == "verdict" and not _is_compatible(asked.modal, provision):
        return False
    if query.wanted not in ("verdict", "deadline") and effect.phrase("value") is None:
        return is_same(asked.verb, effect.verb, lexicon) or {
            asked.verb,
            effect.verb,
        } <= policy_words("light") - {"be"}
    core = query.core - policy_words("general") or {asked.verb}
    if not asked.own_words:  # "get a refund" is what "return it for a refund" allows
        aims = (part.form for part in effect.parts if part.role in ("object", "for", "is"))
        own = own.union(*map(words_of, aims))
        core |= {asked.verb} - {"be", "get"} if effect.own_words else set()
    return any(is_same(word, one, lexicon) for word in core for one in own if word and one)


def _is_another_party(asked: Gist, effect: Gist, lexicon: Lexicon) -> bool:
    """What is said of "us" or of "the tenant" is not said of "the landlord"."""
    one, other = asked.phrase("subject"), effect.phrase("subject")
    if one is None or other is None or not (named := words_of(one) - policy_words("general")):
        return False
    is_party = other == f.Pronoun("we") or (
        getattr(one, "quantity", "") == "the"
        and lexicon.noun_classes(key_of(head_of(one))).get("person", 0) > 0.5
    )
    return is_party and not shared(named, effect.words, lexicon)


def _is_compatible(asked: str, provision: Provision) -> bool:
    effect = provision.effect
    if asked == "may" and effect.modal == "must":  # "must cancel within 2 days" says when one may
        return effect.is_positive and any(
            g.is_bound for part in effect.parts for g in effect.figures(part)
        )
    return effect.modal in (asked, "") or not asked


def outcome_of(provision: Provision, query: Query) -> tuple[Part, Figure] | None:
    """The figure that a provision gives, if it is of the measure that is asked for."""
    effect = provision.effect
    for part in effect.parts:
        is_free = part.role in ("is", "value") and words_of(part.form) == {"free"}
        if is_free and query.measure in (MONEY, ""):
            return part, Figure(Amount((0, 0), (0, 0)), "free", f.Value(0, "free"))
        is_priced = isinstance(getattr(getattr(part.form, "of", part.form), "owner", None), f.Value)
        if part.form is not effect.claim.subject or part.role == "value" or is_priced:
            for figure in effect.figures(part):
                is_given = (
                    not figure.is_bound
                    or (query.measure not in (MONEY, "") and figure.amount.low[0] < 0)
                    or part.role in ("value", "object")
                )
                if is_given and _is_of(figure, query.measure):
                    return part, figure
    return None


def _is_of(figure: Figure, measure: str) -> bool:
    own = figure.amount.measure
    if measure.startswith("#"):
        return not own and figure.counted in ("", measure[1:])
    if measure == MONEY:
        return dimension_of(own) == "currency" or own == "percent"
    return own == measure or (not measure and own not in ("age", "date", "day"))


def scope_of(provision: Provision, query: Query | None, given: Part | None = None) -> Condition:
    """The conditions within its effect, but for the phrase that is ``given`` as the answer.

    With no ``query``, only those of its subject.
    """
    effect, found = provision.effect, list[Condition]()
    for part in effect.parts:
        if part is given or part.role in ("value", "heading", "per"):
            continue
        if part.form is effect.claim.subject and not isinstance(part.form, f.Value | f.Compare):
            found.append(kind_of(part.form))
        elif query is None or _is_rate(part):
            continue
        elif effect.figures(part):
            found += _limits(effect, part, query, is_priced=given is not None)
        elif part.role == "without":
            found.append(Negated(kind_of(part.form)))
        elif _is_binding(part, provision, query):
            is_owed = effect.is_positive and effect.modal != "may" and part.role == "object"
            found.append(kind_of(_head(part.form) if is_owed else part.form))
    return all_of(*found)


def _limits(effect: Gist, part: Part, query: Query, *, is_priced: bool) -> Iterator[Condition]:
    """ "Up to 2 dogs" is about dogs, and no more than 2. Beside a price, "up to $9" is its cap."""
    noun, figures = head_of(part.form), effect.figures(part)
    if part.role == "object" and isinstance(noun, f.Noun) and noun.text not in unit_words():
        yield kind_of(noun)
    for figure in figures:
        is_money = dimension_of(figure.amount.measure) == "currency"
        if is_priced and is_money and figure.amount.low[0] < 0:
            continue
        if figure.is_bound or part.role in ("after", "before"):
            yield Limit(_bounded(figure, part.role), wording(part.form))
        elif query.wanted == "verdict" and (own := _asked_figure(query, figure)):
            yield Limit(_bounded(figure, "up to" if effect.modal == "may" else ""), own.text)


def _asked_figure(query: Query, given: Figure) -> Figure | None:
    """The question's own figure of that measure: "may I have 8?" of "you may have 6"."""
    figures = (figure for part in query.gist.parts for figure in query.gist.figures(part))
    return next((g for g in figures if g.amount.measure == given.amount.measure), None)


def _is_binding(part: Part, provision: Provision, query: Query) -> bool:
    """What may be done in some way may be done. What is forbidden in one way is not in all."""
    if part.role == "object" and query.gist.own_words and query.gist.phrase("object") is None:
        return not provision.effect.is_positive or query.wanted != "verdict"  # "can I cancel?"
    if part.role in ("object", "is"):
        return query.wanted == "verdict" or part.role == "object"
    if part.role == "until":
        return False
    if part.role == "for" and provision.effect.phrase("object") is None:  # "pays for a chair"
        return True
    is_dated = part.role == "on" and any(isinstance(p, f.Value) for p in f.walk(part.form))
    asked = query.gist.phrase(part.role) if part.role not in ("manner", "for") else None
    if is_dated or part.role in policy_words("restricting") or (asked and words_of(asked)):
        return True
    is_described = provision.effect.verb == "be" or provision.statement.is_listed
    return not provision.effect.is_positive or provision.is_necessary or is_described


def _is_rate(part: Part) -> bool:
    return part.role != "object" and getattr(part.form, "quantity", "") in ("each", "all")


def _bounded(figure: Figure, role: str) -> Figure:
    """ "After 30 days" is more than that."""
    if figure.is_bound or not role:
        return figure
    low, high, measure = figure.amount
    amount = Amount((-math.inf, 0), (low[0], -(role == "before")), measure)
    if role == "after":
        amount = Amount((high[0], 1), (math.inf, 0), measure)
    return figure._replace(amount=amount, text=f"{role} {figure.text}", is_bound=True)
