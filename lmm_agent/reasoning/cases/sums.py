"""Arithmetic on what a provision gives: a rate times a count, a cap, and a deadline."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from datetime import date, timedelta
from fractions import Fraction
from itertools import dropwhile
from typing import NamedTuple

from lmm_agent.language.durations import add_months
from lmm_agent.language.units import dimension_of, months_in, seconds_in, size_of
from lmm_agent.logic import forms as f
from lmm_agent.logic.clauses import Derivation
from lmm_agent.logic.forms import Form, head_of
from lmm_agent.reasoning.cases.case_questions import CaseQuestion
from lmm_agent.reasoning.cases.conditions import Limit, leaves_of
from lmm_agent.reasoning.cases.gists import Figure, Gist, words_of
from lmm_agent.reasoning.cases.matching import CaseFacts
from lmm_agent.reasoning.cases.provisions import Provision
from lmm_agent.reasoning.cases.word_entailment import (
    covers,
    implies,
    is_living,
    policy_words,
    shared,
    unit_of,
)
from lmm_agent.reasoning.constants import key_of, wording

_OVER = ("over", "above", "beyond")
_SIGNS = {"GBP": "£", "USD": "$"}
_Sum = tuple[str, Derivation]


def worked_out(
    provision: Provision,
    given: Figure,
    ground: Derivation,
    case: CaseFacts,
    query: CaseQuestion,
    policy: Sequence[Provision],
) -> _Sum | None:
    """What is due. None if it is a rate and the case does not say how many."""
    effect = provision.effect
    if given.is_bound or not given.amount.low[0]:
        return given.text, ground
    if given.amount.measure == "ratio":
        return _share(provision, given, ground, case, query)
    is_money = dimension_of(given.amount.measure) == "currency"
    subject, rates = effect.claim.subject, _rates(effect)
    counts = {per: count for per in rates if (count := _count(per, case))}
    if not rates and is_money and (is_living(subject) or getattr(subject, "quantity", "") == "a"):
        counts = {subject: count} if (count := _count(subject, case)) else {}
    left = [_as_rate(given, per, query, case) for per in rates if per not in counts]
    if is_money and not all(left):
        return None
    if not counts:
        return (*left, given.text)[0] or given.text, ground
    (per, count), *others = counts.items()
    base = Fraction(0)
    if _is_excess(per, effect) and not count.figure.anchors & policy_words("exceeding"):
        if not (allowed := _allowance(provision, count, case, policy)):
            return None
        limit, base, said = allowed
        count = _beyond(count, limit, said, case)
    every = [count, *(other for _, other in others)]
    total = math.prod(one.number for one in every) * given.amount.low[0]
    text = (
        f"{' by '.join(one.text for one in every)} at {given.text} each is {_written(total, given)}"
    )
    ground = case.infer(text, None, [*(one.ground for one in every), ground])
    return _settled(total, base, given, effect, ground, case)


def _settled(
    total: Fraction,
    base: Fraction,
    given: Figure,
    effect: Gist,
    ground: Derivation,
    case: CaseFacts,
) -> _Sum:
    """With the price of the allowance, and within any least or greatest sum."""
    if base:
        total += base
        text = f"with {_written(base, given)} that is {_written(total, given)}"
        ground = case.infer(text, None, [ground])
    for cap in effect.all_figures:
        if (
            cap.is_bound
            and cap.is_like(given)
            and not cap.amount.low[0] <= total <= cap.amount.high[0]
        ):
            total = Fraction(min(max(total, cap.amount.low[0]), cap.amount.high[0]))
            ground = case.infer(
                f"it must be {cap.text}, so {_written(total, given)}", None, [ground]
            )
    return _written(total, given), ground


def _as_rate(given: Figure, per: Form, query: CaseQuestion, case: CaseFacts) -> str:
    """The rate itself, if that is what is asked for: "per night", "how much is my rent?"."""
    if shared(query.gist.words, {*words_of(per), "rate"}, case.lexicon):
        return given.text
    is_recurring = query.gist.verb == "be" and key_of(per) in ("week", "month", "year")
    return f"{given.text} a {key_of(per)}" if is_recurring else ""


class _Count(NamedTuple):
    """How many of a unit of this ``size`` the case has, and the ``figure`` that says so."""

    number: Fraction
    size: Fraction
    text: str
    figure: Figure
    ground: Derivation


def _share(
    provision: Provision, given: Figure, ground: Derivation, case: CaseFacts, query: CaseQuestion
) -> _Sum:
    """A percentage of the one sum of money that the case gives, where "how much" is asked."""
    sums = [(g, said) for g, said in case.figures if dimension_of(g.amount.measure) == "currency"]
    if len(sums) != 1 or sums[0][0].is_bound or query.core & {"percentage", "percent", "rate"}:
        return given.text, ground
    (whole, said), effect = sums[0], provision.effect
    total = whole.amount.low[0] * Fraction(str(given.value.value)) / 100
    text = f"{given.value.text} of {whole.value.text} is {_written(total, whole)}"
    ground = case.infer(text, None, [said, ground])
    for bound in (g for g in effect.all_figures if g.is_bound and g.is_like(whole)):
        kept = Fraction(min(max(total, bound.amount.low[0]), bound.amount.high[0]))
        if kept != total:
            return _written(kept, whole), case.infer(f"that must be {bound.text}", None, [ground])
    is_taken_off = effect.words & {"discount", "off", "reduce", "deduct"} and query.gist.verb in (
        "pay",
        "cost",
    )
    if is_taken_off:
        left = _written(whole.amount.low[0] - total, whole)
        return left, case.infer(f"that leaves {left}", None, [ground])
    return f"{_written(total, whole)} ({given.value.text})", ground


def _rates(effect: Gist) -> list[Form]:
    """What "per parcel", "for each day" or "each extra mile costs" counts. A cap's is left out."""
    subject, found = effect.claim.subject, list[Form]()
    if words_of(subject) & policy_words("exceeding"):
        return [subject]
    for part in f.walk(effect.claim):
        if isinstance(part, f.Compare) and found:
            break
        if isinstance(part, f.Join) and part.object is not None:
            is_each = getattr(part.object, "quantity", "") == "each"
            is_unit = isinstance(part.object, f.Value) and part.object.text.startswith(
                ("a ", "an ")
            )
            found += [part.object] * (part.relation.preposition == "per" or is_each or is_unit)
    is_each = getattr(subject, "quantity", "") == "each" and not is_living(subject)
    return found or [subject] * is_each


