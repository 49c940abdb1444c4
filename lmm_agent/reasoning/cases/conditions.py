"""What must be so for a rule to apply: traits and limits, joined by "and", "or" and "not"."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

from lmm_agent.logic import forms as f
from lmm_agent.logic.clauses import QuantityRange
from lmm_agent.logic.forms import Form, head_of
from lmm_agent.reasoning.amounts import amount_of
from lmm_agent.reasoning.cases.gists import (
    MOMENTS,
    Figure,
    Gist,
    RoleFiller,
    figures_in,
    gists_of,
    words_of,
)
from lmm_agent.reasoning.cases.word_entailment import policy_words
from lmm_agent.reasoning.constants import is_aside, key_of, wording
from lmm_agent.reasoning.roles import UnreadError


@dataclass(frozen=True, slots=True)
class Trait:
    """All the ``words`` are said of the case. ``noun`` is among them if it names a kind.

    A case that names some other kind is taken not to be of this one, if this ``is_exception``.
    One that ``is_state`` is what someone has to be or have, for which wanting to will not do.
    """

    words: frozenset[str]
    text: str
    noun: str = ""
    is_exception: bool = False
    is_state: bool = False


@dataclass(frozen=True, slots=True)
class Limit:
    """A figure of the case lies within a bound.

    If it ``is_clause``, as "if it is over an hour late" is, a time must be said in a like clause.
    """

    figure: Figure
    text: str
    is_clause: bool = False


@dataclass(frozen=True, slots=True)
class All:
    parts: tuple[Condition, ...]


@dataclass(frozen=True, slots=True)
class AnyOf:
    parts: tuple[Condition, ...]


@dataclass(frozen=True, slots=True)
class Negated:
    part: Condition


Condition: TypeAlias = Trait | Limit | All | AnyOf | Negated
ALWAYS = All(())


def topic_of(condition: Trait | Limit) -> object:
    """The same for all the conditions that one reply would settle."""
    return condition.words if isinstance(condition, Trait) else condition.figure.amount.measure


def all_of(*parts: Condition) -> Condition:
    kept = tuple(part for part in parts if part != ALWAYS)
    return kept[0] if len(kept) == 1 else All(kept)


def condition_of(claim: Form | Gist, *, is_row: bool = False) -> Condition:
    """That of an "if". In a table's row, the subject is the header and only names the figure."""
    match claim:
        case Gist():
            return _of_gist(claim, is_row)
        case f.And(parts):
            return all_of(*map(condition_of, parts))
        case f.Or(parts):
            return AnyOf(tuple(map(condition_of, parts)))
        case f.Not(part):
            return Negated(condition_of(part))
        case f.Holds(subject, f.Or(parts)):
            return AnyOf(tuple(condition_of(f.Holds(subject, p), is_row=is_row) for p in parts))
        case f.Holds(subject, f.Several(parts)) if not is_row:
            return all_of(*(condition_of(f.Holds(subject, part)) for part in parts))
        case f.Holds():
            return all_of(*(_of_gist(gist, is_row) for gist in gists_of(claim)))
    raise UnreadError


def _of_gist(gist: Gist, is_row: bool) -> Condition:
    for at, (role, form) in enumerate(gist.parts):
        if isinstance(form, f.Or | f.Several) and not amount_of(form):
            each = (
                replace(gist, parts=(*gist.parts[:at], RoleFiller(role, p), *gist.parts[at + 1 :]))
                for p in form.parts
            )
            is_any = isinstance(form, f.Or) == gist.is_positive or is_row
            return (AnyOf if is_any else All)(tuple(_of_gist(one, is_row) for one in each))
    text = wording(gist.claim)
    found: list[Condition] = [
        Limit(g, text, not is_row) for part in gist.parts for g in gist.figures(part)
    ]
    bounds = [one for one in found if isinstance(one, Limit) and one.figure.is_bound]
    found = [*bounds] or found  # "more than two accidents in a year" has one limit
    is_lasting = gist.verb in ("be", "have") and gist.phrase("for") is not None
    if not is_row and (
        is_lasting or gist.verb == "complete" or gist.words & policy_words("tenure")
    ):
        found = list(map(at_least, found))  # who has served a year may have served two
    if is_row and "age" in gist.words and not found:
        raise UnreadError
    if not found:
        said = [part for part in gist.parts if not (is_row and part.form is gist.claim.subject)]
        trait = _trait(gist.own_words.union(*(_stated(p) for p in said)), text)
        is_state = gist.verb in ("have", "hold", "own") or (
            gist.verb == "be" and gist.claim.subject in (f.Pronoun("you"), f.Pronoun("they"))
        )
        found.append(replace(trait, is_state=is_state) if isinstance(trait, Trait) else trait)
        found += (Negated(kind_of(getattr(p.form, "of", p.form))) for p in said if _is_denied(p))
    whole = all_of(*found)
    if whole == ALWAYS:
        if gist.verb in ("", "be", "have", "do"):
            raise UnreadError
        whole = Trait(frozenset({gist.verb}), text)  # "those who qualify"
    return whole if gist.is_positive else Negated(whole)


