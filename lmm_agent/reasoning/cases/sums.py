"""Arithmetic on what a provision gives: a rate times a count, a cap, and a deadline."""

from __future__ import annotations

import re
from datetime import date, timedelta
from fractions import Fraction

from lmm_agent.language.durations import add_months
from lmm_agent.language.units import dimension_of, months_in, seconds_in, size_of, unit_words
from lmm_agent.logic import forms as f
from lmm_agent.logic.clauses import Derivation
from lmm_agent.logic.forms import Form, head_of
from lmm_agent.reasoning.cases.gists import Figure, Gist, words_of
from lmm_agent.reasoning.cases.matching import Case
from lmm_agent.reasoning.cases.words import implies, policy_words
from lmm_agent.reasoning.phrases import key_of, wording


def worked_out(
    effect: Gist, given: Figure, ground: Derivation, case: Case
) -> tuple[str, Derivation] | None:
    """The sum that is due. None if it is a rate and the case does not say how many."""
    if dimension_of(given.amount.measure) != "currency" or given.is_bound:
        return given.text, ground
    per = _rate(effect)
    if per is None:
        return given.text, ground
    if not (found := _count(per, case)):
        return None
    count, said, counted = found
    total = count * given.amount.low[0]
    text = _money(total, given.text)
    ground = case.infer(f"{said} at {given.text} each is {text}", None, [counted, ground])
    figures = [figure for part in effect.parts for figure in effect.figures(part)]
    for cap in (g for g in figures if g.is_bound and g.amount.measure == given.amount.measure):
        if cap.amount.high[0] < total:
            text = cap.value.text
            ground = case.infer(f"That is capped at {text}", None, [ground])
    return text, ground


def _rate(effect: Gist) -> Form | None:
    """What "per parcel" or "for each day" counts."""
    for part in f.walk(effect.claim.predicate):
        if isinstance(part, f.Join) and part.object is not None:
            is_each = getattr(part.object, "quantity", "") == "each"
            is_unit = isinstance(part.object, f.Value) and part.object.text.startswith(
                ("a ", "an ")
            )
            if part.relation.preposition == "per" or is_each or is_unit:
                return part.object
    return None


def _count(per: Form, case: Case) -> tuple[Fraction, str, Derivation] | None:
    head = head_of(per)
    noun = key_of(head)
    unit = head.unit if isinstance(head, f.Value) else unit_words().get(noun, "")
    found = {}
    for figure, ground in case.figures:
        if figure.is_bound:
            continue
        if unit and size_of(unit) and figure.amount.measure == dimension_of(unit):
            is_kind = all(
                any(implies(w, one, case.lexicon) for w in figure.anchors)
                for one in words_of(per) & {"weekend", "weekday"}
            )
            if is_kind:
                found[figure.amount.low[0] / size_of(unit)] = figure.text, ground
        elif figure.counted and (
            implies(figure.counted, noun, case.lexicon) or noun in policy_words("general")
        ):
            found[figure.amount.low[0]] = figure.text, ground
    if len(found) != 1:
        return None
    ((count, (said, ground)),) = found.items()
    is_part = (
        dimension_of(unit) == "time" and count.denominator != 1
    )  # is a part of an hour charged?
    return None if is_part else (count, said, ground)


def _money(total: Fraction, like: str) -> str:
    """In the currency of the rate, written as that was."""
    number = f"{int(total):,}" if total.denominator == 1 else f"{float(total):,.2f}"
    return re.sub(r"\d[\d,.]*", number, like, count=1) if re.search(r"\d", like) else number


def deadline(limit: Figure, ground: Derivation, case: Case) -> tuple[str, Derivation] | None:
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