def _is_excess(per: Form, effect: Gist) -> bool:
    """Whether it counts only "each extra mile", each mile "over 100", or those "after that"."""
    is_over = any(
        getattr(part, "operator", "") == "gt"
        or (isinstance(part, f.Join) and part.relation.preposition in _OVER)
        for part in dropwhile(lambda part: part is not per, f.walk(effect.claim))
    )
    is_beyond = any(part.role in _OVER for part in effect.parts)
    is_later = isinstance(effect.phrase("after"), f.Pronoun)
    return is_over or is_beyond or is_later or bool(effect.words & policy_words("exceeding"))


def discounted(price: str, off: Figure, ground: Derivation, case: CaseFacts) -> _Sum | None:
    """A sum that has been worked out, less a percentage of it or another sum."""
    if not (number := re.search(r"\d[\d,]*(?:\.\d+)?", price)):
        return None
    whole, part = Fraction(number[0].replace(",", "")), Fraction(str(off.value.value))
    left = max(whole - (whole * part / 100 if off.amount.measure == "ratio" else part), Fraction(0))
    text = price.replace(number[0], _number(left))
    return text, case.infer(f"{price} less {off.value.text} is {text}", None, [ground])


def _number(total: Fraction) -> str:
    return f"{int(total):,}" if total.denominator == 1 else f"{float(total):,.2f}"