def condition_in(gist: Gist, part: RoleFiller) -> Condition:
    """That one phrase of a clause is true of the case."""
    limits = [Limit(bounded(g, part.role), wording(part.form)) for g in gist.figures(part)]
    return all_of(*limits) if limits and part.role != "subject" else kind_of(part.form)


def bounded(figure: Figure, role: str) -> Figure:
    """ "After 30 days" is more than that. A ``role`` that sets no bound leaves it as it is."""
    low, high, measure = figure.amount
    ends = {
        "after": ((high[0], 1), (math.inf, 0)),
        "at least": (low, (math.inf, 0)),
        "before": ((-math.inf, 0), (low[0], -1)),
        "up to": ((-math.inf, 0), high),
    }
    if figure.is_bound or role not in ends:
        return figure
    amount = QuantityRange(*ends[role], measure)
    return figure._replace(amount=amount, text=f"{role} {figure.text}", is_bound=True)


def at_least(condition: Condition) -> Condition:
    """Who must be 18, or give a week's notice, may also exceed that."""
    if isinstance(condition, All):
        return All(tuple(map(at_least, condition.parts)))
    if isinstance(condition, Limit) and condition.figure.amount.measure not in MOMENTS:
        return replace(condition, figure=bounded(condition.figure, "at least"))
    return condition


def leaves_of(condition: Condition) -> Iterator[Trait | Limit]:
    if isinstance(condition, All | AnyOf):
        for part in condition.parts:
            yield from leaves_of(part)
    elif isinstance(condition, Negated):
        yield from leaves_of(condition.part)
    else:
        yield condition


def _is_denied(part: RoleFiller) -> bool:
    return part.role == "without" or getattr(part.form, "quantity", "") == "no"


def _stated(part: RoleFiller) -> frozenset[str]:
    if any(isinstance(inner, f.Not) for inner in f.walk(part.form)):
        raise UnreadError
    return frozenset() if _is_denied(part) else words_of(part.form)


def _trait(
    words: frozenset[str], text: str, noun: str = "", is_exception: bool = False
) -> Condition:
    telling = words - policy_words("general") - policy_words("beyond") - policy_words(
        "exceeding"
    ) | {noun} & policy_words("exceeding")
    telling = telling - (policy_words("having") - {noun}) or telling
    if not telling and not noun and words:  # "if you are a member"
        telling = words
    noun = noun if noun in telling else ""
    return Trait(telling, text, noun, is_exception) if telling else ALWAYS


def kind_of(phrase: Form, *, is_exception: bool = False) -> Condition:
    """That the case is one of the things that a noun phrase speaks of."""
    while isinstance(phrase, f.Quantified) and isinstance(phrase.quantity, str):
        phrase = phrase.of
    if isinstance(phrase, f.Several | f.Or):
        return AnyOf(tuple(kind_of(part, is_exception=is_exception) for part in phrase.parts))
    if isinstance(phrase, f.Holds):
        return condition_of(phrase)
    plain, others = [], []
    for part in f.conjuncts(phrase):
        if isinstance(part, f.Holds):
            others.append(ALWAYS if is_aside(part) else condition_of(part))
        elif isinstance(part, f.Join) and part.relation.preposition == "without" and part.object:
            others.append(Negated(kind_of(part.object)))
        elif isinstance(part, f.Not):
            others.append(Negated(kind_of(part.part)))
        elif any(figure.is_bound or not isinstance(part, f.Of) for figure in figures_in(part)):
            gist = Gist("", (RoleFiller("subject", phrase),), True, "", f.Holds(phrase, part))
            figures = gist.figures(RoleFiller("subject", part))
            is_bounded = any(figure.is_bound for figure in figures_in(phrase))
            others += (
                Limit(g, wording(phrase))
                for g in figures
                if g.is_bound
                or not (is_bounded or key_of(head_of(phrase)) in policy_words("charges"))
            )
            plain += (
                [head_of(part)]
                * isinstance(head_of(part), f.Noun)
                * (not isinstance(part, f.Quantified))
            )
        else:
            plain.append(part)
    words = frozenset().union(*map(words_of, plain))
    if words & {"list", "below", "above"}:  # "the things listed below" have their own provisions
        return AnyOf(())
    noun = key_of(head_of(phrase)) or "thing"
    noun = noun if noun in words else noun.removesuffix("s")  # "Sundays"
    others = [at_least(one) if words_of(phrase) & policy_words("tenure") else one for one in others]
    return all_of(
        _trait(words, wording(f.conjoin(*plain)) if plain else "", noun, is_exception), *others
    )