def _allowance(
    provision: Provision, count: _Count, case: CaseFacts, policy: Sequence[Provision]
) -> tuple[Figure, Fraction, Derivation] | None:
    """What is not charged at the rate, with its own price: the nearest such figure that applies."""
    for other in reversed(policy[: policy.index(provision) + 1]):
        limits = [c.figure for c in leaves_of(other.condition) if isinstance(c, Limit)]
        own = [*other.effect.all_figures, *(limits if other is provision else ())]
        like = [g for g in own if g.is_like(count.figure)]
        if len(like) != 1:
            continue
        met = case.meets(other.condition)
        if met.value is None and other is not provision:
            return None
        if met.value is not False:
            prices = [g for g in own if dimension_of(g.amount.measure) == "currency"]
            is_priced = other is not provision and prices and not prices[0].is_bound
            said = case.infer(f"{like[0].value.text} is allowed for", other.statement, met.grounds)
            return like[0], Fraction(prices[0].amount.low[0] if is_priced else 0), said
    return None


def _beyond(count: _Count, limit: Figure, said: Derivation, case: CaseFacts) -> _Count:
    edge = min(abs(limit.amount.low[0]), abs(limit.amount.high[0]))
    number = max(count.number - Fraction(edge) / count.size, Fraction(0))
    text = f"{float(number):g}"
    ground = case.infer(f"{count.text} is {text} beyond that", None, [count.ground, said])
    return count._replace(number=number, text=text, ground=ground)


def _count(per: Form, case: CaseFacts) -> _Count | None:
    head = head_of(per)
    noun = key_of(head)
    unit = head.unit if isinstance(head, f.Value) else unit_of(noun)
    step = next((part.value for part in f.walk(per) if isinstance(part, f.Value)), 1)
    is_step = getattr(per, "quantity", "") == "each" and isinstance(
        getattr(per, "of", per), f.Quantified
    )
    size = size_of(unit) * (Fraction(str(step)) if is_step else 1)  # "for every 15 minutes"
    found = []
    for figure, ground in case.figures:
        if figure.is_bound:
            continue
        if size and figure.amount.measure == dimension_of(unit):
            kinds = words_of(per) & {"weekend", "weekday"}
            if covers(figure.anchors, kinds, case.lexicon):
                found.append(_Count(figure.amount.low[0] / size, size, figure.text, figure, ground))
        elif figure.counted and (
            implies(figure.counted, noun, case.lexicon) or noun in policy_words("counting")
        ):
            found.append(_Count(figure.amount.low[0], Fraction(1), figure.text, figure, ground))
    if len({count.number for count in found}) != 1:
        return None
    is_part = dimension_of(unit) == "time" and found[0].number.denominator != 1
    return None if is_part else found[0]  # is a part of an hour charged?


def _written(total: Fraction, like: Figure) -> str:
    """In the unit of that figure, and written as it was."""
    sign = _SIGNS.get(like.amount.measure, "")
    is_money = dimension_of(like.amount.measure) == "currency"
    if not is_money:
        total /= like.amount.low[0] / Fraction(str(like.value.value))
    number = _number(total)
    if sign and not re.search(
        rf"{re.escape(sign)}|(?i:pound|dollar|euro|{like.amount.measure})", like.text
    ):
        return f"{sign}{number}"  # it was in pence or cents
    text = like.value.text if is_money else like.text
    return re.sub(r"\d[\d,.]*", number, text, count=1) if re.search(r"\d", text) else number


def deadline(limit: Figure, ground: Derivation, case: CaseFacts) -> tuple[str, Derivation] | None:
    """The last day of "within 30 days", from the one date that the case gives."""
    dates = [(g, said) for g, said in case.figures if g.amount.measure in ("day", "date")]
    length, is_within = limit.value, limit.amount.low[0] < 0
    if len(dates) != 1 or limit.counted or not is_within or length.value != int(length.value):
        return None
    (start, said), months = dates[0], months_in(length.unit)
    day: date = start.value.value
    if day != start.value.high or limit.anchors & {"before", "advance", "notice"}:
        return None
    if months:
        day = add_months(day, months * int(length.value))
    elif (seconds := seconds_in(length.unit) * int(length.value)) % 86_400 == 0:
        day += timedelta(seconds=int(seconds))
    else:
        return None
    text = f"{day.day} {day:%B}" + f" {day.year}" * (start.amount.measure == "date")
    return text, case.infer(f"{wording(length)} after {start.text} is {text}", None, [said, ground])
